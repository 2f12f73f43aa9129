"""Edits that a component asks for, and the log of those that were made."""

from __future__ import annotations

from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from tokenloupe.engine.text.alignment import Alignment, Span


class TextEdit(NamedTuple):
    """Replaces the characters from `start` to `end` of a piece with `text`.

    By default the new characters all come from the whole of that range, and take the offset of the
    character before `end`. The other fields say otherwise, with positions that count from `start`.
    """

    start: int
    end: int
    text: str
    offsets_from: Sequence[int] | None = None  # per new character: the index whose offset it takes
    sources: Sequence[Span] | None = None  # per new character: the range that it came from
    lag: int = 0  # characters that the library fails to skip, which shifts later offsets back


Editor = Callable[[str], Iterable[TextEdit]]


@lru_cache(16)
def prefix(text: str) -> TextEdit:
    """Returns an edit that prepends text. As in the library, it takes the next offset."""
    return TextEdit(0, 0, text, offsets_from=(0,) * len(text))


class Change(NamedTuple):
    """An edit that was made: `old` became `new`, at this span of the input."""

    span: Span
    old: str
    new: str
    leads: bool  # False if it follows other text from the same input position


@dataclass(frozen=True)
class ChangeLog:
    """The edits of one pass over a text, in columns, in the order of the text."""

    text: str  # as it was before the pass
    alignment: Alignment
    from_cutting: bool = False  # True if the removals come from a split
    starts: array[int] = field(default_factory=lambda: array("i"))
    ends: array[int] = field(default_factory=lambda: array("i"))
    new_texts: list[str] = field(default_factory=list)
    gaps: dict[int, int] = field(default_factory=dict)  # for insertions: their input position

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
        """Yields the changes that touch this range of the input, including at its edges."""
        first = bisect_left(range(len(self)), start, key=lambda index: self.span(index)[1])
        for index in range(first, len(self)):
            span = self.span(index)
            if span[0] > end:
                return
            old = self.text[self.starts[index] : self.ends[index]]
            at = self.starts[index]
            leads = at == 0 or self.alignment.span(at - 1, at)[1] <= span[0]
            yield Change(span, old, self.new_texts[index], leads)
