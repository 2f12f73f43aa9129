"""`Pieces`: the text as it is passed from one component to the next."""

from __future__ import annotations

import re
from array import array
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate, pairwise, repeat
from operator import eq
from typing import Any, TypeVar

from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.limits import MAX_REWRITTEN_CHARACTERS
from tokenloupe.engine.text import fast_paths
from tokenloupe.engine.text.alignment import Alignment, Span
from tokenloupe.engine.text.bulk_lists import interned, pick, true_indexes
from tokenloupe.engine.text.changes import ChangeLog, TextEdit
from tokenloupe.engine.text.charset import CharSet
from tokenloupe.engine.text.fast_paths import Ranges
from tokenloupe.engine.text.patterns import Pattern
from tokenloupe.engine.text.piece_data import PLAIN, K, PieceData
from tokenloupe.engine.text.rewriting import Rewriter
from tokenloupe.engine.text.splitting import around, match_spans, missing_prefix, padding
from tokenloupe.engine.text.untracked.pieces import UntrackedPieces

__all__ = ["PLAIN", "AnyPieces", "Pieces"]
Edits = Iterable[TextEdit]


class Pieces(PieceData):
    """A text in pieces, which a component can `split` or `rewrite`.

    Both pass it one plain string at a time, skip added tokens, and track positions and changes.
    """

    def split(self, cut: Callable[[str], Iterable[Span]]) -> Pieces:
        """Replaces each piece by the ranges of it that `cut` returns. The rest is removed."""
        if not self._can_use_fast_path():
            return self.split_out(lambda text: ((start, end, PLAIN) for start, end in cut(text)))
        texts, is_cut = list(self), False

        def parts_of(text: str) -> list[Span]:
            nonlocal is_cut
            parts = list(cut(text))
            is_cut = is_cut or parts not in ([(0, len(text))], [(0, 0), (0, len(text))])
            return parts

        parts = self.once_each(texts, parts_of, lambda at: [(0, len(texts[at]))])
        if not is_cut and all(texts):
            return self._with_changes(ChangeLog(self.text, self.alignment), len(self))
        ranges, owners = fast_paths.placed(parts, self.starts)
        gaps = fast_paths.left_out(self._ranges, ranges)
        removed = array("i", gaps.starts), array("i", gaps.ends)
        log = ChangeLog(self.text, self.alignment, True, *removed, [""] * len(gaps.starts))
        starts, ends = array("i", ranges.starts), array("i", ranges.ends)
        added_ids = array("q", pick(self.added_ids, owners))
        return self._with_changes(log, len(owners), starts=starts, ends=ends, added_ids=added_ids)

    def keep_matches(self, pattern: re.Pattern[str]) -> Pieces:
        """Makes a piece of each match. The pattern has no groups, and skips only whitespace."""
        return self.split(match_spans(pattern))

    def isolate(self, pattern: Pattern) -> Pieces:
        """Makes a piece of each match, and of each gap between matches."""
        return self.split(lambda text: around(pattern.find(text), len(text)))

    def split_out(
        self,
        cut: Callable[[str], Iterable[tuple[int, int, int]]],
        hint: re.Pattern[str] | None = None,
    ) -> Pieces:
        """Splits like `split`. Each range has a third value: an added token's ID, or `PLAIN`.

        `cut` is known to leave a piece whole unless `hint` is found in it.
        """
        starts, ends, added_ids = array("i"), array("i"), array("q")
        log = ChangeLog(self.text, self.alignment, from_cutting=True)
        for base, stop, added_id in self.bounds():
            is_cut = added_id == PLAIN and (not hint or hint.search(self.text, base, stop))
            parts = cut(self.text[base:stop]) if is_cut else [(0, stop - base, added_id)]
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
        return self._with_changes(log, len(starts), starts=starts, ends=ends, added_ids=added_ids)

    def rewrite(
        self, edit: Callable[[str], Edits], one_for_one: Callable[[str], str | None] | None = None
    ) -> Pieces:
        """Applies the edits that `edit` returns for each piece. They must come left to right.

        `one_for_one` may give the result at once, where each character becomes one character.
        Only `UntrackedPieces` can use that.
        """
        return self._rewrite(list(self), edit, lambda text: text)

    def ensure_prefix(self, mark: str) -> Pieces:
        """Puts a character before each piece that does not start with it."""
        return self.rewrite(partial(missing_prefix, mark))

    def rewrite_each(self, characters: CharSet, new: Callable[[str], str]) -> Pieces:
        """Replaces each of these characters with `new(character)`."""
        present = characters.among(self.text)
        if present and sum(self.ends) - sum(self.starts) < len(self.text):
            present = characters.among("".join(self))  # it may be only between the pieces
        if not present:
            return self.unchanged()
        if self._can_use_fast_path():
            outside = fast_paths.left_out(Ranges([0], [len(self.text)]), self._plain_ranges())
            if not characters.among("".join(map(self.text.__getitem__, map(slice, *outside)))):
                table = {old: new(old) for old in present if new(old) != old}
                result = fast_paths.translated(self.text, self.alignment, self._ranges, table)
                return self._rewritten(*result)
        return self.rewrite(
            lambda text: (TextEdit(a, b, new(text[a])) for a, b in characters.each_in(text))
        )

    def pad_each(self, characters: CharSet) -> Pieces:
        """Puts a space on both sides of each of these characters."""
        return self.rewrite(partial(padding, characters)) if characters.among(self.text) else self

    def rewrite_by(self, facts: Iterable[K], edit: Callable[[K, str], Edits]) -> Pieces:
        """Rewrites like `rewrite`, but also passes `edit` a value per piece, such as its index."""
        keys = interned(zip(facts, self, strict=False))
        return self._rewrite(keys, lambda key: edit(*key), lambda key: key[1])

    def _rewrite(
        self, keys: Sequence[K], edit: Callable[[K], Edits], text_of: Callable[[K], str]
    ) -> Pieces:
        if not self._can_use_fast_path():
            return self._rewrite_one_by_one(lambda index: edit(keys[index]))
        planned: dict[K, list[TextEdit]] = {}

        def plan(key: K) -> list[TextEdit] | None:
            planned[key] = list(edit(key))
            return planned[key] and fast_paths.usual_edits(text_of(key), planned[key])

        edits: list[Any] = self.once_each(keys, plan, lambda _: [])
        if None in edits:
            return self._rewrite_one_by_one(lambda index: planned[keys[index]])
        if not any(edits):
            return self.unchanged()
        result = fast_paths.rewritten(self.text, self.alignment, self._ranges, edits)
        return self._rewritten(*result)

    def _rewritten(self, text: str, alignment: Alignment, ranges: Ranges, log: ChangeLog) -> Pieces:
        starts, ends = array("i", ranges.starts), array("i", ranges.ends)
        return self._with_changes(
            log, len(text), text=text, alignment=alignment, starts=starts, ends=ends
        )

    @property
    def _ranges(self) -> Ranges:
        return Ranges(self.starts, self.ends)

    def _plain_ranges(self) -> Ranges:
        if self.added_ids.count(PLAIN) == len(self):
            return self._ranges
        return self._ranges.only(map(eq, self.added_ids, repeat(PLAIN)))

    def _can_use_fast_path(self) -> bool:
        """Rules out long texts, and the overlapping pieces that added tokens can cause in 0.23."""
        return len(self.text) < fast_paths.MAX_TEXT_LENGTH and self._ranges.are_apart()

    def _rewrite_one_by_one(self, edit: Callable[[int], Edits]) -> Pieces:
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
        return self._rewritten(*rewriter.result(), Ranges(cuts[:-1], cuts[1:]), rewriter.log)

    def unchanged(self) -> Pieces:
        """Records a pass that changed nothing. It still counts towards the work limit."""
        return self._with_changes(ChangeLog(self.text, self.alignment), len(self.text))

    def may_contain(self, string: str) -> bool:
        return True  # so that every step is recorded, and counts towards the work limit

    def have_offset_zero(self) -> list[bool]:
        """Returns whether each piece's offset starts at 0."""
        return [self.alignment.offset(at, at + 1)[0] == 0 for at in self.starts]

    def open_their_text(self) -> list[bool]:
        """Returns whether each piece is the first of its text."""
        return [a != b for a, b in pairwise([-1, *map(self.sequence, range(len(self)))])]

    def hollowed(self, is_hollow: Callable[[str], bool]) -> Pieces:
        """Removes the text of these pieces, and keeps them as empty pieces."""
        ends, log = array("i", self.ends), ChangeLog(self.text, self.alignment)
        for index in true_indexes(map(is_hollow, self)):
            if self.added_ids[index] == PLAIN:
                log.add(self.starts[index], ends[index], "")
                ends[index] = self.starts[index]
        return self._with_changes(log, len(ends), ends=ends)

    def without_empty(self) -> Pieces:
        if all(map(int.__lt__, self.starts, self.ends)):
            return self
        return self.split(lambda text: [(0, len(text))])

    def joined(self, group_sizes: Iterable[int] | None = None) -> Pieces:
        """Joins adjacent pieces in groups of these sizes, or all into one. For decoding only."""
        if group_sizes is None:
            firsts = array("i", [0])
        else:
            indexes = list(accumulate(group_sizes, initial=0))[:-1]
            firsts = array("i", pick(self.starts, indexes))
        ends = (firsts + array("i", [len(self.text)]))[1:]
        return replace(self, starts=firsts, ends=ends, added_ids=array("q", [PLAIN]) * len(firsts))

    def _with_changes(self, log: ChangeLog, size: int, **changes: Any) -> Pieces:
        written = self.written + size + len(log)
        if written > MAX_REWRITTEN_CHARACTERS:
            raise TokenizerError.own_limit(
                f"The steps up to here rewrite more than {MAX_REWRITTEN_CHARACTERS:,} characters "
                "in all, which is Tokenloupe's limit. Use a shorter text, or fewer components."
            )
        logs = (*self.logs, log) if log else self.logs
        return replace(self, logs=logs, written=written, **changes)


# Normalizers and pre-tokenizers run the same code on both.
AnyPieces = TypeVar("AnyPieces", Pieces, UntrackedPieces)
