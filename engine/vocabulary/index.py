"""A tokenizer's entries and merges in columns, so that a quarter of a million search quickly."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from heapq import nlargest
from itertools import repeat
from operator import contains
from typing import Literal, NamedTuple
from weakref import WeakKeyDictionary

from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.jobs import Job, Progress
from tokenloupe.engine.stages.models import BPE
from tokenloupe.engine.text import byte_alphabet
from tokenloupe.engine.text.columns import field, pick, put, where
from tokenloupe.engine.text.patterns import Oniguruma, Pattern, time_budget
from tokenloupe.engine.text.scripts import main_script
from tokenloupe.engine.text.visible_text import quoted
from tokenloupe.engine.tokenizer import Tokenizer

SearchBy = Literal["text", "pattern", "id"]

STRIDE = 10_000  # entries between two reports of progress
LONGEST_QUERY = 2000
PART_OF_A_CHARACTER = "Partial bytes"

_STRAY_BYTE = re.compile("[\udc80-\udcff]")
_catalogues: WeakKeyDictionary[Tokenizer, VocabularyIndex] = WeakKeyDictionary()


class MergeColumns(NamedTuple):
    """IDs, by rank. A merge that a later one repeats never applies, and is left out."""

    ranks: Sequence[int]
    lefts: Sequence[int]
    rights: Sequence[int]
    results: Sequence[int]

    def making(self, ids: Iterable[int]) -> list[int]:
        return where(map(set(ids).__contains__, self.results))

    def using(self, token_id: int) -> list[int]:
        is_it = token_id.__eq__
        return sorted({*where(map(is_it, self.lefts)), *where(map(is_it, self.rights))})


class VocabularyStats(NamedTuple):
    lengths: Counter[int]
    scripts: Counter[str]
    longest: Sequence[int]


class VocabularyIndex:
    """Entries stand in the order of their IDs, and are named by their places in that order."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        pipeline = tokenizer.pipeline
        model, added = pipeline.model.component, pipeline.added.ids
        entries = {**model.vocab.ids, **added}
        self.stored = sorted(entries, key=entries.__getitem__)
        self.ids = list(map(entries.__getitem__, self.stored))
        if pipeline.byte_level:
            self.readable = list(map(byte_alphabet.readable_text, self.stored))
        else:
            self.readable = list(map(str.replace, self.stored, repeat("▁"), repeat(" ")))
        self.added = set(where(map(added.__contains__, self.stored)))
        put(self.readable, self.added, map(self.stored.__getitem__, self.added))
        self.merges = _merges(model) if isinstance(model, BPE) else None
        self._census: VocabularyStats | None = None

    @classmethod
    def of(cls, tokenizer: Tokenizer) -> VocabularyIndex:
        """It is shared between visitors, and goes when the tokenizer does."""
        if tokenizer not in _catalogues:
            _catalogues[tokenizer] = cls(tokenizer)
        return _catalogues[tokenizer]

    def search(self, query: str, by: SearchBy, *, stored: bool = False) -> Sequence[int]:
        """Text finds the shortest entries first. It ignores case, apart from an exact match."""
        spellings = self.stored if stored else self.readable
        if len(query) > LONGEST_QUERY:
            raise TokenizerError(f"A search can have {LONGEST_QUERY:,} characters at most.")
        if not query:
            return range(len(spellings))
        if by == "id":
            return self._with_ids(query)
        if by == "pattern":
            with time_budget(len(spellings)):
                return where(Pattern(query, Oniguruma).occurs_in_each(spellings))
        found = where(map(contains, map(str.lower, spellings), repeat(query.lower())))
        found.sort(key=dict(zip(found, map(len, pick(spellings, found)), strict=True)).__getitem__)
        if query in spellings:
            found.insert(0, found.pop(found.index(spellings.index(query))))
        return found

    def _with_ids(self, query: str) -> list[int]:
        places: dict[int, None] = {}
        for word in re.findall(r"[^\s,;\[\]()]+", query):
            if not (match := re.fullmatch(r"([0-9]{1,10})(?:-([0-9]{1,10})?)?", word)):
                raise TokenizerError(f"{quoted(word)} is not an ID, or a range such as 100-120.")
            last = int(match[2] or (2**32 if word.endswith("-") else match[1]))
            if last < int(match[1]):
                raise TokenizerError(
                    f"The range {quoted(word)} runs backwards. Put the lower ID first."
                )
            wanted = range(bisect_left(self.ids, int(match[1])), bisect_right(self.ids, last))
            places |= dict.fromkeys(wanted)
        return list(places)

    def place_of(self, token_id: int) -> int:
        return bisect_right(self.ids, token_id) - 1

    def census(self, longest: int = 24) -> Job[VocabularyStats]:
        if self._census is None:
            scripts: Counter[str] = Counter()
            for done in range(0, len(self.readable), STRIDE):
                yield Progress("Sorting the entries by script", done, len(self.readable))
                scripts.update(map(_script, self.readable[done : done + STRIDE]))
            lengths = list(map(len, self.readable))
            places = nlargest(longest, range(len(lengths)), key=lengths.__getitem__)
            self._census = VocabularyStats(Counter(lengths), scripts, places)
        return self._census


def _merges(model: BPE) -> MergeColumns:
    table = model.merges
    pairs = sorted(table.ranks, key=table.ranks.__getitem__)
    ranks = sorted(table.ranks.values())
    return MergeColumns(ranks, field(pairs, 0), field(pairs, 1), pick(table.results, ranks))


def _script(entry: str) -> str:
    is_partial = _STRAY_BYTE.search(entry) or (byte_alphabet.read_byte_token(entry) or 0) > 0x7F
    return PART_OF_A_CHARACTER if is_partial else main_script(entry)
