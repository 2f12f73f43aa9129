"""Hub downloads. Each runs in a thread, because any click would stop it in the script."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor, wait
from threading import Condition

import streamlit as st
from cachetools import TTLCache, cached

from tokenloupe.engine import jobs
from tokenloupe.engine.folder.hub import FILE_NAME, OnHub, Progress
from tokenloupe.engine.folder.sources import Origin

MAX_AT_ONCE = 4  # which also bounds the disk that visitors can take
CACHE_BYTES = 100 * 2**20
CACHE_SECONDS = 600

_threads = ThreadPoolExecutor(MAX_AT_ONCE, "download")


class Download:
    def __init__(self, origin: OnHub) -> None:
        self.origin = origin
        self._received = self._size = 0
        read = _read_public if origin.anonymous else _read
        self._future = _threads.submit(read, origin, FILE_NAME, self._advance)

    def _advance(self, received: int, size: int) -> None:
        self._received, self._size = max(received, self._received), size

    def cancel(self) -> None:
        """Gives up its place in the queue. One that has begun runs to its end."""
        self._future.cancel()

    def result(self) -> bytes:
        """Draws a bar until it is there."""
        bar = st.empty()
        while not wait([self._future], timeout=0.2).done:
            if self._size:
                amount = f"{self._received / 2**20:.1f} of {self._size / 2**20:.1f} MB"
                bar.progress(min(self._received / self._size, 1.0), f"Downloading: {amount}")
            else:
                bar.progress(0, "Waiting for the Hub")
        bar.empty()
        return self._future.result()


def beside(origin: Origin, file_name: str) -> jobs.Job[bytes]:
    """Another file of the same folder or repository."""
    if isinstance(origin, OnHub):
        read = _read_public if origin.anonymous else _read
        future = _threads.submit(read, origin, file_name, lambda *_: None)
    else:
        future = _threads.submit(origin.read, file_name)
    try:
        while not wait([future], timeout=0.02).done:
            yield jobs.Progress(f"Reading {file_name}", 0, 1)
    finally:
        future.cancel()
    return future.result()


def _read(origin: OnHub, file_name: str, progress: Progress) -> bytes:
    return origin.read(file_name, progress)


# A class opens the same few models, and the Hub limits how often one address may ask.
_read_public = cached(
    TTLCache[tuple[OnHub, str], bytes](
        CACHE_BYTES, CACHE_SECONDS, getsizeof=lambda data: len(data) + 1000
    ),
    key=lambda origin, file_name, _: (origin, file_name),
    condition=Condition(),
)(_read)
