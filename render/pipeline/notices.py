"""Builds the notices above the rows: failures, and dropped, unknown or truncated text."""

from collections.abc import Iterator, Sequence
from itertools import chain, groupby, islice, pairwise
from typing import Literal, NamedTuple

from tokenloupe.engine import DecodeTrace, Trace
from tokenloupe.engine.stages import WordPiece
from tokenloupe.engine.text import quoted, true_indexes
from tokenloupe.engine.trace import (
    Fate,
    Loss,
    ModelStep,
    ModelWork,
    TextStep,
    TokenStep,
    WordPieceWork,
)
from tokenloupe.engine.wording import count, join_and
from tokenloupe.render.pipeline.window import Window

MAX_NAMED = 6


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
        if loss.fate == "dropped":
            yield Notice("dropped", _why_dropped(loss), loss.step.pointer, loss.first_position)
    if model := trace.model_step:
        yield from _inserted_and_dropped(model)
        yield from _unknown_tokens(trace, model)
        yield from _truncation(trace, model)
    if trace.decoding:
        yield from decoding_notices(trace.decoding)


def _why_dropped(loss: Loss) -> str:
    subject = f"{_with_total(loss.characters, loss.total)} {_was(len(loss.characters))}"
    if isinstance(loss.step, ModelStep):
        return f"{subject} dropped: {loss.step.why_dropped}."
    return f"{subject} dropped by {loss.step.type}. {loss.step.summary}"


def _inserted_and_dropped(model: ModelStep) -> Iterator[Notice]:
    """Reports inserted markers, such as ▁, that the model dropped."""
    pieces = model.before
    markers: dict[str, int] = {}
    for at in model.tokenizations.dropped:
        start, end = pieces.alignment.span(at, at + 1)
        if start == end:
            markers.setdefault(pieces.text[at], start)
    if markers:
        subject = (
            f"The inserted {join_and([*map(quoted, markers)], MAX_NAMED)} {_was(len(markers))}"
        )
        text = f"{subject} dropped: {model.why_dropped}."
        yield Notice("dropped", text, model.pointer, min(markers.values()))


def _unknown_tokens(trace: Trace, model: ModelStep) -> Iterator[Notice]:
    kinds = chain.from_iterable(text.kinds for text in model.after)
    origins = true_indexes(map("unknown".__eq__, kinds))
    if not origins:
        return
    sources: dict[str, None] = {}  # each once, in order
    for origin in origins:
        source = trace.joined_text[slice(*model.span_of(origin))]
        if not source:  # an inserted marker
            source = model.tokenizations.surface(origin)
        sources[source] = None
    reason = model.why_unknown
    if isinstance(trace.model, WordPiece) and len(sources) == 1:
        reason = _wordpiece_reason(trace.explain(model.pre_token_of(origins[0]))) or reason
    text = f"{_with_total(list(sources), len(origins))} became unknown: {reason}."
    yield Notice("unknown", text, model.pointer, model.span_of(origins[0])[0])


def _wordpiece_reason(work: ModelWork) -> str | None:
    if not isinstance(work, WordPieceWork):
        return None
    if work.dead_end is None:
        return f"it is longer than max_input_chars_per_word, {work.max_input_chars_per_word}"
    return f"no entry matches at {quoted(work.text[work.dead_end])}, so the whole word is unknown"


def truncated_tokens(trace: Trace) -> int:
    steps = (s for s in trace.steps if isinstance(s, TokenStep) and s.stage == "truncation")
    return sum(step.tokens_removed for step in steps)


def _truncation(trace: Trace, model: ModelStep) -> Iterator[Notice]:
    if cut := truncated_tokens(trace):
        step = next(step for step in trace.steps if step.stage == "truncation")
        first = next((x.first_position for x in trace.fates.losses if x.step is step), None)
        subject = f"{count(cut, 'token')} of {model.token_count:,} {_was(cut)}"
        yield Notice("truncated", f"{subject} truncated. {step.summary}", step.pointer, first)


def decoding_notices(decoding: DecodeTrace) -> Iterator[Notice]:
    if failure := decoding.failure:
        message = f"Decoding fails. {failure.error.problems[0].message}"
        yield Notice("error", message, failure.label.pointer if failure.label else "")
    if None in decoding.tokens:
        pairs = zip(decoding.ids, decoding.tokens, strict=True)
        ids = list({str(token_id): None for token_id, token in pairs if token is None})
        subject = (
            f"The {'ID' if len(ids) == 1 else 'IDs'} {join_and(ids, MAX_NAMED)} {_was(len(ids))}"
        )
        yield Notice("dropped", f"{subject} skipped: not in the vocabulary.", "")
    used = decoding.used
    if used and used[-1] - used[0] >= len(used):  # an ID was skipped between two others
        yield from islice(_collapsed_across_skip(decoding), 1)


def _collapsed_across_skip(decoding: DecodeTrace) -> Iterator[Notice]:
    """Finds repeats that a decoder collapsed because the token between them was skipped."""
    tokens = decoding.tokens
    for token, repeats in groupby(decoding.used, tokens.__getitem__):
        run = list(repeats)
        between = next((tokens[a + 1] for a, b in pairwise(run) if b > a + 1), None)
        for step in decoding.steps:
            if token and between and _keeps_only_first(step, run):
                text = (
                    f"A double {quoted(token)} became one: the {quoted(between)} between the two "
                    f"was skipped as a special token before {step.type} collapsed repeats. "
                    "Keep special tokens to get both."
                )
                yield Notice("dropped", text, step.pointer)


def _keeps_only_first(step: TextStep, run: Sequence[int]) -> bool:
    first, last = (Window(at, at + 1, run[-1] + 2).characters for at in (run[0], run[-1]))
    is_removed = last(step.before) and not last(step.after)
    return bool(len(step.after) < len(step.before) and is_removed and first(step.after))


def _with_total(distinct: Sequence[str], total: int) -> str:
    is_complete = total == len(distinct) <= MAX_NAMED
    return join_and([*map(quoted, distinct)], MAX_NAMED) + (
        "" if is_complete else f" ({total:,} in all)"
    )


def _was(number: int) -> str:
    return "was" if number == 1 else "were"
