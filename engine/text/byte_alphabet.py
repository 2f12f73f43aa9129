"""Converts bytes to and from GPT-2's byte alphabet (`Ġ`) and byte tokens (`<0x20>`)."""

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
RESPELLED = ~CharSet.parse("21-7E")  # the characters that `to_byte_alphabet` changes

_OUTSIDE = re.compile(f"[^{re.escape(''.join(BYTE_OF))}]")
_LONG_CHARACTER = re.compile(rb"[\x80-\xff][\x80-\xbf]{0,3}")
_ANY_CHARACTER = re.compile(rb"[\x00-\xff][\x80-\xbf]{0,3}")
_BYTE_TOKEN = re.compile(r"<0x([0-9A-Fa-f+][0-9A-Fa-f])>")  # the library also reads `<0x+A>`


def to_byte_alphabet(text: str) -> str:
    """Writes a text's UTF-8 bytes in the byte alphabet: `" é"` becomes `"ĠÃ©"`."""
    return text.encode().decode("latin-1").translate(LETTER_OF)


def ensure_byte_alphabet(entry: str) -> str:
    """Applies `to_byte_alphabet` to only the characters that are outside the byte alphabet."""
    return _OUTSIDE.sub(lambda match: to_byte_alphabet(match[0]), entry)


def read_bytes(spelling: str) -> bytes | None:
    """Returns the bytes for a byte-alphabet string, or None if it has other characters."""
    try:
        return bytes(map(BYTE_OF.__getitem__, spelling))
    except KeyError:
        return None


def readable_text(spelling: str) -> str:
    """Decodes `"ĠÃ©"` to `" é"`. Bytes that are invalid UTF-8 become surrogate escapes."""
    data = read_bytes(spelling)
    return spelling if data is None else data.decode(errors="surrogateescape")


def byte_characters(data: bytes, *, ascii_too: bool = False) -> Iterator[tuple[int, int, str]]:
    """Yields each UTF-8 character with its byte range. An invalid one becomes U+FFFD."""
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
