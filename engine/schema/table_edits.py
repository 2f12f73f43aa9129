"""Finds the few places in which a patched table differs from the one that it was made from."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import compress, count
from operator import is_not
from typing import NoReturn

from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.schema.field_reader import gather

MAX_EDITS = 1000  # past this, to build the table anew is as quick
_CHUNK = 8192

# A stretch that two lists share: where it starts in the old one and in the new, and its length.
Stretch = tuple[int, int, int]


def shared_stretches(old: Sequence[object], new: Sequence[object]) -> list[Stretch] | None:
    """A patch keeps the very objects that it leaves alone. None if it has changed too many."""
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
    """How far to go in each list to reach an entry that both have, as near as there is one."""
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


def without(stretches: Iterable[Stretch], old_places: Sequence[int]) -> Iterator[Stretch]:
    """Cuts these places of the old list, which must ascend, out of the stretches."""
    for at_old, at_new, length in stretches:
        start, shift = at_old, at_new - at_old
        inside = [place for place in old_places if at_old <= place < at_old + length]
        for end in (*inside, at_old + length):
            if start < end:
                yield start, start + shift, end - start
            start = end + 1


def fresh_places(stretches: Iterable[Stretch], new_length: int) -> Iterator[int]:
    """The places in the new list that no stretch covers."""
    done = 0
    for _, at_new, length in (*stretches, (0, new_length, 0)):
        yield from range(done, at_new)
        done = at_new + length


def raise_all(errors: Iterable[TokenizerError]) -> None:
    def fail(error: TokenizerError) -> NoReturn:
        raise error

    gather(partial(fail, error) for error in errors)
