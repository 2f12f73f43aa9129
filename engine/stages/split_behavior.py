"""The five values of `behavior`: what a split does with each match."""

from collections.abc import Iterable, Iterator
from typing import Literal

from tokenloupe.engine.text.alignment import Span
from tokenloupe.engine.text.splitting import around

Behavior = Literal["Removed", "Isolated", "MergedWithPrevious", "MergedWithNext", "Contiguous"]

DESCRIPTIONS: dict[Behavior, str] = {
    "Removed": "and removes it",
    "Isolated": "which becomes a piece of its own",
    "MergedWithPrevious": "which stays with the piece before",
    "MergedWithNext": "which stays with the piece after",
    "Contiguous": "each run of which becomes a piece of its own",
}


def cut(
    length: int, matches: Iterable[Span], behavior: Behavior, *, invert: bool = False
) -> Iterator[Span]:
    """Returns the spans of the pieces. Splitting `a--b` on `-` gives:

    Removed              a  b
    Isolated             a  -  -  b
    MergedWithPrevious   a-  -  b
    MergedWithNext       a  -  -b
    Contiguous           a  --  b
    """
    if behavior == "Isolated":
        return around(matches, length)
    return _regrouped(length, matches, behavior, invert)


def _regrouped(
    length: int, matches: Iterable[Span], behavior: Behavior, invert: bool
) -> Iterator[Span]:
    piece_start = 0
    previous = None
    for start, end, is_match in _segments(length, matches, invert):
        if behavior == "Removed":
            if not is_match:
                yield start, end
        elif not _stay_together(behavior, previous, is_match):
            yield piece_start, start
            piece_start = start
        previous = is_match
    if behavior != "Removed":
        yield piece_start, length


def _segments(length: int, spans: Iterable[Span], invert: bool) -> Iterator[tuple[int, int, bool]]:
    """Yields the matches and the gaps between them; `invert` swaps the two."""
    position = 0
    for start, end in spans:
        if position < start:
            yield position, start, invert
        yield start, end, not invert
        position = end
    if position < length:
        yield position, length, invert


def _stay_together(behavior: Behavior, first_is_match: bool | None, second_is_match: bool) -> bool:
    if behavior == "MergedWithPrevious":
        return second_is_match and not first_is_match
    if behavior == "MergedWithNext":
        return bool(first_is_match) and not second_is_match
    return behavior == "Contiguous" and first_is_match == second_is_match
