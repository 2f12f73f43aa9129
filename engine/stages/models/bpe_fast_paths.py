"""Two fast paths for a BPE whose tokens are just their characters. Neither changes a result."""

import re
from collections.abc import Sequence
from itertools import pairwise, repeat

from tokenloupe.engine.stages.models.vocabulary import MergeTable, Vocabulary
from tokenloupe.engine.text.charset import CharSet

NEVER = 2**63  # above any rank, even the widely spaced ones of a table that mixes two files
WORD_MARKS = "▁Ġ "


def merge_by_scanning(ids: list[int], merges: MergeTable) -> list[int]:
    """Merges by scanning all pairs, which is faster than a queue for a short word."""
    rank_of, results, never = merges.ranks.get, merges.results, NEVER
    ranks = list(map(rank_of, pairwise(ids), repeat(never)))
    while ranks and (rank := min(ranks)) < never:
        at = ranks.index(rank)
        ids[at] = merged = results[rank]
        del ids[at + 1], ranks[at]
        if at:
            ranks[at - 1] = rank_of((ids[at - 1], merged), never)
        if at < len(ranks):
            ranks[at] = rank_of((merged, ids[at + 1]), never)
    return ids


def word_pattern(
    texts: Sequence[str], vocabulary: Vocabulary, *, isolates_absent: bool = False
) -> re.Pattern[str] | None:
    """Matches what no merge can cross: `hello` and `▁world`, if no entry contains `o▁`.

    With `isolates_absent`, each character that is not an entry is a match too.
    """
    entries = vocabulary.ids
    mark = next((each for each in WORD_MARKS if each in entries), None)
    if mark is None or not (isolates_absent or any(text.find(mark, 1) > 0 for text in texts)):
        return None
    absent = CharSet.of(each for each in set("".join(texts)) if each not in entries)
    joining = (CharSet.of(vocabulary.characters_before(mark)) | absent).bracketed
    isolated = absent if isolates_absent else CharSet()
    inner = (~(CharSet.of(mark) | isolated)).bracketed
    return re.compile(f"(?s){isolated.bracketed}|.{inner}*(?:(?<={joining}){mark}{inner}*)*")
