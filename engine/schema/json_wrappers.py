"""Strips what is not JSON from a file: titles, Markdown fences, comments and trailing commas.

These are replaced by spaces, so that lines and columns in messages still match the file.
"""

import re
from collections.abc import Iterator

from tokenloupe.engine.limits import MAX_JSON_VALUES
from tokenloupe.engine.text.visible_text import quoted

_OPENING = re.compile(r"^[ \t]*\{", re.MULTILINE)
_FENCE = re.compile(r"^[ \t]*(?:```|~~~).*$", re.MULTILINE)
# Strings are matched too, so that what is inside them is skipped. Group 1 is the part to blank.
_STRING = r'"(?:[^"\\\n]++|\\.)*+"?'
_COMMENT = re.compile(rf"{_STRING}|(//[^\n]*|/\*(?s:.*?)(?:\*/|\Z))")
_TRAILING_COMMA = re.compile(rf"{_STRING}|[\[{{]\s*+,|(,)(?=\s*+[\]}}])")
_MAX_TITLE_LENGTH = 1_000_000
_MAX_MATCHES = 2 * MAX_JSON_VALUES  # a key and a value each; more cannot be JSON within the limit
_BLANKS = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))


def strip_wrappers(text: str) -> Iterator[tuple[str, str]]:
    """Strips one wrapper at a time. Yields the remaining text and a note on what was stripped."""
    opening = _OPENING.search(text, 0, _MAX_TITLE_LENGTH)
    if opening and text.lstrip()[0] not in '["' and (before := text[: opening.start()].strip()):
        fence = _FENCE.search(text, opening.start()) if _FENCE.search(before) else None
        end = fence.start() if fence else len(text)
        if fence:
            note = "The JSON is inside a Markdown fence. The text outside the fence was skipped."
        else:
            note = f"The text before the JSON, {quoted(before)}, was taken for a title and skipped."
        text = _blank(text[: opening.start()]) + text[opening.start() : end]
        yield text, note
    for pattern, name in ((_COMMENT, "comments"), (_TRAILING_COMMA, "trailing commas")):
        cleaned = pattern.sub(lambda m: _blank(m[0]) if m[1] else m[0], text, _MAX_MATCHES)
        if cleaned != text:
            text = cleaned
            yield text, f"The JSON has {name}, which were skipped."


def _blank(text: str) -> str:
    return text.encode("ascii", errors="replace").translate(_BLANKS).decode()
