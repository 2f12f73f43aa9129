"""Tables for a trial. They answer each question from A's table or from B's, and copy neither."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, TypeVar, cast

from tokenloupe.engine.comparison.merges import Pair
from tokenloupe.engine.stages.models import BPE
from tokenloupe.engine.stages.models.vocabulary import MergeTable, ScoredVocabulary, Vocabulary
from tokenloupe.engine.text.byte_alphabet import respelled

K = TypeVar("K")
V = TypeVar("V")


class UnloadableError(Exception):
    """No file could hold this mix of settings."""


class Answers(Mapping[K, V]):
    """A mapping that can be asked, but not listed."""

    def __init__(self, answer: Callable[[K], V | None]) -> None:
        self._answer = answer

    def __getitem__(self, key: K) -> V:
        if (value := self._answer(key)) is None:
            raise KeyError(key)
        return value

    def __iter__(self) -> Iterator[K]:
        raise TypeError("A trial's table cannot be listed.")

    def __len__(self) -> int:
        raise TypeError("A trial's table cannot be counted.")


class MixedVocabulary(Vocabulary):
    """`base`, with the `carried` entries as `other` has them. It notes what it is `asked` for."""

    def __init__(
        self, base: Vocabulary, other: Vocabulary, carried: Collection[str], asked: set[str]
    ) -> None:
        self._base, self._other, self._carried, self._asked = base, other, carried, asked
        self._taken = {other.ids[token]: token for token in carried if token in other.ids}
        self.ids = Answers(self._id)
        gained = sum((token in other.ids) - (token in base.ids) for token in carried)
        self.entry_count = base.entry_count + gained
        if isinstance(base, ScoredVocabulary) and isinstance(other, ScoredVocabulary):
            self.scores: Answers[int, float] = Answers(
                lambda number: (other if number in self._taken else base).scores[number]
            )
            self.lowest_score = min([base.lowest_score, *(other.scores[n] for n in self._taken)])

    def _id(self, token: str) -> int | None:
        self._asked.add(token)
        return (self._other if token in self._carried else self._base).ids.get(token)

    def _token(self, number: int) -> str | None:
        owners = self._base.tokens.get(number), self._other.tokens.get(number)
        self._asked.update(each for each in owners if each is not None)
        return self._taken.get(number, None if owners[0] in self._carried else owners[0])

    @cached_property
    def tokens(self) -> Mapping[int, str]:
        return Answers(self._token)

    @property
    def has_unique_ids(self) -> bool:
        return False  # it cannot tell, and the short cuts that rest on this would list it

    @cached_property
    def lengths(self) -> Sequence[int]:
        return sorted({*self._base.lengths, *self._other.lengths})

    @cached_property
    def in_byte_alphabet(self) -> Vocabulary:
        base, other = self._base.in_byte_alphabet, self._other.in_byte_alphabet
        return MixedVocabulary(base, other, set(map(respelled, self._carried)), self._asked)


def rank_in(model: BPE, pair: Pair) -> int | None:
    left, right = map(model.vocab.ids.get, pair)
    return None if left is None or right is None else model.merges.ranks.get((left, right))


def mixed_merges(
    rank_of: Callable[[Pair], int | None], vocabulary: Vocabulary, prefix: str
) -> MergeTable:
    """Merges go by IDs, which depend on the vocabulary. So each is worked out when it is needed."""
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

    return MergeTable(Answers(rank), cast(Any, results))
