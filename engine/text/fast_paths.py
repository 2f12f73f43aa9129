"""Bulk versions of the common splits and edits.

`Pieces` uses its plain loops for all other cases, and a test checks that the two agree.
"""

from __future__ import annotations

from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import accumulate, chain, compress, repeat
from operator import eq, le, lt, ne, or_, sub
from typing import NamedTuple, TypeVar

from tokenloupe.engine.text import bulk_lists
from tokenloupe.engine.text.alignment import ROW, Alignment, Span
from tokenloupe.engine.text.bulk_lists import pick, plus, true_indexes
from tokenloupe.engine.text.changes import ChangeLog, TextEdit, prefix
from tokenloupe.engine.text.rewriting import check_length

Part = TypeVar("Part", Span, TextEdit)

MAX_TEXT_LENGTH = 2_000_000  # bounds memory: these functions hold all edits at once


class Ranges(NamedTuple):
    starts: Sequence[int]
    ends: Sequence[int]

    def are_apart(self) -> bool:
        return all(map(le, self.ends, self.starts[1:]))

    def only(self, wanted: Iterable[object]) -> Ranges:
        kept = true_indexes(wanted)
        if len(kept) == len(self.starts):
            return self
        return Ranges(pick(self.starts, kept), pick(self.ends, kept))


def placed(parts: Sequence[Sequence[Span]], bases: Sequence[int]) -> tuple[Ranges, Sequence[int]]:
    """Returns the non-empty parts as ranges of the whole text, and each one's piece index."""
    _, ranges, owners = _in_whole_text(parts, bases)
    has_text = list(map(lt, *ranges))
    return ranges.only(has_text), list(compress(owners, has_text))


def _in_whole_text(
    parts: Sequence[Sequence[Part]], bases: Sequence[int]
) -> tuple[list[Part], Ranges, list[int]]:
    flat, owners = bulk_lists.flattened(parts)
    shifts = pick(bases, owners)
    starts, ends = (
        array("i", plus(bulk_lists.column_at(flat, column), shifts)) for column in (0, 1)
    )
    return flat, Ranges(starts, ends), owners


def left_out(pieces: Ranges, parts: Ranges) -> Ranges:
    """Returns the ranges of the pieces that no part covers."""
    if sum(parts.ends) - sum(parts.starts) == sum(pieces.ends) - sum(pieces.starts):
        return Ranges((), ())
    gaps = Ranges(sorted([*pieces.starts, *parts.ends]), sorted([*parts.starts, *pieces.ends]))
    return gaps.only(map(lt, *gaps))


def usual_edits(text: str, edits: Iterable[TextEdit]) -> list[TextEdit] | None:
    """Drops the edits that change nothing. Returns None if any needs the plain loop."""
    changing = []
    for edit in edits:
        start, end, new, offsets_from, sources, lag = edit
        if offsets_from is None and not (sources or lag) and (start < end or not new):
            if new != text[start:end]:
                changing.append(edit)
            elif len(new) > 1:
                return None  # the text stays, but its characters come to share one offset
        elif new and text and edit == prefix(new):
            changing.append(edit)
        else:
            return None
    return changing


def rewritten(
    text: str, alignment: Alignment, pieces: Ranges, edits: Sequence[Sequence[TextEdit]]
) -> tuple[str, Alignment, Ranges, ChangeLog]:
    """Applies each piece's `usual_edits`. Text between the pieces is left in place."""
    flat, old = _in_whole_text(edits, pieces.starts)[:2]
    firsts = list(accumulate(map(len, edits), initial=0))
    return _applied(text, alignment, pieces, old, bulk_lists.column_at(flat, 2), lambda: firsts)


def translated(
    text: str, alignment: Alignment, pieces: Ranges, table: Mapping[str, str]
) -> tuple[str, Alignment, Ranges, ChangeLog]:
    """Replaces each character that is in the table. All of them must lie inside the pieces."""
    places = bulk_lists.indexes_of_any(table, text)
    starts, ends = array("i", places), array("i", plus(places, 1))
    new = list(map(table.__getitem__, pick(text, places)))
    are_single = all(len(each) == 1 and each not in table for each in table.values())
    if are_single and len(table) <= bulk_lists.MAX_SCANS:
        log = ChangeLog(text, alignment, False, starts, ends, new)
        for character, replacement in table.items():
            text = text.replace(character, replacement)
        return text, alignment, pieces, log

    def firsts() -> list[int]:
        return [*map(bisect_left, repeat(places), pieces.starts), len(places)]

    return _applied(text, alignment, pieces, Ranges(starts, ends), new, firsts)


def _applied(
    text: str,
    alignment: Alignment,
    pieces: Ranges,
    old: Ranges,
    new: list[str],
    firsts: Callable[[], Sequence[int]],
) -> tuple[str, Alignment, Ranges, ChangeLog]:
    """Applies edits. `firsts` gives each piece's first edit index, then the edit count."""
    old_sizes, new_sizes = list(map(sub, old.ends, old.starts)), list(map(len, new))
    check_length(len(text) + sum(new_sizes) - sum(old_sizes))
    inserted = true_indexes(map(eq, *old))
    gaps = alignment.span_starts(pick(old.starts, inserted))
    logged = array("i", old.starts), array("i", old.ends), new
    log = ChangeLog(text, alignment, False, *logged, dict(zip(inserted, gaps, strict=True)))
    new_text = _spliced(text, old, new)

    # Where one character becomes one other, its row stays as it is.
    reshapes = list(map(or_, map(ne, old_sizes, repeat(1)), map(ne, new_sizes, repeat(1))))
    if not any(reshapes):
        return new_text, alignment, pieces, log
    growth = list(accumulate(map(sub, new_sizes, old_sizes), initial=0))
    before = pick(growth, firsts())
    starts = array("i", plus(pieces.starts, before))
    moved = Ranges(starts, array("i", plus(pieces.ends, before[1:])))
    del growth, before
    sizes = list(compress(new_sizes, reshapes))
    return new_text, _realigned(alignment, old.only(reshapes), sizes), moved, log


def _realigned(alignment: Alignment, old: Ranges, sizes: Sequence[int]) -> Alignment:
    """Updates the alignment. New text takes the last replaced offset; a prefix takes the next."""
    rows, done = array("i"), 0
    source = alignment.rows
    for start, end, size in zip(old.starts, old.ends, sizes, strict=True):
        rows += source[done : ROW * start]
        done = ROW * end
        if size:
            row = source[done : done + ROW] if start == end else source[done - ROW : done]
            if start == end:
                row[3] = row[2]  # inserted text has an empty span
            elif start + 1 < end:
                row[2], row[3] = alignment.span(start, end)
            rows += row if size == 1 else row * size
    return Alignment(rows + source[done:], alignment.in_order)


def _spliced(text: str, old: Ranges, new: Iterable[str]) -> str:
    parts = [""] * (2 * len(old.starts) + 1)
    between = map(slice, chain([0], old.ends), chain(old.starts, [len(text)]))
    parts[0::2], parts[1::2] = map(text.__getitem__, between), new
    return "".join(parts)
