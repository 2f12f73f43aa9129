"""Finds the column that holds the text, and words the messages about columns."""

import re
from collections.abc import Mapping, Sequence

from tokenloupe.engine.schema.field_reader import did_you_mean
from tokenloupe.engine.text.visible_text import quoted
from tokenloupe.engine.wording import count, join_and

MAX_COLUMNS = 1000
NO_TEXT = "The corpus has no text. Use a file with one text in each row."
TOO_MANY_COLUMNS = f"The corpus has over {MAX_COLUMNS:,} columns. Keep only the text."

PREFERRED_NAMES = ("text", "sentence", "content")
TEXT_NAMES = frozenset(
    (
        *PREFERRED_NAMES,
        *("answer", "body", "comment", "description", "feedback", "message"),
        *("prompt", "question", "response", "review", "tweet"),
    )
)

MIN_CODE_LENGTH = 6  # shorter ones may be text, as the chess move e2e4 is

_ID_NAME = re.compile(r"(?i:(.*[\W_])?(id|idx|index|uuid|guid)|unnamed: \d+|#)|.*[a-z]I[dD]")
_NUMBER = re.compile(r"[-+]?\d[\d.,]*")


def normal_name(name: str) -> str:
    return name.strip().lower()


def listed(names: Sequence[str]) -> str:
    return join_and(list(map(quoted, names)), 12) if names else ""


def no_text_column(names: Sequence[str]) -> str:
    return f"No column seems to hold text. Choose one of {listed(names)}."


def missing_column(name: str, names: Sequence[str], *, with_text: bool) -> str:
    missing = f"The corpus has no column {quoted(name)}{' with text' if with_text else ''}."
    return f"{missing} It has {listed(names)}.{did_you_mean(name, names)}" if names else missing


def default_column_note(name: str) -> str:
    return f"The column {quoted(name)} is used as the text."


def skipped_rows_note(rows: int) -> str:
    return f"Left out: {count(rows, 'row')} with no text in that column."


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell.strip()))


def default_column(columns: Mapping[str, Sequence[str]]) -> str | None:
    """Returns the column most likely to be the text, or None if all are empty or hold IDs.

    `columns` maps each name to its cells that are not empty.
    """

    def holds_ids(name: str) -> bool:
        all_codes = len(columns) > 1 and all(map(_is_code, columns[name]))
        return all_codes or bool(_ID_NAME.fullmatch(name.strip()))

    filled = [name for name in columns if columns[name]]
    preferred = next((name for name in filled if normal_name(name) in PREFERRED_NAMES), None)
    others = (name for name in filled if not holds_ids(name))
    return preferred or max(others, key=lambda name: sum(map(len, columns[name])), default=None)


def _is_code(cell: str) -> bool:
    """Returns whether a cell looks like a number, a timestamp, a hash or `doc_17`."""
    if not (cell.isascii() and any(map(str.isdigit, cell))):
        return False
    is_one_long_word = len(cell) >= MIN_CODE_LENGTH and len(cell.split(maxsplit=1)) == 1
    return is_one_long_word or not any(map(str.isalpha, cell))
