"""Reads the bytes of a text file. No line end is changed, and nothing is assumed in silence."""

from __future__ import annotations

import codecs
import re

from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.limits import MAX_TEXT_CHARACTERS, MAX_TEXT_FILE_BYTES
from tokenloupe.engine.text.visible import quoted

# UTF-32's little-endian mark starts like UTF-16's, so it is tried first.
_MARKS = [
    (codecs.BOM_UTF8, "UTF-8"),
    (codecs.BOM_UTF32_LE, "UTF-32-LE"),
    (codecs.BOM_UTF32_BE, "UTF-32-BE"),
    (codecs.BOM_UTF16_LE, "UTF-16-LE"),
    (codecs.BOM_UTF16_BE, "UTF-16-BE"),
]
_SAMPLE_BYTES = 4096
_CONTROL = r"[\x00-\x08\x0e-\x1a\x1c-\x1f]"
_LETTER = r"[^\W\d_¹²³¼½¾]"
# What other code pages and cut UTF-8 look like when they are read as Windows-1252.
_NOT_WESTERN = re.compile(
    rf"{_CONTROL}|[À-ÿ]{{4}}|[^\x00-\x7f]{{6}}|[ÂÃ]\Z|[à-ô][^\x00-\x7fÀ-ÿ]{{1,2}}\Z"
    rf"|(?<={_LETTER})[¡-¬¯-³µ¶¸¹¼-¿ƒ†‡ˆ‰˜]{_LETTER}"
)


def check_text_file_size(size: int) -> None:
    if size > MAX_TEXT_FILE_BYTES:
        raise TokenizerError(
            f"The text file has more than {MAX_TEXT_CHARACTERS:,} characters, which is "
            "Tokenloupe's limit. Use a part of it."
        )


def decode_file(data: bytes) -> tuple[str, str]:
    """The text, and a sentence on how it was read. That is empty for plain UTF-8."""
    for mark, codec in _MARKS:
        if data.startswith(mark):
            note = f"The file was read as {codec}, and its byte order mark was skipped."
            return _decode(data[len(mark) :], codec), note
    if wide := _wide_codec(data[:_SAMPLE_BYTES]):
        note = f"The file was read as {wide}, going by its zero bytes. It has no byte order mark."
        return _decode(data, wide), note
    try:
        text = _decode(data, "UTF-8")
    except TokenizerError:
        if western := _as_windows_1252(data):
            return western
        raise
    if "\0" in text:
        return text, (
            f"The file was read as UTF-8, with a NUL character at {line_and_column(text, text.index(chr(0)))}"
            ". If it is UTF-16, save it as UTF-8."
        )
    return text, ""


def _decode(data: bytes, codec: str) -> str:
    try:
        return data.decode(codec)
    except UnicodeDecodeError as error:
        good = data[: error.start].decode(codec)
        raise TokenizerError(
            f"The file is not {codec} text: the byte 0x{data[error.start]:02X} at "
            f"{line_and_column(good, len(good))} does not belong there. Save it as UTF-8."
        ) from None


def _wide_codec(sample: bytes) -> str | None:
    """Any wrong reading gives control codes, or characters from far beyond the alphabets."""
    for _, codec in _MARKS[1:] if b"\0" in sample else ():
        text = sample.decode(codec, errors="replace")
        in_alphabets = sum(character < "\u2000" for character in text)
        if 2 * in_alphabets > len(text) > 1 and not re.search(_CONTROL, text):
            return codec
    return None


def _as_windows_1252(data: bytes) -> tuple[str, str] | None:
    """Only if it reads as a Western language, and no part of it is UTF-8."""
    try:
        text = data.decode("cp1252")
    except UnicodeDecodeError:
        return None
    first = re.search(r"[^\x00-\x7f]", text)
    if not first or not data.decode(errors="ignore").isascii() or _NOT_WESTERN.search(text):
        return None
    return text, (
        f"The file is not UTF-8, and was read as Windows-1252: the byte 0x{data[first.start()]:02X}"
        f" at {line_and_column(text, first.start())} became {quoted(first[0])}."
    )


def line_and_column(text: str, position: int) -> str:
    line, column = text.count("\n", 0, position) + 1, position - text.rfind("\n", 0, position)
    return f"line {line}, column {column}"
