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
from functools import cache
from typing import TYPE_CHECKING, Any, Self, TypeVar

from tokenloupe.engine.jobs import sharing
from tokenloupe.engine.jobs.progress import Job, Progress
from tokenloupe.engine.limits import WORKER_MEMORY_BYTES

if TYPE_CHECKING:
    from tokenloupe.engine.jobs.worker import Worker

T = TypeVar("T")

MIN_JOBS = 4  # that run at once, so that on few cores a short job need not wait for a long one
IDLE_SECONDS = 120
POLL_SECONDS = 0.05


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


class Pool:
    """Runs module-level functions in other processes. Pass large arguments as `Shared`.

    On Linux, a program with one thread forks the workers at its first call, and they inherit the
    `Shared` values that exist by then. A background pool never forks, and has a low priority.
    """

    def __init__(
        self,
        workers: int | None = None,
        *,
        memory_bytes: int = WORKER_MEMORY_BYTES,
        is_background: bool = False,
    ) -> None:
        self.workers = workers or core_count()
        self.memory_bytes = memory_bytes
        self._is_background = is_background
        self._call_slots = threading.Semaphore(self.workers)
        self._job_slots = threading.Semaphore(max(self.workers, MIN_JOBS))
        self._lock = threading.Lock()
        self._idle: list[Worker] = []
        self._threads: dict[Future[Any], threading.Thread] = {}  # each waits for one call
        self._is_started = False
        self._closed = threading.Event()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Cancels all calls, and stops the workers."""
        self._closed.set()
        threads = self._threads.copy()
        for future in threads:
            future.cancel()
        self.stop_idle()
        for thread in threads.values():
            thread.join()
        self.stop_idle()

    def submit(self, function: Callable[..., T], *args: object) -> Future[T]:
        """Starts a call. Cancelling its future stops it, even while it runs."""
        return self._submit(function, args, None)

    def submit_job(
        self, start: Callable[[], Job[T]], report: Callable[[Progress], None]
    ) -> Future[T]:
        """Runs a whole job in one worker. `report` is called in another thread."""
        return self._submit(start, (), report)

    def run_job(self, start: Callable[[], Job[T]]) -> Job[T]:
        """Runs a whole job in one worker, and yields its progress. Closing this cancels it."""
        latest = deque([Progress("", 0, 0)], maxlen=1)
        future = self.submit_job(start, latest.append)
        try:
            while not wait([future], POLL_SECONDS).done:
                yield latest[0]
            return future.result()
        finally:
            future.cancel()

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
        with self._lock:
            stale = [each for each in self._idle if time.monotonic() - each.last_used >= seconds]
            self._idle = [each for each in self._idle if each not in stale]
        threads = [threading.Thread(target=worker.stop) for worker in stale]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()

    def _submit(
        self, function: object, args: object, report: Callable[[Progress], None] | None
    ) -> Future[Any]:
        if self._closed.is_set():
            raise RuntimeError("The pool is closed.")
        self._start()
        future: Future[Any] = Future()  # stays pending, for a running one cannot be cancelled
        work = future, (function, args), report
        thread = threading.Thread(target=self._settle, args=work, name="pool", daemon=True)
        self._threads[future] = thread
        thread.start()
        return future

    def _start(self) -> None:
        with self._lock:
            if self._is_started:
                return
            self._is_started = True
            if sys.platform == "linux" and not self._is_background and _is_only_thread():
                self._idle += (self._new_worker(forks=True) for _ in range(self.workers))
        threading.Thread(target=self._stop_idle_until_closed, name="pool", daemon=True).start()

    def _stop_idle_until_closed(self) -> None:
        while not self._closed.wait(IDLE_SECONDS / 10):
            self.stop_idle(IDLE_SECONDS)

    def _new_worker(self, *, forks: bool) -> Worker:
        from tokenloupe.engine.jobs.worker import Worker  # late: Pebble is slow to import

        return Worker(self.memory_bytes, forks=forks, is_background=self._is_background)

    def _settle(
        self, future: Future[Any], call: object, report: Callable[[Progress], None] | None
    ) -> None:
        with suppress(InvalidStateError):  # it was cancelled
            try:
                with self._job_slots if report else self._call_slots:
                    result = self._run(call, future.cancelled, report)
            except BaseException as error:
                future.set_exception(error)
            else:
                future.set_result(result)
        if future.cancelled():
            future.set_running_or_notify_cancel()
        del self._threads[future]

    def _run(
        self,
        call: object,
        is_cancelled: Callable[[], bool],
        report: Callable[[Progress], None] | None,
    ) -> Any:
        if is_cancelled():
            raise CancelledError
        pickled = sharing.dumps(call)
        keys = [shared.key for shared in pickled.needs]
        worker = self._take_worker(keys)
        try:
            return pickle.loads(worker.run(pickled, is_cancelled, report))
        finally:
            if worker.is_alive:
                worker.trim(keys)
                with self._lock:
                    self._idle.append(worker)

    def _take_worker(self, keys: list[int]) -> Worker:
        """Takes the idle worker that holds most of these values, and of equals the last used."""
        while True:
            with self._lock:
                if not self._idle:
                    break
                worker = max(reversed(self._idle), key=lambda each: len(each.held.keys() & keys))
                self._idle.remove(worker)
            if worker.is_alive:
                return worker
            worker.stop()
        return self._new_worker(forks=False)


def _is_only_thread() -> bool:
    """Whether it is safe to fork. Daemon threads, such as a progress bar's, are not counted."""
    return threading.current_thread() is threading.main_thread() and all(
        thread.daemon or thread is threading.main_thread() for thread in threading.enumerate()
    )


@cache
def shared_pool() -> Pool:
    """Returns the pool for a server's long work, with a worker for each core."""
    return Pool(is_background=True)
