"""Assembles the rows, figures and notices that the browser needs to draw a trace."""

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
    round_trips,
)
from tokenloupe.render.pipeline.model_work import Pin, work_view
from tokenloupe.render.pipeline.notices import all_notices, decoding_notices, truncated_tokens
from tokenloupe.render.pipeline.rows import Row, failure_row, plain_row, with_ids
from tokenloupe.render.pipeline.text_rows import input_row, text_row
from tokenloupe.render.pipeline.token_rows import TokenDrawer
from tokenloupe.render.pipeline.token_table import table_view
from tokenloupe.render.pipeline.window import Window, window_on_ids, window_on_text

View = dict[str, Any]
Figure = tuple[str, str, str]  # the value, its unit, and a CSS class for emphasis


def trace_view(trace: Trace, position: int = 0, pin: Pin | None = None) -> View:
    """Builds the view of the window that holds `position`, with the pinned pre-token open."""
    window = window_on_text(trace, position)
    return {
        "figures": list(trace_figures(trace)),
        "notices": [notice._asdict() for notice in all_notices(trace)],
        "window": window.to_dict("characters"),
        "byte_level": trace.byte_level,
        "rows": with_ids(list(trace_rows(trace, window, pin))),
    }


def decode_view(decoding: DecodeTrace, position: int = 0) -> View:
    window = window_on_ids(len(decoding.ids), position)
    rows = decode_rows(decoding, window, lambda span: span)
    figures = [figure(len(decoding.ids), "ID")]
    if decoding.decoded is not None:
        rows.append(decoded_row(decoding, window))
        figures.append(figure(len(decoding.decoded), "character"))
    return {
        "figures": figures,
        "notices": [notice._asdict() for notice in decoding_notices(decoding)],
        "window": window.to_dict("IDs"),
        "byte_level": decoding.byte_level,
        "rows": with_ids(rows),
    }


def figure(number: int, noun: str, mark: str = "") -> Figure:
    """Splits a count into its number and noun. A count of zero is not marked."""
    value, _, name = count(number, noun).partition(" ")
    return value, name, mark if number else ""


def trace_figures(trace: Trace) -> Iterator[Figure]:
    yield figure(len(trace.text) + len(trace.pair or ""), "character")
    if trace.encoding is None or trace.model_step is None:
        return
    yield figure(len(trace.encoding), "token")
    unknown = sum(text.kinds.count("unknown") for text in trace.model_step.after)
    yield figure(unknown, "unknown token", "unknown")
    yield figure(trace.fates.count("dropped"), "dropped character", "dropped")
    if truncated := truncated_tokens(trace):
        yield figure(truncated, "truncated token", "truncated")
    if trace.decoded is not None:
        yield "Exact" if round_trips(trace) else "Inexact", "round trip", ""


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
    size = max(len(encoding), 1) if window.count == 1 else 1
    ids = Window(start, end, len(encoding) + (start == end), size, 0)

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
