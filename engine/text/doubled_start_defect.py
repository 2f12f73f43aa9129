"""Reproduces a defect of `tokenizers` 0.23: unaligned text at a piece's start is duplicated.

An empty match, such as `^`, inserts text with an empty offset. A step that then rewrites the whole
piece reads from its start, but writes after that text. Usually the library overruns the piece and
panics, and we give the plain result. If the piece shrinks enough at its end, the duplicate stays.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import compress
from operator import lt

from tokenloupe.engine.text.alignment import Identity
from tokenloupe.engine.text.bulk_lists import plus
from tokenloupe.engine.text.changes import Editor, TextEdit
from tokenloupe.engine.text.charset import CharSet
from tokenloupe.engine.text.pieces import AnyPieces, Pieces


def rewrite_whole(
    pieces: AnyPieces, edit: Editor, one_for_one: Callable[[str], str | None] | None = None
) -> AnyPieces:
    """Applies a normalizer's edits, with the defect."""

    def edits(unaligned: int, text: str) -> Iterable[TextEdit]:
        if not unaligned:
            return edit(text)
        planned: list[TextEdit] = list(edit(text))
        if _last_offset_read(planned, len(text)) + unaligned >= len(text):
            return planned
        return [
            TextEdit(0, 0, text[:unaligned], offsets_from=range(unaligned), lag=-unaligned),
            *planned,
        ]

    lengths = _unaligned_lengths(pieces)
    return pieces.rewrite_by(lengths, edits) if lengths else pieces.rewrite(edit, one_for_one)


def rewrite_each(pieces: AnyPieces, characters: CharSet, new: Callable[[str], str]) -> AnyPieces:
    """Applies a pre-tokenizer's replacements. A wholly unaligned piece is appended again."""

    def edits(unaligned: int, text: str) -> Iterable[TextEdit]:
        usual: list[TextEdit] = [
            TextEdit(start, end, new(text[start])) for start, end in characters.each_in(text)
        ]
        return usual if unaligned < len(text) else [*usual, TextEdit(len(text), len(text), text)]

    if lengths := _unaligned_lengths(pieces):
        return pieces.rewrite_by(lengths, edits)
    return pieces.rewrite_each(characters, new)


def _unaligned_lengths(pieces: AnyPieces) -> list[int]:
    """Counts each piece's leading characters with empty offsets. Returns [] if none has any."""
    if not isinstance(pieces, Pieces):
        return []  # an unaligned piece was marked irregular when it arose
    if not pieces.has_offsets or isinstance(pieces.alignment, Identity):
        return []
    firsts = list(compress(pieces.starts, map(lt, pieces.starts, pieces.ends)))
    if all(map(lt, *pieces.alignment.offset_columns(firsts, plus(firsts, 1)))):
        return []
    return [_unaligned_length(pieces, index) for index in range(len(pieces))]


def _unaligned_length(pieces: Pieces, index: int) -> int:
    start = position = pieces.starts[index]
    while position < pieces.ends[index]:
        first, last = pieces.alignment.offset(position, position + 1)
        if first < last:
            break
        position += 1
    return position - start


def _last_offset_read(edits: Sequence[TextEdit], length: int) -> int:
    """Returns the index whose offset the result's last character takes, or -1 if it is empty."""
    end, lag = length, sum(edit.lag for edit in edits)
    for edit in reversed(edits):
        if edit.end < end:
            break
        if edit.text:
            last = edit.start + max(edit.offsets_from) if edit.offsets_from else edit.end - 1
            return last - lag
        end = edit.start
    return end - 1 - lag if end else -1
