"""Two traces, stage against stage. The rows are those of the Pipeline page."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import takewhile
from operator import eq
from typing import NamedTuple

from tokenloupe.engine import Trace
from tokenloupe.engine.comparison import QuickVerdict, StageComparison
from tokenloupe.engine.text import Span
from tokenloupe.engine.trace import TextStep
from tokenloupe.render.compare import difference_marks
from tokenloupe.render.pipeline.model_work import Pin
from tokenloupe.render.pipeline.notices import all_notices
from tokenloupe.render.pipeline.rows import STAGE_TITLES, Row
from tokenloupe.render.pipeline.view import View, trace_figures, trace_rows
from tokenloupe.render.pipeline.window import Window, window_on_text

Sides = tuple[list[Row], list[Row]]

FAILS = "Fails", "on this text", "dropped"


class Band(NamedTuple):
    """One stage of both sides."""

    key: str
    title: str
    sides: Sides
    standing: str  # "same", "parts" (it is the first to differ), "differs", or none for the input
    is_open: bool  # at first; a closed band shows only what leaves the stage


class _Rows:
    def __init__(self, trace: Trace, window: Window, pin: Pin | None) -> None:
        self.input, *rows = trace_rows(trace, window, pin)
        steps = [step for step in trace.steps if step.stage != "decoder"]
        self._of_step = {id(step): row for step, row in zip(steps, rows, strict=False)}
        self._rest = rows[len(steps) :]

    def of(self, steps: Sequence[object], *titles: str) -> list[Row]:
        """Those of the steps, and those of no step, such as a failure, that have these titles."""
        own = [self._of_step[id(step)] for step in steps if id(step) in self._of_step]
        return own + [row for row in self._rest if row["stage"] in titles]


def side_by_side_view(glance: QuickVerdict, position: int = 0, pin: Pin | None = None) -> View:
    """Draws the window that holds `position`. With no pin, the first difference in it is open."""
    traces = [run.trace for run in glance.runs]
    window = window_on_text(traces[0], position)
    starts = [start for start, _ in _where_tokens_differ(glance)]
    is_pinned = pin is not None and window.holds(pin.position)
    if not is_pinned:
        pin = next((Pin(start) for start in starts if window.holds(start)), None)
    a, b = (_Rows(trace, window, pin) for trace in traces)
    elsewhere = [start for start in starts if not window.holds(start)]
    following = next((start for start in elsewhere if start >= window.end), None)
    return {
        "window": vars(window) | {"count": window.count, "unit": "characters"},
        "next_difference": following or next(iter(elsewhere), None),
        "byte_level": any(trace.byte_level for trace in traces),
        "marks": "differs" if glance.related else "cut differently",
        "figures": [list(trace_figures(trace))[1:] or [FAILS] for trace in traces],
        "notices": _notices(traces),
        "bands": [band._asdict() for band in _bands(glance, a, b, window)],
    }


def _notices(traces: Sequence[Trace]) -> list[list[tuple[str, str]]]:
    """Each one's style and text. What both say is quiet, and a failure has its own row."""
    sides = [[each for each in all_notices(trace) if each.kind != "error"] for trace in traces]
    shared = set.intersection(*({each.text for each in side} for side in sides))
    return [[("shared" if n.text in shared else n.kind, n.text) for n in side] for side in sides]


def _open_where_merging_parts(sides: Sides) -> None:
    """Two BPE panels on the same symbols open at the first merge that they do not share."""
    works = [work for rows in sides for row in rows if (work := row.get("work"))]
    if len(works) < len(sides) or not all("rounds" in work for work in works):
        return
    ours, theirs = (
        [[work["nodes"][at]["cell"]["text"] for at in each["nodes"]] for each in work["rounds"]]
        for work in works
    )
    if ours != theirs:
        shared = len(list(takewhile(bool, map(eq, ours, theirs))))
        for work in works:
            work["opens_at"] = max(shared - 1, 0)


def _where_tokens_differ(glance: QuickVerdict) -> Sequence[Span]:
    stages = (each for each in glance.stages if not _works_on_text(each))
    return next((spans for each in stages if (spans := _spans(glance, each))), ())


def _works_on_text(stage: StageComparison) -> bool:
    return any(isinstance(step, TextStep) for step in (*stage.steps_a, *stage.steps_b))


def _spans(glance: QuickVerdict, stage: StageComparison) -> Sequence[Span]:
    has_tokens = all(run.trace.model_step for run in glance.runs)
    by_cuts = has_tokens and not glance.related and not _works_on_text(stage)
    return glance.other_cuts if by_cuts else stage.spans


def _bands(glance: QuickVerdict, a: _Rows, b: _Rows, window: Window) -> Iterator[Band]:
    yield Band("input", "Input", ([a.input], [b.input]), "", is_open=False)
    latest: Sequence[Span] = ()
    leaving = [a.input, b.input]  # a side that lacks a stage passes on what it had
    decoder, seen = None, set()
    for stage in glance.stages:
        if stage.stage == "decoder":
            decoder = stage
            continue
        title, latest = STAGE_TITLES[stage.stage], _spans(glance, stage)
        sides = a.of(stage.steps_a, title), b.of(stage.steps_b, title)
        leaving = [rows[-1] if rows else row for rows, row in zip(sides, leaving, strict=True)]
        if stage.differs:
            _mark(sides, leaving, latest, window)
        if stage.stage == "model":
            _open_where_merging_parts(sides)
        if stage.stage == "model" and glance.verdict == "ids":  # or the two would look alike
            for rows, side in zip(sides, (a, b), strict=True):
                difference_marks.copy_ids(side.of((), "IDs"), rows)
        is_first = stage is glance.first_parting
        has_failed = any("error" in row for rows in sides for row in rows)
        is_open = is_first or has_failed or (stage.differs and stage.stage == "model")
        key = stage.stage + "-again" * (stage.stage in seen)
        seen.add(stage.stage)
        yield Band(key, title, sides, _standing(stage.differs, is_first), is_open)
    if any(sides := (a.of((), "IDs"), b.of((), "IDs"))):
        yield _ids_band(glance, sides, leaving, latest, window)
    if any(sides := (a.of((), "Decode", "Result"), b.of((), "Decode", "Result"))):
        differs = difference_marks.mark_decoded(sides, glance.runs)
        is_first = decoder is not None and decoder is glance.first_parting
        is_open = is_first or any(run.error and run.trace.encoding for run in glance.runs)
        yield Band("decoder", "Decode", sides, _standing(differs, is_first), is_open)


def _mark(sides: Sides, leaving: Sequence[Row], spans: Sequence[Span], window: Window) -> None:
    """Only each side's last row: the spans say nothing of how it is halfway through a stage."""
    for rows, other in zip(sides, reversed(leaving), strict=True):
        if rows:
            difference_marks.mark_row(rows[-1], other, spans, window)


def _ids_band(
    glance: QuickVerdict,
    sides: Sides,
    leaving: Sequence[Row],
    spans: Sequence[Span],
    window: Window,
) -> Band:
    first, second = (run.trace.encoding for run in glance.runs)
    same_ids = first is not None and second is not None and first.ids == second.ids
    # Only the table shows offsets, type IDs and masks.
    in_table = same_ids and glance.verdict in ("offsets", "special_tokens")
    if differs := in_table or not same_ids:
        _mark(sides, leaving, spans, window)
    return Band("ids", "IDs", sides, _standing(differs, is_first=False), in_table)


def _standing(differs: bool, is_first: bool) -> str:
    return "parts" if is_first else "differs" if differs else "same"
