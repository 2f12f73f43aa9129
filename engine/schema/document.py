"""A JSON document that keeps what was written: key order, unknown fields, and every digit."""

from __future__ import annotations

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


class Number(float):
    """A number with a fraction or an exponent, and the digits that it was written with."""

    __slots__ = ("text",)
    text: str

    def __new__(cls, text: str) -> Self:
        number = super().__new__(cls, text)
        number.text = text
        return number


def child(pointer: str, key: str | int) -> str:
    return f"{pointer}/{str(key).replace('~', '~0').replace('/', '~1')}"


def write(value: Json, *, pretty: bool = False, margin: str = "\n") -> str:
    """`json.dumps` has no way to write a number as given, hence this."""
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
    """For showing: a long table keeps its first few entries, and says how many more it has."""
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


def found(value: Json) -> str:
    """A value, short enough for a message."""
    text = printable(write(abbreviated(value, most=4)))
    return text if len(text) <= 60 else text[:59] + "…"


def lone_surrogate(text: str) -> re.Match[str] | None:
    """Half of a UTF-16 pair: Python and JSON can spell one, but it is no character."""
    try:
        if not text.isascii():
            text.encode()  # several times as quick as the search
    except UnicodeEncodeError:
        return _SURROGATE.search(text)
    return None


def apply_patch(document: Json, patch: Iterable[Mapping[str, Json]]) -> Json:
    """RFC 6902. Only the containers on each changed path are copied; the rest is shared."""
    copied: dict[int, Json] = {}
    for number, operation in enumerate(patch):
        try:
            for step in _moved(document, operation) if operation["op"] == "move" else [operation]:
                if step["op"] != "test":
                    document = _own_path(document, step["path"], copied)
                document = jsonpatch.JsonPatch([dict(step)]).apply(document, in_place=True)
        except (
            jsonpatch.JsonPatchException,
            JsonPointerException,
            LookupError,
            TypeError,
        ) as error:
            path = operation.get("path") if isinstance(operation, Mapping) else None
            raise TokenizerError(
                f"Operation {number} of the patch, {found(operation)}, cannot be applied: "
                f"{_patch_fault(error)}",
                path if isinstance(path, str) else "",
            ) from None
    return document


def _moved(document: Json, move: Mapping[str, Json]) -> list[Mapping[str, Json]]:
    """In two steps, because the removal can shift what the path leads to."""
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


def _own_path(document: Json, path: str, copied: dict[int, Json]) -> Json:
    def owned(container: Json) -> Json:
        if id(container) not in copied:
            container = copy(container)
            copied[id(container)] = container
        return container

    document = parent = owned(document)
    for part in JsonPointer(path).parts[:-1]:
        key = int(part) if isinstance(parent, list) and part.isdecimal() else part
        parent[key] = owned(parent[key])
        parent = parent[key]
    return document


def _patch_fault(error: Exception) -> str:
    if isinstance(error, jsonpatch.JsonPatchTestFailed):
        return "the document holds something else there."
    return 'it needs a valid "op", a "path" that exists, and a "value" or "from" where due.'
