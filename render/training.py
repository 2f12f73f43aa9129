"""One round of training, as blocks and a chart."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby

import altair as alt
import pandas as pd

from tokenloupe.engine.training import Training, TrainingRound
from tokenloupe.engine.wording import count
from tokenloupe.render.blocks import Block
from tokenloupe.render.cells import Cell, Group, lane, token_cell
from tokenloupe.render.compare.corpus import SIDE_COLOURS
from tokenloupe.render.trace_blocks import chips, halves, sentence

SHOWN_CHARACTERS = 400
SHOWN_ENTRIES = 48
CHART_POINTS = 200


def round_blocks(training: Training, step: int, corpus: str) -> Iterator[Block]:
    this, first = training.rounds[step], training.rounds[0]
    is_last, in_bytes = step == training.merge_count, training.alphabet == "bytes"

    def chip(token: str, mark: str = "") -> Cell:
        return token_cell(token, (0, 0), in_bytes, mark=mark)

    figures = [
        (f"{step:,}", f"of {count(training.merge_count, 'merge')} made"),
        (f"{this.entries:,}", "entries"),
        (
            f"{this.tokens:,}",
            f"token{'s' * (this.tokens != 1)} in the corpus, from {first.tokens:,}",
        ),
    ]
    yield {"kind": "figures", "figures": figures}
    if not this.contenders:
        yield sentence("Training is over: every word is one token, so no pair is left.")
    elif is_last:
        yield sentence("Training stops here, with all the merges that you asked for.")
    else:
        left, right, times = this.contenders[0]
        often = "once" if times == 1 else f"{times:,} times"
        yield sentence(
            *("Next, ", chip(left, "merging"), chip(right, "merging"), " becomes "),
            *(chip(left + right), f": it occurs {often}{_tie(this)}."),
        )
    bars = [([chip(left), chip(right)], times) for left, right, times in this.contenders]
    shown = range(max(this.entries - SHOWN_ENTRIES, 256 * in_bytes), this.entries)
    entries = [
        chip(training.vocabulary[at], "newest" * (step > 0 and at == shown[-1]))
        | {"below": str(at)}
        for at in shown
    ]
    title = "The newest entries" if shown.start else "The vocabulary"
    aside = (
        "The first 256 are the bytes."
        if in_bytes
        else "▁ starts a word. <unk> is for other characters."
    )
    yield halves(
        [{"kind": "bars", "title": "The commonest pairs", "bars": bars}],
        [chips(title, entries, aside=aside)],
    )
    yield _recut(training, step, corpus)


def _tie(this: TrainingRound) -> str:
    counts = [pair.occurrences for pair in this.contenders]
    if counts.count(counts[0]) == 1:
        return ", more than any other pair"
    return ". That is a tie, which the pair with the lowest IDs wins"


def _recut(training: Training, step: int, corpus: str) -> Block:
    """The engine's own BPE cuts it, with the merges so far."""
    excerpt = corpus.lstrip()[:SHOWN_CHARACTERS]
    encoding = training.tokenizer(step).encode(excerpt)
    winner = training.rounds[step].contenders[0][:2] if step < training.merge_count else None
    groups = []
    for _, word in groupby(range(len(encoding)), encoding.word_ids.__getitem__):
        tokens = [encoding.tokens[at] for at in word]
        cells = [token_cell(token, (0, 0), training.alphabet == "bytes") for token in tokens]
        for at in range(len(tokens) - 1):
            if (tokens[at], tokens[at + 1]) == winner and "mark" not in cells[at]:
                cells[at]["mark"] = cells[at + 1]["mark"] = "merging"
        groups.append(Group(cells=cells))
    whole = len(corpus.lstrip()) <= SHOWN_CHARACTERS
    title = f"{'The corpus' if whole else 'The start of the corpus'}, as it is cut now"
    return {"kind": "lane", "title": title, "lane": lane("tokens", groups)}


def chart(training: Training, step: int) -> alt.LayerChart:
    def data(rounds: list[TrainingRound]) -> alt.Chart:
        table = pd.DataFrame([each[1:] for each in rounds], columns=["Entries", "Tokens"])
        chart: alt.Chart = alt.Chart(table).encode(
            x=alt.X("Entries:Q", title="Entries in the vocabulary").scale(zero=False, nice=False),
            y=alt.Y("Tokens:Q", title="Tokens in the corpus"),
        )
        return chart

    rounds = training.rounds
    line = data([*rounds[:: len(rounds) // CHART_POINTS + 1], rounds[-1]])
    now = data([rounds[step]]).mark_circle(size=130, opacity=1, color=SIDE_COLOURS[1])
    both: alt.LayerChart = line.mark_line(color=SIDE_COLOURS[0]) + now
    return both.properties(height=240)
