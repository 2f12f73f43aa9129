"""Merges that keep a file from loading. The loader stops counting them; this finds them all."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import islice

from tokenloupe.engine.diagnosis.finding import Code, Finding, Fix, put, remove, swap
from tokenloupe.engine.diagnosis.subject import unused_ids
from tokenloupe.engine.schema.document import Json, child, found
from tokenloupe.engine.schema.merges import is_comment
from tokenloupe.engine.wording import and_more, by_number, named

WITHOUT_ENTRY = Code(
    "merge-without-entry", "error", "A merge uses or makes a token that is not in the vocabulary."
)
MALFORMED = Code("merge-malformed", "error", "A merge cannot be read as two tokens.")


def faulty(model: Json, *, may_mix: bool) -> Iterator[Finding]:
    listed, vocabulary = model["merges"], model["vocab"]
    prefix = model.get("continuing_subword_prefix")
    prefix_size = len(prefix.encode()) if isinstance(prefix, str) else 0
    malformed: list[int] = []
    lacking: dict[int, list[str]] = {}
    for index, entry in enumerate(listed):
        if is_comment(entry):
            continue
        pair = entry.split(" ") if isinstance(entry, str) else entry
        if not _is_pair(pair) or not (may_mix or type(entry) is type(listed[0])):
            malformed.append(index)
            continue
        joined = pair[0] + pair[1].encode()[prefix_size:].decode(errors="replace")
        if absent := [token for token in (*pair, joined) if token not in vocabulary]:
            lacking[index] = absent
    if malformed:
        yield _malformed(listed, malformed, vocabulary)
    if lacking:
        yield _without_entry(listed, lacking, vocabulary)


def _is_pair(value: Json) -> bool:
    return type(value) is list and len(value) == 2 and type(value[0]) is type(value[1]) is str


def _malformed(listed: Json, indexes: list[int], vocabulary: Json) -> Finding:
    first = listed[indexes[0]]
    if isinstance(first, str) and first.count(" ") > 1:
        cause = 'written as a "left right" string, a token cannot hold a space of its own'
    elif _is_pair(first) or (isinstance(first, str) and first.count(" ") == 1):
        cause = "the merges must be all strings or all lists"
    else:
        cause = 'a merge is a list of two tokens, or a "left right" string'
    message = f"The file does not load. The merge {found(first)} cannot be read: {cause}."
    pairs = [_as_pair(entry, vocabulary) for entry in listed if not is_comment(entry)]
    fix = Fix("Write every merge as a list of two tokens.", [swap("/model/merges", pairs)])
    pointers = (f"/model/merges/{index}" for index in indexes)
    return MALFORMED.at(
        pointers, message + and_more(indexes, "merge"), fix=fix if all(pairs) else None
    )


def _as_pair(entry: Json, vocabulary: Json) -> list[str] | None:
    """A string is cut at the one space that leaves an entry on both sides."""
    if not isinstance(entry, str):
        return entry if _is_pair(entry) else None
    cuts = [[entry[:at], entry[at + 1 :]] for at, letter in enumerate(entry[:500]) if letter == " "]
    fitting = [pair for pair in cuts if len(cuts) == 1 or all(side in vocabulary for side in pair)]
    return fitting[0] if len(fitting) == 1 else None


def _without_entry(listed: Json, lacking: Mapping[int, list[str]], vocabulary: Json) -> Finding:
    absent = dict.fromkeys(token for tokens in lacking.values() for token in tokens)
    first = found(listed[next(iter(lacking))])
    merges = by_number(
        lacking, f"The merge {first} needs", f"{len(lacking):,} merges, such as {first}, need"
    )
    message = (
        f"The file does not load. {merges} {named(absent)}, which "
        f"{by_number(absent, 'is', 'are')} not in the vocabulary."
    )
    taken = set(vocabulary.values())
    [gap] = islice(unused_ids(taken), 1)
    if len(absent) == 1 and gap < max(taken, default=0):
        words = f"Put it back with the ID {gap:,}, which no entry has."
        fix = Fix(words, [put(child("/model/vocab", *absent), gap)])
    else:
        patch = [remove(f"/model/merges/{index}") for index in reversed(list(lacking))]
        fix = Fix(f"Remove {by_number(lacking, 'that merge', 'those merges')}.", patch, True)
    return WITHOUT_ENTRY.at((f"/model/merges/{index}" for index in lacking), message, fix=fix)
