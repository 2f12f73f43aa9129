"""Strings that know where each of their characters came from."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from markupsafe import Markup

UNKNOWN = "\0"


class Origin(NamedTuple):
    line: int = 0  # of the template
    turn: int | None = None  # the message that the template's loop had reached
    path: tuple[str | int, ...] = ()  # in the conversation, such as ("messages", 1, "content")
    kind: str = ""  # "literal", "date", or "python" for a value that is written as Python does


class Origins:
    """Numbers each origin with a character, so that a text's origins are a string as long as it."""

    def __init__(self) -> None:
        self._all = [Origin()]
        self._codes = {Origin(): UNKNOWN}

    def code(self, origin: Origin) -> str:
        if origin not in self._codes:
            self._codes[origin] = chr(len(self._all))
            self._all.append(origin)
        return self._codes[origin]

    def __getitem__(self, code: str) -> Origin:
        return self._all[ord(code)]

    def mark(self, text: str, origin: Origin) -> str:
        return traced(text, self.code(origin) * len(text))


class _Traced(str):
    _codes = ""  # the sandbox hides a name that starts with an underscore

    def __str__(self) -> str:
        return self

    def __getitem__(self, key: Any) -> str:
        return traced(super().__getitem__(key), codes_of(self)[key])


class _TracedMarkup(Markup):
    """What the filter `safe` returns. Unlike a plain string, it escapes what is added to it."""

    _codes = ""


def traced(text: str, codes: str) -> str:
    result = _TracedMarkup(text) if isinstance(text, Markup) else _Traced(text)
    result._codes = codes
    return result


def codes_of(text: str) -> str:
    return getattr(text, "_codes", "") or UNKNOWN * len(text)


def joined(parts: Iterable[str]) -> str:
    parts = list(parts)
    return traced("".join(parts), "".join(map(codes_of, parts)))


def strings_in(value: Any) -> Iterator[str]:
    """Yields the traced strings in a value, keys included."""
    if isinstance(value, dict):
        yield from strings_in(list(value.items()))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from strings_in(item)
    elif isinstance(value, _Traced | _TracedMarkup) and value:
        yield value


def derived(result: Any, sources: list[str]) -> Any:
    """Gives the result of a string operation the origins of the strings that it was made from."""
    if not sources or not isinstance(result, str | list | tuple):
        return result
    if not isinstance(result, str):
        return type(result)(_parts_of(sources[0], result))
    if (at := sources[0].find(result)) >= 0:
        return traced(result, codes_of(sources[0])[at : at + len(result)])
    if len(sources) == 1 and len(result) == len(sources[0]):
        return traced(result, codes_of(sources[0]))
    text, codes = str.__str__(result), ""
    for source in sources:
        for piece, piece_codes in _pieces(source, text, len(codes)):
            if (at := text.find(piece, len(codes))) >= 0:
                codes = codes.ljust(at, UNKNOWN) + piece_codes
    return traced(result, codes.ljust(len(result), UNKNOWN))


def _parts_of(source: str, parts: Iterable[Any]) -> Iterator[Any]:
    position = 0
    for part in parts:
        if isinstance(part, str) and (at := source.find(part, position)) >= 0:
            position = at + len(part)
            part = traced(part, codes_of(source)[at:position])
        yield part


def _pieces(source: str, text: str, start: int) -> list[tuple[str, str]]:
    """Returns what to look for in `text`: the source whole, as JSON escapes it, or word by word."""
    codes = codes_of(source)
    if text.find(source, start) >= 0:
        return [(source, codes)]
    if text.find(escaped := json.dumps(source, ensure_ascii=False)[1:-1], start) >= 0:
        return [(escaped, codes[0] * len(escaped))]
    return [(word[0], codes[word.start() : word.end()]) for word in re.finditer(r"\S+", source)]
