"""Cuts a pre-token where no entry crosses, so that Unigram searches `self`, `.` and `x` once each.

In exact arithmetic, the best path of the whole is the best paths of the parts. Rounding can break a
tie differently after another part, so a part with a near tie has the whole searched instead.
"""

import re
import string
from collections.abc import Callable, Sequence
from functools import lru_cache

from tokenloupe.engine.stages.models.vocabulary import ScoredVocabulary

# A sum of this many scores of this size is rounded by less than a hundredth of the margin.
MAX_LENGTH, MAX_SCORE, MARGIN = 500, 200, 1e-6
MAX_CACHED_PARTS = 2**16

_SIGNS = re.escape(string.punctuation)
_RUNS = re.compile(f"[{_SIGNS}]+|[^{_SIGNS}]+")

Search = Callable[[str, float], Sequence[int] | None]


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
    """Returns a function that gives what `search` gives with no margin, and remembers parts."""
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
