"""Answers requests, one line of JSON each, within limits on time, memory and output."""

import json
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import lru_cache
from itertools import groupby
from time import monotonic
from traceback import walk_tb
from typing import Any

from jinja2 import Template, TemplateSyntaxError, meta, nodes

from .environment import ChatEnvironment, RefusalError
from .traced_text import codes_of, derived, joined, strings_in
from .tracing import TracingEnvironment

SECONDS = 1.5
TRACING_SECONDS = 6
MEMORY_BYTES = 512 * 2**20
MAX_CHARACTERS = 1_000_000
CONVERSATION = ("messages", "tools", "documents")

_plain, _tracing = ChatEnvironment(), TracingEnvironment()
_compiled = lru_cache(16)(_plain.from_string)
_instrumented = lru_cache(16)(_tracing.instrumented)


class LimitError(BaseException):
    """Not an `Exception`, since Jinja catches those in places."""


def describe(source: str) -> dict[str, Any]:
    with _time_limit(SECONDS):
        tree = _plain.parse(source)
        undeclared = meta.find_undeclared_variables(tree)
    # A name that the template assigns is its own, unless it also asks whether one was given.
    assigned = {each.name for each in tree.find_all(nodes.Name) if each.ctx == "store"}
    asked = {
        getattr(each.node, "name", "")
        for each in tree.find_all((nodes.Test, nodes.Filter))
        if each.name in ("defined", "undefined", "default", "d")
    }
    variables = sorted(undeclared - (assigned - asked))
    has_marks = any(each.name == "_mark" for each in tree.find_all(nodes.ExtensionAttribute))
    return {"has_marks": has_marks, "variables": variables}


def render(source: str, variables: dict[str, Any], now: str) -> dict[str, Any]:
    """Renders twice. The text is that of a plain run, so a fault in tracing cannot change it."""
    _plain.reset(datetime.fromisoformat(now))
    with _time_limit(SECONDS):
        text = "".join(_output(_plain, _compiled(source), variables))
    _tracing.reset(_plain.now)
    inputs = {name: _tracing.traced_input(variables.get(name), (name,)) for name in CONVERSATION}
    traced = None
    with suppress(Exception, LimitError), _time_limit(TRACING_SECONDS):
        traced = joined(_output(_tracing, _instrumented(source), variables | inputs))
    if traced != text:
        contents = [message.get("content") for message in inputs["messages"]]
        traced = derived(text, ["\0", *strings_in(contents)])
    runs = [
        (sum(1 for _ in run), *_tracing.origins[code]) for code, run in groupby(codes_of(traced))
    ]
    return {"text": text, "runs": runs, "marks": _plain.marks}


def _output(environment: ChatEnvironment, template: Template, variables: Any) -> Iterator[str]:
    parts = template.generate(variables)
    for part in parts:
        environment.written += len(part)
        if environment.written > MAX_CHARACTERS:
            message = f"The template wrote more than {MAX_CHARACTERS:,} characters"
            parts.throw(LimitError(message))  # type: ignore[attr-defined]
        yield part


def _failure(error: BaseException) -> dict[str, Any]:
    line, kind, message = 0, "error", f"{type(error).__name__}: {error}"
    for frame, number in walk_tb(error.__traceback__):
        if template := frame.f_globals.get("__jinja_template__"):
            line = template.get_corresponding_lineno(number)
        elif frame.f_code.co_filename == "<template>":  # Jinja has already mapped this line
            line = number
    if isinstance(error, TemplateSyntaxError):
        line, kind, message = error.lineno, "syntax", error.message or ""
    elif isinstance(error, RefusalError):
        kind, message = "refusal", str(error)
    elif isinstance(error, MemoryError):
        kind, message = "limit", f"The template needed more than {MEMORY_BYTES >> 20} MB of memory"
    elif isinstance(error, LimitError):
        kind, message = "limit", str(error)
    return {"error": message[:400], "kind": kind, "line": line}


@contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    """Interrupts Python code, so that the line is known, and ends the process if that fails.

    A third of the time must be CPU time, so that a busy machine stops no healthy template.
    """
    if sys.platform == "win32":
        yield
        return
    deadline = monotonic() + seconds

    def check(*_: object) -> None:
        if monotonic() > deadline:
            raise LimitError(f"The template ran for more than {seconds} seconds")

    signal.signal(signal.SIGPROF, check)
    signal.setitimer(signal.ITIMER_PROF, seconds / 3, 0.05)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds + 0.2)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def main() -> None:
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # the limit is lower already
            resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    print("{}", flush=True)
    for line in sys.stdin:
        request = json.loads(line)
        try:
            reply = render(**request) if "variables" in request else describe(**request)
        except (Exception, LimitError) as error:
            reply = _failure(error)
        print(json.dumps(reply), flush=True)
