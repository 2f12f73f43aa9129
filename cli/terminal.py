"""Output for a terminal. Users' text is never read as markup."""

import sys
from time import monotonic
from typing import TypeVar

from rich import progress
from rich.console import Console

from tokenloupe.engine.jobs import Job
from tokenloupe.engine.text import printable

T = TypeVar("T")

SECONDS_BEFORE_BAR = 1.0


def console() -> Console:
    if hasattr(sys.stdout, "reconfigure"):  # a terminal that lacks a character gets its escape
        sys.stdout.reconfigure(errors="backslashreplace")
    return Console(markup=False, emoji=False, highlight=False)


def print_html(page: str) -> None:
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(encoding="utf-8", newline="")
    print(page, end="")


def with_progress(job: Job[T]) -> T:
    """Runs a job. If it is slow, a bar is drawn on standard error, where that is a terminal."""
    errors, started = Console(stderr=True), monotonic()
    with progress.Progress(console=errors, transient=True, disable=not errors.is_terminal) as bar:
        task = bar.add_task("", visible=False)
        while True:
            try:
                name, done, total = next(job)
            except StopIteration as end:
                result: T = end.value
                return result
            is_slow = monotonic() - started > SECONDS_BEFORE_BAR
            bar.update(task, description=name, completed=done, total=total, visible=is_slow)


def warn(message: str) -> None:
    print(f"tokenloupe: {printable(message)}", file=sys.stderr)
