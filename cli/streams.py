"""Keeps a closed or full output stream from stopping a command."""

import io
import os
from collections.abc import Callable
from typing import Any, TextIO


class GuardedStream:
    """Stands in for standard output or error. After a failure, it discards what is written."""

    def __init__(self, stream: TextIO | None) -> None:
        self._stream = stream or io.StringIO()  # None if it was closed before the start
        self.failure: OSError | None = None

    def write(self, text: str) -> int:
        self._attempt(self._stream.write, text)
        return len(text)

    def flush(self) -> None:
        self._attempt(self._stream.flush)

    def reconfigure(self, **options: str) -> None:
        if isinstance(self._stream, io.TextIOWrapper):
            self._attempt(self._stream.reconfigure, **options)

    def _attempt(self, action: Callable[..., object], *arguments: str, **options: str) -> None:
        try:
            action(*arguments, **options)
        except OSError as error:
            self.failure = error
            # Python flushes the stream once more as it exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)
