"""Handles a key that appears more than once in an object, as the library does.

The last value wins, except at the layout 1.0 pointers listed here.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import islice

from tokenloupe.engine.errors import Note, NoteKind, TokenizerError
from tokenloupe.engine.schema.document import Json, brief_json, child
from tokenloupe.engine.text.visible_text import quoted

Pairs = Sequence[tuple[str, Json]]

MAX_NOTES = 1000
_note = partial(Note, kind=NoteKind.REPEATED_KEY)

_PROCESSOR = r"/post_processor(/processors/\d+)*"
_REFUSED = re.compile(
    r"/model/type"
    r"|/added_tokens/\d+/(id|content|single_word|lstrip|rstrip|normalized|special)"
    r"|/truncation/(direction|max_length|strategy|stride)"
    r"|/padding/(strategy(/Fixed)?|direction|pad_to_multiple_of|pad_id|pad_type_id|pad_token)"
    rf"|{_PROCESSOR}/(sep|cls|single|pair|special_tokens|processors)"
    rf"|{_PROCESSOR}/(single|pair)/\d+/(Sequence|SpecialToken)(/id|/type_id)?"
    rf"|{_PROCESSOR}/special_tokens/[^/]*/(id|ids|tokens)"
)
_REFUSED_IN_PROCESSOR = {
    "ByteLevel": ("type", "add_prefix_space", "trim_offsets", "use_regex"),
    "Sequence": ("type",),
}


def resolve(document: Json, objects: Iterable[tuple[str, Json, Pairs]]) -> list[Note]:
    """Resolves the repeated keys of each (pointer, object, pairs). Returns a note per key."""
    is_layout_2 = isinstance(document, dict) and document.get("version") == "2.0"
    all_notes = (
        _last_value_note(pointer, key, values)
        if is_layout_2
        else _resolve_in_layout_1(pointer, owner, key, values)
        for pointer, owner, pairs in objects
        for key, values in _repeated(pairs)
    )
    notes = list(islice(all_notes, MAX_NOTES))
    if more := sum(1 for _ in all_notes):
        notes.append(_note("", f"Another {more:,} keys appear more than once."))
    return notes


def _repeated(pairs: Pairs) -> Iterator[tuple[str, list[Json]]]:
    first: dict[str, Json] = {}
    repeated: dict[str, list[Json]] = {}
    for key, value in pairs:
        if key in first:
            repeated.setdefault(key, [first[key]]).append(value)
        else:
            first[key] = value
    return iter(repeated.items())


def _describe(key: str, values: list[Json]) -> str:
    return f"The key {quoted(key)} appears {len(values):,} times"


def _last_value_note(pointer: str, key: str, values: list[Json], caveat: str = "") -> Note:
    outcome = f"As in the library, the last one was used: {brief_json(values[-1])}."
    return _note(child(pointer, key), f"{_describe(key, values)}. {outcome}{caveat}")


def _resolve_in_layout_1(pointer: str, owner: Json, key: str, values: list[Json]) -> Note:
    at, fact = child(pointer, key), _describe(key, values)
    processor = owner if re.fullmatch(_PROCESSOR, pointer) else {}
    if {"sep", "cls"} <= processor.keys() and key in ("trim_offsets", "add_prefix_space"):
        del owner[key]  # the library gives up on RobertaProcessing, and tries BertProcessing
        return _note(at, f"{fact}. As in the library, none of them was used.")
    if _REFUSED.fullmatch(at) or key in _REFUSED_IN_PROCESSOR.get(str(processor.get("type")), ()):
        for other in values:
            if other != values[-1]:
                both = f"as {brief_json(other)} and as {brief_json(values[-1])}"
                raise TokenizerError(f"{fact}, {both}. The library refuses that too. Keep one.", at)
        return _note(
            at, f"{fact}, with the same value. The library refuses such a file.", is_refused=True
        )
    reads_each = re.fullmatch(f"|{_PROCESSOR}/special_tokens", pointer)
    caveat = " The library also refuses the file if an earlier one is faulty."
    return _last_value_note(pointer, key, values, caveat if reads_each else "")
