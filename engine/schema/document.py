"""Writes, abbreviates and patches JSON, preserving key order, unknown fields and digits."""

import json
import re
from collections.abc import Iterable, Mapping
from copy import copy
from itertools import islice
from typing import Any, Self

import jsonpatch
from jsonpointer import JsonPointer, JsonPointerException

from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.text.visible_text import printable

Json = Any

_encode_plain = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode
_SURROGATE = re.compile("[\ud800-\udfff]")
_PATCH_ERRORS = jsonpatch.JsonPatchException, JsonPointerException, LookupError, TypeError


class Number(float):
    """A float that remembers the digits it was written with."""

    __slots__ = ("text",)
    text: str

    def __new__(cls, text: str) -> Self:
        number = super().__new__(cls, text)
        number.text = text
        return number

    def __reduce__(self) -> tuple[object, ...]:
        return Number, (self.text,)


def child(pointer: str, key: str | int) -> str:
    """Appends a key to a JSON Pointer: `child("/model", "a/b")` is `/model/a~1b`."""
    return f"{pointer}/{str(key).replace('~', '~0').replace('/', '~1')}"


def write(value: Json, *, pretty: bool = False, margin: str = "\n") -> str:
    """Serializes JSON. Unlike `json.dumps`, it writes each `Number` with its original digits."""
    if isinstance(value, Number):
        return value.text
    if not isinstance(value, dict | list | tuple) or not value:
        return _encode_plain(value)
    inner = margin + "  "
    if isinstance(value, dict):
        colon, opening, closing = ": " if pretty else ":", "{", "}"
        parts = [
            _encode_plain(str(key)) + colon + write(item, pretty=pretty, margin=inner)
            for key, item in value.items()
        ]
    else:
        opening, closing = "[", "]"
        parts = [write(item, pretty=pretty, margin=inner) for item in value]
        if pretty and len(value) <= 2 and not any(isinstance(v, dict | list) for v in value):
            return f"[{', '.join(parts)}]"  # a merge or a scored token reads best on one line
    if not pretty:
        return opening + ",".join(parts) + closing
    return opening + inner + f",{inner}".join(parts) + margin + closing


def abbreviated(value: Json, most: int = 12) -> Json:
    """Returns a copy for display, with long strings, lists and objects shortened."""
    if isinstance(value, str) and len(value) > 400:
        return f"{value[:40]}… {len(value) - 40:,} more characters"
    if not isinstance(value, dict | list):
        return value
    shown = len(value) if len(value) <= most else 4
    rest = f"{len(value) - shown:,} more" if shown < len(value) else None
    if isinstance(value, list):
        return [abbreviated(item) for item in value[:shown]] + ([f"… {rest}"] if rest else [])
    entries = {key: abbreviated(item) for key, item in islice(value.items(), shown)}
    return entries | ({"…": rest} if rest else {})


def brief_json(value: Json) -> str:
    """Returns a value as JSON, shortened to fit in a message."""
    text = printable(write(abbreviated(value, most=4)))
    return text if len(text) <= 60 else text[:59] + "…"


def lone_surrogate(text: str) -> re.Match[str] | None:
    """Finds the first surrogate code point, which Python and JSON allow but UTF-8 does not."""
    try:
        if not text.isascii():
            text.encode()  # several times faster than the search
    except UnicodeEncodeError:
        return _SURROGATE.search(text)
    return None


def apply_patch(document: Json, patch: Iterable[Mapping[str, Json]]) -> Json:
    """Applies an RFC 6902 patch. Only the containers on each changed path are copied."""
    copied: dict[int, Json] = {}
    for number, operation in enumerate(patch):
        try:
            for step in (
                _split_move(document, operation) if operation["op"] == "move" else [operation]
            ):
                if step["op"] != "test":
                    document = _copy_path(document, step["path"], copied)
                document = jsonpatch.JsonPatch([dict(step)]).apply(document, in_place=True)
        except _PATCH_ERRORS as error:
            reason = 'it needs a valid "op", an existing "path", and any needed "value" or "from".'
            if isinstance(error, jsonpatch.JsonPatchTestFailed):
                reason = "the document has a different value there."
            path = operation.get("path") if isinstance(operation, Mapping) else None
            raise TokenizerError(
                f"Operation {number} of the patch, {brief_json(operation)}, cannot be "
                f"applied: {reason}",
                path if isinstance(path, str) else "",
            ) from None
    return document


def _split_move(document: Json, move: Mapping[str, Json]) -> list[Mapping[str, Json]]:
    """Splits a move into a remove and an add, as the removal can shift the target path."""
    source, target = JsonPointer(move["from"]), JsonPointer(move["path"])
    value = source.resolve(document)
    if source == target:
        return []
    if target.contains(source):
        raise jsonpatch.JsonPatchConflict
    return [
        {"op": "remove", "path": move["from"]},
        {"op": "add", "path": move["path"], "value": value},
    ]


def _copy_path(document: Json, path: str, copied: dict[int, Json]) -> Json:
    def copy_once(container: Json) -> Json:
        if id(container) not in copied:
            container = copy(container)
            copied[id(container)] = container
        return container

    document = parent = copy_once(document)
    for part in JsonPointer(path).parts[:-1]:
        key = int(part) if isinstance(parent, list) and part.isdecimal() else part
        parent[key] = copy_once(parent[key])
        parent = parent[key]
    return document
