"""A visitor's long work. It goes on between runs of the script, which any click would stop."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import closing
from threading import Event, Lock, Semaphore, Thread
from typing import Any, Generic, TypeVar

from tokenloupe.engine.jobs import Job, Progress, WorkerError, shared_pool

T = TypeVar("T")

MAX_WORKERS = 3  # that one visitor's jobs take at once
MAX_TASKS = 16  # that one visitor keeps, finished or not
POLL_SECONDS = 0.05


class Task(Generic[T]):
    """Drives a job in a thread. The job should be brief, or wait for a worker or the network."""

    def __init__(self, inputs: object, start: Callable[[], Job[T]], after: Thread | None) -> None:
        self.inputs = inputs
        self.progress: Progress | None = None
        self.is_cancelled = False
        self.ended = Event()
        self._result: T
        self._error: Exception | None = None
        self.thread = Thread(target=self._run, args=(start, after), name="task", daemon=True)
        self.thread.start()

    def cancel(self) -> None:
        if not self.ended.is_set():
            self.is_cancelled = True
            self.ended.set()

    def result(self) -> T:
        """Returns a finished job's result, or raises what it raised."""
        if self._error:
            raise self._error.with_traceback(None)  # or it would grow with every run
        return self._result

    @property
    def has_lost_worker(self) -> bool:
        return isinstance(self._error, WorkerError)

    def _run(self, start: Callable[[], Job[T]], after: Thread | None) -> None:
        if after:
            after.join()
        try:
            with closing(start()) as job:
                while not self.is_cancelled:
                    self.progress = next(job)
        except StopIteration as end:
            self._result = end.value
        except Exception as error:
            self._error = error
        self.ended.set()


class Tasks:
    """One visitor's tasks, by name."""

    def __init__(self) -> None:
        self._tasks: dict[str, Task[Any]] = {}  # the one that was asked for last is last
        self._threads: dict[str, Thread] = {}  # the latest of each name, even if forgotten
        self._lock = Lock()
        self._workers = Semaphore(MAX_WORKERS)

    def get(self, name: str, inputs: object, start: Callable[[], Job[T]]) -> tuple[Task[T], bool]:
        """Returns the task for these inputs, and whether it is new.

        An outdated one is stopped first, so that the new one gets its worker and that one's caches.
        """
        with self._lock:
            task = old = self._tasks.pop(name, None)
            if task is None or task.inputs != inputs:
                if old:
                    old.cancel()
                task = Task(inputs, start, self._threads.get(name))
            self._tasks[name], self._threads[name] = task, task.thread
            if len(self._tasks) > MAX_TASKS:
                self._tasks.pop(next(iter(self._tasks))).cancel()
        return task, task is not old

    def in_worker(self, start: Callable[[], Job[T]]) -> Job[T]:
        """Runs a job in a worker of the shared pool. `start` and the result must pickle."""
        while not self._workers.acquire(timeout=POLL_SECONDS):
            yield Progress("Waiting for your other work", 0, 0)
        try:
            return (yield from shared_pool().run_job(start))
        finally:
            self._workers.release()

    def forget(self, name: str) -> None:
        with self._lock:
            if task := self._tasks.pop(name, None):
                task.cancel()

    def forget_unfinished(self) -> None:
        for name, task in self._tasks.copy().items():
            if not task.ended.is_set():
                self.forget(name)
