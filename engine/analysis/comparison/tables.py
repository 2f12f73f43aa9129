"""How two models' vocabularies and merges differ."""

from __future__ import annotations

from array import array
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import cast

from tokenloupe.engine.analysis.comparison.describing import Side, Stated, difference
from tokenloupe.engine.analysis.comparison.records import Difference, MergeDifference, MergeRow
from tokenloupe.engine.analysis.comparison.wording import count
from tokenloupe.engine.config.document import child
from tokenloupe.engine.stages.models import BPE
from tokenloupe.engine.stages.models.vocabulary import ScoredVocabulary
from tokenloupe.engine.text.visible import quoted

Pair = tuple[str, str]


class Entries:
    """The entries that differ, each as it is spelled."""

    def __init__(self, a: Side, b: Side) -> None:
        self._sides = a, b
        self.a, self.b = a.pipeline.tables.vocabulary, b.pipeline.tables.vocabulary
        ours, theirs = self.a.ids, self.b.ids
        unequal = [t for t, number in ours.items() if theirs.get(t) != number]
        self.only_a = [token for token in unequal if token not in theirs]
        self.other_id = [token for token in unequal if token in theirs]
        self.only_b = [token for token in theirs if token not in ours]
        self.other_score: list[str] = []
        if isinstance(self.a, ScoredVocabulary) and isinstance(self.b, ScoredVocabulary):
            scores_a, scores_b = self.a.scores, self.b.scores
            self.other_score = [
                t for t, n in ours.items() if t in theirs and scores_a[n] != scores_b[theirs[t]]
            ]
        self.differing = dict.fromkeys([*unequal, *self.only_b, *self.other_score])
        self.shared = len(ours) - len(self.only_a)

    @property
    def are_related(self) -> bool:
        """Half of the smaller vocabulary has kept its IDs, or nine tenths are there at all."""
        smaller = min(len(self.a.ids), len(self.b.ids))
        return self.shared - len(self.other_id) >= 0.5 * smaller or self.shared >= 0.9 * smaller

    def whole(self) -> Difference | None:
        if not self.differing and self.a.entry_count == self.b.entry_count:
            return None
        lists = {
            "only in A": self.only_a,
            "only in B": self.only_b,
            "with another ID": self.other_id,
            "with another score": self.other_score,
        }
        parts = [f"{count(len(v), 'entry', 'entries')} {how}" for how, v in lists.items() if v]
        summary = f"Vocabulary: {', '.join(parts) or 'an entry is repeated on one side'}."
        a, b = (side.at("/model/vocab") for side in self._sides)
        return difference("model", a, b, summary)

    def one(self, token: str) -> Difference:
        id_a, id_b = self.a.ids.get(token), self.b.ids.get(token)
        a, b = _entry(self._sides[0], token, id_a), _entry(self._sides[1], token, id_b)
        entry = f"entry {quoted(token)}"
        if not (a and b):
            summary = f"Only {'A' if a else 'B'} has the vocabulary {entry}."
        elif id_a != id_b:
            summary = f"The {entry} has the ID {id_a} in A and {id_b} in B."
        else:
            summary = f"The {entry} has the score {a.value[1]} in A and {b.value[1]} in B."
        return difference("model", a, b, summary)


def _entry(side: Side, token: str, number: int | None) -> Stated | None:
    is_listed = isinstance(side.document["model"]["vocab"], list)
    return (
        None if number is None else side.at(child("/model/vocab", number if is_listed else token))
    )


