"""Two fast paths for Unigram's search. Neither changes a result."""

import re
import string
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, lru_cache

from tokenloupe.engine.stages.models.vocabulary import ScoredVocabulary

# A sum of this many scores of this size is rounded by less than a hundredth of the margin.
MAX_LENGTH, MAX_SCORE, MARGIN = 500, 200, 1e-6
MAX_CACHED_PARTS = 2**16
OPENING = 3  # so many characters decide which lengths of entry are looked up
SHORT_SIZES = range(1, OPENING)
ENTRIES_PER_CHARACTER = 20  # indexing these costs about as much as one character's extra lookups

_SIGNS = re.escape(string.punctuation)
_RUNS = re.compile(f"[{_SIGNS}]+|[^{_SIGNS}]+")

Search = Callable[[str, float], Sequence[int] | None]


class Sizes:
    """The lengths of entry to look up at a position. It indexes them once that would pay."""

    def __init__(self, vocabulary: ScoredVocabulary) -> None:
        self._vocabulary = vocabulary
        self._characters_left = vocabulary.entry_count // ENTRIES_PER_CHARACTER

    def to_search(self, text: str) -> tuple[Mapping[str, Sequence[int]], Sequence[int]]:
        """Returns the lengths by a position's first characters, and those for any other."""
        self._characters_left -= len(text)
        return ({}, self._all) if self._characters_left > 0 else (self._by_opening, SHORT_SIZES)

    @cached_property
    def _all(self) -> Sequence[int]:
        return sorted({1, *self._vocabulary.lengths})

    @cached_property
    def _by_opening(self) -> Mapping[str, Sequence[int]]:
        return self._vocabulary.lengths_by_opening(OPENING)


def crossing_pairs(vocabulary: ScoredVocabulary) -> frozenset[str] | None:
    """Returns the pairs of a punctuation mark and another character that occur in entries.

    Returns None if the scores are too large for `MARGIN` to cover their rounding.
    """
    if not max(map(abs, vocabulary.scores), default=0) <= MAX_SCORE:
        return None
    joined = "\0".join(vocabulary.ids)
    places = [match.start() for match in re.finditer(f"[{_SIGNS}]", joined)]
    return frozenset(joined[start : start + 2] for at in places for start in (at - 1, at))


def search_by_parts(
    search: Search, crossing: frozenset[str]
) -> Callable[[str], Sequence[int] | None]:
    """Returns a search that cuts where no entry crosses, and so searches `self` in `self.x` once.

    In exact arithmetic, the best path of the whole is the best paths of the parts. Rounding can
    break a tie differently after another part, so a near tie has the whole searched instead.
    """
    ids_of_part = lru_cache(MAX_CACHED_PARTS)(lambda part: search(part, MARGIN))

    def ids_of(text: str) -> Sequence[int] | None:
        if len(text) > MAX_LENGTH:
            return search(text, 0)
        part, *runs = _RUNS.findall(text)
        ids: list[int] = []
        for run in (*runs, ""):
            if run and part[-1] + run[0] in crossing:
                part += run
            elif found := ids_of_part(part):
                ids += found
                part = run
            else:
                return search(text, 0)
        return ids

    return ids_of
