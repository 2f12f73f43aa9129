"""Assembles the rows that the browser draws for the stages of a trace."""

from collections.abc import Iterator
from functools import cache
from operator import ne
from typing import Any

from tokenloupe.engine import DecodeTrace, Encoding, Trace
from tokenloupe.engine.text import Span
from tokenloupe.engine.trace import StepError, TextStep, TokenStep
from tokenloupe.engine.wording import count
from tokenloupe.render.cells import Group, Lane, cell, lane
from tokenloupe.render.pipeline.decode_rows import (
    comparison_row,
    decode_rows,
    decoded_row,
)
from tokenloupe.render.pipeline.model_work import Pin, work_view
from tokenloupe.render.pipeline.rows import Row, failure_row, plain_row, with_ids
from tokenloupe.render.pipeline.text_rows import input_row, text_row
from tokenloupe.render.pipeline.token_rows import TokenDrawer
from tokenloupe.render.pipeline.token_table import table_view
from tokenloupe.render.pipeline.window import (
    WINDOW_CHARACTERS,
    Window,
    window_on_ids,
    window_on_text,
)

View = dict[str, Any]


def trace_view(
    trace: Trace, position: int = 0, pin: Pin | None = None, size: int = WINDOW_CHARACTERS
) -> View:
    """Builds the view of the passage round `position`, with the pinned pre-token open."""
    window = window_on_text(trace, position, size)
    return {
        "window": window.to_dict("characters"),
        "is_pinned": pin is not None,
        "byte_level": trace.byte_level,
        "rows": with_ids(list(trace_rows(trace, window, pin))),
    }


def decode_view(decoding: DecodeTrace, position: int = 0) -> View:
    window = window_on_ids(len(decoding.ids), position)
    rows = decode_rows(decoding, window, lambda span: span)
    if decoding.decoded is not None:
        rows.append(decoded_row(decoding, window))
    return {
        "window": window.to_dict("IDs"),
        "byte_level": decoding.byte_level,
        "rows": with_ids(rows),
    }


def trace_rows(trace: Trace, window: Window, pin: Pin | None) -> Iterator[Row]:
    yield input_row(trace, window)
    in_bytes = False
    steps = [step for step in trace.steps if isinstance(step, TextStep) and step.stage != "decoder"]
    for step in steps:
        in_bytes |= step.label.spells_bytes
        yield text_row(trace, step, window, in_bytes=in_bytes, is_last=step is steps[-1])
    if trace.model_step:
        drawer = TokenDrawer(trace, trace.model_step, window)
        yield drawer.model_row() | {"work": work_view(trace, window, pin)}
        yield from (drawer.step_row(step) for step in trace.steps if isinstance(step, TokenStep))
        if trace.encoding is not None and trace.decoding:
            yield _ids_row(trace, trace.encoding, drawer)
            yield from _decoding_rows(trace, trace.encoding, trace.decoding, drawer, window)
    if trace.failure:
        yield failure_row(trace.failure, _failed_pre_token(trace, trace.failure))


def _failed_pre_token(trace: Trace, failure: StepError) -> list[Lane]:
    if failure.span is None:
        return []
    text = trace.joined_text[slice(*failure.span)]
    only = cell(text, failure.span, mark="unknown", note="The model fails on this pre-token")
    return [lane("tokens", [Group(cells=[only])], "Fails on")]


def _ids_row(trace: Trace, encoding: Encoding, drawer: TokenDrawer) -> Row:
    differing = sum(map(ne, encoding.offsets, encoding.spans))
    effect = count(len(encoding), "token")
    if differing:
        effect += f", {differing:,} whose offsets differ from the true span"
    lanes = [drawer.lane(encoding, with_ids=True)]
    row = plain_row("ids", "", "What a language model receives.", lanes, effect)
    row["table"] = table_view(trace, encoding, drawer)
    return row


def _decoding_rows(
    trace: Trace, encoding: Encoding, decoding: DecodeTrace, drawer: TokenDrawer, window: Window
) -> Iterator[Row]:
    shown = drawer.shown(encoding) or [len(encoding) + 1]
    start, end = min(shown[0], len(encoding)), min(shown[-1] + 1, len(encoding))
    ids = Window(start, end, len(encoding) + (start == end))

    @cache
    def to_input(span: Span) -> Span:
        first = drawer.span(encoding, min(span[0], len(encoding) - 1)) if len(encoding) else (0, 0)
        if span[0] == span[1]:
            return first[0], first[0]
        last = drawer.span(encoding, span[1] - 1)
        is_from_text = first[0] <= last[0] <= window.total
        return (first[0], last[1]) if is_from_text else first

    yield from decode_rows(decoding, ids, to_input)
    if decoding.decoded is not None:
        yield comparison_row(trace, decoding, window, ids, to_input)
