"""Reads BPE merges. After a small patch, only the edited entries are read again."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, count, repeat

from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.schema.document import Json, brief_json, child
from tokenloupe.engine.schema.field_reader import raise_all, wrong_value
from tokenloupe.engine.schema.list_diff import MAX_EDITS, SharedRange, shared_ranges, without
from tokenloupe.engine.stages.models.vocabulary import EditedRanks, MergeTable, Vocabulary

MERGES = 'a list of [left, right] pairs, or of "left right" strings'
STRING_MERGE = 'a string with exactly one space, "left right"'
COMMENT = "#version"

Pair = tuple[int, int]


@dataclass(frozen=True)
class ReadMerges:
    """A merge table with the inputs it was built from, so that a patch can reuse it."""

    table: MergeTable
    listed: Json
    vocabulary: Vocabulary
    prefix_size: int
    mixes_spellings: bool  # which only layout 2.0 allows
    shadowed: dict[Pair, list[int]] = field(
        default_factory=dict
    )  # a duplicate pair's earlier ranks
    whole: ReadMerges | None = None  # after a patch: the full table that this one edits


def is_comment(entry: Json) -> bool:
    return type(entry) is str and entry.startswith(COMMENT)


def without_prefix(right: str, prefix_size: int) -> str | None:
    """Cuts a prefix's length in bytes off a merge's right side, whatever those bytes are.

    Returns None where the library panics: the side is shorter, or the cut is inside a character.
    """
    data = right.encode()
    try:
        return data[prefix_size:].decode() if len(data) >= prefix_size else None
    except UnicodeDecodeError:
        return None


def read_merges(
    value: Json,
    pointer: str,
    vocabulary: Vocabulary,
    prefix_size: int,
    may_mix: bool,
    parent: ReadMerges | None,
) -> ReadMerges:
    if not isinstance(value, list):
        raise wrong_value(value, MERGES, pointer)
    ids = vocabulary.ids
    ranks: dict[Pair, int] = {}
    shadowed: dict[Pair, list[int]] = {}
    results: list[int] = []
    are_strings = bool(value) and isinstance(value[0], str)
    reusable = _reusable_ranges(parent, value, vocabulary, may_mix) if parent else []
    if not (reusable or prefix_size) and (table := _read_in_bulk(value, ids)):
        return ReadMerges(table, value, vocabulary, prefix_size, mixes_spellings=False)
    kept: list[SharedRange] = []  # `reusable`, in ranks instead of list indexes

    def unread_indexes() -> Iterator[int]:
        """Yields the indexes to read, and copies the results of the reusable ranges between."""
        done = 0
        for old, new, length in reusable:
            yield from range(done, new)
            if parent:
                old -= len(parent.listed) - len(parent.table.results)
                kept.append((old, len(results), length))
                results.extend(parent.table.results[old : old + length])
            done = new + length
        yield from range(done, len(value))

    def errors() -> Iterator[TokenizerError]:
        for index in unread_indexes():
            pair = entry = value[index]
            if is_string := type(entry) is str if may_mix else are_strings:
                pair = entry.split(" ") if type(entry) is str else None
                if pair and pair[0].startswith(COMMENT):
                    continue
            left, right = pair if type(pair) is list and len(pair) == 2 else (None, None)
            if type(left) is not str or type(right) is not str:
                yield wrong_value(
                    entry, STRING_MERGE if is_string else "[left, right]", child(pointer, index)
                )
                continue
            if (rest := without_prefix(right, prefix_size)) is None:
                yield TokenizerError(
                    f"The merge {brief_json(entry)} lacks the model's continuing_subword_prefix on "
                    "its right side. Set that to null, or remove the merge.",
                    child(pointer, index),
                )
                continue
            try:
                key, rank = (ids[left], ids[right]), len(results)
                results.append(ids[left + rest])
            except KeyError as error:
                yield TokenizerError(
                    f"The merge {brief_json(entry)} needs {brief_json(error.args[0])}, "
                    f"which is not in the "
                    "vocabulary. Add that entry, or remove the merge.",
                    child(pointer, index),
                )
                continue
            if ranks.setdefault(key, rank) != rank:
                shadowed.setdefault(key, []).append(ranks[key])
                ranks[key] = rank

    raise_all(errors())
    mixes = may_mix and len(set(map(type, value))) > 1
    if parent and kept:
        table = MergeTable(EditedRanks(parent.table.ranks, kept, ranks, parent.shadowed), results)
        return ReadMerges(table, value, vocabulary, prefix_size, mixes, whole=parent)
    return ReadMerges(MergeTable(ranks, results), value, vocabulary, prefix_size, mixes, shadowed)


def _read_in_bulk(listed: Json, ids: Mapping[str, int]) -> MergeTable | None:
    """Reads all merges at once. Returns None if there is an error, comment or duplicate."""
    kinds = set(map(type, listed))
    if kinds == {str} and not any(map(str.startswith, listed, repeat(COMMENT))):
        listed = list(map(str.split, listed, repeat(" ")))
    elif kinds != {list}:
        return None
    if set(map(len, listed)) != {2}:
        return None
    try:
        sides = map(ids.__getitem__, chain.from_iterable(listed))
        ranks = dict(zip(zip(sides, sides, strict=True), count()))
        results = list(map(ids.__getitem__, map("".join, listed)))
    except (KeyError, TypeError):
        return None
    return MergeTable(ranks, results) if len(ranks) == len(results) else None


def _reusable_ranges(
    old: ReadMerges, value: Json, vocabulary: Vocabulary, may_mix: bool
) -> Sequence[SharedRange]:
    """Finds the ranges of the list whose entries and token IDs are unchanged."""
    comments = len(old.listed) - len(old.table.results)
    if not all(map(is_comment, old.listed[:comments])):
        return []  # after a later comment, indexes no longer give ranks
    if not value or not old.table.results:
        return []
    if not may_mix and (old.mixes_spellings or type(value[0]) is not type(old.listed[0])):
        return []
    stale = set(range(comments))
    if vocabulary is not old.vocabulary:
        now = vocabulary.ids.get
        changed = {number for token, number in old.vocabulary.ids.items() if now(token) != number}
        stale.update(rank + comments for rank in _ranks_with(changed, old))
    stretches = shared_ranges(old.listed, value) if len(stale) <= 20 * MAX_EDITS else None
    return list(without(stretches or [], sorted(stale)))


def _ranks_with(ids: set[int], merges: ReadMerges) -> list[int]:
    if not ids:
        return []
    ranks, results = merges.table.ranks, merges.table.results
    pairs = [pair for pair in ranks if pair[0] in ids or pair[1] in ids]
    return [
        *(rank for pair in pairs for rank in (ranks[pair], *merges.shadowed.get(pair, ()))),
        *(rank for rank, result in enumerate(results) if result in ids),
    ]
