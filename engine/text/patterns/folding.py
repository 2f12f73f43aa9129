"""Case folding for `(?i)`, from the library's tables and never from Python's own."""

from collections.abc import Iterator
from functools import cache

from tokenloupe.engine.text.charset import CharSet
from tokenloupe.engine.text.unicode import UnicodeTables


def with_case_variants(members: CharSet, tables: UnicodeTables) -> CharSet:
    """Adds every character that differs from one of `members` only in case."""
    families = _case_families(tables)
    is_small = sum(last - first for first, last in members.ranges) < len(families)
    cased = members if is_small else (letter for letter in families if letter in members)
    return members | CharSet.of("".join(families.get(letter, "") for letter in cased))


@cache
def _case_families(tables: UnicodeTables) -> dict[str, str]:
    families = (first + others for first, others in tables.map("same_case").items())
    return {letter: family for family in families for letter in family}


def full_folds(text: str, tables: UnicodeTables) -> Iterator[tuple[str, str]]:
    """Yields the parts of `text`, each with the letters that fold to it: `("ss", "ßẞ")`."""
    long_folds, letters_folding_to = tables.map("long_folds"), _letters_folding_to(tables)
    folded = text.translate(_short_folds(tables))
    position = 0
    while position < len(text):
        runs = (folded[position : position + length] for length in (3, 2))
        run = next((run for run in runs if run in letters_folding_to), text[position])
        part = long_folds.get(run, run)
        yield part, letters_folding_to.get(part, "")
        position += len(run)


@cache
def _letters_folding_to(tables: UnicodeTables) -> dict[str, str]:
    letters: dict[str, str] = {}
    for letter, folded in tables.map("long_folds").items():
        letters[folded] = letters.get(folded, "") + letter
    return letters


@cache
def _short_folds(tables: UnicodeTables) -> dict[int, str]:
    """Maps `S` and `ſ` to `s`, and likewise for each letter of a multi-letter fold."""
    families, folded = _case_families(tables), set("".join(_letters_folding_to(tables)))
    return {ord(other): letter for letter in folded for other in families.get(letter, "")}
