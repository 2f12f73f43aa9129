"""Reads the values that have their own JSON form: patterns, charsmaps, slots and padding."""

import base64
from dataclasses import dataclass
from functools import partial
from typing import Literal

from tokenloupe.engine.errors import TokenizerError, unsupported
from tokenloupe.engine.limits import MAX_PATTERN_SIZE
from tokenloupe.engine.schema.document import Json, child
from tokenloupe.engine.schema.field_reader import FieldReader, ValueReader, fields_of, wrong_value
from tokenloupe.engine.stages.component import TokenId
from tokenloupe.engine.stages.padding import Padding
from tokenloupe.engine.stages.post_processors import SpecialSlot, TextSlot
from tokenloupe.engine.text.charsmap import CharsMap
from tokenloupe.engine.text.dialect import LAYOUT_2, Dialect
from tokenloupe.engine.text.patterns import Pattern, compiled

PATTERN = '{"String": text} or {"Regex": pattern}'
REGEX = '{"pattern": …, "syntax": "oniguruma"}'
CHARSMAP = "a base64 string that is not empty"
SLOT = '{"Sequence": {…}} or {"SpecialToken": {…}}'
STRATEGY = '"BatchLongest" or {"Fixed": length}'


@dataclass(frozen=True)
class _Regex:
    pattern: str
    syntax: Literal["oniguruma", "fancy_regex"]


def variant(value: Json, names: list[str], expected: str, pointer: str) -> tuple[str, Json, str]:
    """Reads `{"Name": content}`. Returns the name, the content and its pointer."""
    if not isinstance(value, dict) or len(value) != 1:
        raise wrong_value(value, expected, pointer)
    [(name, content)] = value.items()
    if name not in names:
        raise wrong_value(name, expected, pointer, names)
    return name, content, child(pointer, name)


def _pattern(stated: Dialect, reader: FieldReader, value: Json, pointer: str) -> Pattern:
    name, content, pointer = variant(value, ["String", "Regex"], PATTERN, pointer)
    syntax = "oniguruma"
    if name == "Regex" and reader.dialect is LAYOUT_2 and not isinstance(content, str):
        regex = reader.build(_Regex, content, pointer)
        content, syntax, pointer = regex.pattern, regex.syntax, child(pointer, "pattern")
    elif name == "Regex" and stated is LAYOUT_2:
        reader.notes.append(unsupported(pointer, f"a bare string in this layout. Write {REGEX}"))
    source = reader.read(str, content, pointer)
    if reader.pattern_size > MAX_PATTERN_SIZE:
        raise TokenizerError.own_limit(
            f"When expanded, the file's patterns have more than {MAX_PATTERN_SIZE:,} characters, "
            "which is Tokenloupe's limit. Use fewer, or repeat large classes less often."
        )
    try:
        pattern = compiled(source, reader.dialect.syntaxes[syntax] if name == "Regex" else None)
    except TokenizerError as error:
        raise error.under(pointer) from None
    reader.pattern_size += pattern.size
    return pattern


def _charsmap(reader: FieldReader, value: Json, pointer: str) -> CharsMap:
    try:
        blob = base64.b64decode(value, validate=True)
    except (TypeError, ValueError):
        blob = b""
    if not blob:
        raise wrong_value(value, CHARSMAP, pointer)
    try:
        return CharsMap(blob)
    except TokenizerError as error:
        raise TokenizerError(error.problems[0].message, pointer) from None


def _slot(reader: FieldReader, value: Json, pointer: str) -> TextSlot | SpecialSlot:
    name, content, pointer = variant(value, ["Sequence", "SpecialToken"], SLOT, pointer)
    if not isinstance(content, dict):
        raise wrong_value(content, 'an object with "id" and "type_id"', pointer)
    type_id = reader.read(TokenId, content.get("type_id"), child(pointer, "type_id"))
    if name == "SpecialToken":
        return SpecialSlot(reader.read(str, content.get("id"), child(pointer, "id")), type_id)
    letter = reader.read(Literal["A", "B"], content.get("id"), child(pointer, "id"))
    return TextSlot("AB".index(letter), type_id)


def _padding_strategy(reader: FieldReader, value: Json, pointer: str) -> Json:
    if value == "BatchLongest":
        return value
    if isinstance(value, str):
        raise wrong_value(value, STRATEGY, pointer, ["BatchLongest"])
    _, length, pointer = variant(value, ["Fixed"], STRATEGY, pointer)
    return reader.read(int, length, pointer)


def spellings(stated: Dialect) -> dict[object, ValueReader]:
    """Returns the reader for each such type. `stated` is the layout that the file declares."""
    return {
        Pattern: ValueReader(PATTERN, partial(_pattern, stated)),
        CharsMap: ValueReader(CHARSMAP, _charsmap),
        TextSlot | SpecialSlot: ValueReader(SLOT, _slot),
        fields_of(Padding)["strategy"][0]: ValueReader(STRATEGY, _padding_strategy),
    }
