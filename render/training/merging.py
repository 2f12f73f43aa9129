"""Shows one step of training a BPE or a WordPiece."""

from collections.abc import Sequence
from functools import partial

from tokenloupe.engine.training import BpeTraining, MergeStep, Pair, WordPieceTraining, joined
from tokenloupe.engine.wording import count
from tokenloupe.render.blocks import Block, table
from tokenloupe.render.cells import Cell
from tokenloupe.render.pipeline.result import figure
from tokenloupe.render.trace_blocks import chips, sentence
from tokenloupe.render.training.curve import curve
from tokenloupe.render.training.step_view import Room, StepView, chip, tokenized_corpus

Merging = BpeTraining | WordPieceTraining

_TIE = ". It is a tie, so the pair with the lowest IDs wins."


def merge_view(training: Merging, step: int, corpus: str, room: Room) -> StepView:
    steps, current = training.steps, training.steps[step]
    best = current.candidates[0] if step < len(steps) - 1 else None
    is_bpe = isinstance(training, BpeTraining)
    tokens, noun, _ = figure(current.tokens, "token")
    figures = [
        (f"{step:,}", f"of {count(len(steps) - 1, 'merge')} made"),
        (f"{current.entries:,}", "entries"),
        (tokens, f"{noun} in the corpus, from {steps[0].tokens:,}"),
    ]
    bars = {
        "kind": "bars",
        "title": "Most frequent pairs" if is_bpe else "By count, as BPE would pick",
        "bars": [(_chips(training, p), p.occurrences) for p in current.most_frequent[: room.rows]],
    }
    merged = training.as_bpe(step) if isinstance(training, WordPieceTraining) else None
    points = [(each.entries, each.tokens) for each in steps]
    return StepView(
        {"kind": "figures", "figures": figures},
        _next_merge(training, current, best),
        [_scores(training, current, best, room), bars] if _by_likelihood(training) else [bars],
        _vocabulary(training, step, room),
        tokenized_corpus(merged or training.tokenizer(step), corpus, room, partial(_places, best)),
        curve("Entries in the vocabulary", "Tokens in the corpus", {"": points}, points[step]),
    )


def _by_likelihood(training: Merging) -> bool:
    return isinstance(training, WordPieceTraining) and training.score == "likelihood"


def _in_bytes(training: Merging) -> bool:
    return isinstance(training, BpeTraining) and training.alphabet == "bytes"


def _chips(training: Merging, pair: Pair, mark: str = "") -> list[Cell]:
    return [chip(each, mark, in_bytes=_in_bytes(training)) for each in (pair.left, pair.right)]


def _next_merge(training: Merging, current: MergeStep, best: Pair | None) -> Block:
    if not current.candidates:
        return sentence("Training is complete: every word is one token, so no pairs remain.")
    if best is None:
        return sentence("Training is complete: the requested number of merges is reached.")
    token = best.left + best.right if isinstance(training, BpeTraining) else joined(best)
    made = chip(token, in_bytes=_in_bytes(training))
    start: list[str | Cell] = ["Next, ", *_chips(training, best, "merging"), " becomes ", made]
    others, frequent = current.candidates[1:2], current.most_frequent[0]
    if not _by_likelihood(training):
        is_tie = any(each.occurrences == best.occurrences for each in others)
        ending = _TIE if is_tie else ", more than any other pair."
        return sentence(*start, f": it occurs {_times(best)}{ending}")
    is_tie = any(each.likelihood == best.likelihood for each in others)
    reason = f": it scores {best.likelihood:.3g}{_TIE if is_tie else ', the highest.'}"
    if frequent == best:
        return sentence(*start, reason, " BPE would pick the same pair.")
    return sentence(*start, reason, " BPE would pick ", *_chips(training, frequent), ".")


def _times(pair: Pair) -> str:
    return "once" if pair.occurrences == 1 else f"{pair.occurrences:,} times"


def _scores(training: Merging, current: MergeStep, best: Pair | None, room: Room) -> Block:
    rows = [
        (
            _chips(training, pair, "merging" if pair is best else ""),
            f"{pair.occurrences:,}",
            f"{pair.left_occurrences:,} × {pair.right_occurrences:,}",
            f"{pair.likelihood:.3g}",
        )
        for pair in current.candidates[: room.rows]
    ]
    return table(["Pair", ">Count", ">÷ Parts", ">Score"], rows, title="By likelihood")


def _vocabulary(training: Merging, step: int, room: Room) -> Block:
    in_bytes, entries = _in_bytes(training), training.steps[step].entries
    shown = range(max(entries - room.entries, 256 if in_bytes else 0), entries)
    cells = [chip(training.vocabulary[at], in_bytes=in_bytes) | {"below": str(at)} for at in shown]
    if step:
        cells[-1]["mark"] = "newest"
    marker = "▁ starts a word." if isinstance(training, BpeTraining) else "## continues a word."
    aside = (
        "The first 256 are the bytes." if in_bytes else f"{marker} <unk> is for other characters."
    )
    return chips("Newest entries" if shown.start else "Vocabulary", cells, aside=aside)


def _places(pair: Pair | None, tokens: Sequence[str]) -> set[int]:
    """Finds the tokens of a word that the pair's merge will join, from left to right."""
    found: set[int] = set()
    for at in range(len(tokens) - 1):
        if pair and (tokens[at], tokens[at + 1]) == pair[:2] and at not in found:
            found |= {at, at + 1}
    return found
