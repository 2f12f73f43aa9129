"""Accepts the missing and mistyped fields that `tokenizers` 1.0 accepts."""

from typing import Literal, get_origin

from tokenloupe.engine.errors import Note, NoteKind, TokenizerError, unsupported
from tokenloupe.engine.schema.document import Json, brief_json, child
from tokenloupe.engine.schema.field_reader import FieldReader, fields_of

# Fields that layout 1.0 requires, and that 2.0 may leave out.
DEFAULTS: dict[str, dict[str, Json]] = {
    "ByteLevel": {"add_prefix_space": False, "trim_offsets": False},
    "RobertaProcessing": {"add_prefix_space": False, "trim_offsets": False},
    "Split": {"behavior": "Isolated", "invert": False},
    "Digits": {"individual_digits": False},
}
REQUIRED_KEYS = {"BertNormalizer": {"strip_accents"}, "FixedLength": {"length"}}
STRICTLY_TYPED = {"byte_level", "prepend_scheme", "direction", "unk_id", "length"}


def as_read(reader: FieldReader, kind: type, value: Json, pointer: str) -> Json:
    """Returns the component's JSON with defaults filled in and mistyped options removed."""
    name, notes = kind.__name__, reader.notes
    defaults, result = DEFAULTS.get(name, {}), dict(value)
    for key, (annotation, is_required) in fields_of(kind).items():
        if key not in value or (is_required and key not in defaults):
            continue
        if value[key] is None and key not in ("byte_level", "length"):
            result.pop(key)
        elif key not in STRICTLY_TYPED and _has_wrong_type(reader, annotation, value[key]):
            message = (
                f"Found {brief_json(result.pop(key))}, but expected {reader.expected(annotation)}. "
                "Like the library, Tokenloupe ignores it."
            )
            notes.append(Note(child(pointer, key), message, NoteKind.IGNORED_SETTING))
    for key in REQUIRED_KEYS.get(name, set()) - set(value):
        notes.append(unsupported(pointer, f"a {name} without {brief_json(key)}"))
    delimiter = value.get("delimiter")
    if name == "CharDelimiterSplit" and isinstance(delimiter, str) and len(delimiter) > 1:
        result["delimiter"] = delimiter[0]
        message = (
            f"Like the library, Tokenloupe uses only the first character of "
            f"{brief_json(delimiter)}."
        )
        notes.append(Note(child(pointer, "delimiter"), message, NoteKind.IGNORED_SETTING))
    return defaults | result


def _has_wrong_type(reader: FieldReader, annotation: object, value: Json) -> bool:
    if get_origin(annotation) is Literal:  # an unknown name is still refused
        return not isinstance(value, str)
    try:
        reader.read(annotation, value, "")
    except TokenizerError:
        return True
    return False
