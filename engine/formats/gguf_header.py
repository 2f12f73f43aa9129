"""Reads the metadata at the start of a GGUF file, and none of the weights after it."""

from __future__ import annotations

import struct
from collections.abc import Callable
from typing import Any

from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.limits import MAX_JSON_VALUES, TOKENIZER_FILE

ReadRange = Callable[[int, int], bytes]  # takes a start and a length

MAGIC = b"GGUF"
FIRST_READ_BYTES = 2**20
STRING, ARRAY = 8, 9
NUMBER_CODES = dict(zip([0, 1, 2, 3, 4, 5, 6, 7, 10, 11, 12], "BbHhIif?Qqd", strict=True))


def read_header(read: ReadRange, size: int, name: str) -> bytes:
    """Returns the first bytes of a file of `size` bytes, up to the end of its metadata."""
    reader = _Reader(read, size, name)
    reader.metadata()
    return reader.data[: reader.position]


def read_metadata(data: bytes, name: str) -> dict[str, Any]:
    """Returns each key's value. Strings stay bytes, and an array is a list."""
    return _Reader(lambda start, length: data[start : start + length], len(data), name).metadata()


class _Reader:
    def __init__(self, read: ReadRange, size: int, name: str) -> None:
        self._read, self._size, self._name = read, size, name
        self.data, self.position = b"", 0
        self._order = "<"
        self._place = "its header"
        self._values_left = MAX_JSON_VALUES

    def metadata(self) -> dict[str, Any]:
        if self._take(len(MAGIC)) != MAGIC:
            raise TokenizerError(f"{self._name} does not start as a GGUF file does.")
        version = self._number("I")
        if version in (2 << 24, 3 << 24):
            self._order, version = ">", version >> 24
        if version not in (2, 3):
            raise TokenizerError(f"{self._name} is GGUF version {version}. Only 2 and 3 are read.")
        self._number("Q")  # the number of tensors
        values = {}
        for _ in range(self._count(least_bytes_each=13)):
            self._place = "its header"
            key = self._value(STRING).decode(errors="replace")
            self._place = ascii(key[:60])
            values[key] = self._value(self._number("I"))
        return values

    def _value(self, kind: int) -> Any:
        if kind == STRING:
            return self._take(self._number("Q"))
        if kind != ARRAY:
            return self._number(self._code(kind))
        if (kind := self._number("I")) == STRING:
            return self._strings(self._count(least_bytes_each=8))
        width = struct.calcsize(self._order + self._code(kind))
        count = self._count(width)
        return list(
            struct.unpack(f"{self._order}{count}{self._code(kind)}", self._take(count * width))
        )

    def _strings(self, count: int) -> list[bytes]:
        """The same as reading each with `_value`, in a third of the time."""
        length_at = struct.Struct(self._order + "Q").unpack_from
        strings = []
        data, end, available = self.data, self.position, len(self.data)
        for _ in range(count):
            start = end + 8
            if start > available or (end := start + length_at(data, end)[0]) > available:
                self.position = start - 8
                self._value(STRING)
                data, end, available = self.data, self.position, len(self.data)
            strings.append(data[start:end])
        self.position = end
        return strings

    def _code(self, kind: int) -> str:
        if kind not in NUMBER_CODES:
            raise TokenizerError(
                f"{self._name} is damaged: {self._place} has the unknown type {kind}."
            )
        return NUMBER_CODES[kind]

    def _count(self, least_bytes_each: int) -> int:
        count: int = self._number("Q")
        self._check_room(count * least_bytes_each, f"{count:,} entries")
        self._values_left -= count
        if self._values_left < 0:
            raise TokenizerError(
                f"{self._name} seems damaged: with {self._place}, it has more than "
                f"{MAX_JSON_VALUES:,} values, which is Tokenloupe's limit."
            )
        return count

    def _number(self, code: str) -> Any:
        return struct.unpack(self._order + code, self._take(struct.calcsize(self._order + code)))[0]

    def _take(self, length: int) -> bytes:
        start, end = self.position, self.position + length
        if end > len(self.data):
            self._check_room(length, f"{length:,} more bytes")
            wanted = min(max(end, 2 * len(self.data), FIRST_READ_BYTES), self._size)
            self.data += self._read(len(self.data), wanted - len(self.data))
            if len(self.data) < end:
                raise TokenizerError(f"{self._name} is cut short in {self._place}.")
        self.position = end
        return self.data[start:end]

    def _check_room(self, length: int, what: str) -> None:
        if self.position + length > self._size:
            raise TokenizerError(
                f"{self._name} is cut short or damaged: {self._place} needs {what}, and only "
                f"{self._size - self.position:,} bytes are left. Download it again."
            )
        if self.position + length > TOKENIZER_FILE.size:
            raise TokenizerError(
                f"{self._name} seems damaged: {self._place} needs {what}, which takes its header "
                f"past Tokenloupe's limit of {TOKENIZER_FILE.size // 2**20} MB."
            )
