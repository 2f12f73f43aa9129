"""Shows one round of training as blocks and a chart."""

from collections.abc import Iterator
from itertools import groupby

import altair as alt
import pandas as pd

from tokenloupe.engine.training import BpeTraining as Training
from tokenloupe.engine.training import MergeStep as TrainingRound
from tokenloupe.engine.wording import count
from tokenloupe.render.blocks import Block
from tokenloupe.render.cells import Cell, Group, lane, token_cell
from tokenloupe.render.compare.corpus import SIDE_COLOURS
from tokenloupe.render.pipeline.result import figure
from tokenloupe.render.trace_blocks import chips, halves, sentence

MAX_CHARACTERS = 400
MAX_ENTRIES = 48
CHART_POINTS = 200


def round_blocks(training: Training, step: int, corpus: str) -> Iterator[Block]:
    current, first = training.steps[step], training.steps[0]
    is_last, in_bytes = step == len(training.steps) - 1, training.alphabet == "bytes"

    def chip(token: str, mark: str = "") -> Cell:
        return token_cell(token, (0, 0), in_bytes, mark=mark)

    tokens, noun, _ = figure(current.tokens, "token")
    figures = [
        (f"{step:,}", f"of {count(len(training.steps) - 1, 'merge')} made"),
        (f"{current.entries:,}", "entries"),
        (tokens, f"{noun} in the corpus, from {first.tokens:,}"),
    ]
    yield {"kind": "figures", "figures": figures}
    if not current.candidates:
        yield sentence("Training is complete: every word is one token, so no pairs remain.")
    elif is_last:
        yield sentence("Training is complete: the requested number of merges is reached.")
    else:
        left, right, times, *_ = current.candidates[0]
        often = "once" if times == 1 else f"{times:,} times"
        yield sentence(
            *("Next, ", chip(left, "merging"), chip(right, "merging"), " becomes "),
            *(chip(left + right), f": it occurs {often}{_tie_clause(current)}."),
        )
    bars = [([chip(left), chip(right)], times) for left, right, times, *_ in current.candidates]
    shown = range(max(current.entries - MAX_ENTRIES, 256 if in_bytes else 0), current.entries)
    newest = shown[-1] if step else None
    entries = [
        chip(training.vocabulary[at], "newest" if at == newest else "") | {"below": str(at)}
        for at in shown
    ]
    title = "Newest entries" if shown.start else "Vocabulary"
    aside = "▁ starts a word. <unk> is for other characters."
    aside = "The first 256 are the bytes." if in_bytes else aside
    yield halves(
        [{"kind": "bars", "title": "Most frequent pairs", "bars": bars}],
        [chips(title, entries, aside=aside)],
    )
    yield _tokenized_corpus(training, step, corpus)


def _tie_clause(current: TrainingRound) -> str:
    counts = [pair.occurrences for pair in current.candidates]
    if counts.count(counts[0]) == 1:
        return ", more than any other pair"
    return ". It is a tie, so the pair with the lowest IDs wins"


def _tokenized_corpus(training: Training, step: int, corpus: str) -> Block:
    """Tokenizes the start of the corpus with the merges learned so far."""
    excerpt = corpus.lstrip()[:MAX_CHARACTERS]
    encoding = training.tokenizer(step).encode(excerpt)
    winner = training.steps[step].candidates[0][:2] if step < len(training.steps) - 1 else None
    groups = []
    for _, word in groupby(range(len(encoding)), encoding.word_ids.__getitem__):
        tokens = [encoding.tokens[at] for at in word]
        cells = [token_cell(token, (0, 0), training.alphabet == "bytes") for token in tokens]
        for at in range(len(tokens) - 1):
            if (tokens[at], tokens[at + 1]) == winner and "mark" not in cells[at]:
                cells[at]["mark"] = cells[at + 1]["mark"] = "merging"
        groups.append(Group(cells=cells))
    whole = len(corpus.lstrip()) <= MAX_CHARACTERS
    title = f"{'The corpus' if whole else 'The start of the corpus'}, tokenized at this step"
    return {"kind": "lane", "title": title, "lane": lane("tokens", groups)}


def chart(training: Training, step: int) -> alt.LayerChart:
    def data(rounds: list[TrainingRound]) -> alt.Chart:
        table = pd.DataFrame([each[2:] for each in rounds], columns=["Entries", "Tokens"])
        chart: alt.Chart = alt.Chart(table).encode(
            x=alt.X("Entries:Q", title="Entries in the vocabulary").scale(zero=False, nice=False),
            y=alt.Y("Tokens:Q", title="Tokens in the corpus"),
        )
        return chart

    rounds = training.steps
    line = data([*rounds[:: len(rounds) // CHART_POINTS + 1], rounds[-1]])
    now = data([rounds[step]]).mark_circle(size=130, opacity=1, color=SIDE_COLOURS[1])
    both: alt.LayerChart = line.mark_line(color=SIDE_COLOURS[0]) + now
    return both.properties(height=240)
