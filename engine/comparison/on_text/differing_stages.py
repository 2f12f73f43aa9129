"""Compares two traces stage by stage, and finds the stages whose output differs.

A difference counts only if it reaches the result. One side may insert its markers in the normalizer
and the other in the pre-tokenizer, or only one may split where the model would split anyway.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

from tokenloupe.engine.comparison.on_text.piece_facts import (
    FactKey,
    Facts,
    differing_facts,
    piece_facts,
)
from tokenloupe.engine.comparison.records import StageComparison
from tokenloupe.engine.comparison.verdict import Run, both_have_offsets, differ, differing_extents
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


class _StagedRun:
    def __init__(self, run: Run) -> None:
        self.run, trace = run, run.trace
        self.steps: list[list[Step]] = [[] for _ in ROWS]
        for step in trace.steps:
            self.steps[self._row(step.label)].append(step)
        label = trace.failure and trace.failure.label
        self.fails_at = self._row(label) if label else DECODER if run.error else len(ROWS)

    def _row(self, label: Label) -> int:
        searches = self.run.tokenizer.pipeline.normalized_added_tokens
        is_second = any(label == each.label for each in searches)
        return SECOND_SEARCH if is_second else ROWS.index(label.stage)

    def _up_to(self, row: int) -> list[Step]:
        return [step for steps in self.steps[: row + 1] for step in steps]

    def facts(self, row: int, *, as_spelled: bool, offsets: bool) -> Facts:
        (text, pair, _), steps = self.run.inputs, self._up_to(row)
        last = steps[-1] if steps else None
        pieces = last.after if isinstance(last, TextStep) else Pieces.from_texts(text, pair)
        in_bytes = any(step.label.spells_bytes for step in steps)
        spelling = TokenSpelling(in_bytes, TokenSpelling.of(self.run.tokenizer.pipeline).marker)
        source = self.run.trace.joined_text
        return piece_facts(pieces, source, None if as_spelled else spelling, offsets=offsets)

    def tokens(self, row: int) -> Sequence[Encoding]:
        last = self._up_to(row)[-1]
        return last.after if isinstance(last, ModelStep | TokenStep) else ()

    @cached_property
    def own_offsets(self) -> dict[int, Span]:
        final = self.run.trace.encoding
        pairs = zip(final.offsets, final.origins, strict=True) if final else ()
        return {origin: offset for offset, origin in pairs if origin is not None}


def compare_stages(a: Run, b: Run, *, one_vocabulary: bool) -> tuple[StageComparison, ...]:
    """Compares each stage. With `one_vocabulary`, `Ġ` and `▁` count as different text."""
    first, second = _StagedRun(a), _StagedRun(b)
    found: Found = {}
    if differ(a, b):
        found = _token_rows(first, second)
        for row, places in _text_rows(first, second, found, one_vocabulary).items():
            found[row] = [place.span for place in places]
    return tuple(
        StageComparison(stage, (*steps_a,), (*steps_b,), row in found, _joined(found.get(row, ())))
        for row, (stage, steps_a, steps_b) in enumerate(
            zip(ROWS, first.steps, second.steps, strict=True)
        )
        if steps_a or steps_b or row in (first.fails_at, second.fails_at, DECODER)
    )


def model_input(run: Run) -> Facts:
    """Describes the pieces that reach the model, without what depends on its vocabulary."""
    facts = _StagedRun(run).facts(MODEL - 1, as_spelled=False, offsets=False)
    return {key: value for key, value in facts.items() if key.kind != "added_id"}


def model_input_differences(a: Run, b: Run) -> set[FactKey]:
    """Finds where the input of two unrelated models differs in a way that affects the tokens."""
    first, second = _StagedRun(a), _StagedRun(b)
    rows = _text_rows(first, second, _token_rows(first, second), as_spelled=False)
    return rows[max(rows)] if rows else set()


def _offsets_differ(a: _StagedRun, b: _StagedRun) -> bool:
    """Returns whether the offsets differ though the tokens are the same."""
    return (
        both_have_offsets(a.run, b.run)
        and min(a.fails_at, b.fails_at) >= DECODER
        and a.run.model_ids == b.run.model_ids
        and any(b.own_offsets.get(at, ours) != ours for at, ours in a.own_offsets.items())
    )


def _token_rows(a: _StagedRun, b: _StagedRun) -> Found:
    failing = min(a.fails_at, b.fails_at)
    offsets = _offsets_differ(a, b)
    found: Found = {}
    for row in range(MODEL, min(failing, DECODER)):
        if _numbers(a.tokens(row), offsets) == _numbers(b.tokens(row), offsets):
            found.clear()  # the earlier differences were truncated or trimmed away
        else:
            ours, theirs = _located(a, row, offsets), _located(b, row, offsets)
            found[row] = [span for span, *_ in (ours - theirs) + (theirs - ours)]
    if failing < DECODER:
        failures = (side.run.trace.failure for side in (a, b) if side.fails_at == failing)
        spans = [each.span for each in failures if each and each.span]
        return found | dict.fromkeys(range(failing, len(ROWS)), spans)
    decoded = {(side.run.trace.decoded, side.run.decoded_with_specials) for side in (a, b)}
    if len(decoded) > 1 or not found:
        found[DECODER] = []
    return found


def _numbers(parts: Sequence[Encoding], offsets: bool) -> list[list[object]]:
    names = ["ids", "type_ids", "attention_mask", *(["offsets"] if offsets else [])]
    return [[each for part in parts for each in getattr(part, name)] for name in names]


def _located(side: _StagedRun, row: int, offsets: bool) -> Counter[tuple[Span, int, int, object]]:
    return Counter(
        (*side.run.extents[origin], token_id, offsets and offset)
        for part in side.tokens(row)
        for origin, token_id, offset in zip(part.origins, part.ids, part.offsets, strict=True)
        if origin is not None
    )


def _text_rows(
    a: _StagedRun, b: _StagedRun, token_rows: Found, as_spelled: bool
) -> dict[int, set[FactKey]]:
    """Finds the differences before the model that persist through every later stage."""
    if MODEL not in token_rows or min(a.fails_at, b.fails_at) < MODEL:
        return {}
    length = len(a.run.trace.joined_text)
    mask = _marked(token_rows[MODEL], length)
    split_mask = mask
    if not as_spelled and min(a.fails_at, b.fails_at) > MODEL:
        split_mask = _marked(differing_extents(a.run, b.run), length)
    found = {}
    persisting, offsets = None, _offsets_differ(a, b)
    for row in reversed([row for row in range(MODEL) if a.steps[row] or b.steps[row]]):
        ours, theirs = (s.facts(row, as_spelled=as_spelled, offsets=offsets) for s in (a, b))
        places = differing_facts(ours, theirs)
        if persisting is None:
            persisting = {
                p for p in places if (split_mask if p.kind == "split" else mask)[p.position]
            }
        persisting = persisting & places
        if not persisting:
            break
        found[row] = persisting
    return found


def _marked(spans: Iterable[Span], length: int) -> bytearray:
    """Returns a mask of the spans, with both edges and the space before each."""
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
