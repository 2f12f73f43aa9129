"""A pool of worker processes, which start when they are needed and stop when they are idle."""

from __future__ import annotations

import os
import pickle
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import CancelledError, Future, InvalidStateError, wait
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, Self, TypeVar

from tokenloupe.engine.jobs import sharing
from tokenloupe.engine.jobs.progress import Job, Progress, WorkerError
from tokenloupe.engine.limits import SERVER_IS_FULL, WORKERS

if TYPE_CHECKING:
    from tokenloupe.engine.jobs.worker import Worker

T = TypeVar("T")
Report = Callable[[Progress], None]

MIN_JOBS = 8  # that run at once, so that on few cores a short job need not wait for long ones
IDLE_SECONDS = 600
POLL_SECONDS = 0.05

_lock = threading.Lock()
_owners: dict[Worker, Pool] = {}  # every worker of this process


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


class Pool:
    """Runs module-level functions in other processes. Pass large arguments as `Shared`.

    On Linux, a program with one thread forks the workers at its first call, and they inherit the
    `Shared` values that exist by then. A background pool never forks.
    """

    def __init__(self, workers: int | None = None, *, is_background: bool = False) -> None:
        self.workers = workers or core_count()
        self._may_fork = sys.platform == "linux" and not is_background
        self._call_slots = threading.Semaphore(self.workers)
        self._job_slots = threading.Semaphore(max(self.workers, MIN_JOBS))
        self._idle: list[Worker] = []
        self._threads: dict[Future[Any], threading.Thread] = {}  # each waits for one call
        self._is_watched = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Cancels all calls, and stops the workers. A later call starts new ones."""
        threads = list(self._threads.copy().values())
        self.cancel_all()
        self.stop_idle()
        for thread in threads:
            thread.join()
        self.stop_idle()

    def cancel_all(self) -> None:
        for future in self._threads.copy():
            future.cancel()

    def submit(self, function: Callable[..., T], *args: object) -> Future[T]:
        """Starts a call. Cancelling its future stops it, even while it runs."""
        return self._submit((function, args), None)

    def run_job(self, start: Callable[[], Job[T]]) -> Job[T]:
        """Runs a whole job in one worker, and yields its progress. Closing this stops it."""
        latest = deque([Progress("Waiting for other work", 0, 0)], maxlen=1)
        future: Future[T] = self._submit((start, ()), latest.append)
        try:
            while not wait([future], POLL_SECONDS).done:
                yield latest[0]
            return future.result()
        finally:
            future.cancel()
            wait([future])  # until the worker, with all that it has cached, is free again

    def map_ordered(
        self, function: Callable[..., T], arguments: Iterable[Iterable[object]]
    ) -> Generator[T, None, None]:
        """Yields `function(*each)` in order, reading only a little ahead. Closing it cancels."""
        futures: deque[Future[T]] = deque()
        try:
            for each in arguments:
                futures.append(self.submit(function, *each))
                if len(futures) > 2 * self.workers:
                    yield futures[0].result()
                    futures.popleft()
            while futures:
                yield futures[0].result()
                futures.popleft()
        finally:
            for future in futures:
                future.cancel()

    def stop_idle(self, seconds: float = 0) -> None:
        """Stops the workers that have been idle for this long, which frees their memory."""
        with _lock:
            stale = [each for each in self._idle if time.monotonic() - each.last_used >= seconds]
            self._idle = [each for each in self._idle if each not in stale]
        for thread in [_in_thread(_stop, worker) for worker in stale]:
            thread.join()

    def _submit(self, call: object, report: Report | None) -> Future[Any]:
        if self._may_fork and _is_only_thread():
            self._idle += (self._new_worker(forks=True) for _ in range(self.workers))
        self._may_fork = False
        future: Future[Any] = Future()  # stays pending, for a running one cannot be cancelled
        with _lock:
            self._threads[future] = _in_thread(self._settle, future, call, report)
            if not self._is_watched:
                self._is_watched = True
                _in_thread(self._stop_idle_until_empty)
        return future

    def _stop_idle_until_empty(self) -> None:
        while True:
            time.sleep(IDLE_SECONDS / 20)
            self.stop_idle(IDLE_SECONDS)
            with _lock:
                if not (self._idle or self._threads):
                    self._is_watched = False
                    return

    def _settle(self, future: Future[Any], call: object, report: Report | None) -> None:
        slots = self._job_slots if report else self._call_slots
        with suppress(InvalidStateError):  # it was cancelled
            try:
                while not slots.acquire(timeout=1):
                    if future.cancelled():
                        raise CancelledError
                try:
                    result = self._run(future, call, report)
                finally:
                    slots.release()
            except BaseException as error:
                future.set_exception(error)
            else:
                future.set_result(result)
        if future.cancelled():
            future.set_running_or_notify_cancel()
        with _lock:
            del self._threads[future]

    def _run(self, future: Future[Any], call: object, report: Report | None) -> Any:
        if future.cancelled():
            raise CancelledError
        if report:
            report(Progress("", 0, 0))
        pickled = sharing.pickle_call(call)
        worker = self._take_worker(set(pickled.keys))
        try:
            data = worker.run(pickled, future.cancelled, partial(_check_total, worker), report)
        finally:
            if worker.is_alive:
                worker.trim(pickled.keys)
                with _lock:
                    self._idle.append(worker)
            else:
                _stop(worker)
        return pickle.loads(data)

    def _take_worker(self, keys: set[int]) -> Worker:
        """Takes the idle worker that holds most of these values, and of equals the last used."""
        while True:
            with _lock:
                if not self._idle:
                    break
                worker = max(reversed(self._idle), key=lambda each: len(keys & each.held.keys()))
                self._idle.remove(worker)
            has_room = keys <= worker.held.keys() or worker.peak_bytes < WORKERS.bytes_each // 2
            if has_room and worker.is_alive:
                return worker
            _stop(worker)
        return self._new_worker(forks=False)

    def _new_worker(self, *, forks: bool) -> Worker:
        from tokenloupe.engine.jobs.worker import Worker  # late: Pebble is slow to import

        worker = Worker(forks=forks)
        _owners[worker] = self
        return worker


def _stop(worker: Worker) -> None:
    worker.stop()
    _owners.pop(worker, None)


def _check_total(worker: Worker) -> None:
    """Keeps all workers' memory within its limit: stops idle ones first, and then the largest."""

    def is_over() -> bool:
        return sum(each.peak_bytes for each in _owners.copy()) > WORKERS.bytes_in_all

    for pool in set(_owners.copy().values()):
        if is_over():
            pool.stop_idle()
    if is_over() and worker is max(_owners.copy(), key=lambda each: each.peak_bytes):
        _stop(worker)
        raise WorkerError.own_limit(SERVER_IS_FULL)


def _in_thread(function: Callable[..., None], *args: object) -> threading.Thread:
    thread = threading.Thread(target=function, args=args, name="pool", daemon=True)
    thread.start()
    return thread


def _is_only_thread() -> bool:
    """Whether it is safe to fork. Daemon threads, such as a progress bar's, are not counted."""
    return threading.current_thread() is threading.main_thread() and all(
        thread.daemon or thread is threading.main_thread() for thread in threading.enumerate()
    )


_shared = Pool(is_background=True)


def shared_pool() -> Pool:
    """Returns the pool for a server's long work, with a worker for each core."""
    return _shared
