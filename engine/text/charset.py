"""Sets of characters, held as ranges of code points."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache

LAST_CODE_POINT = 0x10FFFF


class CharSet:
    """`CharSet.parse("41-5A 5F")` holds the capital letters and the underscore."""

    def __init__(self, ranges: Iterable[tuple[int, int]] = ()) -> None:
        merged: list[tuple[int, int]] = []
        for first, last in sorted(ranges):
            if merged and first <= merged[-1][1] + 1:
                merged[-1] = (merged[-1][0], max(last, merged[-1][1]))
            else:
                merged.append((first, last))
        self.ranges = tuple(merged)

    @classmethod
    def of(cls, characters: Iterable[str]) -> CharSet:
        return cls((code, code) for code in map(ord, characters))

    @staticmethod
    @lru_cache(64)
    def single(character: str) -> CharSet:
        return CharSet.of(character)

    @classmethod
    def parse(cls, spelling: str) -> CharSet:
        ends = (item.split("-") for item in spelling.split())
        return cls((int(pair[0], 16), int(pair[-1], 16)) for pair in ends)

    def __str__(self) -> str:
        return " ".join(f"{a:X}" if a == b else f"{a:X}-{b:X}" for a, b in self.ranges)

    def __contains__(self, character: str) -> bool:
        code = ord(character)
        index = bisect_right(self.ranges, (code, LAST_CODE_POINT))
        return index > 0 and code <= self.ranges[index - 1][1]

    def __iter__(self) -> Iterator[str]:
        for first, last in self.ranges:
            yield from map(chr, range(first, last + 1))

    def __or__(self, other: CharSet) -> CharSet:
        return CharSet(self.ranges + other.ranges)

    def __invert__(self) -> CharSet:
        firsts = [0, *(last + 1 for _, last in self.ranges)]
        lasts = [*(first - 1 for first, _ in self.ranges), LAST_CODE_POINT]
        return CharSet((a, b) for a, b in zip(firsts, lasts, strict=True) if a <= b)

    def __and__(self, other: CharSet) -> CharSet:
        return ~(~self | ~other)

    def __sub__(self, other: CharSet) -> CharSet:
        return ~(~self | other)

    @cached_property
    def bracketed(self) -> str:
        """The set as a character class, in a syntax that `re` and `regex` share."""
        if not self.ranges:
            return r"[^\x00-\U0010ffff]"
        return "[" + "".join(spell_range(first, last) for first, last in self.ranges) + "]"

    @cached_property
    def _one(self) -> re.Pattern[str]:
        return re.compile(self.bracketed)

    @cached_property
    def runs(self) -> re.Pattern[str]:
        return re.compile(self.bracketed + "+")

    def among(self, text: str) -> list[str]:
        """Returns the distinct members that occur in `text`."""
        if text.isascii() and len(text) > 1000:
            return [each for each in self._ascii if each in text]
        return self._one.findall("".join(set(text)))

    @cached_property
    def _ascii(self) -> list[str]:
        return self._one.findall("".join(map(chr, range(128))))

    def each_in(self, text: str) -> Iterator[tuple[int, int]]:
        """Yields the range of each member in `text`, one character at a time."""
        return map(re.Match.span, self._one.finditer(text))

    def runs_in(self, text: str) -> Iterator[tuple[int, int]]:
        """Yields the range of each run of consecutive members in `text`."""
        return map(re.Match.span, self.runs.finditer(text))


def spell_range(first: int, last: int) -> str:
    if first == last:
        return chr(first) if first > 0xFF else rf"\x{first:02x}"
    return f"{spell_range(first, first)}-{spell_range(last, last)}"


ASTRAL = CharSet.parse("10000-10FFFF")
# Unicode's White_Space, the same in every version. `str.isspace` would add 1C-1F.
WHITESPACE = CharSet.parse("9-D 20 85 A0 1680 2000-200A 2028 2029 202F 205F 3000")
WHITESPACE_CHARACTERS = "".join(WHITESPACE)
