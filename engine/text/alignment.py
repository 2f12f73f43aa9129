"""Maps each character of a text to its position in the input."""

from __future__ import annotations

from array import array
from collections import deque
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain, compress, repeat, starmap
from operator import and_, eq, lt, mul, ne, not_, or_
from struct import Struct

from tokenloupe.engine.text.bulk_lists import pick, plus, true_indexes

Span = tuple[int, int]

# One row of four integers per character, in one flat array: a million characters cost 16 MB,
# and a range that a step leaves unchanged is copied with one slice.
ROW = 4
_ROW_OF_BYTES = Struct(f"{ROW}i")


class Alignment:
    """Two positions for every character: the library's *offset*, and the true *span*.

    They can differ: NFC turns `e` + U+0301 into `é`, whose span covers both and whose offset covers
    only the `e`. An inserted character has an empty span.

    Offsets restart at 0 in the second text of a pair; spans continue through both texts.
    """

    def __init__(self, rows: array[int], in_order: bool = True) -> None:
        self.rows = rows  # offset start, offset end, span start, span end
        self.in_order = in_order  # False once combining marks have changed places

    @staticmethod
    def identity_rows(length: int, first_span: int = 0) -> array[int]:
        positions = array("i", list(range(first_span + length + 1)))
        rows = array("i", [0]) * (ROW * length)
        rows[0::ROW], rows[1::ROW] = positions[:length], positions[1 : length + 1]
        rows[2::ROW], rows[3::ROW] = positions[first_span:-1], positions[first_span + 1 :]
        return rows

    @staticmethod
    def token_rows(numbers: Sequence[int], lengths: Sequence[int]) -> array[int]:
        """Builds rows for decoding, where a character's span is the index of its token."""
        packed = map(_ROW_OF_BYTES.pack, repeat(0), repeat(0), numbers, plus(numbers, 1))
        rows = array("i")
        deque(map(rows.frombytes, map(mul, packed, lengths)), maxlen=0)
        return rows

    def offset(self, start: int, end: int) -> Span:
        """Returns the library's offsets for a range, from its first and last characters."""
        return self.rows[ROW * start], self.rows[ROW * end - 3]

    def span(self, start: int, end: int) -> Span:
        """Returns the smallest range of the input that covers the sources of a range."""
        rows, first, last = self.rows, ROW * start + 2, ROW * end - 2
        if self.in_order or first == last:
            for low in range(first, last + 1, ROW):
                if rows[low] < rows[low + 1]:
                    while rows[last] == rows[last + 1]:
                        last -= ROW
                    return rows[low], rows[last + 1]
        sourced = [span for span in self.spans(start, end) if span[0] < span[1]]
        if not sourced:
            return rows[first], rows[first]
        return min(sourced)[0], max(span[1] for span in sourced)

    def offset_columns(
        self, starts: Sequence[int], ends: Sequence[int]
    ) -> tuple[Sequence[int], Sequence[int]]:
        """Returns the `offset` of many ranges, as starts and ends."""
        return pick(self.rows[0::ROW], starts), pick(self.rows[1::ROW], plus(ends, -1))

    def span_columns(
        self, starts: Sequence[int], ends: Sequence[int]
    ) -> tuple[list[int], list[int]]:
        """Returns the `span` of many ranges, as starts and ends."""
        lows, highs, lasts = self.rows[2::ROW], self.rows[3::ROW], plus(ends, -1)
        span_starts, span_ends = list(pick(lows, starts)), list(pick(highs, lasts))
        inserted = list(map(eq, span_starts, pick(highs, starts)))
        if any(inserted):  # such as the ▁ before each word
            seconds = plus(starts, map(and_, inserted, map(lt, starts, lasts)))
            span_starts = list(pick(lows, seconds))
            inserted = list(map(eq, span_starts, pick(highs, seconds)))
        needs_search = map(or_, inserted, map(eq, pick(lows, lasts), span_ends))
        for at in true_indexes(needs_search if self.in_order else map(lt, starts, lasts)):
            span_starts[at], span_ends[at] = self.span(starts[at], ends[at])
        return span_starts, span_ends

    def offsets_and_spans(
        self, starts: Sequence[int], ends: Sequence[int]
    ) -> tuple[list[Span], list[Span]]:
        """Returns both for many ranges. Where they are equal, they share a tuple to save memory."""
        reported, true = self.offset_columns(starts, ends), self.span_columns(starts, ends)
        offsets = list(zip(*reported, strict=True))
        spans = list(offsets)
        for at in true_indexes(
            map(or_, map(ne, reported[0], true[0]), map(ne, reported[1], true[1]))
        ):
            spans[at] = true[0][at], true[1][at]
        return offsets, spans

    def sources(self, starts: Iterable[int], ends: Iterable[int]) -> list[int]:
        """Returns the input positions that these ranges came from, possibly with repeats."""
        places = list(chain.from_iterable(map(range, starts, ends)))
        lows, highs = pick(self.rows[2::ROW], places), pick(self.rows[3::ROW], places)
        is_single = list(map(eq, plus(lows, 1), highs))
        others = set(compress(zip(lows, highs, strict=True), map(not_, is_single)))
        return [*compress(lows, is_single), *chain.from_iterable(starmap(range, others))]

    def span_starts(self, positions: Sequence[int]) -> Sequence[int]:
        return pick(self.rows[2::ROW], positions) if positions else ()

    def spans(self, start: int, end: int) -> zip[Span]:
        """Returns the span of each character in a range."""
        rows, first, stop = self.rows, ROW * start, ROW * end
        return zip(rows[first + 2 : stop : ROW], rows[first + 3 : stop : ROW], strict=True)

    def gap(self, position: int, *, closes_piece: bool) -> int:
        """Returns the input position for text inserted before the character at `position`."""
        if not closes_piece:
            return self.rows[ROW * position + 2]
        return self.rows[ROW * position - 1] if position else 0


class Identity(Alignment):
    """The alignment of unchanged text. Its rows are built only on demand."""

    def __init__(self, length: int) -> None:
        self._length, self.in_order = length, True

    @cached_property
    def rows(self) -> array[int]:  # type: ignore[override]
        return self.identity_rows(self._length)

    def offset(self, start: int, end: int) -> Span:
        return start, end

    span = offset

    def offsets_and_spans(
        self, starts: Sequence[int], ends: Sequence[int]
    ) -> tuple[list[Span], list[Span]]:
        offsets = list(zip(starts, ends, strict=True))
        return offsets, list(offsets)

    def sources(self, starts: Iterable[int], ends: Iterable[int]) -> list[int]:
        return list(chain.from_iterable(map(range, starts, ends)))

    def spans(self, start: int, end: int) -> zip[Span]:
        return zip(range(start, end), range(start + 1, end + 1), strict=True)

    def gap(self, position: int, *, closes_piece: bool) -> int:
        return position
