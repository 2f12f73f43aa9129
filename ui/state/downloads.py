"""Hub downloads. Each runs in a thread, because any click would stop it in the script."""

from concurrent.futures import ThreadPoolExecutor, wait
from threading import Condition

import streamlit as st
from cachetools import TTLCache, cached

from tokenloupe.engine.folder import Files, OnHub, read_files

MAX_AT_ONCE = 4  # which also bounds the disk that visitors can take
CACHE_BYTES = 100 * 2**20
CACHE_SECONDS = 600

_threads = ThreadPoolExecutor(MAX_AT_ONCE, "download")


class Download:
    def __init__(self, source: OnHub) -> None:
        self.source = source
        self._received = self._size = 0
        read = _read_public if source.anonymous else read_files
        self._future = _threads.submit(read, source, self._advance)

    def _advance(self, received: int, size: int) -> None:
        self._received, self._size = max(received, self._received), size

    def cancel(self) -> None:
        """Takes it out of the queue. One that has begun runs to its end."""
        self._future.cancel()

    def result(self) -> Files:
        """Waits for the files, with a progress bar."""
        bar = st.empty()
        while not wait([self._future], timeout=0.2).done:
            if self._size:
                amount = f"{self._received / 2**20:.1f} of {self._size / 2**20:.1f} MB"
                bar.progress(min(self._received / self._size, 1.0), f"Downloading: {amount}")
            else:
                bar.progress(0, "Waiting for the Hub")
        bar.empty()
        return self._future.result()


# A class opens the same few models, and the Hub limits how often one address may ask.
_read_public = cached(
    TTLCache[OnHub, Files](CACHE_BYTES, CACHE_SECONDS, getsizeof=lambda files: files.size + 1000),
    key=lambda source, _: source,
    condition=Condition(),
)(read_files)
