"""Takes off what people and editors put round JSON.

It is blanked out and not cut, so that the line and column in a message are still those of the file.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from tokenloupe.engine.limits import MAX_JSON_VALUES
from tokenloupe.engine.text.visible_text import quoted

_OPENING = re.compile(r"^[ \t]*\{", re.MULTILINE)
_FENCE = re.compile(r"^[ \t]*(?:```|~~~).*$", re.MULTILINE)
_STRING = r'"(?:[^"\\\n]++|\\.)*+"?'
_COMMENT = re.compile(rf"{_STRING}|(//[^\n]*|/\*(?s:.*?)(?:\*/|\Z))")
_TRAILING_COMMA = re.compile(rf"{_STRING}|[\[{{]\s*+,|(,)(?=\s*+[\]}}])")
_LONGEST_TITLE = 1_000_000
_MAX_MATCHES = 2 * MAX_JSON_VALUES  # a key and a value each; more cannot be JSON within the limit
_BLANKS = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))


def peeled(text: str) -> Iterator[tuple[str, str]]:
    """Each time that a layer comes off: the text so far, and a sentence on what it was."""
    opening = _OPENING.search(text, 0, _LONGEST_TITLE)
    if opening and text.lstrip()[0] not in '["' and (before := text[: opening.start()].strip()):
        fence = _FENCE.search(text, opening.start()) if _FENCE.search(before) else None
        end = fence.start() if fence else len(text)
        if fence:
            note = "The JSON is inside a Markdown fence, and all that is outside it was skipped."
        else:
            note = f"The text before the JSON, {quoted(before)}, was taken for a title and skipped."
        text = _blank(text[: opening.start()]) + text[opening.start() : end]
        yield text, note
    for pattern, name in ((_COMMENT, "comments"), (_TRAILING_COMMA, "trailing commas")):
        cleaned = pattern.sub(_blank_unless_string, text, _MAX_MATCHES)
        if cleaned != text:
            text = cleaned
            yield text, f"The JSON has {name}, which were skipped."


def _blank_unless_string(match: re.Match[str]) -> str:
    return _blank(match[0]) if match[1] else match[0]


def _blank(text: str) -> str:
    return text.encode("ascii", errors="replace").translate(_BLANKS).decode()
