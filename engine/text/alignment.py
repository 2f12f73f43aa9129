"""Where each character of a text came from in the input."""

from __future__ import annotations

from array import array
from dataclasses import dataclass

Span = tuple[int, int]

# One row of four integers per character, in one flat array: a million characters cost 16 MB,
# and a stretch that a step leaves alone is copied with one slice.
ROW = 4


@dataclass(frozen=True)
class Alignment:
    """Two positions for every character: the library's *offset*, and the true *span*.

    They part ways where the library is careless: NFC turns `e` + U+0301 into `é`, whose span covers
    both and whose offset covers the `e` alone. A character that a step made up has an empty span.
    Offsets restart at 0 in the second text of a pair; spans run on through both texts.
    """

    rows: array[int]  # offset start, offset end, span start, span end
    in_order: bool = True  # False once combining marks have changed places

    @staticmethod
    def identity_rows(length: int, first_span: int = 0) -> array[int]:
        positions = array("i", range(first_span + length + 1))
        rows = array("i", [0]) * (ROW * length)
        rows[0::ROW], rows[1::ROW] = positions[:length], positions[1 : length + 1]
        rows[2::ROW], rows[3::ROW] = positions[first_span:-1], positions[first_span + 1 :]
        return rows

    def offset(self, start: int, end: int) -> Span:
        """What the library reports for these characters: it looks only at the first and last."""
        return self.rows[ROW * start], self.rows[ROW * end - 3]

    def span(self, start: int, end: int) -> Span:
        """The smallest range of the input that covers all that went into these characters."""
        rows, first, last = self.rows, ROW * start + 2, ROW * end - 2
        if first == last or (
            self.in_order and rows[first] < rows[first + 1] and rows[last] < rows[last + 1]
        ):
            return rows[first], rows[last + 1]
        sourced = [span for span in self.spans(start, end) if span[0] < span[1]]
        if not sourced:
            return rows[first], rows[first]
        return min(sourced)[0], max(span[1] for span in sourced)

    def spans(self, start: int, end: int) -> zip[Span]:
        """The span of each character in turn."""
        rows, first, stop = self.rows, ROW * start, ROW * end
        return zip(rows[first + 2 : stop : ROW], rows[first + 3 : stop : ROW], strict=True)

    def gap(self, position: int, *, closes_piece: bool) -> int:
        """The place in the input for text that is inserted before the character at `position`."""
        if not closes_piece:
            return self.rows[ROW * position + 2]
        return self.rows[ROW * position - 1] if position else 0
