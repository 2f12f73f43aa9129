"""Reads the bytes of a text file, exactly: nothing is guessed and no line end is changed."""

from __future__ import annotations

import codecs

from tokenloupe.engine.errors import TokenizerError

# UTF-32's little-endian mark starts like UTF-16's, so it is tried first.
_MARKS = [
    (codecs.BOM_UTF8, "utf-8", "UTF-8 with a byte order mark"),
    (codecs.BOM_UTF32_LE, "utf-32-le", "UTF-32"),
    (codecs.BOM_UTF32_BE, "utf-32-be", "UTF-32"),
    (codecs.BOM_UTF16_LE, "utf-16-le", "UTF-16"),
    (codecs.BOM_UTF16_BE, "utf-16-be", "UTF-16"),
    (b"", "utf-8", "UTF-8"),
]


def decode_file(data: bytes) -> tuple[str, str]:
    """The text without its byte order mark, and the name of its encoding."""
    mark, codec, name = next(entry for entry in _MARKS if data.startswith(entry[0]))
    body = data[len(mark) :]
    try:
        return body.decode(codec), name
    except UnicodeDecodeError as error:
        good = body[: error.start].decode(codec)
        raise TokenizerError(
            f"The file is not {name} text: the byte 0x{body[error.start]:02X} at "
            f"{place(good, len(good))} does not belong there. Save it as UTF-8."
        ) from None


def place(text: str, position: int) -> str:
    line, column = text.count("\n", 0, position) + 1, position - text.rfind("\n", 0, position)
    return f"line {line}, column {column}"
