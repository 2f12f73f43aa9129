"""Loads the Unicode tables that the library uses.

Its components use Unicode versions from 8 to 18, so neither `unicodedata` nor `regex` agrees with
it. `scripts/freeze_unicode.py` extracts these tables from the library, a code point at a time.
"""

import json
import re
from functools import cache, cached_property
from pathlib import Path

from tokenloupe.engine.text.charset import CharSet

TABLES = Path(__file__).parent / "tables"


class UnicodeTables:
    """The tables in the named files. A later file holds only what differs from an earlier one.

    It may define a table in full, or as changes: `+41-5A 5F -30 39` adds the capitals and `_`, and
    removes 0 and 9. Map entries are removed by key. `=word` is an alias of the set `word`.
    """

    def __init__(self, *files: str) -> None:
        self._files = files
        self._sets: dict[str, CharSet] = {}
        self._maps: dict[str, dict[str, str]] = {}

    def __reduce__(self) -> tuple[object, ...]:
        return shared_tables, self._files

    @cached_property
    def _definitions(self) -> dict[str, list[str]]:
        """Each table's latest full definition, followed by the changes to it."""
        definitions: dict[str, list[str]] = {}
        for file in self._files:
            tables = json.loads((TABLES / f"{file}.json").read_text(encoding="ascii"))
            for name, definition in tables.items():
                earlier = definitions[name] if definition.startswith("+") else []
                definitions[name] = [*earlier, definition]
        return definitions

    def has(self, name: str) -> bool:
        return name in self._definitions

    def set(self, name: str) -> CharSet:
        if name not in self._sets:
            whole, *changes = self._definitions[name]
            result = self.set(whole[1:]) if whole.startswith("=") else CharSet.parse(whole)
            for added, removed in map(_added_and_removed, changes):
                result = (result - CharSet.parse(removed)) | CharSet.parse(added)
            self._sets[name] = result
        return self._sets[name]

    def map(self, name: str) -> dict[str, str]:
        """Returns a string table, in which `C0:41,300` maps U+00C0 to U+0041 U+0300."""
        if name not in self._maps:
            whole, *changes = self._definitions[name]
            result = _entries(whole)
            for added, removed in map(_added_and_removed, changes):
                for key in removed.split():
                    del result[_string(key)]
                result |= _entries(added)
            self._maps[name] = result
        return self._maps[name]

    def family(self, prefix: str) -> dict[str, CharSet]:
        """Returns the sets whose names start with `prefix`, keyed by the rest of the name."""
        names = (name for name in self._definitions if name.startswith(prefix))
        return {name.removeprefix(prefix): self.set(name) for name in names}

    @cached_property
    def has_lowercase(self) -> CharSet:
        return CharSet.of(self.map("lowercase"))

    @cached_property
    def script_runs(self) -> re.Pattern[str]:
        """Matches a run of one script; `lastindex` tells the scripts apart."""
        return re.compile("|".join(f"({s.bracketed}+)" for s in self.family("script/").values()))


@cache
def shared_tables(*files: str) -> UnicodeTables:
    """Returns this process's one instance for these files, so that they are parsed only once."""
    return UnicodeTables(*files)


def _added_and_removed(changes: str) -> tuple[str, str]:
    added, _, removed = changes.removeprefix("+").partition(" -")
    return added, removed


def _entries(definition: str) -> dict[str, str]:
    entries = (item.split(":") for item in definition.split())
    return {_string(key): _string(value) for key, value in entries}


def _string(code_points: str) -> str:
    return "".join(chr(int(code, 16)) for code in code_points.split(","))
