"""Detects the main script (writing system) of a text."""

from collections import Counter
from string import ascii_letters

import regex

NO_LETTERS = "No letters"
OTHER = "Other"

_NAMES = (
    *("Latin", "Cyrillic", "Greek", "Arabic", "Hebrew", "Devanagari", "Bengali", "Tamil", "Telugu"),
    *("Gujarati", "Gurmukhi", "Kannada", "Malayalam", "Sinhala", "Thai", "Lao", "Khmer", "Myanmar"),
    *("Tibetan", "Georgian", "Armenian", "Ethiopic", "Hangul", "Han"),
)
_RUNS = regex.compile(
    "|".join(rf"(?P<{name}>\p{{Script={name}}}+)" for name in _NAMES)
    + rf"|(?P<Japanese>[\p{{Script=Hiragana}}\p{{Script=Katakana}}ー]+)|(?P<{OTHER}>\p{{L}})"
)


_NOT_LETTERS = bytes(byte for byte in range(128) if chr(byte) not in ascii_letters)
_scripts = ["Latin", "Han", "Japanese"]  # a script's code is its index; others join as they occur
_HAN, _JAPANESE = "\1", "\2"


class _ScriptCodes(dict[int, int | None]):
    """A table for `str.translate`, from a letter to its script's code."""

    def __missing__(self, character: int) -> int | None:
        script = _count_letters(chr(character))
        if script not in _scripts:
            _scripts.append(script)
        self[character] = code = None if script == NO_LETTERS else _scripts.index(script)
        return code


_CODES = _ScriptCodes()


def main_script(text: str) -> str:
    """Returns the script with the most letters. Han counts as Japanese if there is also kana."""
    ascii_part = text.encode("ascii", "ignore")
    if len(ascii_part.translate(None, _NOT_LETTERS)) > len(text) - len(ascii_part):
        return "Latin"
    codes = text.translate(_CODES)
    if not codes:
        return NO_LETTERS
    if _JAPANESE in codes:
        codes = codes.replace(_HAN, _JAPANESE)
    middle = codes[len(codes) // 2]
    return _scripts[ord(middle)] if 2 * codes.count(middle) > len(codes) else _count_letters(text)


def _count_letters(text: str) -> str:
    """Gives `main_script` by the plain method, which is needed where no script has a majority."""
    letters: Counter[str] = Counter()
    for run in _RUNS.finditer(text, concurrent=False):
        letters[run.lastgroup or OTHER] += len(run[0])
    if "Japanese" in letters:
        letters["Japanese"] += letters.pop("Han", 0)
    return letters.most_common(1)[0][0] if letters else NO_LETTERS
