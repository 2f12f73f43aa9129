"""The runner of long work, with no browser."""

import os
import time
from functools import partial
from itertools import count
from threading import Event
from unittest.mock import Mock
from weakref import ref

import pytest
from streamlit.testing.v1 import AppTest

from tokenloupe.engine import Tokenizer, TokenizerError
from tokenloupe.engine.files import File
from tokenloupe.engine.jobs import Progress
from tokenloupe.ui.state import loading, visitors
from tokenloupe.ui.state.edits import Edit
from tokenloupe.ui.state.session import Session
from tokenloupe.ui.state.tasks import MAX_TASKS, MAX_WORKERS, Tasks

PATIENCE = 60


class Endless:
    def __init__(self):
        self.began, self.closed = Event(), Event()

    def __call__(self):
        self.began.set()
        try:
            for done in count():
                time.sleep(0.01)
                yield Progress("Counting", done, 0)
        finally:
            self.closed.set()


def endless():
    yield from Endless()()


def dying():
    yield Progress("Dying", 0, 1)
    os._exit(3)


def table_ids(folder, tokenizer):
    vocabulary = folder.tokenizer.pipeline.vocabulary
    yield Progress("", 0, 1)
    return id(vocabulary), folder.loaded is tokenizer, tokenizer, dict(folder.contents)


def in_worker(tasks, name, function, *args):
    return tasks.get(name, args, partial(tasks.in_worker, partial(function, *args)))[0]


def result_of(task):
    assert task.ended.wait(PATIENCE)
    return task.result()


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def giving(value):
    yield Progress("Giving", 0, 1)
    return value


def finished(tasks, name, value):
    task, _ = tasks.get(name, value, lambda: giving(value))
    assert task.ended.wait(PATIENCE)
    return task.result()


@pytest.fixture
def tasks():
    result = Tasks()
    yield result
    result.forget_unfinished()


def test_the_same_inputs_get_the_same_task(tasks):
    assert finished(tasks, "a", 1) == 1
    task, is_new = tasks.get("a", 1, lambda: giving("again"))
    assert (task.result(), is_new) == (1, False)


def test_other_inputs_stop_the_job(tasks):
    tasks.get("a", "old", job := Endless())
    assert job.began.wait(PATIENCE)
    assert finished(tasks, "a", "new") == "new"
    assert job.closed.wait(PATIENCE)


def test_a_cancelled_job_stays_cancelled(tasks):
    task, _ = tasks.get("a", 1, job := Endless())
    assert job.began.wait(PATIENCE)
    task.cancel()
    assert job.closed.wait(PATIENCE)
    assert tasks.get("a", 1, Endless())[0].is_cancelled


def test_an_error_reaches_whoever_asks(tasks):
    def failing():
        yield Progress("Failing", 0, 1)
        raise TokenizerError("No.")

    task, _ = tasks.get("a", 1, failing)
    assert task.ended.wait(PATIENCE)
    with pytest.raises(TokenizerError, match="No"):
        task.result()


def test_endless_jobs_hold_up_neither_their_visitor_nor_another(tasks):
    others = [Tasks() for _ in range(4)]
    running = [in_worker(each, "endless", endless) for each in (tasks, *others)]
    try:
        until(lambda: all(each.progress and each.progress.done for each in running))
        assert result_of(in_worker(tasks, "quick", giving, 1)) == 1
    finally:
        for each in others:
            each.forget_unfinished()


def test_a_visitor_takes_only_so_many_workers(tasks):
    running = [in_worker(tasks, str(number), endless) for number in range(MAX_WORKERS)]
    until(lambda: all(each.progress and each.progress.done for each in running))
    last = in_worker(tasks, "last", giving, 1)
    until(lambda: last.progress)
    assert last.progress.task == "Waiting for your other work"
    running[0].cancel()
    assert result_of(last) == 1


def test_a_dead_worker_gives_a_message_and_the_job_can_start_again():
    def page():
        from functools import partial

        import streamlit as st
        from test_tasks import dying, giving

        from tokenloupe.ui.widgets import error_guard, job_progress

        start = partial(giving, "done") if st.session_state.get("is_mended") else partial(dying)
        with error_guard.guarded():
            st.text(job_progress.result("job", 1, start, "The job"))

    app = AppTest.from_function(page, default_timeout=PATIENCE)
    until(lambda: app.run().error)
    assert "ended unexpectedly" in app.error[0].value
    assert app.caption[0].value == "The job did not finish."
    app.session_state["is_mended"] = True
    app.button("restart_job").click()
    until(lambda: [each.value for each in app.run().text] == ["done"])


def test_a_worker_rebuilds_an_edited_folder_on_the_tables_that_it_has(tasks, monkeypatch):
    monkeypatch.setattr(Tokenizer, "__reduce__", lambda _: pytest.fail("pickled"))
    file = loading.open_sample("code-bpe")
    edit = Edit("Lower", [{"op": "add", "path": "/normalizer", "value": {"type": "Lowercase"}}])
    edited = file.with_edits(file.edits.with_edits(edit))
    tables = set()
    for folder in (file.folder, edited.folder, edited.with_config(File("c", b"{}")).folder):
        task = in_worker(tasks, "ids", table_ids, folder, folder.tokenizer)
        table, is_one_tokenizer, returned, contents = result_of(task)
        assert (is_one_tokenizer, returned, contents) == (True, folder.tokenizer, folder.contents)
        tables.add(table)
    assert len(tables) == 1


def test_a_visitor_keeps_only_so_many(tasks):
    first, _ = tasks.get("first", 1, Endless())
    for number in range(MAX_TASKS):
        assert not first.is_cancelled
        tasks.get(str(number), 1, lambda: giving(1))
    assert first.is_cancelled


def test_work_ends_with_its_tab_and_the_session_soon_after(monkeypatch):
    session, runtime = Session(), Mock()
    monkeypatch.setattr(visitors, "_visitors", {"tab": visitors._Visitor(runtime, ref(session), 0)})
    task, _ = session.tasks.get("a", 1, job := Endless())
    assert job.began.wait(PATIENCE)
    now = time.monotonic() + 1000
    assert not visitors.check_all(now)
    runtime.is_active_session.return_value = False
    assert not visitors.check_all(now + 1)
    assert not task.is_cancelled
    assert not visitors.check_all(now + 10)
    assert job.closed.wait(PATIENCE)
    assert finished(session.tasks, "a", 1) == 1  # on their return it starts again
    assert visitors.check_all(now + 119)
    runtime.stopped.get_loop().call_soon_threadsafe.assert_called_once_with(
        runtime.close_session, "tab"
    )
    assert visitors.sessions() == []
