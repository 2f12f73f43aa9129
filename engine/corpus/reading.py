"""Reads a corpus: lines of text, or one column of a CSV or JSON Lines file."""

from __future__ import annotations

import codecs
import io
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from pathlib import Path, PurePath

from tokenloupe.engine.corpus.columns import default_column
from tokenloupe.engine.corpus.delimited import delimited_records, is_tab_separated
from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.files import decode_file
from tokenloupe.engine.limits import CORPUS_FILE
from tokenloupe.engine.schema.document import lone_surrogate
from tokenloupe.engine.schema.field_reader import did_you_mean
from tokenloupe.engine.text.visible_text import quoted
from tokenloupe.engine.wording import count, join_and

MAX_ROWS = 100_000
MAX_ROW_CHARACTERS = 100_000
MAX_COLUMNS = 1000

_UTF_16_MARKS = codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE

Record = dict[str, str]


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

    records: Sequence[tuple[int, Record]] = field(repr=False)  # those not empty, with numbers
    columns: tuple[str, ...]  # none in a plain text file
    default_column: str | None  # None if no column looks like text
    notes: tuple[str, ...]

    def corpus(self, column: str | None = None) -> Corpus:
        """Returns the texts of this column, or of the default one."""
        notes = list(self.notes)
        names = join_and(list(map(quoted, self.columns)), 12) if self.columns else ""
        if column is None:
            column = self.default_column
            if column is None and self.columns:
                raise TokenizerError(f"No column seems to hold text. Choose one of {names}.")
            if column is not None and len(self.columns) > 1:
                notes.append(f"The column {quoted(column)} is used as the text.")
        elif self.columns and column not in self.columns:
            others = f"It has {names}.{did_you_mean(column, self.columns)}"
            raise TokenizerError(f"The corpus has no column {quoted(column)} with text. {others}")
        key = column or ""
        rows = {number: record[key] for number, record in self.records if record.get(key)}
        if problem := _problem(rows):
            others = f" The columns are {names}." if len(self.columns) > 1 else ""
            raise TokenizerError(problem + others)
        if self.columns and (skipped := self.records[-1][0] - len(rows)):
            notes.append(f"Left out: {count(skipped, 'row')} with no text in that column.")
        return Corpus(tuple(rows.values()), tuple(rows), self.columns, column, tuple(notes))


@cache
def built_in_corpus() -> Corpus:
    """Returns model-written sentences in a dozen languages, with some code and numbers."""
    groups = json.loads((Path(__file__).parent / "sentences.json").read_text(encoding="utf-8"))
    return Corpus(tuple(row for rows in groups.values() for row in rows))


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
    text, how_read = decode_file(data, encoding)
    suffix, notes = PurePath(name).suffix.lower(), [how_read] if how_read else []
    source, is_table = _records(text, suffix, column, notes, is_utf_16=data[:2] in _UTF_16_MARKS)
    filled = ((number, record) for number, record in enumerate(source, 1) if any(record.values()))
    records = list(islice(filled, MAX_ROWS))
    if next(filled, None):
        notes.append(f"Only the first {MAX_ROWS:,} rows are used, which is Tokenloupe's limit.")
    columns: dict[str, list[str]] = {}
    for _, record in records if is_table else ():
        for key, value in record.items():
            cells = columns.setdefault(key, [])
            if value:
                cells.append(value)
    if len(columns) > MAX_COLUMNS:
        raise TokenizerError(f"The corpus has over {MAX_COLUMNS:,} columns. Keep only the text.")
    return CorpusFile(records, tuple(columns), default_column(columns), tuple(notes))


def _records(
    text: str, suffix: str, column: str | None, notes: list[str], *, is_utf_16: bool
) -> tuple[Iterator[Record], bool]:
    """Returns a record for each row, and whether the file has columns."""
    if suffix in (".csv", ".tsv"):
        return delimited_records(text, "\t" if suffix == ".tsv" else None, column, notes), True
    if suffix in (".jsonl", ".ndjson"):
        return _json_records(text), True
    if is_tab_separated(text):
        if is_utf_16 or column is not None:  # spreadsheets save "Unicode text" as UTF-16
            notes.append("The file is read as a tab-separated table.")
            return delimited_records(text, "\t", column, notes), True
        notes.append("Whole lines are used, with their tabs. For a table, end the name in .tsv.")
    if column is not None:
        raise TokenizerError("A plain text file has no columns. Use a .csv, .tsv or .jsonl file.")
    return ({"": line} for line in _lines(text)), False


def _problem(rows: Mapping[int, str]) -> str | None:
    """Says why these rows cannot be used, if they cannot."""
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
    return None if rows else "The corpus has no text. Use a file with one text in each row."


def _lines(text: str) -> Iterator[str]:
    """Yields the lines. Unlike `splitlines`, it does not split at U+2028 and the like."""
    return (line.removesuffix("\n") for line in io.StringIO(text, newline=None))


def _json_records(text: str) -> Iterator[Record]:
    for number, line in enumerate(_lines(text), 1):
        if not line.strip():
            yield {}
            continue
        if len(line) > 10 * MAX_ROW_CHARACTERS:
            raise TokenizerError(f"Line {number:,} of the corpus is too long. Put one row on each.")
        try:
            value = json.loads(line)
        except (ValueError, RecursionError):
            value = None
        if not isinstance(value, dict | str):
            raise TokenizerError(
                f"Line {number:,} of the corpus is {quoted(line)}, but JSON Lines needs one object "
                "or string on each line."
            )
        members = value.items() if isinstance(value, dict) else [("text", value)]
        yield {key: each for key, each in members if isinstance(each, str)}
