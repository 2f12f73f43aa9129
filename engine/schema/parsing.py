"""Parses a file's bytes as JSON, with a note on anything that had to be stripped."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from itertools import chain
from typing import NoReturn

from tokenloupe.engine.errors import Note, NoteKind, TokenizerError
from tokenloupe.engine.files import decode_file
from tokenloupe.engine.limits import (
    MAX_JSON_VALUES,
    MAX_NESTING,
    OUT_OF_MEMORY,
    TOKENIZER_FILE,
    check_wrapped,
)
from tokenloupe.engine.schema import json_wrappers, repeated_keys, size_limits, wrong_file_kinds
from tokenloupe.engine.schema.document import (
    Json,
    Number,
    apply_patch,
    child,
    lone_surrogate,
    write,
)
from tokenloupe.engine.text.visible_text import quoted
from tokenloupe.engine.wording import line_and_column

_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_BEFORE_CONSTANT = re.compile(r'(?:[^"NI-]++|-(?!I)|"(?:[^"\\]++|\\.)*+")*+')  # NaN or Infinity
_TOO_DEEP = (
    f"The JSON is nested more than {MAX_NESTING} levels deep, which is Tokenloupe's limit. "
    "Flatten any nested Sequence."
)
_CONTAINERS = {dict, list}
_wrapper_note = partial(Note, "", kind=NoteKind.WRAPPER, is_refused=True)


def parse_bytes(data: bytes) -> tuple[Json, list[Note]]:
    TOKENIZER_FILE.check(len(data))
    if wrong_file_kinds.is_binary(data):
        wrong_file_kinds.refuse_by_start(data)
    try:
        text, how_read = decode_file(data)
    except TokenizerError:
        wrong_file_kinds.refuse_by_start(data)
        raise
    document, notes = parse_text(text)
    return document, [_wrapper_note(how_read), *notes] if how_read else notes


def parse_text(text: str) -> tuple[Json, list[Note]]:
    TOKENIZER_FILE.check(len(text))
    if text.startswith("\ufeff"):
        document, notes = parse_text(text.lstrip("\ufeff"))
        return document, [_wrapper_note("A byte order mark was skipped."), *notes]
    if not text or text.isspace():
        raise TokenizerError("The file is empty. Open a model's tokenizer.json.")
    _check_value_count(text)
    try:
        document, notes = _parse_wrapped(text)
    except MemoryError:
        raise TokenizerError(OUT_OF_MEMORY) from None
    if isinstance(document, str) and document.lstrip().startswith("{"):
        check_wrapped(text)
        document, inner_notes = parse_text(document)
        note = _wrapper_note("The JSON was saved inside a JSON string, and was unwrapped.")
        return document, [*notes, note, *inner_notes]
    wrong_file_kinds.refuse_by_keys(document)
    size_limits.check_sizes(document)
    return document, notes


def parse_object(data: bytes) -> dict[str, Json]:
    """Parses a JSON object from another file of the model, such as tokenizer_config.json."""
    TOKENIZER_FILE.check(len(data))
    text, _ = decode_file(data)
    _check_value_count(text)
    document, _ = _parse_wrapped(text)
    if not isinstance(document, dict):
        raise TokenizerError("Expected a JSON object.")
    return document


def _check_value_count(text: str) -> None:
    """Limits the number of values before parsing: `[],` takes 64 bytes in memory."""
    count = sum(map(text.count, ",[{"))
    if count > MAX_JSON_VALUES:
        _refuse_by_start(text)
        raise TokenizerError(
            f"Judging by its commas and brackets, the file has {count:,} values, and Tokenloupe's "
            f"limit is {MAX_JSON_VALUES:,}. Is this a data set? Open a model's tokenizer.json."
        )


def _refuse_by_start(text: str) -> None:
    wrong_file_kinds.refuse_by_start(text[: wrong_file_kinds.HEAD_BYTES].encode(errors="replace"))


def _parse_wrapped(text: str) -> tuple[Json, list[Note]]:
    """Parses JSON. If that fails, strips one wrapper at a time and tries again."""
    notes: list[Note] = []
    for attempt, note in chain([(text, "")], json_wrappers.strip_wrappers(text)):
        if note:
            check_wrapped(text)
            notes.append(_wrapper_note(note))
        try:
            return _load(attempt, notes), notes
        except json.JSONDecodeError as error:
            message = _file_syntax_message(attempt, error)
    _refuse_by_start(text)
    raise TokenizerError(message)


def parse_json(text: str, *, as_member: bool = False) -> Json:
    """Parses JSON that a user typed. With `as_member`, `"a": 1` is read as `{"a": 1}`."""
    try:
        return _load(f"{{{text}\n}}" if as_member else text, [])
    except json.JSONDecodeError as error:
        position = error.pos - 1 if as_member else error.pos
        raise TokenizerError(_syntax_message(text, error.msg, position)) from None


def patched(document: Json, patch: Iterable[Mapping[str, Json]]) -> Json:
    """Applies a patch, with the same checks and limits as for a file."""
    try:
        operations = _load(write(list(patch)), [])
    except TokenizerError:
        raise
    except (TypeError, ValueError, RecursionError):
        raise TokenizerError("A patch must be a list of operations, in plain JSON.") from None
    result = apply_patch(document, operations)
    size_limits.check_sizes(result)
    return result


def _load(text: str, notes: list[Note]) -> Json:
    # Each object with a repeated key. Holding a reference keeps its `id` from being reused.
    as_written: dict[int, tuple[Json, repeated_keys.Pairs]] = {}

    def as_object(pairs: list[tuple[str, Json]]) -> Json:
        result = dict(pairs)
        if len(result) < len(pairs):
            as_written[id(result)] = result, pairs
        return result

    try:
        document = json.loads(
            text,
            parse_float=Number,
            parse_constant=partial(_refuse_constant, text),
            object_pairs_hook=as_object,
        )
    except RecursionError:
        raise TokenizerError(_TOO_DEEP) from None
    except (TokenizerError, json.JSONDecodeError):
        raise
    except ValueError:
        raise TokenizerError("The file holds a number with thousands of digits.") from None
    _check_nesting(document)
    if _ESCAPED_SURROGATE.search(text) or lone_surrogate(text):
        _refuse_surrogates(document)
    if as_written:
        # Listed first, because resolving may remove a key from an object that is being walked.
        containers = _containers(document, "")
        objects = [(at, *as_written[id(each)]) for at, each in containers if id(each) in as_written]
        notes += repeated_keys.resolve(document, objects)
    return document


def _check_nesting(document: Json) -> None:
    level: list[Json] = [[document]]  # the members of each container at one depth
    for _ in range(MAX_NESTING + 1):
        if _CONTAINERS.isdisjoint(map(type, chain.from_iterable(level))):
            return
        members = chain.from_iterable(level)
        level = [m.values() if type(m) is dict else m for m in members if type(m) in _CONTAINERS]
    raise TokenizerError(_TOO_DEEP)


def _file_syntax_message(text: str, error: json.JSONDecodeError) -> str:
    if text[error.pos :].strip() and not error.msg.startswith("Unterminated string"):
        return _syntax_message(text, error.msg, error.pos)
    end = line_and_column(text, len(text.rstrip()))
    return f"The JSON ends at {end}, so the file seems to be cut short. Download or copy it again."


def _syntax_message(text: str, fault: str, position: int) -> str:
    fault = fault.removesuffix(" at").removesuffix(" starting")
    there = text[position : position + 30].split("\n")[0]
    return (
        f"This is not valid JSON. At {line_and_column(text, min(position, len(text)))}: "
        f"{fault[0].lower()}{fault[1:]}; found {quoted(there, 24) if there else 'nothing more'}."
    )


def _refuse_constant(text: str, name: str) -> NoReturn:
    before = _BEFORE_CONSTANT.match(text)
    where = line_and_column(text, before.end() if before else 0)
    raise TokenizerError(f"{name} at {where} is not JSON. Put a finite number there.")


def _refuse_surrogates(document: Json) -> None:
    for pointer, container in _containers(document, ""):
        for key, value in _members(container):
            for each in (key, value):
                if isinstance(each, str) and (half := lone_surrogate(each)):
                    raise TokenizerError(
                        f"{quoted(each)} holds \\u{ord(half[0]):04x}, half of a surrogate pair, "
                        "which is not a character. Remove it, or add its other half.",
                        pointer if each is key else child(pointer, key),
                    )


def _containers(value: Json, pointer: str) -> Iterator[tuple[str, Json]]:
    if isinstance(value, dict | list):
        yield pointer, value
        for key, member in _members(value):
            if isinstance(member, dict | list):
                yield from _containers(member, child(pointer, key))


def _members(container: Json) -> Iterable[tuple[str | int, Json]]:
    return container.items() if isinstance(container, dict) else enumerate(container)
