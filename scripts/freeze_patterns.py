"""Extracts the library's regex character classes and case folding into tables.

Run it only for a new release: `python scripts/freeze_patterns.py 0.23 1.0`. Each takes some
minutes. Python and `regex` supply the candidates, but every entry comes from the library.
"""

import sys
from collections.abc import Callable

import regex
import tokenizers

from tokenloupe.engine.text.charset import CharSet
from tokenloupe.engine.text.unicode import UnicodeTables
from tokenloupe.scripts.freeze_unicode import EVERYTHING, SCALARS, spelled, write
from tokenloupe.scripts.new_library import LibraryError, normalized

POSIX = "alnum alpha ascii blank cntrl digit graph lower print punct space upper xdigit word"
SPECIAL = "alnum blank cntrl graph print word"  # 1.0.0 has its own meaning for these in \p{…}
MAX_RANGES = 250  # larger binary properties are left out, apart from those named here
LARGE_BUT_COMMON = "alphabetic uppercase lowercase assigned any"

Tables = dict[str, str]


def old_matches(pattern: str, text: str = EVERYTHING) -> CharSet:
    delete = tokenizers.normalizers.Replace(tokenizers.Regex(f"(?:{pattern})+"), "")
    others = CharSet.of(delete.normalize_str(text))
    return (SCALARS if text is EVERYTHING else CharSet.of(text)) - others


def old_accepts(pattern: str) -> bool:
    try:
        tokenizers.Regex(pattern)
    except Exception:  # the library raises nothing more specific
        return False
    return True


def new_leftover(pattern: str, text: str = EVERYTHING, syntax: str = "fancy_regex") -> CharSet:
    spelling = {"Regex": {"pattern": pattern, "syntax": syntax}}
    return CharSet.of(*normalized({"type": "Replace", "pattern": spelling, "content": ""}, [text]))


def new_accepts(pattern: str) -> bool:
    try:
        new_leftover(pattern, "")
    except LibraryError:
        return False
    return True


def old_properties() -> Tables:
    known = regex._regex.get_properties()  # type: ignore[attr-defined]
    wanted = [*known["GC"][1], *known["SC"][1], *POSIX.split(), *LARGE_BUT_COMMON.split()]
    if_small = [*known, *(f"in{block}" for block in known["BLK"][1])]
    spellings = {"bare_word": r"\w"}
    spellings |= {f"property/{n.lower()}": rf"[\p{{{n}}}]" for n in (*wanted, *if_small)}
    spellings |= {f"posix/{name}": f"[[:{name}:]]" for name in POSIX.split()}
    required = {n.lower() for n in wanted}
    optional = {f"property/{n.lower()}" for n in if_small if n.lower() not in required}
    tables: Tables = {}
    first_names: dict[str, str] = {}
    for name, pattern in spellings.items():
        if old_accepts(pattern):
            found = old_matches(pattern)
            if str(found) in first_names:
                tables[name] = f"={first_names[str(found)]}"
            elif name not in optional or len(found.ranges) <= MAX_RANGES:
                tables[name], first_names[str(found)] = str(found), name
    return tables


def cased_letters() -> str:
    return "".join(regex.findall(r"[\p{Cased}\p{Changes_When_Casefolded}]", EVERYTHING))


def case_families(same_as: Callable[[str], CharSet]) -> dict[str, str]:
    families = {"".join(same_as(rf"\x{{{ord(letter):x}}}")) for letter in cased_letters()}
    return {family[0]: family[1:] for family in sorted(families) if len(family) > 1}


def old_tables() -> Tables:
    cased = cased_letters()
    lines = "\n" + "\n".join(cased)
    long_folds = {c: c.casefold() for c in cased if len(c.casefold()) > 1}
    return old_properties() | {
        "same_case": spelled(case_families(lambda c: old_matches(rf"(?i:{c})(?<=\n.)", lines))),
        "long_folds": spelled(
            {c: to for c, to in long_folds.items() if old_matches(f"(?i){c}", to).ranges}
        ),
    }


def new_classes(old: UnicodeTables) -> dict[str, CharSet]:
    """Extracts 1.0's classes. It has no blocks, and a name has a kind, as in `\\p{sc=…}`."""
    spellings = {f"special/{name}": rf"\p{{{name}}}" for name in SPECIAL.split()}
    spellings |= {f"posix/{name}": f"[:{name}:]" for name in POSIX.split()}
    for name in old.family("property/"):
        kinds = {"gc": rf"\p{{gc={name}}}", "sc": rf"\p{{sc={name}}}", "is": rf"\p{{is{name}}}"}
        if kind := next((kind for kind in kinds if new_accepts(kinds[kind])), None):
            spellings[f"{kind}/{name}"] = kinds[kind]
    return {name: new_leftover(f"[^{members}]+") for name, members in spellings.items()} | {
        "bare_word": new_leftover(r"\W+", syntax="oniguruma"),
        "bracketed_word": new_leftover(r"[^\w]+", syntax="oniguruma"),
    }


def new_tables() -> Tables:
    """Returns the tables that differ from 0.23. A set that already exists becomes an alias."""
    old = UnicodeTables("patterns-0.23")
    classes = new_classes(old)
    kept = [f"property/{name}" for name in old.family("property/")]
    first_names = {str(old.set(name)): name for name in sorted(kept, key=len, reverse=True)}
    tables: Tables = {}
    for name, members in classes.items():
        if not old.has(name) or str(old.set(name)) != str(members):
            first = first_names.setdefault(str(members), name)
            tables[name] = str(members) if first == name else f"={first}"
    cased = cased_letters()
    families = case_families(lambda letter: new_leftover(f"(?i)[^{letter}]+", cased))
    return tables if families == old.map("same_case") else tables | {"same_case": spelled(families)}


if __name__ == "__main__":
    for release in sys.argv[1:] or ("0.23", "1.0"):
        write(f"patterns-{release}", {"0.23": old_tables, "1.0": new_tables}[release]())
