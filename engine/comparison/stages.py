"""Sets two traces stage against stage, and finds where they really part.

A difference is real if it lasts. One side may write its markers in the normalizer and the other in
the pre-tokenizer, or only one may cut where the model would have cut anyway.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

from tokenloupe.engine.comparison import states
from tokenloupe.engine.comparison.records import StageComparison
from tokenloupe.engine.comparison.runs import Run, both_have_offsets, differ
from tokenloupe.engine.text.alignment import Span
from tokenloupe.engine.text.pieces import Pieces
from tokenloupe.engine.trace.encoding import Encoding
from tokenloupe.engine.trace.steps import Label, ModelStep, Stage, Step, TextStep, TokenStep
from tokenloupe.engine.vocabulary.token_text import TokenSpelling

ROWS: Sequence[Stage] = (
    *("added_tokens", "normalizer", "added_tokens", "piece_normalizer", "pre_tokenizer"),
    *("model", "truncation", "post_processor", "padding", "decoder"),
)
SECOND_SEARCH, MODEL, DECODER = 2, ROWS.index("model"), ROWS.index("decoder")

Found = dict[int, list[Span]]  # the rows that differ, and where


class _Side:
    def __init__(self, run: Run) -> None:
        self.run, trace = run, run.trace
        self.steps: list[list[Step]] = [[] for _ in ROWS]
        for step in trace.steps:
            self.steps[self._row(step.label)].append(step)
        label = trace.failure and trace.failure.label
        self.fails_at = self._row(label) if label else DECODER if run.error else len(ROWS)

    def _row(self, label: Label) -> int:
        searches = self.run.tokenizer.pipeline.normalized_added_tokens
        is_second = any(label is each.label for each in searches)
        return SECOND_SEARCH if is_second else ROWS.index(label.stage)

    def _up_to(self, row: int) -> list[Step]:
        return [step for steps in self.steps[: row + 1] for step in steps]

    def facts(self, row: int, *, as_spelled: bool, offsets: bool) -> states.Facts:
        trace, steps = self.run.trace, self._up_to(row)
        last = steps[-1] if steps else None
        pieces = last.after if isinstance(last, TextStep) else None
        in_bytes = any(step.label.spells_bytes for step in steps)
        reading = states.Reading(in_bytes, TokenSpelling.of(self.run.tokenizer.pipeline).marker)
        return states.facts(
            Pieces.from_texts(trace.text, trace.pair) if pieces is None else pieces,
            trace.joined_text,
            None if as_spelled else reading,
            offsets=offsets,
        )

    def tokens(self, row: int) -> Sequence[Encoding]:
        last = self._up_to(row)[-1]
        return last.after if isinstance(last, ModelStep | TokenStep) else ()

    @cached_property
    def own_offsets(self) -> dict[int, Span]:
        final = self.run.trace.encoding
        pairs = zip(final.offsets, final.origins, strict=True) if final else ()
        return {origin: offset for offset, origin in pairs if origin is not None}


def compare_stages(a: Run, b: Run, *, one_vocabulary: bool) -> tuple[StageComparison, ...]:
    """With `one_vocabulary`, `Ġ` for `▁` is more than a spelling: only one of them is in it."""
    first, second = _Side(a), _Side(b)
    found: Found = {}
    if differ(a, b):
        found = _token_rows(first, second)
        if MODEL in found and min(first.fails_at, second.fails_at) >= MODEL:
            found |= _text_rows(first, second, found[MODEL], one_vocabulary)
    return tuple(
        StageComparison(stage, (*steps_a,), (*steps_b,), row in found, _joined(found.get(row, ())))
        for row, (stage, steps_a, steps_b) in enumerate(
            zip(ROWS, first.steps, second.steps, strict=True)
        )
        if steps_a or steps_b or row in (first.fails_at, second.fails_at, DECODER)
    )


def _offsets_tell(a: _Side, b: _Side) -> bool:
    """Other tokens are bound to have other offsets, so these count only where the tokens agree."""
    return (
        both_have_offsets(a.run.tokenizer, b.run.tokenizer)
        and min(a.fails_at, b.fails_at) >= DECODER
        and a.run.model_ids == b.run.model_ids
        and any(b.own_offsets.get(at, ours) != ours for at, ours in a.own_offsets.items())
    )


def _token_rows(a: _Side, b: _Side) -> Found:
    failing = min(a.fails_at, b.fails_at)
    offsets = _offsets_tell(a, b)
    found: Found = {}
    for row in range(MODEL, min(failing, DECODER)):
        if _numbers(a.tokens(row), offsets) == _numbers(b.tokens(row), offsets):
            found.clear()  # what differed so far has been cut off, or trimmed away
        else:
            ours, theirs = _located(a, row, offsets), _located(b, row, offsets)
            found[row] = [span for span, *_ in (ours - theirs) + (theirs - ours)]
    if failing < DECODER:
        failures = (side.run.trace.failure for side in (a, b) if side.fails_at == failing)
        spans = [each.span for each in failures if each and each.span]
        return found | dict.fromkeys(range(failing, len(ROWS)), spans)
    ours_decoded, theirs_decoded = (
        (side.run.trace.decoded, side.run.decoded_with_specials) for side in (a, b)
    )
    if ours_decoded != theirs_decoded or not found:
        found[DECODER] = []
    return found


def _numbers(parts: Sequence[Encoding], offsets: bool) -> list[list[object]]:
    names = ["ids", "type_ids", "attention_mask", *["offsets"] * offsets]
    return [[each for part in parts for each in getattr(part, name)] for name in names]


def _located(side: _Side, row: int, offsets: bool) -> Counter[tuple[Span, int, int, object]]:
    return Counter(
        (*side.run.cuts[origin], token_id, offsets and offset)
        for part in side.tokens(row)
        for origin, token_id, offset in zip(part.origins, part.ids, part.offsets, strict=True)
        if origin is not None
    )


def _text_rows(a: _Side, b: _Side, tokens_differ: Sequence[Span], as_spelled: bool) -> Found:
    """From the model backwards: what differs at each stage, and at every stage after it."""
    length = len(a.run.trace.joined_text)
    reach = _marked(tokens_differ, length)
    cut_reach = reach
    if not as_spelled and min(a.fails_at, b.fails_at) > MODEL:
        ours, theirs = Counter(a.run.cuts), Counter(b.run.cuts)
        cut_reach = _marked((cut.span for cut in (ours - theirs) + (theirs - ours)), length)
    found: Found = {}
    lasting, offsets = None, _offsets_tell(a, b)
    for row in reversed([row for row in range(MODEL) if a.steps[row] or b.steps[row]]):
        places = states.differing(
            *(side.facts(row, as_spelled=as_spelled, offsets=offsets) for side in (a, b))
        )
        if lasting is None:
            lasting = {p for p in places if (cut_reach if p.kind == "cut" else reach)[p.position]}
        lasting &= places
        if not lasting:
            break
        found[row] = [place.span for place in lasting]
    return found


def _marked(spans: Iterable[Span], length: int) -> bytearray:
    """Each span with its two edges, and with the space before it that a `Cut` leaves out."""
    marks = bytearray(length + 2)
    for start, end in spans:
        start = max(start - 1, 0)
        marks[start : end + 1] = b"\1" * (end + 1 - start)
    return marks


def _joined(spans: Iterable[Span]) -> tuple[Span, ...]:
    result: list[Span] = []
    for start, end in sorted(spans):
        if result and start <= result[-1][1]:
            result[-1] = result[-1][0], max(end, result[-1][1])
        else:
            result.append((start, end))
    return tuple(result)
