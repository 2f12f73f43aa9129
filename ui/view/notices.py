"""What is announced at the top: failures, and characters that did not make it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

from tokenloupe.engine.text.visible import quoted
from tokenloupe.engine.trace.fates import Fate, Loss
from tokenloupe.engine.trace.run import DecodeTrace, Trace
from tokenloupe.engine.trace.steps import ModelStep
from tokenloupe.ui.view.cells import count

MOST_NAMED = 6


class Notice(NamedTuple):
    kind: Fate | Literal["error"]
    text: str
    pointer: str  # of the step to show
    position: int | None = None


def all_notices(trace: Trace) -> Iterator[Notice]:
    if failure := trace.failure:
        pointer = failure.label.pointer if failure.label else ""
        message = f"Encoding fails. {failure.error.problems[0].message}"
        yield Notice("error", message, pointer, failure.span[0] if failure.span else None)
    for loss in trace.fates.losses:
        yield Notice(loss.fate, _sentence(loss), loss.step.pointer, loss.first_position)
    if trace.model_step:
        yield from _inserted_and_lost(trace.model_step)
    if trace.decoding:
        yield from decoding_notices(trace.decoding)


def _sentence(loss: Loss) -> str:
    if loss.fate == "truncated":
        return f"{count(loss.total, 'character')} {_was(loss.total)} cut off. {loss.step.summary}"
    subject = _listed(loss.characters)
    if loss.total > len(loss.characters) or len(loss.characters) > MOST_NAMED:
        subject += f" ({loss.total:,} in all)"
    was = _was(len(loss.characters))
    if not isinstance(loss.step, ModelStep):
        return f"{subject} {was} dropped by {loss.step.type}. {loss.step.summary}"
    if loss.fate == "unknown":
        return f"{subject} became unknown: {loss.step.why_unknown}."
    return f"{subject} {was} dropped: {loss.step.why_dropped}."


def _inserted_and_lost(model: ModelStep) -> Iterator[Notice]:
    """A marker such as ▁ is no character of the input, but the model can lack it all the same."""
    pieces = model.before
    unknown: dict[str, int] = {}
    dropped: dict[str, int] = {}
    for base, result in zip(pieces.starts, model.tokenizations, strict=True):
        if result.dropped or (result.unknown and len(result.unknown) <= len(result.tokens)):
            for found, positions in ((unknown, result.unknown), (dropped, result.dropped)):
                for at in positions:
                    start, end = pieces.alignment.span(base + at, base + at + 1)
                    if start == end:
                        found.setdefault(pieces.text[base + at], start)
    if unknown:
        text = f"The inserted {_listed(list(unknown))} became unknown: {model.why_unknown}."
        yield Notice("unknown", text, model.pointer, min(unknown.values()))
    if dropped:
        subject = f"The inserted {_listed(list(dropped))} {_was(len(dropped))}"
        text = f"{subject} dropped: {model.why_dropped}."
        yield Notice("dropped", text, model.pointer, min(dropped.values()))


def decoding_notices(decoding: DecodeTrace) -> Iterator[Notice]:
    if failure := decoding.failure:
        message = f"Decoding fails. {failure.error.problems[0].message}"
        yield Notice("error", message, failure.label.pointer if failure.label else "")
    if None in decoding.tokens:
        pairs = zip(decoding.ids, decoding.tokens, strict=True)
        ids = list({str(token_id): None for token_id, token in pairs if token is None})
        subject = f"The ID{'s' * (len(ids) > 1)} {_listed(ids, quote=False)} {_was(len(ids))}"
        yield Notice("dropped", f"{subject} skipped: not in the vocabulary.", "")
    for step in decoding.steps:
        if step.type == "CTC":
            yield from _collapsed_across_skip(decoding, step.pointer)


def _collapsed_across_skip(decoding: DecodeTrace, pointer: str) -> Iterator[Notice]:
    tokens = decoding.tokens
    for first, second in pairwise(decoding.used):
        if (
            second > first + 1
            and tokens[first] == tokens[second]
            and (between := tokens[first + 1])
        ):
            twice = quoted(tokens[first] or "")
            text = (
                f"A double {twice} became one: the {quoted(between)} between the two was skipped "
                "as a special token before CTC collapsed repeats. Keep special tokens to get both."
            )
            yield Notice("dropped", text, pointer)
            return


def _listed(items: Sequence[str], *, quote: bool = True) -> str:
    names = [quoted(item) if quote else item for item in items[:MOST_NAMED]]
    if len(items) > MOST_NAMED:
        names.append(f"{len(items) - MOST_NAMED:,} more")
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]}"


def _was(number: int) -> str:
    return "was" if number == 1 else "were"
