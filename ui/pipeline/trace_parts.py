"""What the page takes from a trace. A long text's is in a worker, so this needs no Streamlit."""

from collections.abc import Callable, Sequence
from typing import Any

from tokenloupe.engine import DecodeTrace, Finding, Tokenizer, Trace
from tokenloupe.engine.diagnosis import step_of, trace_findings
from tokenloupe.engine.jobs import Job, Progress
from tokenloupe.render.html_export import as_html
from tokenloupe.render.overview import overview
from tokenloupe.render.pipeline.row_findings import row_of, with_findings
from tokenloupe.render.pipeline.token_table import token_table
from tokenloupe.render.pipeline.view import View


def findings(trace: Trace, tokenizer: Tokenizer) -> list[Finding]:
    return trace_findings(tokenizer, trace)


def findings_job(run: Callable[[], Trace], tokenizer: Tokenizer) -> Job[list[Finding]]:
    trace = run()
    yield Progress("", 0, 1)
    return trace_findings(tokenizer, trace)


def marked_view(trace: Trace, view: View, found: Sequence[Finding]) -> View:
    return with_findings(view, trace, found)


def row_id(trace: Trace, view: View, pointer: str) -> str:
    return str(view["rows"][row_of(pointer, trace, view["rows"])]["id"])


def first_loss(trace: Trace, pointer: str) -> int | None:
    """Returns the position of the first character that the step at this pointer loses."""
    step = step_of(pointer, trace)
    return next((each.first_position for each in trace.fates.losses if each.step is step), None)


def has_tokens(result: Trace | DecodeTrace) -> bool:
    return isinstance(result, Trace) and result.encoding is not None


def decoded_text(result: Trace | DecodeTrace) -> str:
    return result.decoded or ""


def html_file(result: Trace | DecodeTrace, title: str, tokenizer: Tokenizer) -> bytes:
    return as_html(result, title, overview(tokenizer)).encode()


def token_table_as(trace: Trace, convert: Callable[[Any], Any]) -> Any:
    return convert(token_table(trace))
