"""From a file's bytes to its JSON, with a note on whatever had to be stripped away."""

from __future__ import annotations

import json
import re
from typing import NoReturn

from tokenloupe.engine.config.document import Json, Number, child, lone_surrogate
from tokenloupe.engine.errors import Remark, TokenizerError
from tokenloupe.engine.limits import MAX_FILE_BYTES, MAX_NESTING
from tokenloupe.engine.text.files import decode_file, place
from tokenloupe.engine.text.visible import quoted

_OPENING = re.compile(r"^[ \t]*\{", re.MULTILINE)
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


def check_file_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise TokenizerError(
            f"The file has {size / 2**20:,.0f} MB, and Tokenloupe's limit is "
            f"{MAX_FILE_BYTES // 2**20} MB. Are these a model's weights? Bring its tokenizer.json."
        )


def parse_bytes(data: bytes) -> tuple[Json, list[Remark]]:
    check_file_size(len(data))
    text, encoding = decode_file(data)
    document, notes = parse_text(text)
    if encoding != "UTF-8":
        message = (
            f"The file is saved as {encoding}, which the library refuses. It was read as such."
        )
        notes.insert(0, Remark("", message))
    return document, notes


def parse_text(text: str) -> tuple[Json, list[Remark]]:
    check_file_size(len(text))
    if not text.strip():
        raise TokenizerError("The file is empty. Bring a model's tokenizer.json.")
    notes = []
    opening = _OPENING.search(text)
    start = opening.start() if opening and text.lstrip()[0] not in '["' else 0
    if title := text[:start].strip():
        message = f"The text before the JSON, {quoted(title)}, was taken for a title and skipped."
        notes.append(Remark("", f"{message} The library refuses a file that has one."))
    # Blanked, not cut, so that the line and column in a message are those of the file.
    return parse_json(re.sub(r"[^\n]", " ", text[:start]) + text[start:]), notes


def parse_json(text: str) -> Json:
    try:
        document = json.loads(text, parse_float=Number, parse_constant=_refuse_constant)
    except json.JSONDecodeError as error:
        raise TokenizerError(_syntax_message(text, error)) from None
    except RecursionError:
        raise _too_deep() from None
    except TokenizerError:
        raise
    except ValueError:
        raise TokenizerError("The file holds a number with thousands of digits.") from None
    check_nesting(document)
    if _ESCAPED_SURROGATE.search(text) or lone_surrogate(text):
        _refuse_surrogates(document, "")
    return document


def check_nesting(document: Json) -> None:
    level = [document] if isinstance(document, dict | list) else []
    for _ in range(MAX_NESTING):
        members = (each.values() if type(each) is dict else each for each in level)
        level = [item for items in members for item in items if type(item) in (dict, list)]
    if level:
        raise _too_deep()


def _too_deep() -> TokenizerError:
    return TokenizerError(
        f"The JSON is nested more than {MAX_NESTING} levels deep, which is Tokenloupe's limit. "
        "Flatten any Sequence that sits inside another."
    )


def _syntax_message(text: str, error: json.JSONDecodeError) -> str:
    if not text[error.pos :].strip() or error.msg.startswith("Unterminated string"):
        return (
            f"The JSON breaks off at {place(text, len(text.rstrip()))}, so the file seems to be "
            "cut short. Download or copy it again."
        )
    fault = error.msg.removesuffix(" at")
    there = text[error.pos : error.pos + 30].split("\n")[0]
    return (
        f"This is not valid JSON. At {place(text, error.pos)}: {fault[0].lower()}{fault[1:]}; "
        f"found {quoted(there, 24)}."
    )


def _refuse_constant(name: str) -> NoReturn:
    raise TokenizerError(f"The file holds {name}, which is not JSON. Put a finite number there.")


def _refuse_surrogates(value: Json, pointer: str) -> None:
    if isinstance(value, str) and (half := lone_surrogate(value)):
        raise TokenizerError(
            f"{quoted(value)} holds \\u{ord(half[0]):04x}, half of a surrogate pair, which is not "
            "a character. Remove it, or add its other half.",
            pointer,
        )
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            _refuse_surrogates(key, pointer)
            if not isinstance(item, int | float):
                _refuse_surrogates(item, child(pointer, key))
