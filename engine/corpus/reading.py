"""Reads a corpus: lines of text, or one column of a CSV or JSON Lines file."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from pathlib import Path, PurePath
from typing import Any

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
MAX_HEADER_CHARACTERS = 10_000
MAX_TITLE_LINES = 10

_USUAL_COLUMNS = ("text", "sentence", "content")

Record = dict[str, str]


@dataclass(frozen=True)
class Corpus:
    rows: tuple[str, ...] = field(repr=False)
    columns: tuple[str, ...] = ()  # those that hold text; none in a plain text file
    column: str | None = None
    notes: tuple[str, ...] = ()  # what was assumed or left out


@cache
def built_in_corpus() -> Corpus:
    """Returns model-written sentences in a dozen languages, with some code and numbers."""
    groups = json.loads((Path(__file__).parent / "sentences.json").read_text(encoding="utf-8"))
    return Corpus(tuple(row for rows in groups.values() for row in rows))


def read_corpus(
    data: bytes, name: str = "", column: str | None = None, encoding: str | None = None
) -> Corpus:
    """Reads a corpus in the format that `name` ends in. With no `column`, it picks one."""
    CORPUS_FILE.check(len(data))
    text, how_read = decode_file(data, encoding)
    suffix, notes = PurePath(name).suffix.lower(), [how_read] if how_read else []
    if suffix in (".csv", ".tsv"):
        source = _csv_records(_without_title(text, suffix, notes), suffix)
    elif suffix in (".jsonl", ".ndjson"):
        source = _json_records(text)
    elif column is None:
        source = ({"": line} for line in _lines(text) if line)
    else:
        raise TokenizerError("A plain text file has no columns. Use a .csv, .tsv or .jsonl file.")
    records = list(islice(source, MAX_ROWS))
    if next(source, None) is not None:
        notes.append(f"Only the first {MAX_ROWS:,} rows are used, which is Tokenloupe's limit.")
    columns, column, rows = _from_column(records, column, notes)
    if suffix not in (".csv", ".tsv", ".jsonl", ".ndjson"):
        columns, column = (), None
    if not rows:
        raise TokenizerError("The corpus has no text. Use a file with one text in each row.")
    for number, row in enumerate(rows, 1):
        if len(row) > MAX_ROW_CHARACTERS:
            raise TokenizerError(
                f"Row {number:,} has {len(row):,} characters, and Tokenloupe's limit for a row is "
                f"{MAX_ROW_CHARACTERS:,}. Cut it into shorter ones."
            )
        if half := lone_surrogate(row):
            raise TokenizerError(
                f"Row {number:,} holds \\u{ord(half[0]):04x}, half of a surrogate pair, which is "
                "not a character. Remove it, or add its other half."
            )
    return Corpus(tuple(rows), columns, column, tuple(notes))


def _lines(text: str) -> Iterator[str]:
    """Yields the lines. Unlike `splitlines`, it does not split at U+2028 and the like."""
    return (line.removesuffix("\n") for line in io.StringIO(text, newline=None))


def _from_column(
    records: list[Record], column: str | None, notes: list[str]
) -> tuple[tuple[str, ...], str | None, list[str]]:
    sizes: Counter[str] = Counter()
    for record in records:
        sizes.update({key: len(value) for key, value in record.items()})
    if len(sizes) > MAX_COLUMNS:
        raise TokenizerError(f"The corpus has over {MAX_COLUMNS:,} columns. Keep only the text.")
    if not sizes:
        return (), None, []
    if column is None:
        usual = (key for key in sizes if key.lower() in _USUAL_COLUMNS and sizes[key])
        column = next(usual, max(sizes, key=sizes.__getitem__))
        if len(sizes) > 1:
            notes.append(f"The column {quoted(column)} is used as the text.")
    elif column not in sizes:
        others = f"It has {join_and(list(map(quoted, sizes)), 12)}.{did_you_mean(column, sizes)}"
        raise TokenizerError(f"The corpus has no column {quoted(column)} with text. {others}")
    rows = [record[column] for record in records if record.get(column)]
    if skipped := len(records) - len(rows):
        notes.append(f"Left out: {count(skipped, 'row')} with no text in that column.")
    return tuple(sizes), column, rows


def _without_title(text: str, suffix: str, notes: list[str]) -> str:
    """Blanks any title lines above the header, so that the other lines keep their numbers."""
    first: list[str] = []
    lines = io.StringIO(text, newline="")
    for number, line in enumerate(islice(lines, MAX_TITLE_LINES + 1)):
        start = line[:MAX_HEADER_CHARACTERS]
        split = next(csv.reader([start], **_dialect(start, suffix)), [])
        cells = [name for cell in split if (name := cell.strip(' "').lower())]
        first = first or cells
        if not set(cells).isdisjoint(_USUAL_COLUMNS):
            if len(cells) <= len(first):
                break
            notes.append(f"Skipped as a title: {count(number, 'line')} above the columns' names.")
            return "\n" * number + line + lines.read()
    return text


def _dialect(line: str, suffix: str) -> dict[str, Any]:
    if suffix == ".tsv":  # quotation marks in a TSV are usually literal
        return {"delimiter": "\t", "quoting": csv.QUOTE_NONE}
    return {"delimiter": max(",;\t", key=re.sub('"[^"]*"', "", line).count)}


def _csv_records(text: str, suffix: str) -> Iterator[Record]:
    """Yields the rows. The first line gives the column names and the delimiter."""
    dialect = _dialect(next(filter(None, _lines(text)), ""), suffix)
    reader = csv.reader(io.StringIO(text, newline=""), strict=True, **dialect)
    try:
        names = next(filter(None, reader), [])
        if len(set(names)) < len(names):
            names = [f"{name} ({number})" for number, name in enumerate(names, 1)]
        for cells in filter(None, reader):
            if len(cells) > len(names):
                raise csv.Error(f"it has {len(cells):,} cells, and the first has {len(names):,}")
            yield dict(zip(names, cells, strict=False))
    except csv.Error as error:
        if "field limit" in str(error):
            raise TokenizerError(
                f"By line {reader.line_num:,} of the corpus, a cell has over "
                f"{csv.field_size_limit():,} characters. Shorten it, or close its quotation mark."
            ) from None
        raise TokenizerError(
            f"Line {reader.line_num:,} of the corpus cannot be read as CSV: {error}. Check its "
            "quotation marks, or end the file's name in .txt to use whole lines."
        ) from None


def _json_records(text: str) -> Iterator[Record]:
    for number, line in enumerate(_lines(text), 1):
        if not line.strip():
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
