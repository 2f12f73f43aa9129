"""Reads CSV and TSV: finds the delimiter, skips a title, and names the columns."""

from __future__ import annotations

import csv
import io
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from tokenloupe.engine.corpus.columns import TEXT_NAMES, is_number, normal_name
from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.limits import MAX_TEXT_CHARACTERS
from tokenloupe.engine.wording import count, join_quoted

MAX_TITLE_ROWS = 10
SAMPLE_ROWS = 50
SAMPLE_CHARACTERS = 2**17
DELIMITERS = ",;\t"

_SEPARATOR_LINE = re.compile(r'"?sep=([^\r\n"])"?[,;\t]*(?:\r\n?|\n)', re.IGNORECASE)
_QUOTED_TSV_CELL = re.compile(r'(?:^|[\t\r\n])"')
_QUOTES_ARE_TEXT = "Quotation marks are kept as text, since they do not enclose whole cells."
_SENTENCE_ENDS = tuple(".!。！")

Row = Sequence[str]


def delimited_records(
    lines: Iterable[str],
    text: str,
    delimiter: str | None,
    column: str | None,
    notes: list[str],
    *,
    is_whole: bool,
) -> Iterator[dict[str, str]]:
    """Yields each row below the header, empty ones too. `column` helps to find the header.

    `text` is the start of `lines`, or with `is_whole`, all of them.
    """
    csv.field_size_limit(max(csv.field_size_limit(), MAX_TEXT_CHARACTERS))
    options: dict[str, Any]
    if declared := _SEPARATOR_LINE.match(text):
        # The line is blanked, so that errors give the file's own line numbers.
        lines = chain(["\n"], islice(lines, 1, None))
        text, options = text[declared.end() :], {"delimiter": declared[1]}
    elif delimiter == "\t":
        options = _tsv_options(text, notes, is_whole)
    else:
        options = {"delimiter": max(DELIMITERS, key=lambda each: _fit(text, each))}
    # A header typed as "id, text, label" shows that the space belongs to the delimiter.
    header = next(iter(_sample(text, options["delimiter"])), [])
    if len(header) > 1 and all(cell.startswith(" ") for cell in header[1:]):
        options["skipinitialspace"] = _has_known_name(header, TEXT_NAMES)
    reader = csv.reader(lines, strict=True, **options)
    try:
        sample: list[Row] = [next((row for row in reader if _width(row)), [])]
        sample_lines = [reader.line_num]
        for row in islice(reader, SAMPLE_ROWS):
            sample.append(row)
            sample_lines.append(reader.line_num)
        known = TEXT_NAMES if column is None else TEXT_NAMES | {normal_name(column)}
        if titles := _title_rows(sample, known):
            notes.append(f"Skipped as a title: {count(titles, 'line')} above the column names.")
            del sample[:titles]
        names = _take_names(sample, known, notes)
        for cells in chain(sample, reader):
            if len(cells) > len(names) and _width(cells) > len(names):
                at = sample.index(cells) - len(sample) if cells in sample else None
                raise _unreadable(
                    reader.line_num if at is None else sample_lines[at],
                    f"it has {len(cells):,} cells, and the first has {len(names):,}",
                )
            yield dict(zip(names, cells, strict=False))
    except csv.Error as error:
        raise _unreadable(reader.line_num, str(error)) from None


def is_tab_separated(text: str) -> bool:
    """Returns whether the first rows of a text all have the same number of tab-separated cells."""
    rows = _sample(text, "\t")
    widths = {len(row) for row in rows}
    return len(rows) > 1 and len(widths) == 1 and widths != {1} and any(row[0] for row in rows)


def _reader(text: str, **options: Any) -> Any:
    return csv.reader(io.StringIO(text, newline=""), **options)


def _sample(text: str, delimiter: str) -> list[Row]:
    rows = _reader(text[:SAMPLE_CHARACTERS], delimiter=delimiter)
    sample = list(islice(filter(None, rows), SAMPLE_ROWS + 1))
    return sample[:-1] if len(text) > SAMPLE_CHARACTERS else sample  # that row may be cut off


def _fit(text: str, delimiter: str) -> tuple[int, int]:
    """Scores a delimiter by how many rows it splits into equally many cells, then by the first."""
    widths = [len(row) for row in _sample(text, delimiter)] or [1]
    usual = max(widths, key=lambda width: (widths.count(width), width))
    return widths.count(usual) if usual > 1 else 0, widths[0]


