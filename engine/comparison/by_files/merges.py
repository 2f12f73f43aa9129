"""Finds the merges that only one of two models has, and those that were reordered."""

from array import array
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from tokenloupe.engine.comparison.by_files.differences import FileSide, Located, difference
from tokenloupe.engine.comparison.records import Difference, MergeDifference, MergeRow
from tokenloupe.engine.jobs import Job, Progress
from tokenloupe.engine.schema.merges import is_comment
from tokenloupe.engine.text.bulk_lists import pick
from tokenloupe.engine.text.visible_text import quoted

Pair = tuple[str, str]

TASK = "Matching the merges"


@dataclass(frozen=True, eq=False)
class MergeMatch:
    lists: Sequence[Sequence[str | list[str]]]  # as each file has them
    rows: MergeDifference
    # The ranks in A and in B of the merges that have kept their order.
    in_order_a: Sequence[int] = ()
    in_order_b: Sequence[int] = ()

    @cached_property
    def differing(self) -> dict[Pair, MergeRow]:
        return {row[:2]: row for row in (*self.rows.only_a, *self.rows.only_b, *self.rows.moved)}

    def rank_before(self, rank_b: int) -> int:
        """Returns the rank in A after which B's merge of this rank belongs."""
        at = bisect_left(self.in_order_b, rank_b)
        return self.in_order_a[at - 1] if at else -1

    def table_difference(self) -> Difference | None:
        rows = self.rows
        lists = {"only in A": rows.only_a, "only in B": rows.only_b, "reordered": rows.moved}
        parts = [f"{len(each):,} {how}" for how, each in lists.items() if each]
        a, b = (Located("/model/merges", each) for each in self.lists)
        return difference("model", a, b, f"Merges: {', '.join(parts)}.") if parts else None

    def entry_difference(self, pair: Pair) -> Difference:
        row = self.differing[pair]
        a, b = (
            None if rank is None else _located(listed, rank)
            for listed, rank in zip(self.lists, (row.rank_a, row.rank_b), strict=True)
        )
        merge = f"merge {quoted(row.left)} + {quoted(row.right)}"
        if a and b:
            summary = f"The {merge} has the rank {row.rank_a:,} in A and {row.rank_b:,} in B."
            return replace(difference("model", a, b, summary), change="moved")
        return difference("model", a, b, f"Only {'A' if a else 'B'} has the {merge}.")


def match_merges(
    a: FileSide, b: FileSide, in_a: Mapping[str, str] | None = None
) -> Job[MergeMatch]:
    """Matches the merges. `in_a` maps B's tokens to A's spelling, if the spellings differ."""
    lists = [side.document["model"]["merges"] for side in (a, b)]
    if in_a is None and lists[0] == lists[1] and (table := a.pipeline.model.component.merge_table):
        return MergeMatch(lists, MergeDifference(len(table.ranks)))
    yield Progress(TASK, 0, 6)
    pairs_a = _pairs(lists[0])
    ours = {pair: rank for rank, pair in enumerate(pairs_a)}  # a repeat takes its last rank
    yield Progress(TASK, 1, 6)
    keys_b = pairs_b = _pairs(lists[1])
    yield Progress(TASK, 2, 6)
    if in_a is not None:  # no token of A can start with a lone surrogate
        keys_b = [(in_a.get(x, "\ud800" + x), in_a.get(y, "\ud800" + y)) for x, y in pairs_b]
    yield Progress(TASK, 3, 6)
    theirs = {pair: rank for rank, pair in enumerate(keys_b)}
    yield Progress(TASK, 4, 6)
    common = sorted(rank for pair, rank in ours.items() if pair in theirs)
    in_b = [theirs[pairs_a[rank]] for rank in common]
    in_order = _kept_in_order(in_b, start_from_a=pairs_a <= keys_b)
    moved = sorted(set(range(len(common))).difference(in_order))
    yield Progress(TASK, 5, 6)
    rows = MergeDifference(
        len(common),
        [MergeRow(*pair, rank, None) for pair, rank in ours.items() if pair not in theirs],
        [MergeRow(*pairs_b[n], None, n) for pair, n in theirs.items() if pair not in ours],
        [MergeRow(*pairs_a[common[at]], common[at], in_b[at]) for at in moved],
    )
    return MergeMatch(lists, rows, *(array("i", pick(each, in_order)) for each in (common, in_b)))


def _pairs(listed: Sequence[str | list[str]]) -> list[Pair]:
    split = (e.split(" ") if isinstance(e, str) else e for e in listed if not is_comment(e))
    return [(left, right) for left, right in split]


def _located(listed: Sequence[object], rank: int) -> Located:
    """Finds a merge in the file's list, which may also hold comments."""
    at = next(islice((i for i, entry in enumerate(listed) if not is_comment(entry)), rank, None))
    return Located(f"/model/merges/{at}", listed[at])


def _kept_in_order(ranks_b: list[int], *, start_from_a: bool) -> Sequence[int]:
    """Returns the indexes of the most merges that have the same order on both sides.

    There can be several answers. Always starting from the same file gives the same after a swap.
    """
    if start_from_a:
        return _longest_increasing(ranks_b)
    by_rank_b = sorted(range(len(ranks_b)), key=ranks_b.__getitem__)
    return pick(by_rank_b, _longest_increasing(by_rank_b))


def _longest_increasing(numbers: list[int]) -> Sequence[int]:
    """Returns the indexes of a longest increasing subsequence, by patience sorting."""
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
