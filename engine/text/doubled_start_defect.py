"""A defect of `tokenizers` 0.23: text with no offset at the start of a piece is written twice.

An empty match, as of `^`, puts such text there. A step that then rewrites the whole piece reads it
from its start, but writes the result after that text. Mostly the library runs off the end and
panics, and there we give the plain result. Where the piece shrinks enough at its end, it does not.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import compress
from operator import lt

from tokenloupe.engine.text.alignment import Identity
from tokenloupe.engine.text.changes import TextEdit
from tokenloupe.engine.text.charset import CharSet
from tokenloupe.engine.text.columns import plus
from tokenloupe.engine.text.pieces import Pieces

Editor = Callable[[str], Iterable[TextEdit]]


def rewrite_whole(pieces: Pieces, edit: Editor) -> Pieces:
    """For a normalizer."""

    def edits(blind: int, text: str) -> Iterable[TextEdit]:
        if not blind:
            return edit(text)
        planned = list(edit(text))
        if _last_offset_read(planned, len(text)) + blind >= len(text):
            return planned
        return [TextEdit(0, 0, text[:blind], offsets_from=range(blind), lag=-blind), *planned]

    lengths = _blind_lengths(pieces)
    return pieces.rewrite_by(lengths, edits) if lengths else pieces.rewrite(edit)


def rewrite_each(pieces: Pieces, characters: CharSet, new: Callable[[str], str]) -> Pieces:
    """For a pre-tokenizer. A piece that has no offset at all is written again after the result."""

    def edits(blind: int, text: str) -> Iterable[TextEdit]:
        usual = [TextEdit(start, end, new(text[start])) for start, end in characters.each_in(text)]
        return usual if blind < len(text) else [*usual, TextEdit(len(text), len(text), text)]

    if lengths := _blind_lengths(pieces):
        return pieces.rewrite_by(lengths, edits)
    return pieces.rewrite_each(characters, new)


def _blind_lengths(pieces: Pieces) -> list[int]:
    """For each piece, or none at all if no piece has a blind start."""
    if not pieces.has_offsets or isinstance(pieces.alignment, Identity):
        return []
    firsts = list(compress(pieces.starts, map(lt, pieces.starts, pieces.ends)))
    if all(map(lt, *pieces.alignment.offset_columns(firsts, plus(firsts, 1)))):
        return []
    return [_blind_length(pieces, index) for index in range(len(pieces))]


def _blind_length(pieces: Pieces, index: int) -> int:
    start = position = pieces.starts[index]
    while position < pieces.ends[index]:
        first, last = pieces.alignment.offset(position, position + 1)
        if first < last:
            break
        position += 1
    return position - start


def _last_offset_read(edits: Sequence[TextEdit], length: int) -> int:
    """The character whose offset the last character of the result takes; -1 for an empty result."""
    end, lag = length, sum(edit.lag for edit in edits)
    for edit in reversed(edits):
        if edit.end < end:
            break
        if edit.text:
            last = edit.start + max(edit.offsets_from) if edit.offsets_from else edit.end - 1
            return last - lag
        end = edit.start
    return end - 1 - lag if end else -1