def _tsv_options(text: str, notes: list[str], is_whole: bool) -> dict[str, Any]:
    """Spreadsheets and pandas quote a TSV's cells as in CSV. Other programs never quote them."""
    if "\t" not in text and re.match(r"[^\r\n]*[,;]", text):
        notes.append("The file has no tabs. If it uses commas or semicolons, end its name in .csv.")
    if _QUOTED_TSV_CELL.search(text):
        try:
            deque(_reader(text, delimiter="\t", strict=True), maxlen=0)
        except csv.Error as error:
            if is_whole or "end of data" not in str(error):  # or else the rest closes the cell
                notes.append(_QUOTES_ARE_TEXT)
                return {"delimiter": "\t", "quoting": csv.QUOTE_NONE}
        notes.append("Quotation marks around cells are read as quoting, as in CSV.")
    elif '"' in text and not is_whole:  # a program that quotes cells would have quoted that one
        notes.append(_QUOTES_ARE_TEXT)
        return {"delimiter": "\t", "quoting": csv.QUOTE_NONE}
    return {"delimiter": "\t"}


def _width(row: Row) -> int:
    """Returns the number of cells up to the last one that is not empty."""
    return max((at for at, cell in enumerate(row, 1) if cell.strip()), default=0)


def _has_known_name(row: Row, known: frozenset[str]) -> bool:
    return not known.isdisjoint(map(normal_name, row))


def _title_rows(sample: Sequence[Row], known: frozenset[str]) -> int:
    """Returns how many rows are above the header: rows that are narrower than it, or a caption."""
    top = sample[: MAX_TITLE_ROWS + 1]
    is_caption = _width(top[0]) == 1 and (
        " " in top[0][0].strip() or not any(map(_width, top[1:2]))
    )
    for at, row in enumerate(top):
        if _has_known_name(row, known):
            return at if is_caption or _width(row) > _width(top[0]) else 0
    at = max(range(len(top)), key=lambda index: _width(top[index]))
    below = [row for row in sample[at + 1 :] if _width(row)]
    is_table = sum(len(row) >= _width(top[at]) for row in below) > len(below) / 2
    if "" in top[0][1 : _width(top[0])] and len(top) > 2 and not _is_data(top[1], sample[2:]):
        return int(all(top[1]) and any(map(is_number, top[2])))  # labels for groups of columns
    is_narrow = _width(top[0]) == 1 or len(top[0]) < len(top[at])
    return at if is_narrow and is_table and not any(map(is_number, top[at])) else 0


def _is_data(first: Row, below: Sequence[Row]) -> bool:
    """Returns whether the first row has a sentence, or a number or label like those below it."""
    for at, cell in enumerate(first):
        others = [row[at] for row in below if at < len(row) and row[at].strip()]
        if is_number(cell) and others and all(map(is_number, others)):
            return True
        if cell in others or (" " in cell.strip() and cell.rstrip().endswith(_SENTENCE_ENDS)):
            return True
    return False


def _take_names(sample: list[Row], known: frozenset[str], notes: list[str]) -> Row:
    """Removes the header from `sample`, if it has one, and returns the column names."""
    if not _has_known_name(sample[0], known) and _width(sample[0]):
        if _is_data(sample[0], sample[1:]):
            notes.append("The first row looks like data, so the file is read as having no header.")
            return [f"column {number}" for number in range(1, len(sample[0]) + 1)]
        notes.append(f"The first row is read as the header, not as data: {join_quoted(sample[0])}.")
    names = sample.pop(0)
    if names[-2:] == ["", ""]:  # spreadsheets pad rows with empty cells
        names = names[: _width(names)]
    if len(set(names)) < len(names):
        return [f"{name} ({number})" for number, name in enumerate(names, 1)]
    return names


def _unreadable(line: int, reason: str) -> TokenizerError:
    if "field limit" in reason:
        return TokenizerError(
            f"By line {line:,} of the corpus, a cell has over {csv.field_size_limit():,} "
            "characters. Shorten it, or close its quotation mark."
        )
    return TokenizerError(
        f"Line {line:,} of the corpus cannot be read as CSV: {reason}. Check its quotation marks, "
        "or end the file's name in .txt to use whole lines."
    )
