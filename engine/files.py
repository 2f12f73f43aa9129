"""Reads a file up to a size limit, and decodes its bytes. Line ends are never changed."""

import json
import logging
import os
import re
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from bs4.dammit import UnicodeDammit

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


def read_file(path: str | PathLike[str], limit: SizeLimit) -> bytes:
    name = quoted(str(path), 200)
    try:
        with expanded(path).open("rb") as stream:
            data = stream.read(limit.size + 1)
    except (FileNotFoundError, ValueError):  # the second is for a NUL in the name
        raise TokenizerError(f"There is no file {name}. Check the path.") from None
    except OSError as error:
        raise TokenizerError(f"{name} cannot be read: {error.strerror}.") from None
    limit.check(len(data))
    return data


def decode_file(data: bytes, encoding: str | None = None) -> tuple[str, str]:
    """Returns the text, and a sentence on how it was read, which is empty for plain UTF-8."""
    if encoding or not data:
        return _decode_as(data, encoding or "UTF-8").removeprefix("\ufeff"), ""
    likely = json.detect_encoding(data)
    is_wide = likely == "utf-8" and b"\0" in data and _WIDE_CHARACTERS.search(data)
    read = UnicodeDammit(data, user_encodings=[] if is_wide else [likely, "utf-8", "windows-1252"])
    text, name = read.unicode_markup or "", _display_name(read.original_encoding or likely)
    if read.contains_replacement_characters:
        text = _decode_as(data, likely).removeprefix("\ufeff")
    if read.detector.sniffed_encoding == read.original_encoding:
        return text, f"The file was read as {name}, and its byte order mark was skipped."
    if name == "UTF-8" and "\0" not in text:
        return text, ""
    note = f"The file was read as {name}"
    if odd := re.search("[^\x01-\x7f]", text):
        note += f", which gives {quoted(odd[0])} at {line_and_column(text, odd.start())}"
    return text, f"{note}. If that is wrong, save it as UTF-8."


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
