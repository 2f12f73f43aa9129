"""Builds the blocks that browser/trace_blocks.js draws, for the Learn and Vocabulary pages."""

from collections.abc import Collection, Iterable, Sequence
from typing import Literal

from tokenloupe.engine import DecodeTrace, Trace
from tokenloupe.engine.wording import count
from tokenloupe.render.blocks import Block
from tokenloupe.render.cells import Cell, Lane, cell, lane
from tokenloupe.render.pipeline.model_work import Pin
from tokenloupe.render.pipeline.rows import RowKind
from tokenloupe.render.pipeline.token_rows import TokenDrawer
from tokenloupe.render.pipeline.view import decode_view, trace_view
from tokenloupe.render.pipeline.window import window_on_text

MAX_CHARACTERS = 500  # of a lesson's text that are drawn
MAX_BAR_LABEL = 30

StagePart = RowKind | Literal["work", "table"]  # the model panel, and the token table


def stages(
    key: str,
    result: Trace | DecodeTrace,
    wanted: Collection[StagePart],
    *,
    if_changed: Collection[RowKind] = (),
    pin: Pin | None = None,
    stored: bool = False,
) -> Block:
    """Builds a block of the wanted rows. Hides unchanged rows of a stage that has changed ones."""
    view = (
        trace_view(result, 0, pin, MAX_CHARACTERS)
        if isinstance(result, Trace)
        else decode_view(result)
    )
    unwanted = {"config", "work", "table"}.difference(wanted)
    rows = [
        row
        for row in view["rows"]
        if row["kind"] in wanted or "error" in row or (row["kind"] in if_changed and row["changed"])
    ]
    changed = {row["kind"] for row in rows if row["changed"]}
    rows = [
        {name: value for name, value in row.items() if name not in unwanted}
        for row in rows
        if row["changed"] or row["kind"] not in changed
    ]
    window = view["window"]
    hint = "Click a token to look inside the model." if "work" in wanted else ""
    if not window["is_whole"]:
        hint = f"Showing the first {window['end']:,} {window['unit']}. The Pipeline page shows all."
    return {"kind": "stages", "key": key, "rows": rows, "stored": stored, "hint": hint}


def token_lane(trace: Trace) -> Lane:
    if trace.encoding is None or trace.model_step is None:
        return lane("tokens", [])
    drawer = TokenDrawer(trace, trace.model_step, window_on_text(trace, 0, MAX_CHARACTERS))
    return drawer.lane(trace.encoding, with_ids=True)


def lines(traces: Iterable[Trace], *, stored: bool = False) -> Block:
    """Builds one line of tokens per text, with its character and token counts."""

    def cost(trace: Trace) -> str:
        if trace.encoding is None:
            return f"Encoding fails. {trace.error}"
        costs = [count(len(trace.text), "character"), count(len(trace.encoding), "token")]
        lost = trace.fates.count("unknown") + trace.fates.count("dropped")
        return ", ".join([*costs, f"{count(lost, 'character')} lost"] if lost else costs)

    return {"kind": "lines", "stored": stored, "lines": [(token_lane(t), cost(t)) for t in traces]}


def token_bars(traces: Iterable[Trace]) -> Block:
    """Builds a bar for each text's number of tokens."""
    bars = [([cell(t.text[:MAX_BAR_LABEL], mark="bare")], len(t.encoding or ())) for t in traces]
    return {"kind": "bars", "title": "Tokens", "bars": bars}


def sentence(*parts: str | Cell) -> Block:
    return {"kind": "sentence", "parts": parts}


def chips(title: str, cells: Sequence[object], **more: object) -> Block:
    return {"kind": "chips", "title": title, "cells": cells, **more}


def halves(left: Sequence[Block], right: Sequence[Block]) -> Block:
    return {"kind": "columns", "blocks": [{"kind": "stack", "blocks": b} for b in (left, right)]}
