"""A job is a generator for a long task: it yields its progress and returns its result."""

from collections.abc import Generator
from typing import NamedTuple, TypeVar

T = TypeVar("T")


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
