"""Reads a small corpus into memory, and gives the built-in one."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from pathlib import Path

from tokenloupe.engine.corpus.columns import (
    MAX_COLUMNS,
    NO_TEXT,
    TOO_MANY_COLUMNS,
    default_column,
    default_column_note,
    listed,
    missing_column,
    no_text_column,
    skipped_rows_note,
)
from tokenloupe.engine.corpus.tables import LOOKAHEAD, Table, open_table
from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.files import File
from tokenloupe.engine.limits import CORPUS_FILE
from tokenloupe.engine.schema.document import lone_surrogate

MAX_ROWS = 100_000
MAX_ROW_CHARACTERS = 100_000

TextCells = dict[str, str]


@dataclass(frozen=True)
class Corpus:
    """The texts of one column. Empty rows are left out, and the others keep their numbers."""

    rows: tuple[str, ...] = field(repr=False)
    numbers: tuple[int, ...] = field(default=(), repr=False)  # from 1, below any header
    columns: tuple[str, ...] = ()  # all that the file has
    column: str | None = None
    notes: tuple[str, ...] = ()  # what was assumed or left out


@dataclass(frozen=True, eq=False)
class CorpusFile:
    """A file's rows, before a column is chosen."""

    records: Sequence[tuple[int, TextCells]] = field(repr=False)  # those not empty, with numbers
    columns: tuple[str, ...]  # none in a plain text file
    default_column: str | None  # None if no column looks like text
    notes: tuple[str, ...]

    def corpus(self, column: str | None = None) -> Corpus:
        """Returns the texts of this column, or of the default one."""
        notes = list(self.notes)
        if column is None:
            column = self.default_column
            if column is None and self.columns:
                raise TokenizerError(no_text_column(self.columns))
            if column is not None and len(self.columns) > 1:
                notes.append(default_column_note(column))
        elif self.columns and column not in self.columns:
            raise TokenizerError(missing_column(column, self.columns, with_text=True))
        key = column or ""
        rows = {number: record[key] for number, record in self.records if record.get(key)}
        if problem := _problem(rows):
            others = f" The columns are {listed(self.columns)}." if len(self.columns) > 1 else ""
            raise TokenizerError(problem + others)
        if self.columns and (skipped := self.records[-1][0] - len(rows)):
            notes.append(skipped_rows_note(skipped))
        return Corpus(tuple(rows.values()), tuple(rows), self.columns, column, tuple(notes))


@cache
def built_in_file() -> File:
    """Returns model-written sentences in a dozen languages, with some code and numbers."""
    groups = json.loads((Path(__file__).parent / "sentences.json").read_text(encoding="utf-8"))
    rows = ({"text": text, "language": name} for name in groups for text in groups[name])
    return File("built-in.jsonl", "\n".join(map(json.dumps, rows)).encode())


@cache
def built_in_corpus() -> Corpus:
    """Returns the texts of `built_in_file`."""
    return Corpus(tuple(json.loads(line)["text"] for line in built_in_file().data.splitlines()))


def read_corpus(
    data: bytes, name: str = "", column: str | None = None, encoding: str | None = None
) -> Corpus:
    """Reads a corpus in the format that `name` ends in. With no `column`, it picks one."""
    return read_corpus_file(data, name, column, encoding).corpus(column)


def read_corpus_file(
    data: bytes, name: str = "", column: str | None = None, encoding: str | None = None
) -> CorpusFile:
    """Reads every column. `column` is only a hint that there is a header with that name."""
    CORPUS_FILE.check(len(data))
    with open_table(File(name, data), column, encoding, len(data) + LOOKAHEAD) as table:
        filled, notes = _filled(table), table.notes
        records = list(islice(filled, MAX_ROWS))
        if next(filled, None):
            notes.append(f"Only the first {MAX_ROWS:,} rows are used, which is Tokenloupe's limit.")
    columns: dict[str, list[str]] = {}
    for _, record in records if table.has_columns else ():
        for key, value in record.items():
            cells = columns.setdefault(key, [])
            if value:
                cells.append(value)
    if len(columns) > MAX_COLUMNS:
        raise TokenizerError(TOO_MANY_COLUMNS)
    return CorpusFile(records, tuple(columns), default_column(columns), tuple(notes))


def _filled(table: Table) -> Iterator[tuple[int, TextCells]]:
    """Yields the text cells of each row that has any, with its number."""
    size = 0
    for number, record in enumerate(table.records, 1):
        cells = {name: value for name, value in record.items() if isinstance(value, str)}
        size += sum(map(len, cells.values())) or 1
        CORPUS_FILE.check(size)  # a compressed file holds more than its own size
        if any(cells.values()):
            yield number, cells


def _problem(rows: Mapping[int, str]) -> str | None:
    """Returns why these rows cannot be used, or None if they can."""
    for number, row in rows.items():
        if len(row) > MAX_ROW_CHARACTERS:
            return (
                f"Row {number:,} has {len(row):,} characters, and Tokenloupe's limit for a row is "
                f"{MAX_ROW_CHARACTERS:,}. Split it into shorter ones."
            )
        if half := lone_surrogate(row):
            return (
                f"Row {number:,} holds \\u{ord(half[0]):04x}, half of a surrogate pair, which is "
                "not a character. Remove it, or add its other half."
            )
    return None if rows else NO_TEXT
