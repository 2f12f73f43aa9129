"""Tells a column of text from one of IDs, by its name and its values."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

PREFERRED_NAMES = ("text", "sentence", "content")
TEXT_NAMES = frozenset(
    (
        *PREFERRED_NAMES,
        *("answer", "body", "comment", "description", "feedback", "message"),
        *("prompt", "question", "response", "review", "tweet"),
    )
)

_ID_NAME = re.compile(r"(?i:(.*[\W_])?(id|idx|index|uuid|guid)|unnamed: \d+|#)|.*[a-z]I[dD]")
_NUMBER = re.compile(r"[-+]?\d[\d.,]*")


def normal_name(name: str) -> str:
    return name.strip().lower()


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell.strip()))


def default_column(columns: Mapping[str, Sequence[str]]) -> str | None:
    """Returns the column most likely to be the text, or None if all are empty or hold IDs.

    `columns` maps each name to its cells that are not empty.
    """

    def holds_ids(name: str) -> bool:
        all_numbers = len(columns) > 1 and all(map(is_number, columns[name]))
        return all_numbers or bool(_ID_NAME.fullmatch(name.strip()))

    def rank(name: str) -> tuple[bool, int]:
        return not all(map(_is_code, columns[name])), sum(map(len, columns[name]))

    filled = [name for name in columns if columns[name]]
    preferred = next((name for name in filled if normal_name(name) in PREFERRED_NAMES), None)
    return preferred or max((n for n in filled if not holds_ids(n)), key=rank, default=None)


def _is_code(cell: str) -> bool:
    """Returns whether a cell looks like `doc_17`, a hash or a timestamp."""
    has_words = len(cell.split(maxsplit=1)) > 1 and any(map(str.isalpha, cell))
    return cell.isascii() and not has_words and any(map(str.isdigit, cell))
