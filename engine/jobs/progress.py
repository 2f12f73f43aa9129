"""A job is a generator for a long task: it yields its progress and returns its result."""

from collections.abc import Callable, Generator
from typing import NamedTuple, TypeVar

from tokenloupe.engine.errors import TokenizerError

T = TypeVar("T")


class WorkerError(TokenizerError):
    """A worker process died or ran out of memory. Another try may succeed."""


class Progress(NamedTuple):
    task: str
    done: int
    total: int


Job = Generator[Progress, None, T]


def finish(job: Job[T]) -> T:
    while True:
        try:
            next(job)
        except StopIteration as end:
            result: T = end.value
            return result


def in_one_step(compute: Callable[[], T]) -> Job[T]:
    yield Progress("", 0, 1)
    return compute()
