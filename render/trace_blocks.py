"""Blocks that ui/browser/exhibits.js draws, for the Learn and Vocabulary pages."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence

from tokenloupe.engine import DecodeTrace, Trace
from tokenloupe.engine.wording import count
from tokenloupe.render.blocks import Block
from tokenloupe.render.cells import Cell, Lane, lane
from tokenloupe.render.pipeline.model_work import Pin
from tokenloupe.render.pipeline.token_rows import TokenDrawer
from tokenloupe.render.pipeline.view import decode_view, trace_view
from tokenloupe.render.pipeline.window import window_on_text

Part = str | Cell


def stages(
    key: str,
    result: Trace | DecodeTrace,
    wanted: Collection[str],
    *,
    pin: Pin | None = None,
    stored: bool = False,
) -> Block:
    """The rows of these stages, less the idle ones. `Work` and `Table` ask for those too."""
    view = trace_view(result, 0, pin) if isinstance(result, Trace) else decode_view(result)
    unwanted = {"config", *(part.lower() for part in ("Work", "Table") if part not in wanted)}
    rows = [row for row in view["rows"] if row["stage"] in wanted or "error" in row]
    busy = {row["stage"] for row in rows if row["changed"]}
    rows = [
        {name: value for name, value in row.items() if name not in unwanted}
        for row in rows
        if row["changed"] or row["stage"] not in busy
    ]
    window = view["window"]
    hint = "Click a token to look inside the model." if "Work" in wanted else ""
    if window["count"] > 1:
        hint = f"The first {window['end']:,} {window['unit']}. The Pipeline page shows all."
    return {"kind": "stages", "key": key, "rows": rows, "stored": stored, "hint": hint}


def token_lane(trace: Trace) -> Lane:
    if trace.encoding is None or trace.model_step is None:
        return lane("tokens", [])
    drawer = TokenDrawer(trace, trace.model_step, window_on_text(trace, 0))
    return drawer.lane(trace.encoding, with_ids=True)


def lines(traces: Iterable[Trace], *, stored: bool = False) -> Block:
    """One line of tokens for each text, with what it costs."""

    def cost(trace: Trace) -> str:
        if trace.encoding is None:
            return f"Encoding fails. {trace.error}"
        return f"{count(len(trace.text), 'character')}, {count(len(trace.encoding), 'token')}"

    return {"kind": "lines", "stored": stored, "lines": [(token_lane(t), cost(t)) for t in traces]}


def sentence(*parts: Part) -> Block:
    return {"kind": "sentence", "parts": parts}


def chips(title: str, cells: Sequence[object], **more: object) -> Block:
    return {"kind": "chips", "title": title, "cells": cells, **more}


def halves(left: Sequence[Block], right: Sequence[Block]) -> Block:
    return {"kind": "columns", "blocks": [{"kind": "stack", "blocks": b} for b in (left, right)]}
