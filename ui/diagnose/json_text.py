"""JSON as text for an editor, and the smallest patch that the edited text stands for."""

from collections.abc import Iterator
from typing import Any

from tokenloupe.engine.diagnosis import Patch
from tokenloupe.engine.schema import Json, child, parse_json, write

MAX_STRING_LENGTH = 2000
MAX_ENTRIES = 300
TABLES = ("/model/vocab", "/model/merges")


class JsonText:
    """A value as editable text, with a placeholder for each part that is too large."""

    def __init__(self, value: Json, pointer: str) -> None:
        self._value, self._pointer = value, pointer
        self._folded: dict[str, Json] = {}
        self.text = write(self._fold(value, pointer), pretty=True)

    def patch(self, typed: str) -> Patch:
        return list(_changes(self._value, self._unfold(parse_json(typed)), self._pointer))

    def _fold(self, value: Json, pointer: str) -> Json:
        if isinstance(value, str) and len(value) > MAX_STRING_LENGTH:
            return self._placeholder(value, f"{len(value):,} characters")
        if isinstance(value, dict | list) and (len(value) > MAX_ENTRIES or pointer in TABLES):
            return self._placeholder(value, "the " + pointer.rpartition("/")[2])
        if isinstance(value, dict):
            return {key: self._fold(each, child(pointer, key)) for key, each in value.items()}
        if isinstance(value, list):
            return [self._fold(each, child(pointer, at)) for at, each in enumerate(value)]
        return value

    def _placeholder(self, value: Json, words: str) -> str:
        name = f"⟨{words}, not shown⟩"
        if name in self._folded:
            name += f" {len(self._folded)}"
        self._folded[name] = value
        return name

    def _unfold(self, value: Json) -> Json:
        if isinstance(value, dict):
            return {key: self._unfold(each) for key, each in value.items()}
        if isinstance(value, list):
            return [self._unfold(each) for each in value]
        return self._folded.get(value, value) if isinstance(value, str) else value


def _changes(old: Json, new: Json, pointer: str) -> Iterator[dict[str, Any]]:
    if old is new:
        return
    if isinstance(old, dict) and isinstance(new, dict):
        yield from ({"op": "remove", "path": child(pointer, key)} for key in old if key not in new)
        for key, value in new.items():
            if key in old:
                yield from _changes(old[key], value, child(pointer, key))
            else:
                yield {"op": "add", "path": child(pointer, key), "value": value}
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for at, (before, after) in enumerate(zip(old, new, strict=True)):
            yield from _changes(before, after, child(pointer, at))
    elif write(old) != write(new):  # as text, for Python takes 1, 1.0 and true to be equal
        # A component may be absent, and "add" sets it either way. In a list it would insert.
        is_component = pointer.count("/") == 1
        yield {"op": "add" if is_component else "replace", "path": pointer, "value": new}
