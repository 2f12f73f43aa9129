"""Formats the lines of a file that a JSON Pointer names, with some context."""

from collections.abc import Iterator
from typing import NamedTuple

from jsonpointer import JsonPointer

from tokenloupe.engine.schema import Json, abbreviated, brief_json, write
from tokenloupe.engine.text import printable

NEIGHBOURS = 2
MAX_SIZE_WITH_NEIGHBOURS = 40  # in a large table, neighbours are unrelated to the entry
MAX_WIDTH = 80
MAX_LINES = 30


class Line(NamedTuple):
    text: str
    at_fault: bool = False


class ResolvedPointer(NamedTuple):
    """The longest prefix of a pointer that exists in the document."""

    keys: list[str | int]
    values: list[Json]  # the document, then the value at each key
    absent: str | None  # the first key that is missing


def follow(document: Json, pointer: str) -> ResolvedPointer:
    keys: list[str | int] = []
    values = [document]
    for part in JsonPointer(pointer).parts:
        value = values[-1]
        if isinstance(value, list) and part.isdecimal() and int(part) < len(value):
            keys.append(int(part))
        elif isinstance(value, dict) and part in value:
            keys.append(part)
        else:
            return ResolvedPointer(keys, values, part)
        values.append(value[keys[-1]])
    return ResolvedPointer(keys, values, None)


def excerpt(document: Json, pointer: str) -> list[Line]:
    """Returns the lines around the pointer's value, or none if it names the whole file."""
    keys, values, absent = follow(document, pointer)
    if absent is not None and isinstance(values[-1], dict):
        inner = [Line(f"{_key_prefix(absent)}(absent)", True), *([Line("…")] if values[-1] else [])]
        return _enclosed(keys, values[-1], inner)
    if not keys:
        return []
    *path, key = keys
    parent = values[-2]
    own = [Line(text, True) for text in _lines(_key_prefix(key), abbreviated(values[-1]))]
    if len(own) > MAX_LINES:
        own[MAX_LINES:] = [Line("…", True)]
    if not path:
        return own
    if len(parent) > MAX_SIZE_WITH_NEIGHBOURS:
        return _enclosed(path, parent, [Line("…"), *own, Line("…")])
    siblings = list(parent) if isinstance(parent, dict) else list(range(len(parent)))
    at = siblings.index(key)
    start, end = max(at - NEIGHBOURS, 0), at + 1 + NEIGHBOURS
    before, after = (
        [Line(_key_prefix(each) + _preview(parent[each])) for each in side]
        for side in (siblings[start:at], siblings[at + 1 : end])
    )
    above, below = ([Line("…")] if rest else [] for rest in (siblings[:start], siblings[end:]))
    return _enclosed(path, parent, [*above, *before, *own, *after, *below])


def value_at(document: Json, pointer: str) -> str:
    """Returns the value in one line. An added token's field also names the token."""
    keys, values, absent = follow(document, pointer)
    if absent is not None:
        return "(absent)"
    is_added = len(keys) > 1 and keys[0] == "added_tokens" and isinstance(values[2], dict)
    if is_added and keys[2:] != ["content"]:
        content = brief_json(values[2].get("content"))
        return content if len(keys) == 2 else f"{brief_json(values[-1])} for {content}"
    return _preview(values[-1]) if keys else ""


def _enclosed(keys: list[str | int], container: Json, inner: list[Line]) -> list[Line]:
    if not keys:
        return inner[:1]
    opening, closing = "{}" if isinstance(container, dict) else "[]"
    texts = _indented([line.text for line in inner])
    indented = (Line(text, line.at_fault) for text, line in zip(texts, inner, strict=True))
    return [Line(_key_prefix(keys[-1]) + opening), *indented, Line(closing)]


def _indented(lines: list[str]) -> Iterator[str]:
    """Indents the lines, and adds a comma between members."""
    for line, following in zip(lines, [*lines[1:], "}"], strict=True):
        ends_member = following[0] not in " ]}" and not line.endswith(("…", "(absent)"))
        yield f"  {line}," if ends_member else f"  {line}"


def _key_prefix(key: str | int) -> str:
    return f"{brief_json(key)}: " if isinstance(key, str) else ""


def _preview(value: Json) -> str:
    if isinstance(value, dict | list) and len(value) > MAX_SIZE_WITH_NEIGHBOURS:
        opening, closing = "{}" if isinstance(value, dict) else "[]"
        return f"{opening} … {len(value):,} entries {closing}"
    text = _one_line(abbreviated(value))
    return text if len(text) <= MAX_WIDTH else text[: MAX_WIDTH - 1] + "…"


def _one_line(value: Json) -> str:
    if isinstance(value, dict):
        return (
            "{" + ", ".join(_key_prefix(key) + _one_line(each) for key, each in value.items()) + "}"
        )
    if isinstance(value, list):
        return f"[{', '.join(map(_one_line, value))}]"
    return printable(write(value))


def _lines(name: str, value: Json) -> Iterator[str]:
    whole = name + _one_line(value)
    if len(whole) <= MAX_WIDTH or not isinstance(value, dict | list):
        yield whole
        return
    opening, closing = "{}" if isinstance(value, dict) else "[]"
    yield name + opening
    members = value.items() if isinstance(value, dict) else enumerate(value)
    yield from _indented([line for key, each in members for line in _lines(_key_prefix(key), each)])
    yield closing
