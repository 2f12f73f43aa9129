"""A model's large tables. They are built once, and shared by every variant of a tokenizer."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import itemgetter
from typing import Any

from tokenloupe.engine.text.byte_alphabet import BYTE_OF, byte_token, ensure_byte_alphabet


class Vocabulary:
    def __init__(self, ids: Mapping[str, int]) -> None:
        self.ids = ids
        self.entry_count = len(ids)
        self._before: dict[str, frozenset[str]] = {}

    @cached_property
    def tokens(self) -> Mapping[int, str]:
        return dict(zip(self.ids.values(), self.ids, strict=True))

    @property
    def has_unique_ids(self) -> bool:
        return len(self.tokens) == len(self.ids)

    @cached_property
    def lengths(self) -> Sequence[int]:
        """The distinct entry lengths, ascending. Lookups need to try no other length."""
        return sorted(set(map(len, self.ids)) - {0})

    def lengths_by_opening(self, size: int) -> Mapping[str, Sequence[int]]:
        """Returns, by an entry's first `size` characters, the lengths that a match can have.

        Those below `size` are always included, since they do not depend on all of the opening.
        """
        entries = sorted(self.ids, key=len)
        longest = dict(zip(map(itemgetter(slice(size)), entries), map(len, entries), strict=True))
        lengths = sorted({*range(1, size), *self.lengths})
        up_to = {length: lengths[: max(at, size - 1)] for at, length in enumerate([0, *lengths])}
        return dict(zip(longest, map(up_to.__getitem__, longest.values()), strict=True))

    @cached_property
    def in_byte_alphabet(self) -> Vocabulary:
        """A copy in which entries outside the byte alphabet are converted to it."""
        if not set("".join(self.ids)).difference(BYTE_OF):
            return self
        converted = {
            new: self.ids[old] for old in self.ids if (new := ensure_byte_alphabet(old)) != old
        }
        return Vocabulary(
            converted | {t: n for t, n in self.ids.items() if ensure_byte_alphabet(t) == t}
        )

    def characters_before(self, mark: str) -> frozenset[str]:
        """Returns the characters that directly precede `mark` in some entry."""
        if mark not in self._before:
            parts = "\0".join(self.ids).split(mark)[:-1]
            self._before[mark] = frozenset(part[-1:] or mark for part in parts)
        return self._before[mark]

    def byte_ids(self, text: str) -> list[int] | None:
        """Returns the ID of `<0xNN>` for each UTF-8 byte, or None if one is missing."""
        try:
            return [self.ids[byte_token(byte)] for byte in text.encode()]
        except KeyError:
            return None


class ScoredVocabulary(Vocabulary):
    """Unigram's entries, whose IDs are their positions. A repeated token takes its last ID."""

    def __init__(self, tokens: Sequence[str], scores: Sequence[float]) -> None:
        super().__init__(dict(zip(tokens, range(len(tokens)), strict=True)))
        self.entry_count = len(tokens)
        self.scores = scores
        self.lowest_score = min(scores, default=0.0)
        self.listed = tokens

    @cached_property
    def tokens(self) -> Mapping[int, str]:
        return dict(enumerate(self.listed))


@dataclass(frozen=True)
class MergeTable:
    ranks: Mapping[tuple[int, int], int]  # by the IDs of the pair; a repeat takes its last rank
    results: Sequence[int]  # by rank: the ID of the merged token


class EditedRanks(Mapping[tuple[int, int], int]):
    """The ranks of an edited merge table, as an overlay on the original's.

    Each of `stretches` is a run of unchanged merges: its first old rank, first new rank and length.
    `fresh` holds the rest. `shadowed` gives each repeated pair's earlier ranks in the old table.
    """

    def __init__(
        self,
        old: Mapping[tuple[int, int], int],
        stretches: Sequence[tuple[int, int, int]],
        fresh: Mapping[tuple[int, int], int],
        shadowed: Mapping[tuple[int, int], Sequence[int]],
    ) -> None:
        self._old, self._stretches, self._fresh, self._shadowed = old, stretches, fresh, shadowed
        self._starts = [start for start, _, _ in stretches]

    def _moved(self, old_rank: int) -> int:
        """Returns a merge's new rank, or -1 if it was removed."""
        if at := bisect_right(self._starts, old_rank):
            start, new_start, length = self._stretches[at - 1]
            if old_rank < start + length:
                return new_start + old_rank - start
        return -1

    def _rank(self, pair: Any) -> int:
        rank, old_rank = self._fresh.get(pair, -1), self._old.get(pair)
        if old_rank is None:
            return rank
        return max(rank, self._moved(old_rank), *map(self._moved, self._shadowed.get(pair, ())))

    def __getitem__(self, pair: tuple[int, int]) -> int:
        if (rank := self._rank(pair)) < 0:
            raise KeyError(pair)
        return rank

    def __contains__(self, pair: object) -> bool:
        return self._rank(pair) >= 0

    def __iter__(self) -> Iterator[tuple[int, int]]:
        yield from filter(self.__contains__, self._old)
        yield from (pair for pair in self._fresh if pair not in self._old)

    def __len__(self) -> int:
        return self._length

    @cached_property
    def _length(self) -> int:
        """Counts the unchanged merges, less their repeats, and the fresh pairs that are new."""
        kept = {pair: self._kept(pair) for pair in (*self._shadowed, *self._fresh)}
        repeats = sum(times - 1 for times in kept.values() if times)
        new = sum(not kept[pair] for pair in self._fresh)
        return sum(length for _, _, length in self._stretches) - repeats + new

    def _kept(self, pair: tuple[int, int]) -> int:
        """Counts the unchanged merges of this pair."""
        old = [self._old[pair], *self._shadowed.get(pair, ())] if pair in self._old else []
        return sum(self._moved(rank) >= 0 for rank in old)
