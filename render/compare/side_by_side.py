"""Aligns two traces stage by stage, using the rows of the Pipeline page."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tokenloupe.engine import Trace
from tokenloupe.engine.comparison import QuickVerdict, StageComparison
from tokenloupe.engine.text import Span
from tokenloupe.engine.trace import TextStep
from tokenloupe.render.blocks import verdict_block
from tokenloupe.render.cells import first_difference
from tokenloupe.render.compare import difference_marks
from tokenloupe.render.pipeline.model_work import Pin
from tokenloupe.render.pipeline.notices import all_notices
from tokenloupe.render.pipeline.rows import STAGE_TITLES, Row, RowKind
from tokenloupe.render.pipeline.view import View, trace_rows
from tokenloupe.render.pipeline.window import Window, window_on_text

Sides = tuple[list[Row], list[Row]]


class Band(NamedTuple):
    """One stage of both sides."""

    key: str
    title: str
    sides: Sides
    status: str  # "same", "first" (the first difference), "differs", or "" for the input
    is_open: bool  # initially; a closed band shows only the stage's output


class _TraceRows:
    def __init__(self, trace: Trace, window: Window, pin: Pin | None) -> None:
        self.input, *rows = trace_rows(trace, window, pin)
        steps = [step for step in trace.steps if step.stage != "decoder"]
        self._of_step = {id(step): row for step, row in zip(steps, rows, strict=False)}
        self._rest = rows[len(steps) :]

    def of(self, steps: Sequence[object], *kinds: RowKind) -> list[Row]:
        """Returns the rows of these steps, then the stepless rows of these kinds."""
        own = [self._of_step[id(step)] for step in steps if id(step) in self._of_step]
        return own + [row for row in self._rest if row["kind"] in kinds]


def side_by_side_view(result: QuickVerdict, position: int = 0, pin: Pin | None = None) -> View:
    """Builds the view of the window at `position`. With no pin, opens its first difference."""
    traces = [run.trace for run in result.runs]
    window = window_on_text(traces[0], position)
    starts = [start for start, _ in _differing_token_spans(result)]
    if pin is None or not window.holds(pin.position):
        pin = next((Pin(start) for start in starts if window.holds(start)), None)
    a, b = (_TraceRows(trace, window, pin) for trace in traces)
    elsewhere = [start for start in starts if not window.holds(start)]
    following = next((start for start in elsewhere if start >= window.end), None)
    return {
        "window": window.to_dict("characters"),
        "verdict": verdict_block(result),
        "next_difference": following or next(iter(elsewhere), None),
        "byte_level": any(trace.byte_level for trace in traces),
        "marks": "differs" if result.related else "split differently",
        "notices": _notices(traces),
        "bands": [band._asdict() for band in _bands(result, a, b, window)],
    }


def _notices(traces: Sequence[Trace]) -> list[list[tuple[str, str]]]:
    """Returns each side's notices as (style, text). Failures are omitted: they have rows."""
    sides = [[each for each in all_notices(trace) if each.kind != "error"] for trace in traces]
    shared = set.intersection(*({each.text for each in side} for side in sides))
    return [[("shared" if n.text in shared else n.kind, n.text) for n in side] for side in sides]


def _open_at_first_different_merge(sides: Sides) -> None:
    """Opens two BPE panels at the first merge in which they differ."""
    works = [work for rows in sides for row in rows if (work := row.get("work"))]
    if len(works) < len(sides) or not all("rounds" in work for work in works):
        return
    ours, theirs = (
        [[work["nodes"][at]["cell"]["text"] for at in each["nodes"]] for each in work["rounds"]]
        for work in works
    )
    if (shared := first_difference(ours, theirs)) is not None:
        for work in works:
            work["opens_at"] = max(shared - 1, 0)


def _differing_token_spans(result: QuickVerdict) -> Sequence[Span]:
    stages = (each for each in result.stages if not _is_text_stage(each))
    return next((spans for each in stages if (spans := _spans(result, each))), ())


def _is_text_stage(stage: StageComparison) -> bool:
    return any(isinstance(step, TextStep) for step in (*stage.steps_a, *stage.steps_b))


def _spans(result: QuickVerdict, stage: StageComparison) -> Sequence[Span]:
    has_tokens = all(run.trace.model_step for run in result.runs)
    by_boundaries = has_tokens and not result.related and not _is_text_stage(stage)
    return result.differing_spans if by_boundaries else stage.spans


def _bands(result: QuickVerdict, a: _TraceRows, b: _TraceRows, window: Window) -> Iterator[Band]:
    yield Band("input", "Input", ([a.input], [b.input]), "", is_open=False)
    latest: Sequence[Span] = ()
    outputs = [a.input, b.input]  # a side that lacks a stage keeps its previous output
    decoder, seen = None, set()
    for stage in result.stages:
        if stage.stage == "decoder":
            decoder = stage
            continue
        latest = _spans(result, stage)
        sides = a.of(stage.steps_a, stage.stage), b.of(stage.steps_b, stage.stage)
        outputs = [rows[-1] if rows else row for rows, row in zip(sides, outputs, strict=True)]
        if stage.differs:
            _mark(sides, outputs, latest, window)
        if stage.stage == "model":
            _open_at_first_different_merge(sides)
        if stage.stage == "model" and result.verdict == "ids":  # only the IDs differ
            for rows, side in zip(sides, (a, b), strict=True):
                difference_marks.copy_ids(side.of((), "ids"), rows)
        is_first = stage is result.first_difference
        has_failed = any("error" in row for rows in sides for row in rows)
        is_open = is_first or has_failed or (stage.differs and stage.stage == "model")
        key = f"{stage.stage}-again" if stage.stage in seen else stage.stage
        seen.add(stage.stage)
        yield Band(key, STAGE_TITLES[stage.stage], sides, _status(stage.differs, is_first), is_open)
    if any(sides := (a.of((), "ids"), b.of((), "ids"))):
        first, second = (run.trace.encoding for run in result.runs)
        same_ids = first is not None and second is not None and first.ids == second.ids
        # Only the table shows offsets, type IDs and masks.
        in_table = same_ids and result.verdict in ("offsets", "special_tokens")
        if differs := in_table or not same_ids:
            _mark(sides, outputs, latest, window)
        yield Band("ids", "IDs", sides, _status(differs, is_first=False), in_table)
    if any(sides := (a.of((), "decoder", "result"), b.of((), "decoder", "result"))):
        differs = difference_marks.mark_decoded(sides, result.runs)
        is_first = decoder is not None and decoder is result.first_difference
        is_open = is_first or any(run.error and run.trace.encoding for run in result.runs)
        yield Band("decoder", "Decode", sides, _status(differs, is_first), is_open)


def _mark(sides: Sides, outputs: Sequence[Row], spans: Sequence[Span], window: Window) -> None:
    """Marks each side's last row, since the spans describe only the stage's output."""
    for rows, other in zip(sides, reversed(outputs), strict=True):
        if rows:
            difference_marks.mark_row(rows[-1], other, spans, window)


def _status(differs: bool, is_first: bool) -> str:
    return "first" if is_first else "differs" if differs else "same"
