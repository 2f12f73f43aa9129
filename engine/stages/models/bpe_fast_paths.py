"""Two fast paths for a BPE whose tokens are just their characters. Neither changes a result."""

import sys
from collections.abc import Iterable
from itertools import pairwise, repeat

from tokenloupe.engine.stages.models.vocabulary import MergeTable, Vocabulary
from tokenloupe.engine.text.alignment import Span
from tokenloupe.engine.text.bulk_lists import indexes_of

WORD_MARKS = "▁Ġ "


def merge_by_scanning(ids: list[int], merges: MergeTable) -> list[int]:
    """Merges by scanning all pairs, which is faster than a queue for a short word."""
    rank_of, results, never = merges.ranks.get, merges.results, sys.maxsize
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


def words(text: str, vocabulary: Vocabulary) -> Iterable[Span]:
    """Splits where no merge can cross: `hello▁world` before `▁`, if no entry contains `o▁`."""
    mark = max(WORD_MARKS, key=text.count)
    entries = vocabulary.ids
    if mark not in text or mark not in entries:
        return [(0, len(text))]
    joining = vocabulary.characters_before(mark)
    marks = indexes_of(mark, text)
    cuts = [at for at in marks if at and text[at - 1] not in joining and text[at - 1] in entries]
    return pairwise([0, *cuts, len(text)])
