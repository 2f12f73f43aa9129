"""Finds all merges that prevent loading; the loader stops at a few."""

from collections.abc import Mapping

from tokenloupe.engine.diagnosis.context import unused_ids
from tokenloupe.engine.diagnosis.finding import Finding, Fix, put, remove, swap
from tokenloupe.engine.diagnosis.registry import Code, Findings
from tokenloupe.engine.schema.document import Json, brief_json, child
from tokenloupe.engine.schema.merges import is_comment
from tokenloupe.engine.wording import and_more, join_quoted, one_or_many

NO_ENTRY = Code("merge-without-entry", "error", "A merge needs a token not in the vocabulary.")
MALFORMED = Code("merge-malformed", "error", "A merge cannot be read as two tokens.")


def invalid_merges(document: Json) -> Findings:
    model, may_mix = document["model"], document.get("version") == "2.0"
    listed, vocabulary = model["merges"], model["vocab"]
    prefix = model.get("continuing_subword_prefix")
    prefix_size = len(prefix.encode()) if isinstance(prefix, str) else 0
    malformed: list[int] = []
    missing: dict[int, list[str]] = {}
    for index, entry in enumerate(listed):
        if is_comment(entry):
            continue
        pair = entry.split(" ") if isinstance(entry, str) else entry
        if not _is_pair(pair) or not (may_mix or type(entry) is type(listed[0])):
            malformed.append(index)
            continue
        joined = pair[0] + pair[1].encode()[prefix_size:].decode(errors="replace")
        if absent := [token for token in (*pair, joined) if token not in vocabulary]:
            missing[index] = absent
    if malformed:
        yield _malformed(listed, malformed, vocabulary)
    if missing:
        yield _without_entry(listed, missing, vocabulary)


def _is_pair(value: Json) -> bool:
    return type(value) is list and len(value) == 2 and type(value[0]) is type(value[1]) is str


def _malformed(listed: Json, indexes: list[int], vocabulary: Json) -> Finding:
    first = listed[indexes[0]]
    if isinstance(first, str) and first.count(" ") > 1:
        cause = 'a token in a "left right" string cannot contain a space'
    elif _is_pair(first) or (isinstance(first, str) and first.count(" ") == 1):
        cause = "the merges must be all strings or all lists"
    else:
        cause = 'a merge is a list of two tokens, or a "left right" string'
    message = f"The file does not load. The merge {brief_json(first)} cannot be read: {cause}."
    pairs = [_as_pair(entry, vocabulary) for entry in listed if not is_comment(entry)]
    fix = Fix("Write every merge as a list of two tokens.", [swap("/model/merges", pairs)])
    pointers = (f"/model/merges/{index}" for index in indexes)
    message += and_more(indexes, "merge")
    return MALFORMED.at(pointers, message, fix=fix if all(pairs) else None)


def _as_pair(entry: Json, vocabulary: Json) -> list[str] | None:
    """Returns a merge as a pair. A string is split at the one space that leaves two entries."""
    if not isinstance(entry, str):
        return entry if _is_pair(entry) else None
    cuts = [[entry[:at], entry[at + 1 :]] for at, letter in enumerate(entry[:500]) if letter == " "]
    fitting = [pair for pair in cuts if len(cuts) == 1 or all(side in vocabulary for side in pair)]
    return fitting[0] if len(fitting) == 1 else None


def _without_entry(listed: Json, missing: Mapping[int, list[str]], vocabulary: Json) -> Finding:
    absent = dict.fromkeys(token for tokens in missing.values() for token in tokens)
    first = brief_json(listed[next(iter(missing))])
    message = f"The file does not load. The vocabulary lacks {join_quoted(absent)}, needed for "
    message += one_or_many(missing, f"merge {first}.", f"{len(missing):,} merges, such as {first}.")
    taken = set(vocabulary.values())
    gap = next(unused_ids(taken))
    if len(absent) == 1 and gap < max(taken, default=0):
        words = f"Add it with the unused ID {gap:,}."
        fix = Fix(words, [put(child("/model/vocab", *absent), gap)])
    else:
        patch = [remove(f"/model/merges/{index}") for index in reversed(list(missing))]
        fix = Fix(f"Remove {one_or_many(missing, 'that merge', 'those merges')}.", patch, True)
    return NO_ENTRY.at((f"/model/merges/{index}" for index in missing), message, fix=fix)
