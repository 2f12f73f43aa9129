"""The runner of long work, with no browser."""

from itertools import count
from threading import Event

import pytest

from tokenloupe.engine import TokenizerError
from tokenloupe.engine.jobs import Progress
from tokenloupe.ui.state.tasks import MAX_TASKS, MAX_THREADS, Tasks

PATIENCE = 60


class Endless:
    def __init__(self):
        self.began, self.closed = Event(), Event()

    def __call__(self):
        self.began.set()
        try:
            for done in count():
                yield Progress("Counting", done, 0)
        finally:
            self.closed.set()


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
    others = [Tasks() for _ in range(MAX_THREADS + 1)]
    for each in (tasks, *others):
        each.get("endless", 1, Endless())
    try:
        assert finished(tasks, "quick", 1) == 1
    finally:
        for each in others:
            each.forget_unfinished()


def test_a_visitor_keeps_only_so_many(tasks):
    first, _ = tasks.get("first", 1, Endless())
    for number in range(MAX_TASKS):
        assert not first.is_cancelled
        tasks.get(str(number), 1, lambda: giving(1))
    assert first.is_cancelled


def test_work_waits_while_its_visitor_is_away(tasks):
    asked = Event()
    tasks.is_present = lambda: bool(asked.set())
    task, _ = tasks.get("a", 1, lambda: giving(1))
    assert asked.wait(PATIENCE)
    assert finished(Tasks(), "other", 2) == 2
    assert task.progress is None
    tasks.is_present = lambda: True
    assert finished(tasks, "a", 1) == 1
