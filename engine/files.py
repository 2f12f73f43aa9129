"""Reads a file up to a size limit, and decodes its bytes. Line ends are never changed."""

import codecs
import json
import logging
import os
import re
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import BinaryIO, NamedTuple

from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.limits import SizeLimit
from tokenloupe.engine.text.visible_text import quoted
from tokenloupe.engine.wording import line_and_column

# `json.detect_encoding` needs an ASCII start. Where UTF-16 has another, UnicodeDammit is left free.
_WIDE_CHARACTERS = re.compile(rb"(?s)[\x00-\x1f].\x00")

logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # we report undecodable bytes ourselves


class File(NamedTuple):
    name: str
    data: bytes


def expanded(path: str | PathLike[str]) -> Path:
    """Expands `~`. Unlike `Path.expanduser`, it leaves an unknown user as it is."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def open_file(path: str | PathLike[str]) -> BinaryIO:
    try:
        return expanded(path).open("rb")
    except (FileNotFoundError, ValueError):  # the second is for a NUL in the name
        name = quoted(str(path), 200)
        raise TokenizerError(f"There is no file {name}. Check the path.") from None
    except OSError as error:
        raise unreadable(path, error) from None


def unreadable(path: str | PathLike[str], error: OSError) -> TokenizerError:
    return TokenizerError(f"{quoted(str(path), 200)} cannot be read: {error.strerror}.")


def read_file(path: str | PathLike[str], limit: SizeLimit) -> bytes:
    try:
        with open_file(path) as stream:
            data = stream.read(limit.size + 1)
    except OSError as error:
        raise unreadable(path, error) from None
    limit.check(len(data))
    return data


def decode_file(data: bytes, encoding: str | None = None) -> tuple[str, str]:
    """Returns the text, and a sentence on how it was read, which is empty for plain UTF-8."""
    text, _, note = decode_start(data, encoding, is_whole=True)
    return text, note


def decode_start(data: bytes, encoding: str | None, *, is_whole: bool) -> tuple[str, str, str]:
    """Decodes the start of a file. Returns the text, its encoding, and `decode_file`'s sentence."""
    if not is_whole:  # its last character may be cut short
        with suppress(LookupError, UnicodeError):
            decoder = codecs.getincrementaldecoder(encoding or json.detect_encoding(data))()
            decoder.decode(data)
            data = data[: len(data) - len(decoder.getstate()[0])]
    if encoding or not data:
        encoding = encoding or "UTF-8"
        return _decode_as(data, encoding).removeprefix("\ufeff"), encoding, ""
    from bs4.dammit import UnicodeDammit  # late: it is slow to import

    likely = json.detect_encoding(data)
    is_wide = likely == "utf-8" and b"\0" in data and _WIDE_CHARACTERS.search(data)
    read = UnicodeDammit(data, user_encodings=[] if is_wide else [likely, "utf-8", "windows-1252"])
    text, encoding = read.unicode_markup or "", read.original_encoding or likely
    name = _display_name(encoding)
    if read.contains_replacement_characters:
        text, encoding = _decode_as(data, likely).removeprefix("\ufeff"), likely
    if read.detector.sniffed_encoding == read.original_encoding:
        return text, encoding, f"The file was read as {name}, and its byte order mark was skipped."
    if name == "UTF-8" and "\0" not in text:
        return text, encoding, ""
    note = f"The file was read as {name}"
    if odd := re.search("[^\x01-\x7f]", text):
        note += f", which gives {quoted(odd[0])} at {line_and_column(text, odd.start())}"
    return text, encoding, f"{note}. If that is wrong, save it as UTF-8."


def _display_name(encoding: str) -> str:
    """`utf_16_le` and `utf-16le` are both UTF-16-LE."""
    name = re.sub(r"[-_]?([lb]e)$", r"-\1", encoding).replace("_", "-")
    return name.capitalize() if name.startswith("windows") else name.upper()


def _decode_as(data: bytes, encoding: str) -> str:
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        good = data[: error.start].decode(encoding, errors="replace")
        raise TokenizerError(
            f"The file is not {_display_name(encoding)} text: the byte 0x{data[error.start]:02X} "
            f"at {line_and_column(good, len(good))} is invalid there. Save it as UTF-8."
        ) from None
    except (LookupError, UnicodeError):
        raise TokenizerError(f"{quoted(encoding)} is not a text encoding, as cp1250 is.") from None
