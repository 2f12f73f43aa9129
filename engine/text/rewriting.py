"""Applies edits to a text, and updates its alignment."""

from array import array
from collections.abc import Iterable

from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.limits import MAX_WORKING_CHARACTERS, check_growth
from tokenloupe.engine.text.alignment import ROW, Alignment, Span
from tokenloupe.engine.text.changes import ChangeLog, TextEdit


class Rewriter:
    """Builds a new text from the pieces of an old one, left to right."""

    def __init__(self, text: str, alignment: Alignment) -> None:
        self.log = ChangeLog(text, alignment)
        self.length = 0
        self._text, self._old = text, alignment
        self._parts: list[str] = []
        self._rows = array("i")
        self._in_order = alignment.in_order
        self._position = 0  # the old text is processed up to here
        self._rows_copied = 0  # rows are copied late, in one slice per unchanged range
        self._lag = 0

    def add_piece(
        self, start: int, end: int, edits: Iterable[TextEdit], opening_offset: int
    ) -> None:
        """Appends an edited piece. Text inserted before its start gets `opening_offset`."""
        if start != self._position or self._lag:
            self._copy_rows(self._position)
            self._position = self._rows_copied = start
            self._lag = 0
        self.length += end - start
        check_length(self.length)
        for edit in edits:
            self._apply(edit, (start, end), opening_offset)
        self._parts.append(self._text[self._position : end])
        self._position = end

    def result(self) -> tuple[str, Alignment]:
        self._copy_rows(self._position)
        return "".join(self._parts), Alignment(self._rows, self._in_order)

    def _apply(self, edit: TextEdit, piece: Span, opening_offset: int) -> None:
        start, end, text = piece[0] + edit.start, piece[0] + edit.end, edit.text
        self._parts += (self._text[self._position : start], text)
        self._position = end
        self.length += len(text) - (end - start)
        if start == end:
            gap = self._old.gap(start, closes_piece=start == piece[1])
            span = gap, gap
            if text:
                self.log.gaps[len(self.log)] = gap
        if text != self._text[start:end]:
            self.log.add(start, end, text)
        if len(text) == 1 == end - start and edit.offsets_from is None:
            return  # one for one: the row stays as it is

        check_length(self.length)
        self._copy_rows(start)
        self._rows_copied = end
        if start < end:
            span = self._old.span(start, end)

        def offset_of(position: int) -> Span:
            position = min(position - self._lag, piece[1] - 1)
            if position < piece[0]:
                return opening_offset, opening_offset
            return self._old.offset(position, position + 1)

        if edit.offsets_from is None:
            self._rows += array("i", offset_of(end - 1) + span) * len(text)
        else:
            for index, position in enumerate(edit.offsets_from):
                if edit.sources:
                    first, last = edit.sources[index]
                    span = self._old.span(start + first, start + last)
                self._rows.extend(offset_of(start + position) + span)
        self._in_order &= not edit.sources
        self._lag += edit.lag

    def _copy_rows(self, end: int) -> None:
        first, stop = ROW * self._rows_copied, ROW * end
        rows = self._old.rows[first:stop]
        if behind := ROW * self._lag:
            for column in (0, 1):
                rows[column::ROW] = self._old.rows[first - behind + column : stop - behind : ROW]
        self._rows += rows
        self._rows_copied = end


def check_length(length: int) -> None:
    if length > MAX_WORKING_CHARACTERS:
        raise TokenizerError.own_limit(
            f"This step grows the text past {MAX_WORKING_CHARACTERS:,} characters, which is "
            "Tokenloupe's limit. Use a shorter text, or look for replacements that multiply it."
        )
    check_growth(length, "characters")
