"""The text as it travels from one component to the next."""

from __future__ import annotations

from array import array
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, compress, repeat
from operator import eq, ne
from typing import Any, TypeVar

from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.limits import MAX_REWRITTEN_CHARACTERS
from tokenloupe.engine.text import bulk
from tokenloupe.engine.text.alignment import Alignment, Span
from tokenloupe.engine.text.changes import ChangeLog, Edit
from tokenloupe.engine.text.columns import pick, places_of, plus, put, where
from tokenloupe.engine.text.rewriting import Rewriter, check_length

K = TypeVar("K", bound=Hashable)
T = TypeVar("T")

PLAIN = -1  # in `Pieces.added_ids`: the piece is ordinary text


@dataclass(frozen=True)
class Pieces:
    """A text cut into pieces, each a range of `text`. What lies between them has been removed.

    A component can do two things with pieces: `split` them or `rewrite` them. Both give it one
    plain string at a time, pass over added tokens, and keep the books on positions and changes.

    The two texts of a pair travel together. Spans count on from the first into the second, leaving
    one position free, so that an empty span at the end of one is not at the start of the other.
    """

    text: str
    alignment: Alignment
    starts: array[int]
    ends: array[int]
    added_ids: array[int]
    second_text_at: int  # the span at which the second text starts, or would
    logs: tuple[ChangeLog, ...] = ()  # every pass so far that changed something
    written: int = 0  # the characters and cuts that all passes so far have left in memory
    has_offsets: bool = True  # False where the library keeps none: in decoding, and in layout 2.0

    @classmethod
    def from_texts(cls, text: str, pair: str | None = None, *, has_offsets: bool = True) -> Pieces:
        second_text_at = len(text) + 1
        rows = Alignment.identity_rows(len(text))
        if pair:
            rows += Alignment.identity_rows(len(pair), second_text_at)
        alignment, texts = Alignment(rows, is_identity=not pair), [t for t in (text, pair) if t]
        return cls._side_by_side(texts, alignment, second_text_at, has_offsets)

    @classmethod
    def from_strings(cls, strings: Sequence[str], *, has_offsets: bool) -> Pieces:
        """Each is a text of its own, and none is empty."""
        rows = array("i")
        for string in strings:
            rows += Alignment.identity_rows(len(string))
        return cls._side_by_side(strings, Alignment(rows), len(rows), has_offsets)

    @classmethod
    def from_parts(cls, parts: Sequence[str]) -> Pieces:
        """One text, already cut."""
        length = sum(map(len, parts))
        return cls._side_by_side(
            parts, Alignment(Alignment.identity_rows(length)), length + 1, False
        )

    @classmethod
    def from_tokens(cls, tokens: Sequence[str], numbers: Sequence[int]) -> Pieces:
        """For decoding, where the input is a list of IDs: `numbers` are places in that list."""
        lengths = list(map(len, tokens))
        check_length(sum(lengths))
        rows = Alignment.token_rows(numbers, lengths)
        return cls._side_by_side(
            tokens, Alignment(rows), max(numbers, default=0) + 2, has_offsets=False
        )

    @classmethod
    def _side_by_side(
        cls, texts: Sequence[str], alignment: Alignment, second_text_at: int, has_offsets: bool
    ) -> Pieces:
        cuts = array("i", accumulate(map(len, texts), initial=0))
        plain = array("q", [PLAIN]) * len(texts)
        return cls(
            "".join(texts),
            alignment,
            cuts[:-1],
            cuts[1:],
            plain,
            second_text_at,
            has_offsets=has_offsets,
        )

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, index: int) -> str:
        return self.text[self.starts[index] : self.ends[index]]

    def __iter__(self) -> Iterator[str]:
        return map(self.text.__getitem__, map(slice, self.starts, self.ends))

    def bounds(self) -> zip[tuple[int, int, int]]:
        """The start, end and added token ID of each piece."""
        return zip(self.starts, self.ends, self.added_ids, strict=True)

    def span(self, index: int) -> Span:
        start, end = self.starts[index], self.ends[index]
        if start < end:
            return self.alignment.span(start, end)
        next_start = self.starts[index + 1] if index + 1 < len(self) else len(self.text)
        gap = self.alignment.gap(start, closes_piece=start == next_start)
        return gap, gap

    def sequence(self, index: int) -> int:
        """0 for a piece of the first text, 1 for one of the second."""
        position = self.alignment.gap(self.starts[index], closes_piece=False)
        return int(position >= self.second_text_at)

    def once_each(
        self, keys: Sequence[K], work: Callable[[K], T], for_added: Callable[[int], T]
    ) -> list[T]:
        """A result for each piece, worked out once per distinct key. Words repeat, so this pays."""
        has_added = self.added_ids.count(PLAIN) < len(self)
        plain = compress(keys, map(eq, self.added_ids, repeat(PLAIN))) if has_added else keys
        known: dict[K, Any] = {key: work(key) for key in dict.fromkeys(plain)}
        results: list[Any] = list(map(known.get, keys))
        if has_added:
            added = where(map(ne, self.added_ids, repeat(PLAIN)))
            put(results, added, map(for_added, added))
        return results

    def split(self, cut: Callable[[str], Iterable[Span]]) -> Pieces:
        """Replaces each piece by the ranges of it that `cut` returns. The rest is removed."""
        if self._suits_bulk():
            texts = list(self)
            parts = self.once_each(texts, lambda t: list(cut(t)), lambda at: [(0, len(texts[at]))])
            ranges, owners = bulk.placed(parts, self.starts)
            gaps = bulk.left_out(bulk.Ranges(self.starts, self.ends), ranges)
            starts, ends = array("i", ranges.starts), array("i", ranges.ends)
            removed = array("i", gaps.starts), array("i", gaps.ends)
            log = ChangeLog(self.text, self.alignment, True, *removed, [""] * len(gaps.starts))
            added_ids = array("q", pick(self.added_ids, owners))
            return self._after(log, len(starts), starts=starts, ends=ends, added_ids=added_ids)
        return self.split_out(lambda text: ((start, end, PLAIN) for start, end in cut(text)))

    def split_out(self, cut: Callable[[str], Iterable[tuple[int, int, int]]]) -> Pieces:
        """As `split`, with a third number for each range: an added token's ID, or `PLAIN`."""
        starts, ends, added_ids = array("i"), array("i"), array("q")
        log = ChangeLog(self.text, self.alignment, from_cutting=True)
        for base, stop, added_id in self.bounds():
            parts = cut(self.text[base:stop]) if added_id == PLAIN else [(0, stop - base, added_id)]
            covered = base
            for start, end, part_id in parts:
                if start < end:
                    if covered < base + start:
                        log.add(covered, base + start, "")
                    covered = max(covered, base + end)
                    starts.append(base + start)
                    ends.append(base + end)
                    added_ids.append(part_id)
            if covered < stop:
                log.add(covered, stop, "")
        return self._after(log, len(starts), starts=starts, ends=ends, added_ids=added_ids)

    def rewrite(self, edit: Callable[[str], Iterable[Edit]]) -> Pieces:
        """Applies the edits that `edit` returns for each piece. They must come left to right."""
        return self._rewrite(list(self), edit, lambda text: text)

    def swapped(self, old: str, new: str) -> Pieces | None:
        """Puts one character for another, all at once. None if one outside a piece would go too."""
        if old == new or old not in self.text:
            return self.unchanged()
        added = where(map(ne, self.added_ids, repeat(PLAIN)))
        has_gaps = sum(self.ends) - sum(self.starts) != len(self.text)
        if has_gaps or not self._suits_bulk() or any(old in self[at] for at in added):
            return None
        places = places_of(old, self.text)
        columns = array("i", places), array("i", plus(places, 1)), [new] * len(places)
        log = ChangeLog(self.text, self.alignment, False, *columns)
        return self._after(log, len(self.text), text=self.text.replace(old, new))

    def rewrite_by(self, facts: Iterable[K], edit: Callable[[K, str], Iterable[Edit]]) -> Pieces:
        """As `rewrite`, for edits that also depend on a fact about each piece, as its number."""
        keys = list(zip(facts, self, strict=False))
        return self._rewrite(keys, lambda key: edit(*key), lambda key: key[1])

    def _rewrite(
        self, keys: Sequence[K], edit: Callable[[K], Iterable[Edit]], text_of: Callable[[K], str]
    ) -> Pieces:
        if not self._suits_bulk():
            return self._rewrite_in_turn(lambda index: edit(keys[index]))
        planned: dict[K, list[Edit]] = {}

        def plan(key: K) -> list[Edit] | None:
            planned[key] = list(edit(key))
            return planned[key] and bulk.usual_edits(text_of(key), planned[key])

        edits: list[Any] = self.once_each(keys, plan, lambda _: [])
        if None in edits:
            return self._rewrite_in_turn(lambda index: planned[keys[index]])
        if not any(edits):
            return self.unchanged()
        text, alignment, ranges, log = bulk.rewritten(
            self.text, self.alignment, bulk.Ranges(self.starts, self.ends), edits
        )
        starts, ends = (array("i", column) for column in ranges)
        return self._after(log, len(text), text=text, alignment=alignment, starts=starts, ends=ends)

    def _suits_bulk(self) -> bool:
        """In 0.23, an added token that strips whitespace can overlap the next piece."""
        return (
            len(self.text) < bulk.LONGEST_TEXT and bulk.Ranges(self.starts, self.ends).are_apart()
        )

    def _rewrite_in_turn(self, edit: Callable[[int], Iterable[Edit]]) -> Pieces:
        rewriter = Rewriter(self.text, self.alignment)
        cuts = array("i", [0])
        opening_offset = 0
        for index, (start, end, added_id) in enumerate(self.bounds()):
            if opening_offset and start < end and self.sequence(index) != self.sequence(index - 1):
                opening_offset = 0
            edits = edit(index) if added_id == PLAIN else ()
            rewriter.add_piece(start, end, edits, opening_offset)
            cuts.append(rewriter.length)
            opening_offset = 0 if added_id == PLAIN else self.alignment.offset(start, end)[1]
        text, alignment = rewriter.result()
        return self._after(
            rewriter.log, len(text), text=text, alignment=alignment, starts=cuts[:-1], ends=cuts[1:]
        )

    def unchanged(self) -> Pieces:
        """A pass that changes nothing still takes time, so it counts towards the limit."""
        return self._after(ChangeLog(self.text, self.alignment), len(self.text))

    def hollowed(self, indexes: Iterable[int]) -> Pieces:
        """Removes all the text of these pieces, and leaves them in their places."""
        ends, log = array("i", self.ends), ChangeLog(self.text, self.alignment)
        for index in indexes:
            if self.added_ids[index] == PLAIN:
                log.add(self.starts[index], ends[index], "")
                ends[index] = self.starts[index]
        return self._after(log, len(ends), ends=ends)

    def without_empty(self) -> Pieces:
        if all(map(int.__lt__, self.starts, self.ends)):
            return self
        return self.split(lambda text: [(0, len(text))])

    def joined(self, group_sizes: Iterable[int] | None = None) -> Pieces:
        """For decoding, where pieces lie side by side: makes one of each group, or one of all."""
        if group_sizes is None:
            firsts = array("i", [0])
        else:
            indexes = list(accumulate(group_sizes, initial=0))[:-1]
            firsts = array("i", pick(self.starts, indexes))
        ends = (firsts + array("i", [len(self.text)]))[1:]
        return replace(self, starts=firsts, ends=ends, added_ids=array("q", [PLAIN]) * len(firsts))

    def _after(self, log: ChangeLog, size: int, **changes: Any) -> Pieces:
        written = self.written + size + len(log)
        if written > MAX_REWRITTEN_CHARACTERS:
            raise TokenizerError(
                f"The steps up to here rewrite more than {MAX_REWRITTEN_CHARACTERS:,} characters "
                "in all, which is Tokenloupe's limit. Use a shorter text, or fewer components."
            )
        logs = (*self.logs, log) if log else self.logs
        return replace(self, logs=logs, written=written, **changes)
