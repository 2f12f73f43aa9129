"""Finds the ranges that a patched list shares with its original."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, count
from operator import is_not

MAX_EDITS = 1000  # with more, rebuilding the table is as fast
_CHUNK = 8192

# A range that two lists share: its start in the old one, its start in the new one, and its length.
SharedRange = tuple[int, int, int]


def shared_ranges(old: Sequence[object], new: Sequence[object]) -> list[SharedRange] | None:
    """Finds the ranges that hold identical objects. Returns None after too many edits."""
    stretches, at_old, at_new, edits = [], 0, 0, 0
    while at_old < len(old) and at_new < len(new):
        if length := _shared_length(old, new, at_old, at_new):
            stretches.append((at_old, at_new, length))
            at_old, at_new = at_old + length, at_new + length
            continue
        skip_old, skip_new = _next_shared(old, new, at_old, at_new)
        at_old, at_new, edits = at_old + skip_old, at_new + skip_new, edits + skip_old + skip_new
        if edits > MAX_EDITS:
            return None
    return stretches if edits + len(old) - at_old + len(new) - at_new <= MAX_EDITS else None


def _shared_length(old: Sequence[object], new: Sequence[object], at_old: int, at_new: int) -> int:
    most = min(len(old) - at_old, len(new) - at_new)
    for done in range(0, most, _CHUNK):
        ours = old[at_old + done : at_old + done + _CHUNK]
        theirs = new[at_new + done : at_new + done + _CHUNK]
        for first in compress(count(done), map(is_not, ours, theirs)):
            return first
    return most


def _next_shared(
    old: Sequence[object], new: Sequence[object], at_old: int, at_new: int
) -> tuple[int, int]:
    """Returns how far to skip in each list to reach the nearest shared entry."""
    seen_old: dict[int, int] = {}
    seen_new: dict[int, int] = {}
    for step in range(MAX_EDITS):
        if at_old + step < len(old):
            seen_old.setdefault(entry := id(old[at_old + step]), step)
            if entry in seen_new:
                return step, seen_new[entry]
        if at_new + step < len(new):
            seen_new.setdefault(entry := id(new[at_new + step]), step)
            if entry in seen_old:
                return seen_old[entry], step
    return min(MAX_EDITS, len(old) - at_old), min(MAX_EDITS, len(new) - at_new)


def without(stretches: Iterable[SharedRange], old_places: Sequence[int]) -> Iterator[SharedRange]:
    """Removes these indexes of the old list, given in ascending order, from the ranges."""
    for at_old, at_new, length in stretches:
        start, shift = at_old, at_new - at_old
        inside = [place for place in old_places if at_old <= place < at_old + length]
        for end in (*inside, at_old + length):
            if start < end:
                yield start, start + shift, end - start
            start = end + 1


def unshared_indexes(stretches: Iterable[SharedRange], new_length: int) -> Iterator[int]:
    """Yields the indexes of the new list that are in no shared range."""
    done = 0
    for _, at_new, length in (*stretches, (0, new_length, 0)):
        yield from range(done, at_new)
        done = at_new + length
