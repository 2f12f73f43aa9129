"""Extracts the components' Unicode tables from both releases of `tokenizers`.

It writes engine/text/tables/components-*.json. Run it only to follow a new release; it takes some
minutes. `unicodedata` gives the classes of marks their numbers, but every entry is the library's.
"""

import json
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from itertools import compress, pairwise

from tokenloupe.engine.text.charset import WHITESPACE, CharSet
from tokenloupe.engine.text.normal_forms import SYLLABLES
from tokenloupe.engine.text.unicode import TABLES
from tokenloupe.scripts.new_library import Json
from tokenloupe.scripts.releases import NEW, OLD, Release

SCALARS = CharSet.parse("0-D7FF E000-10FFFF")
EVERYTHING = "".join(SCALARS)

Table = CharSet | dict[str, str]


def typed(name: str, **fields: object) -> Json:
    return {"type": name, **fields}


def bert(**switched_on: bool) -> Json:
    off = ["clean_text", "handle_chinese_chars", "strip_accents", "lowercase"]
    return typed("BertNormalizer", **dict.fromkeys(off, False) | switched_on)


def changes(release: Release, normalizer: Json) -> dict[str, str]:
    results = zip(EVERYTHING, release.normalized(normalizer, EVERYTHING), strict=True)
    return {old: new for old, new in results if old != new and ord(old) not in SYLLABLES}


def deleted_by(release: Release, normalizer: Json) -> CharSet:
    return CharSet.of(old for old, new in changes(release, normalizer).items() if not new)


def cut_off_by(release: Release, pre_tokenizer: Json) -> CharSet:
    """Finds the characters that the pre-tokenizer splits from adjacent letters."""
    counts = release.piece_counts(pre_tokenizer, (f"a{character}a" for character in EVERYTHING))
    return CharSet.of(compress(EVERYTHING, (count > 1 for count in counts)))


def single_word_table(release: Release) -> CharSet:
    """Finds the characters next to which a `single_word` token does not match."""
    off = dict.fromkeys(["lstrip", "rstrip", "normalized", "special"], False)
    token = {"id": 1, "content": "<x>", "single_word": True, **off}
    found = release.finds_added_token(token, (f"{character}<x>" for character in EVERYTHING))
    return SCALARS - CharSet.of(compress(EVERYTHING, found))


def compositions(release: Release, nfd: Mapping[str, str]) -> dict[str, str]:
    composed = release.normalized(typed("NFC"), nfd)
    stable = [whole for whole, result in zip(nfd, composed, strict=True) if result == whole]
    bases = release.normalized(typed("NFC"), (nfd[whole][:-1] for whole in stable))
    return {base + nfd[whole][-1]: whole for base, whole in zip(bases, stable, strict=True)}


def combining_tables(release: Release, nfd: Mapping[str, str]) -> dict[str, Table]:
    """Finds each mark's combining class from how NFD orders it against reference marks."""

    def swapped(characters: Sequence[str], *, before: str = "", after: str = "") -> CharSet:
        pairs = [before + character + after for character in characters]
        results = release.normalized(typed("NFD"), pairs)
        return CharSet.of(compress(characters, map(str.__ne__, pairs, results)))

    highest, lowest = "\u0345", "\u0334"
    whole = [c for c in EVERYTHING if c not in nfd and ord(c) not in SYLLABLES]
    marks = list(swapped(whole, before=highest) | swapped(whole, after=lowest))
    references = {unicodedata.combining(mark): mark for mark in marks}
    classes = {
        number: CharSet.of(marks) - swapped(marks, before=mark) - swapped(marks, after=mark)
        for number, mark in sorted(references.items())
        if number
    }
    if sorted(mark for members in classes.values() for mark in members) != marks:
        raise SystemExit("The library has a class of marks that this Python does not know.")
    return {f"combining/{number}": members for number, members in classes.items()}


def script_tables(release: Release) -> dict[str, Table]:
    """Sorts the characters into scripts, each named by its first member."""

    def counts(texts: Iterable[str]) -> list[int]:
        return release.piece_counts(typed("UnicodeScripts"), texts)

    known = list(compress(EVERYTHING, counts(EVERYTHING)))  # one with no script is dropped
    runs = [[known[0]]]
    for character, count in zip(known[1:], counts(map("".join, pairwise(known))), strict=True):
        if count > 1:
            runs.append([])
        runs[-1].append(character)
    tables: dict[str, Table] = {}
    while runs:
        first = runs[0][0]
        alike = [count == 1 for count in counts(first + run[0] for run in runs)]
        tables[f"script/{ord(first):X}"] = CharSet.of(c for r in compress(runs, alike) for c in r)
        runs = [run for run, is_alike in zip(runs, alike, strict=True) if not is_alike]
    return tables


def component_tables(release: Release) -> dict[str, Table]:
    nfd, nfkd = changes(release, typed("NFD")), changes(release, typed("NFKD"))
    return {
        "lowercase": changes(release, typed("Lowercase")),
        "marks": deleted_by(release, typed("StripAccents")),
        "bert_accents": deleted_by(release, bert(strip_accents=True)) - CharSet.of(nfd),
        "bert_controls": deleted_by(release, bert(clean_text=True)),
        "punctuation": cut_off_by(release, typed("Punctuation", behavior="Isolated")),
        "digits": cut_off_by(release, typed("Digits", individual_digits=False)),
        "single_word": single_word_table(release),
        "word": SCALARS - cut_off_by(release, typed("Whitespace")) - WHITESPACE,
        "nfd": nfd,
        "nfkd": {whole: parts for whole, parts in nfkd.items() if parts != nfd.get(whole)},
        "compositions": compositions(release, nfd),
        **combining_tables(release, nfd),
        **script_tables(release),
    }


def codes(text: str) -> str:
    return ",".join(f"{ord(character):X}" for character in text)


def spelled(table: Table) -> str:
    if isinstance(table, CharSet):
        return str(table)
    return " ".join(f"{codes(key)}:{codes(value)}" for key, value in table.items())


def spelled_as_changes(old: Table, new: Table) -> str:
    if isinstance(old, CharSet) and isinstance(new, CharSet):
        added, removed = str(new - old), str(old - new)
    else:
        assert isinstance(old, dict)
        assert isinstance(new, dict)
        added = spelled({key: value for key, value in new.items() if old.get(key) != value})
        removed = " ".join(codes(key) for key in old if key not in new)
    return f"+{added} -{removed}" if removed else f"+{added}"


def overlay(old: Mapping[str, Table], new: Mapping[str, Table]) -> dict[str, str]:
    """Returns the tables that differ, each in full or as changes, whichever is shorter."""
    spellings = dict.fromkeys(sorted(old.keys() - new.keys()), "")
    for name, table in new.items():
        if name not in old:
            spellings[name] = spelled(table)
        elif spelled(table) != spelled(old[name]):
            spellings[name] = min(spelled(table), spelled_as_changes(old[name], table), key=len)
    return spellings


def write(name: str, spellings: Mapping[str, str]) -> None:
    (TABLES / f"{name}.json").write_text(json.dumps(spellings, indent=0) + "\n", encoding="ascii")


def main() -> None:
    old, new = component_tables(OLD), component_tables(NEW)
    spellings = {name: spelled(table) for name, table in old.items()}
    if spellings["single_word"] == spellings["word"]:
        spellings["single_word"] = "=word"
    write("components-0.23", spellings)
    write("components-1.0", overlay(old, new))


if __name__ == "__main__":
    main()
