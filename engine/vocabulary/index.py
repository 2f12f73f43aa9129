"""Holds a tokenizer's entries and merges in columns, so that 250,000 can be searched quickly."""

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
from tokenloupe.engine.stages.models.vocabulary import MergeTable
from tokenloupe.engine.text.bulk_lists import column_at, pick, put, true_indexes
from tokenloupe.engine.text.byte_alphabet import read_byte_token, to_byte_alphabet
from tokenloupe.engine.text.patterns import Oniguruma, Pattern, time_budget
from tokenloupe.engine.text.script_detection import main_script
from tokenloupe.engine.text.visible_text import quoted, visible
from tokenloupe.engine.tokenizer import Tokenizer
from tokenloupe.engine.vocabulary.token_text import TokenSpelling, has_partial_character

SearchBy = Literal["text", "pattern", "id"]

ENTRIES_PER_REPORT = 10_000
MAX_QUERY_LENGTH = 2000
PARTIAL_BYTES = "Partial bytes"

_BYTE_LEVEL_WHITESPACE = frozenset(to_byte_alphabet(" \n\t\r"))
_WHITESPACE_OF = {ord(visible(each)): each for each in " \n\t\r"}
_THOUSANDS = re.compile(r"(?<![0-9])(?<![0-9],)([1-9][0-9]{0,2}),([0-9]{3})(?!,?[0-9])")
_cache: WeakKeyDictionary[Tokenizer, VocabularyIndex] = WeakKeyDictionary()


class MergeColumns(NamedTuple):
    """The token IDs of the merges, by rank. Of a repeated merge, only the last is listed."""

    ranks: Sequence[int]
    lefts: Sequence[int]
    rights: Sequence[int]
    results: Sequence[int]

    def making(self, ids: Iterable[int]) -> list[int]:
        return true_indexes(map(set(ids).__contains__, self.results))

    def using(self, token_id: int) -> list[int]:
        matches = token_id.__eq__
        return sorted(
            {*true_indexes(map(matches, self.lefts)), *true_indexes(map(matches, self.rights))}
        )


class VocabularyStats(NamedTuple):
    lengths: Counter[int]
    scripts: Counter[str]
    longest: Sequence[int]


class VocabularyIndex:
    """The entries in ID order. Its methods refer to an entry by its position in that order."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        pipeline = tokenizer.pipeline
        model, added = pipeline.model.component, pipeline.added.ids
        entries = {**model.vocab.ids, **added}
        self.stored = sorted(entries, key=entries.__getitem__)
        self.ids = list(map(entries.__getitem__, self.stored))
        # Prefixes, suffixes and <0xNN> stay visible, since they distinguish entries in a list.
        self.readable = list(map(TokenSpelling(pipeline.byte_level).text, self.stored))
        self.added = set(true_indexes(map(added.__contains__, self.stored)))
        put(self.readable, self.added, map(self.stored.__getitem__, self.added))
        self.merges = _merges(model.merge_table) if model.merge_table else None
        self._stats: VocabularyStats | None = None

    @classmethod
    def of(cls, tokenizer: Tokenizer) -> VocabularyIndex:
        """Returns the tokenizer's index, which is cached for as long as the tokenizer lives."""
        if tokenizer not in _cache:
            _cache[tokenizer] = cls(tokenizer)
        return _cache[tokenizer]

    def search(self, query: str, by: SearchBy, *, stored: bool = False) -> Sequence[int]:
        """Returns the matching positions. By text: exact match first, then shortest, any case."""
        spellings = self.stored if stored else self.readable
        if len(query) > MAX_QUERY_LENGTH:
            raise TokenizerError(f"A search can have {MAX_QUERY_LENGTH:,} characters at most.")
        if not query:
            return range(len(spellings))
        if by == "id":
            return self._with_ids(query)
        if by == "pattern":
            with time_budget(len(spellings)):
                return true_indexes(Pattern(query, Oniguruma).occurs_in_each(spellings))
        found = _containing(query, spellings)
        text = _unmarked(query)
        if text != query:
            found = list(dict.fromkeys([*found, *_containing(text, self.readable)]))
            # WordPiece and WordLevel entries have no leading space.
            found = found or _containing(text.strip() or text, self.readable)
        return found

    def _with_ids(self, query: str) -> list[int]:
        places: dict[int, None] = {}
        if not re.search(r"[\[(]", query):  # in brackets, a comma always separates two IDs
            query = _THOUSANDS.sub(r"\1\2", query)
        for word in re.findall(r"[^\s,;\[\]()]+", query):
            if not (match := re.fullmatch(r"([0-9]{1,10})(?:-([0-9]{1,10})?)?", word)):
                raise TokenizerError(f"{quoted(word)} is not an ID, or a range such as 100-120.")
            last = int(match[2] or (2**32 if word.endswith("-") else match[1]))
            if last < int(match[1]):
                raise TokenizerError(f"{quoted(word)} runs backwards. Put the lower ID first.")
            wanted = range(bisect_left(self.ids, int(match[1])), bisect_right(self.ids, last))
            places |= dict.fromkeys(wanted)
        return list(places)

    def position_of(self, token_id: int) -> int:
        return bisect_right(self.ids, token_id) - 1

    def stats(self, longest: int = 24) -> Job[VocabularyStats]:
        if self._stats is None:
            scripts: Counter[str] = Counter()
            for done in range(0, len(self.readable), ENTRIES_PER_REPORT):
                yield Progress("Sorting the entries by script", done, len(self.readable))
                scripts.update(map(_script, self.readable[done : done + ENTRIES_PER_REPORT]))
            lengths = list(map(len, self.readable))
            places = nlargest(longest, range(len(lengths)), key=lengths.__getitem__)
            self._stats = VocabularyStats(Counter(lengths), scripts, places)
        return self._stats


def _containing(query: str, spellings: list[str]) -> list[int]:
    found = true_indexes(map(contains, map(str.lower, spellings), repeat(query.lower())))
    found.sort(key=dict(zip(found, map(len, pick(spellings, found)), strict=True)).__getitem__)
    if query in spellings:
        found.insert(0, found.pop(found.index(spellings.index(query))))
    return found


def _unmarked(query: str) -> str:
    """Returns the text of a token pasted from a file or a page: `Ġthe`, `▁the` or `·the`."""
    is_byte_level = not _BYTE_LEVEL_WHITESPACE.isdisjoint(query)
    return TokenSpelling(is_byte_level).text(query).translate(_WHITESPACE_OF)


def _merges(table: MergeTable) -> MergeColumns:
    pairs = sorted(table.ranks, key=table.ranks.__getitem__)
    ranks = sorted(table.ranks.values())
    return MergeColumns(ranks, column_at(pairs, 0), column_at(pairs, 1), pick(table.results, ranks))


def _script(entry: str) -> str:
    is_partial = has_partial_character(entry) or (read_byte_token(entry) or 0) > 0x7F
    return PARTIAL_BYTES if is_partial else main_script(entry)
