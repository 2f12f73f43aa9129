"""Keeps the latest results of slow checks and searches, so that an edit repeats few of them.

Keys are plain values, so they also match for a tokenizer that reached this process by pickle.
"""

from collections.abc import Hashable
from operator import itemgetter
from threading import Lock
from typing import Any

from cachetools import LRUCache

MAX_CHARACTERS = 8_000_000  # of all results together; those of Gemma 3 have about 2,000,000
OVERHEAD = 1000  # what a result counts for besides its text

_results: LRUCache[Hashable, tuple[Any, int]] = LRUCache(MAX_CHARACTERS, itemgetter(1))
_lock = Lock()


def get(key: Hashable) -> Any:
    with _lock:
        return _results.get(key, (None, 0))[0]


def put(key: Hashable, result: object, characters: int) -> None:
    if (size := characters + OVERHEAD) <= MAX_CHARACTERS:
        with _lock:
            _results[key] = result, size


def clear() -> None:
    with _lock:
        _results.clear()
