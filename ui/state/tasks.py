"""Keeps a visitor's long work going in threads, because any click would stop it in the script.

Visitors take turns on a few threads, each with one job at a time, so none can crowd out another.
"""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from threading import Event, Lock
from typing import Any, Generic, TypeVar

from tokenloupe.engine.jobs import Job, Progress

T = TypeVar("T")

MAX_THREADS = 3  # they share one core, so more would only slow the pages down
MAX_TASKS = 16  # that one visitor keeps, finished or not
TURN_SECONDS = 0.05

_threads = ThreadPoolExecutor(MAX_THREADS, "task")


class Task(Generic[T]):
    def __init__(self, inputs: object, job: Job[T]) -> None:
        self.inputs = inputs
        self.progress: Progress | None = None
        self.is_cancelled = False
        self.ended = Event()
        self._job: Job[T] | None = job
        self._result: T
        self._error: Exception | None = None

    def cancel(self) -> None:
        """Stops the job at its next yield."""
        if not self.ended.is_set():
            self.is_cancelled, self._job = True, None
            self.ended.set()

    def result(self) -> T:
        """Returns a finished job's result, or raises what it raised."""
        if self._error:
            raise self._error
        return self._result

    def take_turn(self) -> None:
        deadline = time.monotonic() + TURN_SECONDS
        try:
            while (job := self._job) and time.monotonic() < deadline:
                self.progress = next(job)
        except StopIteration as end:
            self._result = end.value
        except Exception as error:
            self._error = error
        else:
            return
        self._job = None
        self.ended.set()


class Tasks:
    """One visitor's tasks, by name. While `is_present` says no, they wait for the next `get`."""

    def __init__(self) -> None:
        self.is_present: Callable[[], bool] = lambda: True
        self._tasks: dict[str, Task[Any]] = {}  # the one that was asked for last is last
        self._lock = Lock()
        self._has_turn = False
        self._turns = 0

    def get(self, name: str, inputs: object, start: Callable[[], Job[T]]) -> tuple[Task[T], bool]:
        """Returns the task for these inputs, and whether it is new. Stops an outdated one."""
        task = self._tasks.get(name)
        is_new = task is None or task.inputs != inputs
        if task is None or is_new:
            self.forget(name)
            task = Task(inputs, start())
        with self._lock:
            self._tasks.pop(name, None)
            self._tasks[name] = task
            if len(self._tasks) > MAX_TASKS:
                self._tasks.pop(next(iter(self._tasks))).cancel()
        self.resume()
        return task, is_new

    def forget(self, name: str) -> None:
        with self._lock:
            if task := self._tasks.pop(name, None):
                task.cancel()

    def forget_unfinished(self) -> None:
        for name, task in self._tasks.copy().items():
            if not task.ended.is_set():
                self.forget(name)

    def resume(self) -> None:
        with self._lock:
            if not self._has_turn:
                self._has_turn = True
                _threads.submit(self._take_turn)

    def _take_turn(self) -> None:
        with self._lock:
            unfinished = [task for task in self._tasks.values() if not task.ended.is_set()]
            if not unfinished or not self.is_present():
                self._has_turn = False
                return
        self._turns += 1
        unfinished[self._turns % len(unfinished)].take_turn()
        _threads.submit(self._take_turn)