class Merges:
    """`in_a` gives A's spelling for B's tokens, where the two spell differently."""

    def __init__(self, a: Side, b: Side, in_a: Mapping[str, str] | None = None) -> None:
        self._lists = [side.document["model"]["merges"] for side in (a, b)]
        # The ranks in A and in B of the merges that have kept their order.
        self._steady_a: Sequence[int] = ()
        self._steady_b: Sequence[int] = ()
        if in_a is None and self._lists[0] == self._lists[1]:
            self.rows = MergeDifference(len(cast(BPE, a.pipeline.model.component).merges.ranks))
            return
        pairs_a, pairs_b = map(_pairs, self._lists)
        keys_b = pairs_b
        if in_a is not None:  # no token of A can start with a lone surrogate
            keys_b = [(in_a.get(x, "\ud800" + x), in_a.get(y, "\ud800" + y)) for x, y in pairs_b]
        ours, theirs = _last_ranks(pairs_a), _last_ranks(keys_b)
        common = sorted(rank for pair, rank in ours.items() if pair in theirs)
        in_b = [theirs[pairs_a[rank]] for rank in common]
        steady = _longest_rising(in_b)
        self._steady_a = array("i", map(common.__getitem__, steady))
        self._steady_b = array("i", map(in_b.__getitem__, steady))
        moved = sorted(set(range(len(common))).difference(steady))
        self.rows = MergeDifference(
            len(common),
            [MergeRow(*pair, rank, None) for pair, rank in ours.items() if pair not in theirs],
            [MergeRow(*pairs_b[n], None, n) for pair, n in theirs.items() if pair not in ours],
            [MergeRow(*pairs_a[common[at]], common[at], in_b[at]) for at in moved],
        )

    @cached_property
    def differing(self) -> dict[Pair, MergeRow]:
        return {row[:2]: row for row in (*self.rows.only_a, *self.rows.only_b, *self.rows.moved)}

    def follows(self, rank_b: int) -> int:
        """The rank in A after which a merge of B belongs."""
        at = bisect_left(self._steady_b, rank_b)
        return self._steady_a[at - 1] if at else -1

    def whole(self) -> Difference | None:
        rows = self.rows
        lists = {"only in A": rows.only_a, "only in B": rows.only_b, "reordered": rows.moved}
        parts = [f"{len(each):,} {how}" for how, each in lists.items() if each]
        a, b = (Stated("/model/merges", each) for each in self._lists)
        return difference("model", a, b, f"Merges: {', '.join(parts)}.") if parts else None

    def one(self, pair: Pair) -> Difference:
        row = self.differing[pair]
        a, b = (
            None if rank is None else Stated(f"/model/merges/{at}", listed[at])
            for listed, rank in zip(self._lists, (row.rank_a, row.rank_b), strict=True)
            for at in [_index_of(listed, rank or 0)]
        )
        merge = f"merge {quoted(row.left)} + {quoted(row.right)}"
        if a and b:
            summary = f"The {merge} has the rank {row.rank_a:,} in A and {row.rank_b:,} in B."
            return difference("model", a, b, summary, "moved")
        return difference("model", a, b, f"Only {'A' if a else 'B'} has the {merge}.")


def _is_comment(entry: object) -> bool:
    return type(entry) is str and entry.startswith("#version")


def _pairs(listed: Sequence[str | list[str]]) -> list[Pair]:
    split = (e.split(" ") if isinstance(e, str) else e for e in listed if not _is_comment(e))
    return [(left, right) for left, right in split]


def _index_of(listed: Sequence[object], rank: int) -> int:
    for index, entry in enumerate(listed):
        if index > rank:
            break
        rank += _is_comment(entry)
    return rank


def _last_ranks(pairs: Sequence[Pair]) -> dict[Pair, int]:
    return dict(zip(pairs, range(len(pairs)), strict=True))


def _longest_rising(numbers: list[int]) -> Sequence[int]:
    """The indexes of a longest rising subsequence, by patience sorting."""
    if numbers == sorted(numbers):
        return range(len(numbers))
    tops: list[int] = []
    heights = []
    for number in numbers:
        heights.append(height := bisect_left(tops, number))
        tops[height : height + 1] = [number]
    result: list[int] = []
    for index in reversed(range(len(numbers))):
        if heights[index] == len(tops) - 1 - len(result):
            result.append(index)
    return result[::-1]
