"""Suggests a fix for a field that prevents loading, by trying likely corrections."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import get_args

from jsonpointer import JsonPointer, JsonPointerException

from tokenloupe.engine.diagnosis.finding import Fix, move, put, swap
from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.schema import parsing, slots
from tokenloupe.engine.schema.document import Json, brief_json, child
from tokenloupe.engine.schema.field_reader import nearest
from tokenloupe.engine.schema.pipeline_reader import read_pipeline
from tokenloupe.engine.stages.added_tokens import FLAGS
from tokenloupe.engine.stages.pre_tokenizers import PrependScheme
from tokenloupe.engine.stages.split_behavior import Behavior

_SLOTS = {slot.stage: slot for slot in vars(slots).values() if isinstance(slot, slots.Slot)}
_ENUM_VALUES = [
    *get_args(Behavior),
    *get_args(PrependScheme),
    *("LongestFirst", "OnlyFirst", "OnlySecond", "BatchLongest", "Left", "Right"),
    *("only_space", "any_unicode", "oniguruma", "fancy_regex"),
]
# The defaults of the library's constructors, for fields that are required in a file.
_DEFAULTS: dict[str, Json] = {
    **dict.fromkeys(["add_prefix_space", "invert", "individual_digits"], False),
    **dict.fromkeys(FLAGS, False),
    **dict.fromkeys(["trim_offsets", "cleanup", "clean_text", "handle_chinese_chars"], True),
    **{"behavior": "Isolated", "stride": 0, "strategy": "LongestFirst", "direction": "Right"},
    **{"continuing_subword_prefix": "##", "prefix": "##", "max_input_chars_per_word": 100},
    **{"pad_type_id": 0, "type_id": 0, "merges": []},
}


def repair(document: Json, pointer: str) -> Fix | None:
    small = _without_tables(document)
    for fix in _candidate_fixes(document, pointer):
        try:
            read_pipeline(parsing.patched(small, fix.patch))
        except TokenizerError as error:
            if any(each.pointer == pointer for each in error.problems):
                continue
        return fix
    return None


def _without_tables(document: Json) -> Json:
    """Empties the vocabulary and merges for a fast load. Unigram's stays, as unk_id needs it."""
    model = document.get("model") if isinstance(document, dict) else None
    if not isinstance(model, dict) or not isinstance(model.get("vocab"), dict):
        return document
    merges: Json = {"merges": []} if isinstance(model.get("merges"), list) else {}
    return document | {"model": model | {"vocab": {}} | merges}


def _candidate_fixes(document: Json, pointer: str) -> Iterator[Fix]:
    try:
        parent, key = JsonPointer(pointer).to_last(document)
    except JsonPointerException:
        return
    place = pointer.rpartition("/")[0]
    if isinstance(parent, dict) and isinstance(key, str) and key not in parent:
        if typo := nearest(key, set(parent) - {"type"}):
            patch = [move(child(place, typo), pointer)]
            if typo not in _DEFAULTS:  # a valid field is not a typo
                yield Fix(f"Rename {brief_json(typo)} to {brief_json(key)}.", patch)
        if key in _DEFAULTS:
            description = f"Add it with its default value, {brief_json(_DEFAULTS[key])}."
            yield Fix(description, [put(pointer, _DEFAULTS[key])])
    elif pointer:
        with suppress(LookupError, TypeError):
            for value in _corrections(parent[key], pointer):
                yield Fix(f"Change it to {brief_json(value)}.", [swap(pointer, value)])
        if key == "add_prefix_space" and parent.get(key) is False:
            patch = [put(f"{place}/prepend_scheme", "never")]
            yield Fix('Add "prepend_scheme": "never", which is equivalent.', patch)


def _corrections(value: Json, pointer: str) -> Iterator[Json]:
    """Yields likely corrections for an invalid value."""
    slot = _SLOTS.get(pointer.split("/")[1])  # type: ignore[call-overload]
    names = [*slot.types, "Sequence"] if slot and pointer.endswith("/type") else _ENUM_VALUES
    if name := nearest(value, names):
        yield name
    if isinstance(value, str):
        with suppress(ValueError, RecursionError):
            if type(meant := json.loads(value.lower())) in (bool, int, type(None)):
                yield meant
        if pointer.endswith("/pattern"):
            yield {"String": value} if len(value) == 1 else {"Regex": value}
    elif isinstance(value, float) and value.is_integer():
        yield str(value) if pointer == "/version" else int(value)
    elif type(value) is int and value in (0, 1):
        yield "1.0" if pointer == "/version" else bool(value)
    elif value is None and pointer == "/added_tokens":
        yield []
