"""Splits text into extended grapheme clusters (user-perceived characters).

The rules are those of Unicode's annex 29. The classes of characters are the library's own, the same
in both releases, and `scripts/freeze_graphemes.py` reads them back from it.
"""

import re
from collections.abc import Sequence
from functools import cache
from io import StringIO

from tokenloupe.engine.text.charset import LAST_CODE_POINT, CharSet
from tokenloupe.engine.text.unicode import shared_tables

CLASSES = shared_tables("graphemes")
# Not in the extracted table: a cluster with one of these is too long to probe the library with.
_REGIONAL_INDICATORS = CharSet.parse("1F1E6-1F1FF")

# The rules run over a copy of the text in which each character is the letter of its class.
_LETTERS = {
    "Control": "c",
    "Prepend": "p",
    "SpacingMark": "s",
    "Extend": "e",
    "Linker": "k",  # a virama, which ties two consonants together
    "ZWJ": "z",
    "ZWNJ": "j",
    "Consonant": "C",
    "Pictographic": "P",
    "L": "L",  # Hangul's leading consonants, vowels and trailing consonants
    "V": "V",
    "T": "T",
    "LV": "W",  # and its syllables of two and of three letters
    "LVT": "X",
}
_CLUSTER = re.compile(
    r"""
    - [sekzj]* | [CWX] (?![sekzjVT])    # a shortcut for the common cases
    | rn | [rnc]
    | p* (?: L* (?: V+ | WV* | X ) T* | L+ | T+
           | RR
           | P (?: [ekj]* zP )*
           | C (?: [ez]* k [ekz]* C )*
           | [^rnc]
         ) [sekzj]*
    """,
    re.VERBOSE,
)


def graphemes(text: str) -> Sequence[str]:
    letters = text.translate(_class_letters())
    if not letters.strip("-cnCPWX"):  # no two of these ever join, and most texts have no other
        return text
    return list(map(StringIO(text, newline="").read, map(len, _CLUSTER.findall(letters))))


@cache
def _class_letters() -> bytearray:
    """Returns the class letter of each code point, or `-` if it has no class."""
    letters = bytearray(b"-" * (LAST_CODE_POINT + 1))
    sets = {letter: CLASSES.set(name) for name, letter in _LETTERS.items()}
    sets |= {"r": CharSet.of("\r"), "n": CharSet.of("\n"), "R": _REGIONAL_INDICATORS}
    for letter, members in sets.items():
        for first, last in members.ranges:
            letters[first : last + 1] = letter.encode() * (last + 1 - first)
    return letters
