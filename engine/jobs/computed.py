"""A large value that stays in the worker which computed it. Only parts of it are sent back."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, Generic, TypeVar
from uuid import uuid4

from tokenloupe.engine.jobs.pool import Pool

T = TypeVar("T")
R = TypeVar("R")

_latest: dict[int, Any] = {}  # in a worker: the one value that it keeps


class Computed(Generic[T]):
    """The result of `compute`: in `pool`, which should have one worker, or without one, here.

    A worker that has stopped, or has computed another value since, computes it again.
    """

    def __init__(self, compute: Callable[[], T], pool: Pool | None = None) -> None:
        self.compute, self.pool = compute, pool
        self._key = uuid4().int
        if pool is None:
            self._value = compute()

    def apply(self, function: Callable[..., R], *args: object) -> R:
        """Returns `function(value, *args)`."""
        if self.pool is None:
            return function(self._value, *args)
        future: Future[R] = self.pool.submit(_apply, self._key, self.compute, function, args)
        return future.result()


def _apply(
    key: int, compute: Callable[[], object], function: Callable[..., R], args: tuple[object, ...]
) -> R:
    if key not in _latest:
        _latest.clear()
        _latest[key] = compute()
    return function(_latest[key], *args)
