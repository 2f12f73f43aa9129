"""Scans a pattern from left to right, and builds its error messages."""

import re

from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.text.visible_text import quoted

MAX_SIZE = 2_000_000  # of the translation, with its repeats expanded as `regex` does


class Scanner:
    def __init__(self, source: str) -> None:
        self.source = source
        self.position = 0
        self._work = 0

    def charge(self, size: int) -> None:
        """Counts work as it is done, so that a huge pattern is refused before it fills memory."""
        self._work += max(size, 20)
        self.check_size(self._work)

    def check_size(self, size: int) -> None:
        if size > MAX_SIZE:
            raise self.unsupported("a pattern or a repeat count this large")

    def sees(self, expected: str) -> re.Match[str] | None:
        return re.compile(expected, re.DOTALL | re.ASCII).match(self.source, self.position)

    def take(self, expected: str) -> re.Match[str] | None:
        if match := self.sees(expected):
            self.position = match.end()
        return match

    def take_character(self, missing: str) -> str:
        if match := self.take("."):
            return match[0]
        raise self.invalid(missing)

    def code_point(self, code: int) -> str:
        if code > 0x10FFFF or 0xD800 <= code <= 0xDFFF:
            raise self.unsupported(f"the code point {code:X}, which is not a character")
        return chr(code)

    def invalid(self, fault: str) -> TokenizerError:
        return TokenizerError(f"The pattern {self._place()} is not valid: {fault}.")

    def unsupported(self, construct: str) -> TokenizerError:
        return TokenizerError.own_limit(
            f"The pattern {self._place()} uses {construct}. Tokenloupe cannot match that exactly "
            "as the library does, and will not guess. Write the pattern without it."
        )

    def _place(self) -> str:
        return f"{quoted(self.source, 60)}, at character {self.position},"
