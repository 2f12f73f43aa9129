"""The code that runs inside a worker process."""

import gc
import os
import pickle
import signal
import sys
import time
from contextlib import closing
from ctypes import c_bool, c_int64
from multiprocessing import parent_process
from multiprocessing.connection import Connection
from threading import Thread
from typing import Any

from tokenloupe.engine import gc_pause
from tokenloupe.engine.jobs import sharing
from tokenloupe.engine.jobs.sharing import Shared
from tokenloupe.engine.limits import WorkerLimits

POLL_SECONDS = 0.05
OVER_MEMORY_STATUS = 86

_held: dict[int, Shared[Any]] = {}
_pipe: Connection  # carries progress to the parent, and a request to stop from it


def set_up(pipe: Connection, peak: c_int64, has_started: c_bool, limits: WorkerLimits) -> None:
    global _pipe
    # Pebble replaces a process that dies at work. The parent must see the death instead,
    # for the new process holds none of the old one's values.
    if has_started.value:
        os._exit(1)
    has_started.value = True
    _pipe = pipe
    _held.update(sharing.handles)
    gc.freeze()  # a collection would copy every page that a fork shares
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # a handler would wait for a long call into C
    if sys.platform != "win32":
        os.nice(limits.niceness)
    Thread(target=_watch, args=(peak, limits.bytes_each), daemon=True).start()


def _watch(peak: c_int64, max_bytes: int) -> None:
    """Ends this process when its parent ends, or when it uses too much memory."""
    while (parent := parent_process()) and parent.is_alive():
        peak.value = _peak_resident_bytes()
        if peak.value > max_bytes:
            os._exit(OVER_MEMORY_STATUS)
        parent.join(POLL_SECONDS)
    os._exit(0)


def _peak_resident_bytes() -> int:
    if sys.platform == "win32":
        return 0
    import resource

    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit


def hold(key: int, data: bytes) -> None:
    with gc_pause.paused():
        _held[key] = sharing.handle(key, pickle.loads(data))


def drop(keys: list[int]) -> None:
    for key in keys:
        del _held[key]


def call(data: bytes, keys: list[int]) -> bytes:
    function, args = pickle.loads(data)
    return sharing.pickle_result(function(*args), keys)


def run_job(data: bytes, keys: list[int]) -> bytes:
    """Runs a job, and reports its progress. Stops between two steps if it is asked to."""
    while _pipe.poll():  # a request that came too late for an earlier call
        _pipe.recv()
    function, args = pickle.loads(data)
    next_report = 0.0
    with closing(function(*args)) as job:
        while True:
            try:
                progress = next(job)
            except StopIteration as end:
                return sharing.pickle_result(end.value, keys)
            if time.monotonic() >= next_report:
                if _pipe.poll():
                    return b""
                _pipe.send(progress)
                next_report = time.monotonic() + POLL_SECONDS
