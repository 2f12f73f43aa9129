"""Selects the passage round the selection, which the stages show."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from tokenloupe.engine import Trace
from tokenloupe.engine.text import Pieces, Span

WINDOW_CHARACTERS = 160
WINDOW_IDS = 60
MAX_SNAP_DISTANCE = 40


@dataclass(frozen=True)
class Window:
    """The items that start in [start, end). The last window also includes `end`."""

    start: int
    end: int
    total: int

    @property
    def is_whole(self) -> bool:
        return self.start == 0 and self.end >= self.total

    def to_dict(self, unit: str) -> dict[str, object]:
        return vars(self) | {"is_whole": self.is_whole, "unit": unit}

    def holds(self, position: int) -> bool:
        return self.start <= position and (position < self.end or self.end == self.total)

    def with_margins(self, width: int) -> tuple[Window, Window, Window]:
        """Returns the margin before this window, the window, and the margin after it."""
        is_last = self.end >= self.total
        beyond = self.total + 1  # so that a margin excludes its `end`
        before = replace(self, start=max(self.start - width, 0), end=self.start, total=beyond)
        end = self.end if is_last else min(self.end + width, self.total)
        return before, self, replace(self, start=self.end, end=end, total=beyond)

    def among(self, length: int, start_of: Callable[[int], int]) -> range:
        """Returns the indexes of the items, sorted by start, that are in the window."""
        everything = range(length)
        first = bisect_left(everything, self.start, key=start_of) if self.start else 0
        stop = bisect_left(everything, self.end, key=start_of) if self.end < self.total else length
        return range(first, stop)

    def characters(self, pieces: Pieces) -> range:
        return self.among(len(pieces.text), lambda at: pieces.alignment.span(at, at + 1)[0])

    def pieces(self, pieces: Pieces) -> range:
        """Returns the indexes of the pieces that have a character in the window."""
        if self.is_whole:
            return range(len(pieces))
        shown = self.characters(pieces)
        return range(bisect_right(pieces.ends, shown.start), bisect_left(pieces.starts, shown.stop))


def window_on_text(trace: Trace, position: int, size: int = WINDOW_CHARACTERS) -> Window:
    """Returns the passage round `position`, with its edges moved back to token boundaries."""
    window = _round(position, len(trace.joined_text), size)
    end = window.end if window.end == window.total else _snapped(trace, window.end)
    return Window(window.start and _snapped(trace, window.start), end, window.total)


def window_on_ids(total: int, position: int) -> Window:
    return _round(position, total, WINDOW_IDS)


def _round(position: int, total: int, size: int) -> Window:
    start = max(0, min(position - size // 3, total - size))
    return Window(start, min(start + size, total), total)


def _snapped(trace: Trace, position: int) -> int:
    def latest_start(length: int, span_of: Callable[[int], Span]) -> int:
        index = bisect_right(range(length), position, key=lambda at: span_of(at)[0])
        return span_of(index - 1)[0] if index else 0

    starts = [latest_start(len(trace.pre_tokens), trace.pre_tokens.span)]
    if trace.model_step:
        starts.append(latest_start(trace.model_step.token_count, trace.model_step.span_of))
    return next((start for start in starts if position - start <= MAX_SNAP_DISTANCE), position)


def tokens_shown(origins: Sequence[int | None], wanted: range, window: Window) -> list[int]:
    """Returns the indexes of the tokens to draw. An inserted token follows the one before it."""
    if window.is_whole:
        return list(range(len(origins)))
    first = next((origin for origin in origins if origin is not None), None)
    is_shown = window.start == 0 if first is None else first in wanted
    shown = []
    for index, origin in enumerate(origins):
        if origin is not None:
            is_shown = origin in wanted
        if is_shown:
            shown.append(index)
    return shown
