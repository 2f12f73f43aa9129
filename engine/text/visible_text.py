"""Spells text so that nothing in it is invisible, for pages, tables, messages and terminals."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator
from functools import lru_cache

import regex

_SIGNS = {" ": "·", "\n": "↵", "\t": "⇥", "\r": "␍"}
_SHORT_NAMES = {
    "\u00a0": "NBSP",
    "\u00ad": "SHY",
    "\u200b": "ZWSP",
    "\u200c": "ZWNJ",
    "\u200d": "ZWJ",
    "\u200e": "LRM",
    "\u200f": "RLM",
    "\ufe0e": "VS15",
    "\ufe0f": "VS16",
    "\ufeff": "BOM",
}
_UNSEEN = r"[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]"
_NEEDS_STAND_IN = regex.compile(rf"{_UNSEEN}|(?<=^|{_UNSEEN})\p{{M}}")
_UNSEEN_EXCEPT_SPACE = regex.compile(rf"(?! ){_UNSEEN}")
_SCRIPT_MARK = regex.compile(rf"(?!{_UNSEEN}|\p{{Script=Inherited}})\p{{M}}")
_STRAY_BYTES = range(0xDC80, 0xDD00)  # how `errors="surrogateescape"` keeps bytes in a string


def visible_parts(text: str) -> Iterator[tuple[str, bool]]:
    """Stretches of the visible spelling, each with whether it is a stand-in."""
    position = 0
    for match in _NEEDS_STAND_IN.finditer(text, concurrent=False):
        if position < match.start():
            yield text[position : match.start()], False
        yield _stand_in(match[0]), True
        position = match.end()
    if position < len(text):
        yield text[position:], False


def visible(text: str) -> str:
    """`"a b\\u200d"` is spelled `a·b⟨ZWJ⟩`."""
    return "".join(part for part, _ in visible_parts(text))


def printable(text: str) -> str:
    """For running prose: spaces stay, and anything else unseen gets its stand-in."""
    return _UNSEEN_EXCEPT_SPACE.sub(lambda match: _stand_in(match[0]), text, concurrent=False)


def quoted(text: str, limit: int = 40) -> str:
    """A user's string, fit to stand in a message."""
    lone_mark = bool(text) and unicodedata.category(text[0]).startswith("M")
    shown = printable(text[:limit]) + "…" * (len(text) > limit)
    return f'"{"◌" * lone_mark}{shown}"'


def not_a_formula(text: str) -> str:
    """For CSV. An apostrophe gets one too, so that removing the first gives the text back."""
    is_risky = text.startswith(("'", "\t", "\r", "\n")) or text.lstrip().startswith(tuple("=+-@"))
    return "'" + text if is_risky else text


@lru_cache(4096)
def character_name(character: str) -> str:
    return f"U+{ord(character):04X} {unicodedata.name(character, '')}".rstrip()


def is_script_mark(character: str) -> bool:
    """True for a mark that is part of its script's spelling, as a Devanagari vowel sign is."""
    return _SCRIPT_MARK.match(character, concurrent=False) is not None


def _stand_in(character: str) -> str:
    code = ord(character)
    if character in _SIGNS:
        return _SIGNS[character]
    if code in _STRAY_BYTES:
        return f"⟨{code - 0xDC00:02X}⟩"
    if _UNSEEN_EXCEPT_SPACE.match(character, concurrent=False):
        return f"⟨{_SHORT_NAMES.get(character, f'U+{code:04X}')}⟩"
    return "◌" + character
