"""The text as it travels from one component to the next."""

from __future__ import annotations

from array import array
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import accumulate, repeat
from operator import eq
from typing import Any

from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.limits import MAX_REWRITTEN_CHARACTERS
from tokenloupe.engine.text import fast_paths
from tokenloupe.engine.text.alignment import Alignment, Span
from tokenloupe.engine.text.changes import ChangeLog, TextEdit
from tokenloupe.engine.text.charset import CharSet
from tokenloupe.engine.text.columns import pick, shared
from tokenloupe.engine.text.cut_text import PLAIN, CutText, K
from tokenloupe.engine.text.rewriting import Rewriter

__all__ = ["PLAIN", "Pieces"]


class Pieces(CutText):
    """A component can do two things with pieces: `split` them or `rewrite` them.

    Both give it one plain string at a time, pass over added tokens, and keep the books on positions
    and changes.
    """

    def split(self, cut: Callable[[str], Iterable[Span]]) -> Pieces:
        """Replaces each piece by the ranges of it that `cut` returns. The rest is removed."""
        if not self._suits_bulk():
            return self.split_out(lambda text: ((start, end, PLAIN) for start, end in cut(text)))
        texts, is_cut = list(self), False

        def parts_of(text: str) -> list[Span]:
            nonlocal is_cut
            parts = list(cut(text))
            is_cut = is_cut or parts not in ([(0, len(text))], [(0, 0), (0, len(text))])
            return parts

        parts = self.once_each(texts, parts_of, lambda at: [(0, len(texts[at]))])
        if not is_cut and all(texts):
            return self._after(ChangeLog(self.text, self.alignment), len(self))
        ranges, owners = fast_paths.placed(parts, self.starts)
        gaps = fast_paths.left_out(self._ranges, ranges)
        removed = array("i", gaps.starts), array("i", gaps.ends)
        log = ChangeLog(self.text, self.alignment, True, *removed, [""] * len(gaps.starts))
        return self._after(
            log,
            len(owners),
            starts=array("i", ranges.starts),
            ends=array("i", ranges.ends),
            added_ids=array("q", pick(self.added_ids, owners)),
        )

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

    def rewrite(self, edit: Callable[[str], Iterable[TextEdit]]) -> Pieces:
        """Applies the edits that `edit` returns for each piece. They must come left to right."""
        return self._rewrite(list(self), edit, lambda text: text)

    def rewrite_each(self, characters: CharSet, new: Callable[[str], str]) -> Pieces:
        """As `rewrite`, for a step that treats a character alike wherever it stands."""
        present = characters.among(self.text)
        if present and sum(self.ends) - sum(self.starts) < len(self.text):
            present = characters.among("".join(self))  # it may be only between the pieces
        if present and self._suits_bulk():
            outside = fast_paths.left_out(
                fast_paths.Ranges([0], [len(self.text)]), self._plain_ranges()
            )
            if not characters.among("".join(map(self.text.__getitem__, map(slice, *outside)))):
                table = {old: new(old) for old in present if new(old) != old}
                return self._rewritten(
                    *fast_paths.translated(self.text, self.alignment, self._ranges, table)
                )
        if not present:
            return self.unchanged()
        return self.rewrite(
            lambda text: (TextEdit(a, b, new(text[a])) for a, b in characters.each_in(text))
        )

    def rewrite_by(
        self, facts: Iterable[K], edit: Callable[[K, str], Iterable[TextEdit]]
    ) -> Pieces:
        """As `rewrite`, for edits that also depend on a fact about each piece, as its number."""
        keys = shared(zip(facts, self, strict=False))
        return self._rewrite(keys, lambda key: edit(*key), lambda key: key[1])

    def _rewrite(
        self,
        keys: Sequence[K],
        edit: Callable[[K], Iterable[TextEdit]],
        text_of: Callable[[K], str],
    ) -> Pieces:
        if not self._suits_bulk():
            return self._rewrite_in_turn(lambda index: edit(keys[index]))
        planned: dict[K, list[TextEdit]] = {}

        def plan(key: K) -> list[TextEdit] | None:
            planned[key] = list(edit(key))
            return planned[key] and fast_paths.usual_edits(text_of(key), planned[key])

        edits: list[Any] = self.once_each(keys, plan, lambda _: [])
        if None in edits:
            return self._rewrite_in_turn(lambda index: planned[keys[index]])
        if not any(edits):
            return self.unchanged()
        return self._rewritten(
            *fast_paths.rewritten(self.text, self.alignment, self._ranges, edits)
        )

    def _rewritten(
        self, text: str, alignment: Alignment, ranges: fast_paths.Ranges, log: ChangeLog
    ) -> Pieces:
        starts, ends = array("i", ranges.starts), array("i", ranges.ends)
        return self._after(log, len(text), text=text, alignment=alignment, starts=starts, ends=ends)

    @property
    def _ranges(self) -> fast_paths.Ranges:
        return fast_paths.Ranges(self.starts, self.ends)

    def _plain_ranges(self) -> fast_paths.Ranges:
        if self.added_ids.count(PLAIN) == len(self):
            return self._ranges
        return self._ranges.only(map(eq, self.added_ids, repeat(PLAIN)))

    def _suits_bulk(self) -> bool:
        """In 0.23, an added token that strips whitespace can overlap the next piece."""
        return len(self.text) < fast_paths.LONGEST_TEXT and self._ranges.are_apart()

    def _rewrite_in_turn(self, edit: Callable[[int], Iterable[TextEdit]]) -> Pieces:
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
