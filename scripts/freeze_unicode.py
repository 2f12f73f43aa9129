"""Reads the Unicode tables back from the installed `tokenizers`, and writes engine/text/tables/.

Run it only to follow a new release of the library; it takes some minutes. `unicodedata` and `regex`
suggest what to ask about, but every entry is the library's answer.
"""

from __future__ import annotations

import json
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import regex
import tokenizers
from tokenizers import normalizers, pre_tokenizers

from tokenloupe.engine.text.charset import WHITESPACE, CharSet
from tokenloupe.engine.text.normal_forms import SYLLABLES
from tokenloupe.engine.text.unicode import TABLES

EVERYTHING = "".join(CharSet.parse("0-D7FF E000-10FFFF"))
POSIX = "alnum alpha ascii blank cntrl digit graph lower print punct space upper xdigit word"
MOST_RANGES = 250  # larger binary properties are left out, apart from those named here
LARGE_BUT_COMMON = "alphabetic uppercase lowercase assigned any"


def members(test: Callable[[str], object], among: Iterable[str] = EVERYTHING) -> CharSet:
    return CharSet.of(filter(test, among))


def changes(normalizer: Any) -> dict[str, str]:
    results = ((character, normalizer.normalize_str(character)) for character in EVERYTHING)
    return {old: new for old, new in results if old != new and ord(old) not in SYLLABLES}


def deleted_by(normalizer: Any) -> CharSet:
    return CharSet.of(old for old, new in changes(normalizer).items() if not new)


def cut_off_by(pre_tokenizer: Any) -> CharSet:
    """The characters that do not stay in one piece with the letters around them."""
    return members(lambda character: len(pre_tokenizer.pre_tokenize_str(f"a{character}a")) > 1)


def spelled(table: Mapping[str, str]) -> str:
    def codes(text: str) -> str:
        return ",".join(f"{ord(character):X}" for character in text)

    return " ".join(f"{codes(key)}:{codes(value)}" for key, value in table.items())


def bert(**switched_on: bool) -> Any:
    off = ["clean_text", "handle_chinese_chars", "strip_accents", "lowercase"]
    return normalizers.BertNormalizer(**dict.fromkeys(off, False) | switched_on)


def normal_form_tables() -> dict[str, object]:
    nfd, nfkd = changes(normalizers.NFD()), changes(normalizers.NFKD())
    compose, decompose = normalizers.NFC().normalize_str, normalizers.NFD().normalize_str
    stable = {whole: parts for whole, parts in nfd.items() if compose(whole) == whole}
    compositions = {compose(parts[:-1]) + parts[-1]: whole for whole, parts in stable.items()}

    def swaps(first: str, second: str) -> bool:
        return bool(decompose(first + second) != first + second)

    # A mark's class shows in how it is reordered against one mark of each class.
    highest, lowest = "\u0345", "\u0334"
    whole = (c for c in EVERYTHING if c not in nfd and ord(c) not in SYLLABLES)
    marks = [c for c in whole if swaps(highest, c) or swaps(c, lowest)]
    yardsticks = {
        unicodedata.combining(mark): mark for mark in marks if unicodedata.combining(mark)
    }
    classes = defaultdict(list)
    for mark in marks:
        classes[min(n for n, other in yardsticks.items() if not swaps(mark, other))].append(mark)
    return {
        "nfd": spelled(nfd),
        "nfkd": spelled({whole: parts for whole, parts in nfkd.items() if parts != nfd.get(whole)}),
        "compositions": spelled(compositions),
        **{f"combining/{number}": CharSet.of(classes[number]) for number in sorted(classes)},
    }


def script_tables() -> dict[str, object]:
    """Sorts the characters into scripts, each named by its first member."""
    cut = pre_tokenizers.UnicodeScripts().pre_tokenize_str
    scripts: dict[str, list[str]] = {}
    latest = "!"
    for character in filter(cut, EVERYTHING):  # a character with no script is dropped
        candidates = (latest, *scripts, character)
        latest = next(first for first in candidates if len(cut(first + character)) == 1)
        scripts.setdefault(latest, []).append(character)
    return {f"script/{ord(first):X}": CharSet.of(script) for first, script in scripts.items()}


def component_tables() -> dict[str, object]:
    word = ~cut_off_by(pre_tokenizers.Whitespace()) & CharSet.of(EVERYTHING)
    without_accents = bert(strip_accents=True).normalize_str
    decompose = normalizers.NFD().normalize_str
    return {
        "lowercase": spelled(changes(normalizers.Lowercase())),
        "marks": deleted_by(normalizers.StripAccents()),
        "bert_accents": members(lambda c: not without_accents(c) and decompose(c) == c),
        "bert_controls": deleted_by(bert(clean_text=True)),
        "punctuation": cut_off_by(pre_tokenizers.Punctuation()),
        "digits": cut_off_by(pre_tokenizers.Digits()),
        "word": word - WHITESPACE,
        **normal_form_tables(),
        **script_tables(),
    }


def matches(pattern: str, text: str = EVERYTHING) -> CharSet:
    others = normalizers.Replace(tokenizers.Regex(f"(?:{pattern})+"), "").normalize_str(text)
    if text is EVERYTHING:
        return CharSet.parse("0-D7FF E000-10FFFF") - CharSet.of(others)
    return CharSet.of(text) - CharSet.of(others)


def is_accepted(pattern: str) -> bool:
    try:
        tokenizers.Regex(pattern)
    except Exception:  # the library raises nothing more specific
        return False
    return True


def property_tables() -> dict[str, object]:
    known = regex._regex.get_properties()  # type: ignore[attr-defined]
    wanted = [*known["GC"][1], *known["SC"][1], *POSIX.split(), *LARGE_BUT_COMMON.split()]
    if_small = [*known, *(f"in{block}" for block in known["BLK"][1])]
    spellings = {"bare_word": r"\w"}
    spellings |= {f"property/{n.lower()}": rf"[\p{{{n}}}]" for n in (*wanted, *if_small)}
    spellings |= {f"posix/{name}": f"[[:{name}:]]" for name in POSIX.split()}
    optional = {f"property/{n.lower()}" for n in if_small} - {
        f"property/{n.lower()}" for n in wanted
    }
    tables: dict[str, object] = {}
    first_names: dict[str, str] = {}
    for name, pattern in spellings.items():
        if is_accepted(pattern):
            found = matches(pattern)
            if str(found) in first_names:
                tables[name] = f"={first_names[str(found)]}"
            elif name not in optional or len(found.ranges) <= MOST_RANGES:
                tables[name], first_names[str(found)] = found, name
    return tables


def case_tables() -> dict[str, object]:
    cased = "".join(regex.findall(r"[\p{Cased}\p{Changes_When_Casefolded}]", EVERYTHING))
    families = {
        "".join(matches(rf"(?i:\x{{{ord(c):x}}})(?<=\n.)", "\n" + "\n".join(cased))) for c in cased
    }
    long_folds = {c: c.casefold() for c in cased if len(c.casefold()) > 1}
    return {
        "same_case": spelled({f[0]: f[1:] for f in sorted(families) if len(f) > 1}),
        "long_folds": spelled(
            {c: to for c, to in long_folds.items() if matches(f"(?i){c}", to).ranges}
        ),
    }


def write(name: str, tables: Mapping[str, object]) -> None:
    text = json.dumps({key: str(value) for key, value in tables.items()}, indent=0)
    (TABLES / f"{name}.json").write_text(text + "\n", encoding="ascii")


if __name__ == "__main__":
    write("components-0.23", component_tables())
    write("patterns-0.23", property_tables() | case_tables())
