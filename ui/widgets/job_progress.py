"""Runs an engine job for a page, with a progress bar and Cancel. The page never waits for it."""

import logging
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

import streamlit as st

from tokenloupe.engine.jobs import Job, finish, in_one_step
from tokenloupe.ui.state import persistent
from tokenloupe.ui.state.session import current
from tokenloupe.ui.state.tasks import Task
from tokenloupe.ui.widgets.basic import escape_markdown

T = TypeVar("T")

QUICK_SECONDS = 0.4  # a job that ends within this time never shows a bar
POLL_SECONDS = 0.5

# A last poll often crosses the run that removes its bar. Streamlit warns of that, and ignores it.
logging.getLogger("streamlit.runtime.app_session").addFilter(
    lambda record: "does not exist anymore" not in record.getMessage()
)


def result(
    name: str,
    inputs: object,
    start: Callable[[], Job[T]],
    title: str | None,
    on_cancel: Callable[[], None] | None = None,
    *,
    in_thread: bool = False,
) -> T | None:
    """Returns the job's result. Until there is one, draws its progress and returns None.

    Call it on every run. The job starts anew only if `inputs` compare unequal, and the page runs
    again when it ends. With no `title` nothing is drawn, for work that the page can do without.

    `start` is a `partial` of a module-level function, and runs in a worker. A job that only waits,
    for the network or for its own calls to the pool, runs `in_thread`, as does any local function.
    """
    tasks = current().tasks
    if not (in_thread or _is_local(start)):
        start = partial(tasks.in_worker, start)
    task, is_new = tasks.get(name, inputs, start)
    task.ended.wait((QUICK_SECONDS if title else QUICK_SECONDS / 4) if is_new else 0)
    if not task.ended.is_set():
        _watch(name, task, title, on_cancel)
        return None
    if title and (task.is_cancelled or task.has_lost_worker):
        with _line(name):
            outcome = "was cancelled" if task.is_cancelled else "did not finish"
            st.caption(f"{title} {outcome}.", width="stretch")
            st.button("Start again", key=f"restart_{name}", on_click=tasks.forget, args=(name,))
    return None if task.is_cancelled else task.result()


def export(function: Callable[..., T], *args: object) -> Callable[[], T]:
    """Returns a function for a download button, which makes the file in a worker."""
    start = partial(current().tasks.in_worker, partial(in_one_step, partial(function, *args)))
    return lambda: finish(start())


def _is_local(start: Callable[..., object]) -> bool:
    function = start.func if isinstance(start, partial) else start
    return "<" in function.__qualname__


@st.fragment(run_every=POLL_SECONDS)
def _watch(
    name: str, task: Task[Any], title: str | None, on_cancel: Callable[[], None] | None
) -> None:
    def cancel() -> None:
        task.cancel()
        if on_cancel:
            on_cancel()

    if task.ended.is_set():
        persistent.rerun()
    if title is None:
        return
    fraction, text = 0.0, title
    if progress := task.progress:
        fraction = min(max(progress.done / max(progress.total, 1), 0.0), 1.0)
        text = escape_markdown(progress.task) or title
    with _line(name):
        st.progress(fraction, text)
        st.button("Cancel", key=f"cancel_{name}", on_click=cancel)


def _line(name: str) -> Any:
    return st.container(horizontal=True, vertical_alignment="center", key=f"progress_{name}")
