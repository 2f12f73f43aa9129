"""Runs an engine job for a page, with a progress bar and Cancel. The page never waits for it."""

import logging
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

import streamlit as st
from streamlit.runtime import Runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from tokenloupe.engine.jobs import Job, Progress
from tokenloupe.ui.state import persistent
from tokenloupe.ui.state.session import current
from tokenloupe.ui.state.tasks import Task, Tasks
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
) -> T | None:
    """Returns the job's result. Until there is one, draws its progress and returns None.

    Call it on every run. The job starts anew only if `inputs` compare unequal, and the page runs
    again when it ends. `start` only makes the generator, which must not use Streamlit.
    With no `title` nothing is drawn, for work that the page can do without.
    """
    tasks = current().tasks
    if (run := get_script_run_ctx()) and Runtime.exists():
        tasks.is_present = partial(Runtime.instance().is_active_session, run.session_id)
    task, is_new = tasks.get(name, inputs, start)
    task.ended.wait((QUICK_SECONDS if title else QUICK_SECONDS / 4) if is_new else 0)
    if not task.ended.is_set():
        _watch(tasks, name, task, title, on_cancel)
    elif task.is_cancelled:
        with _line(name):
            st.caption(f"{title} was cancelled.", width="stretch")
            st.button("Start again", key=f"restart_{name}", on_click=tasks.forget, args=(name,))
    else:
        return task.result()
    return None


def in_one_step(compute: Callable[[], T]) -> Job[T]:
    yield Progress("", 0, 1)
    return compute()


@st.fragment(run_every=POLL_SECONDS)
def _watch(
    tasks: Tasks,
    name: str,
    task: Task[Any],
    title: str | None,
    on_cancel: Callable[[], None] | None,
) -> None:
    def cancel() -> None:
        task.cancel()
        if on_cancel:
            on_cancel()

    if task.ended.is_set():
        persistent.rerun()
    tasks.resume()  # the visitor may have been cut off for a while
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
