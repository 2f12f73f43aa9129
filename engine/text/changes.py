"""Edits that a component asks for, and the log of those that were made."""

from __future__ import annotations

from array import array
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from tokenloupe.engine.text.alignment import Alignment, Span


class TextEdit(NamedTuple):
    """Put `text` in place of the characters from `start` to `end` of a piece.

    By default the new characters all come from the whole of that range, and take the offset of the
    character before `end`. The other fields say otherwise, with positions that count from `start`.
    """

    start: int
    end: int
    text: str
    offsets_from: Sequence[int] | None = None  # per new character: whose offset it takes
    sources: Sequence[Span] | None = None  # per new character: what really went into it
    lag: int = 0  # characters that the library forgets to pass, so that later offsets fall behind


@lru_cache(16)
def prefix(text: str) -> TextEdit:
    """The library gives a prefix the offset of the first character after it."""
    return TextEdit(0, 0, text, offsets_from=(0,) * len(text))


class Change(NamedTuple):
    """An edit that was made: `old` became `new`, at this span of the input."""

    span: Span
    old: str
    new: str
    leads: bool  # False if something from the same place in the input stands before it


@dataclass(frozen=True)
class ChangeLog:
    """The edits of one pass over a text, in columns, in the order of the text."""

    text: str  # as it was before the pass
    alignment: Alignment
    from_cutting: bool = False  # True where the removals are what a split left out
    starts: array[int] = field(default_factory=lambda: array("i"))
    ends: array[int] = field(default_factory=lambda: array("i"))
    new_texts: list[str] = field(default_factory=list)
    gaps: dict[int, int] = field(default_factory=dict)  # for insertions: their place in the input

    def add(self, start: int, end: int, new_text: str) -> None:
        self.starts.append(start)
        self.ends.append(end)
        self.new_texts.append(new_text)

    def __len__(self) -> int:
        return len(self.starts)

    def span(self, index: int) -> Span:
        if index in self.gaps:
            return self.gaps[index], self.gaps[index]
        return self.alignment.span(self.starts[index], self.ends[index])

    def within(self, start: int, end: int) -> Iterator[Change]:
        """The changes that touch this range of the input, its edges included."""
        first = bisect_left(range(len(self)), start, key=lambda index: self.span(index)[1])
        for index in range(first, len(self)):
            span = self.span(index)
            if span[0] > end:
                return
            old = self.text[self.starts[index] : self.ends[index]]
            at = self.starts[index]
            leads = at == 0 or self.alignment.span(at - 1, at)[1] <= span[0]
            yield Change(span, old, self.new_texts[index], leads)
