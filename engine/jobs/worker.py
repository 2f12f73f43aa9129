"""One worker process, as its parent sees it."""

import atexit
import multiprocessing
import os
import sys
import time
from collections.abc import Callable, Iterable
from concurrent.futures import BrokenExecutor, CancelledError, Future, wait
from ctypes import c_bool, c_int64
from dataclasses import replace
from multiprocessing import spawn
from tempfile import gettempdir
from threading import RLock
from typing import Any

import pebble
from pebble.pool.process import WORKERS_NAME

from tokenloupe.engine.jobs import in_worker, sharing
from tokenloupe.engine.jobs.progress import Progress, WorkerError
from tokenloupe.engine.jobs.sharing import Pickled, Shared
from tokenloupe.engine.limits import OUT_OF_MEMORY, WORKERS

MAX_HELD = 12  # Shared values, unless one call needs more
MAX_SOCKET_FOLDER_BYTES = 70  # a fork server listens on a socket, whose path must be short
# A cancelled call that ends within this time leaves its worker, and so its caches, alive.
CALL_GRACE_SECONDS = 0.5
JOB_GRACE_SECONDS = 3  # a job is asked to stop, and does so at its next step

pebble.CONSTS.sleep_unit = 0.02  # stopping a worker takes this long

# A process that is still starting when its parent exits prints a traceback.
_starting = RLock()
atexit.register(_starting.acquire)  # this runs before Pebble's handler, which stops the workers

_preparation_data = spawn.get_preparation_data


def _without_main_script(name: str) -> dict[str, Any]:
    """Keeps a new worker from running `__main__`, which under Streamlit is the app's script."""
    data = _preparation_data(name)
    if name == WORKERS_NAME:
        data.pop("init_main_from_path", None)
        data.pop("init_main_from_name", None)
    return data


spawn.get_preparation_data = _without_main_script


def _context(forks: bool) -> Any:
    if forks:
        return multiprocessing.get_context("fork")
    os.environ["PYTHONSAFEPATH"] = "1"  # or modules would be imported from the current folder
    if sys.platform == "win32" or len(os.fsencode(gettempdir())) > MAX_SOCKET_FOLDER_BYTES:
        return multiprocessing.get_context("spawn")
    multiprocessing.set_forkserver_preload([__name__])
    return multiprocessing.get_context("forkserver")


class Worker:
    """Runs one call at a time.

    Each is a Pebble pool of one. So a call can go to the process that holds its values already,
    and a process that dies holds no lock that another needs.
    """

    def __init__(self, *, forks: bool) -> None:
        inherited = dict(sharing.handles) if forks else {}
        self.held: dict[int, list[int]] = {key: [] for key in inherited}  # with what each needs
        self.last_used = time.monotonic()
        self._limits = replace(WORKERS)
        context = _context(forks)
        self._peak: c_int64 = context.RawValue(c_int64)
        self._pipe, self._far_end = context.Pipe()
        settings = self._far_end, self._peak, context.RawValue(c_bool), self._limits
        self._process = pebble.ProcessPool(1, 0, in_worker.set_up, settings, context)
        try:
            with _starting:
                self._process.active  # noqa: B018 (reading it starts the process)
        except (BrokenExecutor, OSError) as error:
            cause = error.__cause__ or error
            raise WorkerError(f"A worker process could not be started: {cause}.") from None

    @property
    def is_alive(self) -> bool:
        return self._process.active

    @property
    def peak_bytes(self) -> int:
        return self._peak.value

    def stop(self) -> None:
        if not self._pipe.closed:
            self._process.stop()  # type: ignore[no-untyped-call]
            self._process.join()
            self._pipe.close()
            self._far_end.close()

    def run(
        self,
        call: Pickled,
        is_cancelled: Callable[[], bool],
        check_memory: Callable[[], None],
        report: Callable[[Progress], None] | None,
    ) -> bytes:
        """Returns the call's pickled result. With `report`, the call returns a job to run."""
        try:
            self._send_values(call.needs)
            if is_cancelled():
                raise CancelledError
            function = in_worker.run_job if report else in_worker.call
            future = self._process.schedule(function, (call.data, call.keys))
            while not wait([future], in_worker.POLL_SECONDS).done:
                check_memory()
                while report and self._pipe.poll():
                    report(self._pipe.recv())
                if is_cancelled():
                    self._interrupt(future, is_job=report is not None)
                    raise CancelledError
            return future.result()
        except (pebble.ProcessExpired, BrokenExecutor, MemoryError) as error:
            self.stop()
            raise WorkerError.own_limit(self._explain(error)) from None
        finally:
            while not self._pipe.closed and self._pipe.poll():
                self._pipe.recv()
            self.last_used = time.monotonic()

    def _interrupt(self, future: Future[bytes], *, is_job: bool) -> None:
        if is_job:
            self._pipe.send(None)
        has_ended = wait([future], JOB_GRACE_SECONDS if is_job else CALL_GRACE_SECONDS).done
        if not has_ended or future.exception():
            self.stop()

    def _send_values(self, needs: list[Shared[Any]]) -> None:
        for shared in needs:
            if shared.key not in self.held:
                value = sharing.pickle_value(shared)
                self._send_values(value.needs)
                self._process.schedule(in_worker.hold, (shared.key, value.data)).result()
                self.held[shared.key] = value.keys

    def trim(self, used: Iterable[int]) -> None:
        """Drops the values that the parent has freed, and the oldest, but none of `used`."""
        room, living = max(MAX_HELD, len(self._touch(used))), sharing.living_keys()
        kept = [key for key in self.held if key in living][-room:]
        if dropped := [key for key in self.held if key not in kept]:
            self._process.schedule(in_worker.drop, (dropped,))
            self.held = {key: self.held[key] for key in kept}

    def _touch(self, keys: Iterable[int]) -> set[int]:
        """Moves values to the end of `held`, each followed by those that it needs."""
        touched = set()
        for key in keys:
            if key in self.held:
                self.held[key] = self.held.pop(key)
                touched |= {key, *self._touch(self.held[key])}
        return touched

    def _explain(self, error: Exception) -> str:
        if isinstance(error, MemoryError):
            return OUT_OF_MEMORY
        status = getattr(error, "exitcode", None)
        if status == in_worker.OVER_MEMORY_STATUS:
            return (
                f"This needs more than {self._limits.bytes_each // 2**20:,} MB of memory, which "
                "is the limit for a worker process. Use a smaller file or a shorter text."
            )
        if status == -9:
            return "The worker process was killed, perhaps by the system for lack of memory."
        how = f"signal {-status}" if status and status < 0 else f"exit status {status}"
        return f"The worker process ended unexpectedly{f', with {how}' if status else ''}."
