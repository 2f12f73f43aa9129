"""Reads JSON into a dataclass by its field annotations, and reports all errors at once."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from functools import cache, partial
from itertools import islice
from types import UnionType
from typing import Any, Literal, NamedTuple, TypeVar, Union, get_args, get_origin, get_type_hints

from tokenloupe.engine.errors import Note, Problem, TokenizerError
from tokenloupe.engine.schema.document import Json, brief_json, child
from tokenloupe.engine.stages.component import Char, TokenId
from tokenloupe.engine.text.dialect import LAYOUT_2, Dialect
from tokenloupe.engine.text.unicode import UnicodeTables

T = TypeVar("T")

_type_hints: Callable[[type], dict[str, Any]] = cache(get_type_hints)

MAX_PROBLEMS = 200  # in one list or object; keeps the error report readable

_SCALARS: dict[object, tuple[str, Callable[[Json], bool]]] = {
    bool: ("true or false", lambda value: isinstance(value, bool)),
    str: ("a string", lambda value: isinstance(value, str)),
    Char: ("exactly one character", lambda value: isinstance(value, str) and len(value) == 1),
    int: ("a whole number, 0 or more", lambda value: type(value) is int and 0 <= value < 2**64),
    TokenId: ("an ID from 0 to 4294967295", lambda n: type(n) is int and 0 <= n < 2**32),
    float: ("a number", lambda value: isinstance(value, float) or type(value) is int),
}


class ValueReader(NamedTuple):
    """Reads a type that has its own JSON form, such as a pattern."""

    expected: str
    read: Callable[[FieldReader, Json, str], Any]


class FieldReader:
    def __init__(self, dialect: Dialect, spellings: Mapping[object, ValueReader]) -> None:
        self.dialect = dialect
        self.notes: list[Note] = []
        self.pattern_size = 0
        self._value_readers = spellings

    def build(self, kind: type[T], value: Json, pointer: str, **given: Callable[[], Any]) -> T:
        """Builds a dataclass from an object. `given` overrides how some fields are read."""
        if not isinstance(value, dict):
            raise wrong_value(value, "an object", pointer)
        readers = dict(given)
        for name, (annotation, is_required) in fields_of(kind).items():
            if annotation is UnicodeTables:
                readers[name] = lambda: self.dialect.unicode
            elif name not in value and is_required:
                readers[name] = partial(self._missing, name, kind, value, pointer)
            elif name in value and name not in given:
                readers[name] = partial(self.read, annotation, value[name], child(pointer, name))
        arguments = dict(zip(readers, gather(readers.values()), strict=True))
        try:
            return kind(**arguments)
        except TokenizerError as error:
            raise error.under(pointer) from None

    def read(self, annotation: Any, value: Json, pointer: str) -> Any:
        if annotation in self._value_readers:
            return self._value_readers[annotation].read(self, value, pointer)
        if dataclasses.is_dataclass(annotation) and isinstance(annotation, type):
            return self.build(annotation, value, pointer)
        origin, arguments = get_origin(annotation), get_args(annotation)
        if origin in (Union, UnionType):
            return None if value is None else self.read(arguments[0], value, pointer)
        if origin is Mapping and isinstance(value, dict):
            items = self._members(((arguments[1], key) for key in value), value, pointer)
            return dict(zip(value, items, strict=True))
        if origin is Sequence and isinstance(value, list):
            return self._members(((arguments[0], at) for at in range(len(value))), value, pointer)
        if origin is tuple and isinstance(value, list) and len(value) == len(arguments):
            return self._members(((kind, at) for at, kind in enumerate(arguments)), value, pointer)
        if origin is Literal and isinstance(value, str) and value in arguments:
            return value
        if annotation in (int, TokenId) and self.dialect is LAYOUT_2 and _is_whole_float(value):
            value = int(value)
        if annotation in _SCALARS and _SCALARS[annotation][1](value):
            return value
        names = arguments if origin is Literal else ()
        raise wrong_value(value, self.expected(annotation), pointer, names)

    def expected(self, annotation: Any) -> str:
        origin, arguments = get_origin(annotation), get_args(annotation)
        if annotation in self._value_readers:
            return self._value_readers[annotation].expected
        if annotation in _SCALARS:
            return _SCALARS[annotation][0]
        if origin is Literal:
            return one_of(arguments)
        if origin is tuple:
            return f"a list of {' and '.join(map(self.expected, arguments))}"
        if origin in (Union, UnionType):
            return f"{self.expected(arguments[0])}, or null"
        return "a list" if origin is Sequence else "an object"

    def _missing(self, name: str, kind: type, value: Json, pointer: str) -> None:
        fields = fields_of(kind)
        unknown_keys = [key for key in value if key not in fields and key != "type"]
        raise missing_field(name, self.expected(fields[name][0]), unknown_keys, pointer)

    def _members(
        self, members: Iterable[tuple[Any, Any]], value: Json, pointer: str
    ) -> tuple[Any, ...]:
        return gather(partial(self.read, kind, value[k], child(pointer, k)) for kind, k in members)


def _is_whole_float(value: Json) -> bool:
    return isinstance(value, float) and value.is_integer()


def fields_of(kind: type) -> dict[str, tuple[Any, bool]]:
    """Returns each field's annotation, and whether it is required."""
    hints = _type_hints(kind)
    return {
        each.name: (hints[each.name], each.default is dataclasses.MISSING)
        for each in dataclasses.fields(kind)
    }


def required_keys(kind: type) -> list[str]:
    fields = fields_of(kind).items()
    return [name for name, (hint, required) in fields if required and hint is not UnicodeTables]


def gather(readers: Iterable[Callable[[], Any]]) -> tuple[Any, ...]:
    """Calls every reader and returns the results, or raises all their problems together."""
    results = []

    def errors() -> Iterator[TokenizerError]:
        for reader in readers:
            try:
                results.append(reader())
            except TokenizerError as error:
                yield error

    raise_all(errors())
    return tuple(results)


def raise_all(errors: Iterable[TokenizerError]) -> None:
    """Raises one error with the distinct problems of these errors, if there are any."""
    problems: dict[Problem, None] = {}
    for error in islice(errors, MAX_PROBLEMS):
        problems |= dict.fromkeys(error.problems)
        if len(problems) >= 10 * MAX_PROBLEMS:
            break
    if problems:
        raise TokenizerError.of(list(problems))


def wrong_value(
    value: Json, expected: str, pointer: str, names: Iterable[str] = ()
) -> TokenizerError:
    message = f"Found {brief_json(value)}, but expected {expected}.{did_you_mean(value, names)}"
    return TokenizerError(message, pointer)


def nearest(name: Json, names: Iterable[str]) -> str | None:
    if not isinstance(name, str):
        return None
    by_lowercase = {each.lower(): each for each in names}
    matches = get_close_matches(name[:100].lower(), by_lowercase, n=1)
    return by_lowercase[matches[0]] if matches else None


def did_you_mean(name: Json, names: Iterable[str]) -> str:
    match = nearest(name, names)
    return f" Did you mean {brief_json(match)}?" if match else ""


def one_of(names: Iterable[str]) -> str:
    *others, last = map(brief_json, names)
    return f"{', '.join(others)} or {last}" if others else last


def missing_field(
    name: str, expected: str, unknown_keys: Iterable[str], pointer: str
) -> TokenizerError:
    typo = nearest(name, unknown_keys)
    advice = f"Rename {brief_json(typo)} to it." if typo else "Add it."
    message = f'"{name}" is missing, and is required here: {expected}. {advice}'
    return TokenizerError(message, child(pointer, name))
