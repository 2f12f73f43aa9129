"""The result under the input: figures, the passage, and notices of what was lost."""

from collections.abc import Iterator
from typing import Any

from tokenloupe.engine import DecodeTrace, Trace
from tokenloupe.engine.comparison import QuickVerdict
from tokenloupe.engine.wording import count
from tokenloupe.render.blocks import verdict_block
from tokenloupe.render.pipeline.decode_rows import round_trips
from tokenloupe.render.pipeline.notices import all_notices, decoding_notices, truncated_tokens
from tokenloupe.render.pipeline.passage import passage_of_ids, passage_of_text

Figure = tuple[str, str, str]  # the value, its unit, and a CSS class for emphasis


def result_view(result: Trace | DecodeTrace) -> dict[str, Any]:
    if isinstance(result, Trace):
        side, notices = _side(result, ""), all_notices(result)
    else:
        figures = [figure(len(result.ids), "ID")]
        if result.decoded is not None:
            figures.append(figure(len(result.decoded), "character"))
        side = {"name": "", "figures": figures, "passage": passage_of_ids(result)}
        notices = decoding_notices(result)
    return {"sides": [side], "notices": [notice._asdict() for notice in notices]}


def results_view(verdict: QuickVerdict) -> dict[str, Any]:
    """Builds the verdict on two tokenizers, and the passage of each."""
    sides = [_side(run.trace, letter) for run, letter in zip(verdict.runs, "AB", strict=True)]
    return {"verdict": verdict_block(verdict), "sides": sides, "notices": []}


def figure(number: int, noun: str, mark: str = "") -> Figure:
    value, _, name = count(number, noun).partition(" ")
    return value, name, mark if number else ""


def _side(trace: Trace, name: str) -> dict[str, Any]:
    passage = None if trace.encoding is None else passage_of_text(trace, trace.encoding)
    return {"name": name, "figures": list(_figures(trace, is_alone=not name)), "passage": passage}


def _figures(trace: Trace, *, is_alone: bool) -> Iterator[Figure]:
    if trace.encoding is None or trace.model_step is None:
        yield "Fails", "on this text", "dropped"
        return
    yield figure(len(trace.encoding), "token")
    if is_alone:
        yield figure(len(trace.text) + len(trace.pair or ""), "character")
    if unknown := sum(text.kinds.count("unknown") for text in trace.model_step.after):
        yield figure(unknown, "unknown token", "unknown")
    if dropped := trace.fates.count("dropped"):
        yield figure(dropped, "dropped character", "dropped")
    if truncated := truncated_tokens(trace):
        yield figure(truncated, "truncated token", "truncated")
    if trace.decoded is not None:
        yield "Exact" if round_trips(trace) else "Inexact", "round trip", ""
