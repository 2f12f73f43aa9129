"""Detects the main script (writing system) of a text."""

from collections import Counter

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


def main_script(text: str) -> str:
    """Returns the script with the most letters. Han counts as Japanese if there is also kana."""
    letters: Counter[str] = Counter()
    for run in _RUNS.finditer(text, concurrent=False):
        letters[run.lastgroup or OTHER] += len(run[0])
    if "Japanese" in letters:
        letters["Japanese"] += letters.pop("Han", 0)
    return letters.most_common(1)[0][0] if letters else NO_LETTERS
