"""The library's own view of Unicode.

Its components were built on versions from 8 to 18, so neither `unicodedata` nor `regex` agrees with
it. `scripts/freeze_unicode.py` reads these tables back from the library, a code point at a time.
"""

from __future__ import annotations

import json
import re
from functools import cached_property
from pathlib import Path

from tokenloupe.engine.text.charset import CharSet

TABLES = Path(__file__).parent / "tables"


class UnicodeTables:
    """The tables in the named files. A later file holds only what differs from an earlier one."""

    def __init__(self, *files: str) -> None:
        self._files = files
        self._sets: dict[str, CharSet] = {}
        self._maps: dict[str, dict[str, str]] = {}

    @cached_property
    def _spellings(self) -> dict[str, str]:
        spellings: dict[str, str] = {}
        for name in self._files:
            spellings |= json.loads((TABLES / f"{name}.json").read_text(encoding="ascii"))
        return spellings

    def has(self, name: str) -> bool:
        return name in self._spellings

    def set(self, name: str) -> CharSet:
        if name not in self._sets:
            spelling = self._spellings[name]
            is_alias = spelling.startswith("=")
            self._sets[name] = self.set(spelling[1:]) if is_alias else CharSet.parse(spelling)
        return self._sets[name]

    def map(self, name: str) -> dict[str, str]:
        """A table of strings: `C0:41,300` says that U+00C0 maps to U+0041 U+0300."""
        if name not in self._maps:
            entries = (item.split(":") for item in self._spellings[name].split())
            self._maps[name] = {_string(key): _string(value) for key, value in entries}
        return self._maps[name]

    def family(self, prefix: str) -> dict[str, CharSet]:
        """All the sets whose names start with `prefix`, by the rest of their names."""
        names = (name for name in self._spellings if name.startswith(prefix))
        return {name.removeprefix(prefix): self.set(name) for name in names}

    @cached_property
    def has_lowercase(self) -> CharSet:
        return CharSet.of(self.map("lowercase"))

    @cached_property
    def script_runs(self) -> re.Pattern[str]:
        """Matches a run of one script; `lastindex` tells the scripts apart."""
        return re.compile("|".join(f"({s.bracketed}+)" for s in self.family("script/").values()))


def _string(code_points: str) -> str:
    return "".join(chr(int(code, 16)) for code in code_points.split(","))
