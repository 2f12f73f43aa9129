"""What is announced at the top: failures, and characters that did not make it."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from itertools import chain, pairwise
from typing import Literal, NamedTuple

from tokenloupe.engine import DecodeTrace, Trace
from tokenloupe.engine.text import quoted, where
from tokenloupe.engine.trace import Fate, Loss, ModelStep, TokenStep, WordPieceWork, Work
from tokenloupe.engine.wording import count, listed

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
    """A marker such as ▁ is no character of the input, but the model can lack it all the same."""
    pieces = model.before
    markers: dict[str, int] = {}
    for at in model.tokenizations.dropped:
        start, end = pieces.alignment.span(at, at + 1)
        if start == end:
            markers.setdefault(pieces.text[at], start)
    if markers:
        subject = f"The inserted {_named(markers)} {_was(len(markers))}"
        text = f"{subject} dropped: {model.why_dropped}."
        yield Notice("dropped", text, model.pointer, min(markers.values()))


def _unknown_tokens(trace: Trace, model: ModelStep) -> Iterator[Notice]:
    kinds = chain.from_iterable(text.kinds for text in model.after)
    origins = where(map("unknown".__eq__, kinds))
    if not origins:
        return
    sources: dict[str, None] = {}  # each once, in order
    for origin in origins:
        source = trace.joined_text[slice(*model.span_of(origin))]
        if not source:  # an inserted marker
            source = model.tokenizations.surface(origin)
        sources[source] = None
    reason = model.why_unknown
    if model.type == "WordPiece" and len(sources) == 1:
        reason = _wordpiece_reason(trace.explain(model.pre_token_of(origins[0]))) or reason
    text = f"{_with_total(list(sources), len(origins))} became unknown: {reason}."
    yield Notice("unknown", text, model.pointer, model.span_of(origins[0])[0])


def _wordpiece_reason(work: Work) -> str | None:
    if not isinstance(work, WordPieceWork):
        return None
    if work.dead_end is None:
        return f"it is longer than max_input_chars_per_word, {work.max_input_chars_per_word}"
    return f"no entry fits at {quoted(work.text[work.dead_end])}, so WordPiece gives up the word"


def truncated_tokens(trace: Trace) -> int:
    steps = (s for s in trace.steps if isinstance(s, TokenStep) and s.stage == "truncation")
    return sum(step.tokens_removed for step in steps)


def _truncation(trace: Trace, model: ModelStep) -> Iterator[Notice]:
    if cut := truncated_tokens(trace):
        step = next(step for step in trace.steps if step.stage == "truncation")
        first = next((x.first_position for x in trace.fates.losses if x.step is step), None)
        text = f"{count(cut, 'token')} of {model.token_count:,} {_was(cut)} cut off. {step.summary}"
        yield Notice("truncated", text, step.pointer, first)


def decoding_notices(decoding: DecodeTrace) -> Iterator[Notice]:
    if failure := decoding.failure:
        message = f"Decoding fails. {failure.error.problems[0].message}"
        yield Notice("error", message, failure.label.pointer if failure.label else "")
    if None in decoding.tokens:
        pairs = zip(decoding.ids, decoding.tokens, strict=True)
        ids = list({str(token_id): None for token_id, token in pairs if token is None})
        subject = f"The ID{'s' * (len(ids) > 1)} {listed(ids, MAX_NAMED)} {_was(len(ids))}"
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


def _with_total(distinct: Sequence[str], total: int) -> str:
    is_complete = total == len(distinct) <= MAX_NAMED
    return _named(distinct) + ("" if is_complete else f" ({total:,} in all)")


def _named(texts: Collection[str]) -> str:
    return listed(list(map(quoted, texts)), MAX_NAMED)


def _was(number: int) -> str:
    return "was" if number == 1 else "were"
