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
    """The tables in the named files. A later file holds only what differs from an earlier one.

    It may spell a table whole, or as changes: `+41-5A 5F -30 39` adds the capitals and `_`, and
    removes 0 and 9. A map loses entries by their keys. `=word` is another name for that set.
    """

    def __init__(self, *files: str) -> None:
        self._files = files
        self._sets: dict[str, CharSet] = {}
        self._maps: dict[str, dict[str, str]] = {}

    @cached_property
    def _spellings(self) -> dict[str, list[str]]:
        """Each table's latest whole spelling, and then the changes to it."""
        spellings: dict[str, list[str]] = {}
        for file in self._files:
            tables = json.loads((TABLES / f"{file}.json").read_text(encoding="ascii"))
            for name, spelling in tables.items():
                earlier = spellings[name] if spelling.startswith("+") else []
                spellings[name] = [*earlier, spelling]
        return spellings

    def has(self, name: str) -> bool:
        return name in self._spellings

    def set(self, name: str) -> CharSet:
        if name not in self._sets:
            whole, *changes = self._spellings[name]
            result = self.set(whole[1:]) if whole.startswith("=") else CharSet.parse(whole)
            for added, removed in map(_added_and_removed, changes):
                result = (result - CharSet.parse(removed)) | CharSet.parse(added)
            self._sets[name] = result
        return self._sets[name]

    def map(self, name: str) -> dict[str, str]:
        """A table of strings: `C0:41,300` says that U+00C0 maps to U+0041 U+0300."""
        if name not in self._maps:
            whole, *changes = self._spellings[name]
            result = _entries(whole)
            for added, removed in map(_added_and_removed, changes):
                for key in removed.split():
                    del result[_string(key)]
                result |= _entries(added)
            self._maps[name] = result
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


def _added_and_removed(changes: str) -> tuple[str, str]:
    added, _, removed = changes.removeprefix("+").partition(" -")
    return added, removed


def _entries(spelling: str) -> dict[str, str]:
    entries = (item.split(":") for item in spelling.split())
    return {_string(key): _string(value) for key, value in entries}


def _string(code_points: str) -> str:
    return "".join(chr(int(code, 16)) for code in code_points.split(","))
