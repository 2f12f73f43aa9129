"""A vocabulary and a merge table that mix A's entries with B's, without copying either."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, TypeVar, cast

from tokenloupe.engine.comparison.by_files.merges import Pair
from tokenloupe.engine.comparison.keys import Key
from tokenloupe.engine.stages.models.vocabulary import MergeTable, ScoredVocabulary, Vocabulary
from tokenloupe.engine.text.byte_alphabet import ensure_byte_alphabet

K = TypeVar("K")
V = TypeVar("V")


class UnloadableError(Exception):
    """No file could hold this mix of settings."""


class LazyMapping(Mapping[K, V]):
    """A mapping backed by a function. It supports lookups, but not iteration."""

    def __init__(self, lookup: Callable[[K], V | None]) -> None:
        self._lookup = lookup

    def __getitem__(self, key: K) -> V:
        if (value := self._lookup(key)) is None:
            raise KeyError(key)
        return value

    def __iter__(self) -> Iterator[K]:
        raise TypeError("A trial's table cannot be listed.")

    def __len__(self) -> int:
        raise TypeError("A trial's table cannot be counted.")


class MixedVocabulary(Vocabulary):
    """`base`, with the `copied` entries taken from `other`. It records lookups in `lookups`."""

    def __init__(
        self, base: Vocabulary, other: Vocabulary, copied: Collection[str], lookups: set[Key]
    ) -> None:
        self._base, self._other, self._copied, self._lookups = base, other, copied, lookups
        self._taken = {other.ids[token]: token for token in copied if token in other.ids}
        self.ids = LazyMapping(self._id)
        gained = sum((token in other.ids) - (token in base.ids) for token in copied)
        self.entry_count = base.entry_count + gained
        if isinstance(base, ScoredVocabulary) and isinstance(other, ScoredVocabulary):
            self.scores: LazyMapping[int, float] = LazyMapping(
                lambda number: (other if number in self._taken else base).scores[number]
            )
            self.lowest_score = min([base.lowest_score, *(other.scores[n] for n in self._taken)])

    def _id(self, token: str) -> int | None:
        self._lookups.add(("vocab", token))
        return (self._other if token in self._copied else self._base).ids.get(token)

    def _token(self, number: int) -> str | None:
        owners = self._base.tokens.get(number), self._other.tokens.get(number)
        self._lookups.update(("vocab", each) for each in owners if each is not None)
        return self._taken.get(number, None if owners[0] in self._copied else owners[0])

    @cached_property
    def tokens(self) -> Mapping[int, str]:
        return LazyMapping(self._token)

    @property
    def has_unique_ids(self) -> bool:
        return False  # turns off the fast paths, which would iterate over the table

    @cached_property
    def lengths(self) -> Sequence[int]:
        return sorted({*self._base.lengths, *self._other.lengths})

    def lengths_by_opening(self, size: int) -> Mapping[str, Sequence[int]]:
        lengths = sorted({*range(1, size), *self.lengths})
        return LazyMapping(lambda _: lengths)

    @cached_property
    def in_byte_alphabet(self) -> Vocabulary:
        base, other = self._base.in_byte_alphabet, self._other.in_byte_alphabet
        return MixedVocabulary(
            base, other, set(map(ensure_byte_alphabet, self._copied)), self._lookups
        )


def mixed_merges(
    rank_of: Callable[[Pair], int | None], vocabulary: Vocabulary, prefix: str
) -> MergeTable:
    """Returns a merge table whose IDs are looked up in `vocabulary` on demand."""
    results: dict[int, int] = {}

    def rank(ids: tuple[int, int]) -> int | None:
        left, right = map(vocabulary.tokens.get, ids)
        if left is None or right is None or (found := rank_of((left, right))) is None:
            return None
        joined = left + right.encode()[len(prefix.encode()) :].decode(errors="replace")
        if joined not in vocabulary.ids:
            raise UnloadableError
        results[found] = vocabulary.ids[joined]
        return found

    return MergeTable(LazyMapping(rank), cast(Any, results))
