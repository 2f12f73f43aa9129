"""Runs templates in other processes, since a template is someone else's code."""

import atexit
import json
import os
import sys
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen
from threading import BoundedSemaphore, Timer
from typing import Any, Literal

from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.text.visible_text import printable

MAX_SECONDS = 2.5 if sys.platform == "win32" else 20  # elsewhere the worker limits itself first
MAX_PROCESSES = 4

# The worker is imported apart from this package, which takes a second to load.
_START = "import sys; sys.path.append(sys.argv[1]); from jinja_worker.serve import main; main()"

_idle: defaultdict[int, list[Popen[bytes]]] = defaultdict(list)  # by process ID, in case of a fork
_turns = BoundedSemaphore(MAX_PROCESSES)

FailureKind = Literal["syntax", "refusal", "error", "limit"]


class TemplateError(TokenizerError):
    """A chat template gave no text. `line` is 0 if it is not known."""

    kind: FailureKind
    line: int
    reason: str

    @classmethod
    def because(cls, kind: FailureKind, reason: str, line: int = 0) -> "TemplateError":
        reason = printable(" ".join(reason.split())).rstrip(".")
        at = f" at line {line}" if line else ""
        error = cls(
            {
                "syntax": f"The template has a syntax error{at}: {reason}.",
                "refusal": f"The template raises an exception{at}: {reason}.",
                "error": f"The template fails{at}: {reason}.",
                "limit": f"{reason}, and was stopped{at}.",
            }[kind]
        )
        error.kind, error.line, error.reason = kind, line, reason
        return error

    def with_hint(self, hint: str) -> "TemplateError":
        """Adds a sentence on the conversation, if the template failed unintentionally."""
        is_crash = self.kind == "error"
        return self.because(self.kind, f"{self.reason}.{hint}", self.line) if is_crash else self


def ask(**request: Any) -> dict[str, Any]:
    line = json.dumps(request).encode() + b"\n"
    with _turns:
        answer = _exchange(_idle_process(), line)
    reply: dict[str, Any] = json.loads(answer)
    if "error" in reply:
        raise TemplateError.because(reply["kind"], reply["error"], reply["line"])
    return reply


def _idle_process() -> Popen[bytes]:
    with suppress(IndexError):
        while (process := _idle[os.getpid()].pop()).poll() is not None:
            _stop(process)
        return process
    command = [sys.executable, "-P", "-c", _START, str(Path(__file__).parent)]
    process = Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL)
    if not (process.stdout and process.stdout.readline()):
        _stop(process)
        raise TokenizerError("The process that runs templates did not start. Is Jinja2 installed?")
    return process


def _exchange(process: Popen[bytes], line: bytes) -> bytes:
    assert process.stdin and process.stdout  # noqa: PT018
    answer, timer = b"", Timer(MAX_SECONDS, process.kill)
    timer.start()
    try:
        with suppress(OSError):
            process.stdin.write(line)
            process.stdin.flush()
            answer = process.stdout.readline()
    finally:
        timer.cancel()
        if answer.endswith(b"\n"):
            _idle[os.getpid()].append(process)
        else:
            _stop(process)
    if not answer.endswith(b"\n"):
        raise TemplateError.because("limit", "The template took too much time or memory")
    return answer


def _stop(process: Popen[bytes]) -> None:
    process.kill()
    with suppress(OSError), process:  # closes its pipes, and waits for it
        pass


@atexit.register
def _stop_all() -> None:
    for process in _idle.pop(os.getpid(), ()):
        _stop(process)
