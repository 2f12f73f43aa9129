"""Makes invisible characters visible, for pages, tables, messages and terminals."""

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
_INVISIBLE = r"[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]"
_NEEDS_PLACEHOLDER = regex.compile(rf"{_INVISIBLE}|(?<=^|{_INVISIBLE})\p{{M}}")
_INVISIBLE_NOT_SPACE = regex.compile(rf"(?! ){_INVISIBLE}")
_SCRIPT_MARK = regex.compile(rf"(?!{_INVISIBLE}|\p{{Script=Inherited}})\p{{M}}")
_STRAY_BYTES = range(0xDC80, 0xDD00)  # how `errors="surrogateescape"` keeps bytes in a string


def visible_parts(text: str) -> Iterator[tuple[str, bool]]:
    """Yields the parts of `visible(text)`, each with whether it is a placeholder."""
    position = 0
    for match in _NEEDS_PLACEHOLDER.finditer(text, concurrent=False):
        if position < match.start():
            yield text[position : match.start()], False
        yield _placeholder(match[0]), True
        position = match.end()
    if position < len(text):
        yield text[position:], False


def visible(text: str) -> str:
    """Replaces invisible characters with placeholders: `"a b\\u200d"` becomes `a·b⟨ZWJ⟩`."""
    return "".join(part for part, _ in visible_parts(text))


def printable(text: str) -> str:
    """Replaces invisible characters like `visible`, but keeps spaces."""
    return _INVISIBLE_NOT_SPACE.sub(lambda match: _placeholder(match[0]), text, concurrent=False)


def quoted(text: str, limit: int = 40) -> str:
    """Quotes and shortens a user's string for use in a message."""
    base = "◌" if text and unicodedata.category(text[0]).startswith("M") else ""
    ellipsis = "…" if len(text) > limit else ""
    return f'"{base}{printable(text[:limit])}{ellipsis}"'


def escape_formula(text: str) -> str:
    """Escapes a CSV formula with a leading `'`. A leading `'` is escaped too, to be reversible."""
    is_risky = text.startswith(("'", "\t", "\r", "\n")) or text.lstrip().startswith(tuple("=+-@"))
    return "'" + text if is_risky else text


@lru_cache(4096)
def character_name(character: str) -> str:
    return f"U+{ord(character):04X} {unicodedata.name(character, '')}".rstrip()


def is_script_mark(character: str) -> bool:
    """Returns whether this is a script's own combining mark, such as a Devanagari vowel sign."""
    return _SCRIPT_MARK.match(character, concurrent=False) is not None


def _placeholder(character: str) -> str:
    code = ord(character)
    if character in _SIGNS:
        return _SIGNS[character]
    if code in _STRAY_BYTES:
        return f"⟨{code - 0xDC00:02X}⟩"
    if _INVISIBLE_NOT_SPACE.match(character, concurrent=False):
        return f"⟨{_SHORT_NAMES.get(character, f'U+{code:04X}')}⟩"
    return "◌" + character
