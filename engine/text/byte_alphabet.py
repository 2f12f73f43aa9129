"""The two ways in which vocabularies spell bytes: GPT-2's alphabet (`Ġ`), and `<0x20>`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tokenloupe.engine.text.charset import CharSet

# Bytes that print well in Latin-1 stand for themselves. The other 68 are given letters from
# U+0100 on, in order, which makes a newline `Ċ` and a space `Ġ`.
_PRINTABLE = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
_OTHERS = [byte for byte in range(256) if byte not in _PRINTABLE]
LETTER_OF = {byte: chr(byte) for byte in _PRINTABLE}
LETTER_OF |= {byte: chr(0x100 + index) for index, byte in enumerate(_OTHERS)}
BYTE_OF = {letter: byte for byte, letter in LETTER_OF.items()}
RESPELLED = ~CharSet.parse("21-7E")  # the characters that are not their own letter

_OUTSIDE = re.compile(f"[^{re.escape(''.join(BYTE_OF))}]")
_LONG_CHARACTER = re.compile(rb"[\x80-\xff][\x80-\xbf]{0,3}")
_ANY_CHARACTER = re.compile(rb"[\x00-\xff][\x80-\xbf]{0,3}")
_BYTE_TOKEN = re.compile(r"<0x([0-9A-Fa-f+][0-9A-Fa-f])>")  # the library also reads `<0x+A>`


def spell_bytes(text: str) -> str:
    """`" é"` is spelled `"ĠÃ©"`."""
    return text.encode().decode("latin-1").translate(LETTER_OF)


def respelled(entry: str) -> str:
    """A vocabulary entry, with each character that is not a letter of the alphabet spelled."""
    return _OUTSIDE.sub(lambda match: spell_bytes(match[0]), entry)


def read_bytes(spelling: str) -> bytes | None:
    """The bytes that `spelling` stands for, or None if it is not wholly in the alphabet."""
    try:
        return bytes(map(BYTE_OF.__getitem__, spelling))
    except KeyError:
        return None


def readable_text(spelling: str) -> str:
    """`"ĠÃ©"` reads `" é"`. Bytes that make no whole character come as surrogate escapes."""
    data = read_bytes(spelling)
    return spelling if data is None else data.decode(errors="surrogateescape")


def byte_characters(data: bytes, *, ascii_too: bool = False) -> Iterator[tuple[int, int, str]]:
    """Each UTF-8 character with its byte range. A broken one is U+FFFD."""
    for match in (_ANY_CHARACTER if ascii_too else _LONG_CHARACTER).finditer(data):
        start = match.start()
        while start < match.end():
            try:
                character, size = data[start : match.end()].decode()[0], None
            except UnicodeDecodeError as error:
                good = data[start : start + error.start].decode()
                character, size = (good[0], None) if good else ("\ufffd", error.end)
            end = start + (size or len(character.encode()))
            yield start, end, character
            start = end


def byte_token(byte: int) -> str:
    return f"<0x{byte:02X}>"


def read_byte_token(token: str) -> int | None:
    match = _BYTE_TOKEN.fullmatch(token)
    return int(match[1], 16) if match else None
