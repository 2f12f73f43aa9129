"""Finds all merges that prevent loading; the loader stops at a few."""

from collections.abc import Mapping

from tokenloupe.engine.diagnosis.context import unused_ids
from tokenloupe.engine.diagnosis.finding import Finding, Fix, put, remove, swap
from tokenloupe.engine.diagnosis.registry import Code, Findings
from tokenloupe.engine.schema.document import Json, brief_json, child
from tokenloupe.engine.schema.merges import is_comment, without_prefix
from tokenloupe.engine.text.visible_text import quoted
from tokenloupe.engine.wording import and_more, join_quoted, one_or_many

NO_ENTRY = Code("merge-without-entry", "error", "A merge needs a token not in the vocabulary.")
MALFORMED = Code("merge-malformed", "error", "A merge cannot be read as two tokens.")
NO_PREFIX = Code("merge-without-prefix", "error", "A merge lacks the model's subword prefix.")


def invalid_merges(document: Json) -> Findings:
    model, may_mix = document["model"], document.get("version") == "2.0"
    listed, vocabulary = model["merges"], model["vocab"]
    prefix = model.get("continuing_subword_prefix")
    prefix_size = len(prefix.encode()) if isinstance(prefix, str) else 0
    malformed: list[int] = []
    unprefixed: list[int] = []
    uses_prefix = False
    missing: dict[int, list[str]] = {}
    for index, entry in enumerate(listed):
        if is_comment(entry):
            continue
        pair = entry.split(" ") if isinstance(entry, str) else entry
        if not _is_pair(pair) or not (may_mix or type(entry) is type(listed[0])):
            malformed.append(index)
            continue
        uses_prefix = uses_prefix or (prefix_size > 0 and pair[1].startswith(prefix))
        if (rest := without_prefix(pair[1], prefix_size)) is None:
            unprefixed.append(index)
        elif absent := [token for token in (*pair, pair[0] + rest) if token not in vocabulary]:
            missing[index] = absent
    if malformed:
        yield _malformed(listed, malformed, vocabulary)
    if prefix_size and not uses_prefix and (unprefixed or missing):
        message = (
            f"The file does not load. The prefix {quoted(prefix)} is cut off the right side of "
            "every merge, but none starts with it: the model was trained without a prefix."
        )
        pointer = "/model/continuing_subword_prefix"
        yield NO_PREFIX.at(pointer, message, fix=Fix("Set it to null.", [put(pointer, None)]))
        return
    if unprefixed:
        message = (
            f"The file does not load. The right side of the merge "
            f"{brief_json(listed[unprefixed[0]])} lacks the prefix {quoted(prefix)}."
        ) + and_more(unprefixed, "merge")
        yield NO_PREFIX.at(map(_pointer, unprefixed), message, fix=_remove(unprefixed))
    if missing:
        yield _without_entry(listed, missing, vocabulary)


def _pointer(index: int) -> str:
    return f"/model/merges/{index}"


def _remove(indexes: list[int]) -> Fix:
    patch = [remove(_pointer(index)) for index in reversed(indexes)]
    return Fix(f"Remove {one_or_many(indexes, 'that merge', 'those merges')}.", patch, True)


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
    pointers = map(_pointer, indexes)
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
        fix = _remove(list(missing))
    return NO_ENTRY.at(map(_pointer, missing), message, fix=fix)
