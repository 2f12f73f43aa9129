"""Bulk operations on sequences. Their loops run in C, ten times as fast as a Python `for`."""

from collections import deque
from collections.abc import Collection, Iterable, Iterator, MutableSequence, Sequence
from itertools import accumulate, chain, compress, count, repeat, tee
from operator import add, itemgetter, mul
from typing import Any, TypeVar

T = TypeVar("T")

MAX_SCANS = 32  # up to this many characters, one scan for each is faster than a single pass


def pick(column: Sequence[T], indexes: Sequence[int]) -> Sequence[T]:
    """Returns the items at these indexes: `pick("abc", [2, 0])` is c, a."""
    return itemgetter(*indexes)(column) if len(indexes) > 1 else [column[at] for at in indexes]


def put(column: MutableSequence[T], indexes: Iterable[int], values: Iterable[T]) -> None:
    deque(map(column.__setitem__, indexes, values), maxlen=0)


def true_indexes(conditions: Iterable[object]) -> list[int]:
    """Returns the indexes of the true values."""
    return list(compress(count(), conditions))


def column_at(rows: Iterable[Sequence[Any]], number: int) -> list[Any]:
    return list(map(itemgetter(number), rows))


def plus(column: Iterable[int], other: Iterable[int] | int) -> list[int]:
    return list(map(add, column, repeat(other) if isinstance(other, int) else other))


def interned(values: Iterable[T]) -> list[T]:
    """Returns a list in which equal values are the same object, to save memory."""
    seen: dict[T, T] = {}
    return list(map(seen.setdefault, *tee(values)))


def indexes_of(character: str, text: str) -> list[int]:
    return list(accumulate(plus(map(len, text.split(character)), 1), initial=-1))[1:-1]


def indexes_of_any(wanted: Collection[str], column: Sequence[str]) -> list[int]:
    if isinstance(column, str) and len(wanted) <= MAX_SCANS:
        return sorted(chain.from_iterable(indexes_of(each, column) for each in wanted))
    return true_indexes(map(set(wanted).__contains__, column))


def repeated(values: Iterable[T], times: Iterable[int]) -> Iterator[T]:
    """Repeats each value: ab with 2, 1 gives a, a, b."""
    return chain.from_iterable(map(mul, zip(values), times))


def flattened(groups: Sequence[Sequence[T]]) -> tuple[list[T], list[int]]:
    """Returns all items and each one's group index: ab, c gives a, b, c and 0, 0, 1."""
    members = list(chain.from_iterable(groups))
    if len(groups) == 1:
        return members, [0] * len(members)
    return members, list(repeated(count(), map(len, groups)))
