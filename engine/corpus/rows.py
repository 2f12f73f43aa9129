"""Streams the rows of a corpus in batches: each row's number, its text and its group."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from heapq import heappush, heappushpop
from itertools import chain
from random import Random
from typing import Any, NamedTuple

from tokenloupe.engine.corpus.columns import (
    MAX_COLUMNS,
    NO_TEXT,
    TOO_MANY_COLUMNS,
    default_column,
    default_column_note,
    missing_column,
    no_text_column,
    normal_name,
    skipped_rows_note,
)
from tokenloupe.engine.corpus.tables import CorpusSource, Record, Table, open_table
from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.jobs import Job, Progress

BATCH_CHARACTERS = 750_000
BATCH_ROWS = 20_000
BATCH_CONVERSATIONS = 200
HEAD_ROWS = 1000  # from which the columns are found
HEAD_CHARACTERS = 2_000_000
MAX_GROUPS = 200
MAX_GROUP_NAME = 80
PROGRESS_STEPS = 1000

BY_SCRIPT = "script"
NO_GROUP, OTHER_GROUPS = "(none)", "(others)"
MESSAGE_COLUMNS = ("messages", "conversations")
TEMPLATE_COLUMNS = ("tools", "documents", "chat_template_kwargs")  # read beside the messages

Row = tuple[int, Any, str]  # its number, its text or conversation, and its group


@dataclass(frozen=True)
class ReadOptions:
    column: str | None = None
    group_by: str | None = None  # a column; the rows' script if there is none
    sample: int | None = None
    seed: int = 0
    encoding: str | None = None


class Columns(NamedTuple):
    """What the first rows of a file hold."""

    names: tuple[str, ...] = ()  # none in a plain text file
    with_text: tuple[str, ...] = ()  # or with messages
    with_messages: tuple[str, ...] = ()
    default: str | None = None  # None if no column looks like text


class Batch(NamedTuple):
    numbers: list[int]  # from 1, below any header
    texts: list[Any]  # strings, or objects for `Conversation.from_json`
    groups: list[str]  # empty strings, if there is no group column


class RowReader:
    """The rows of an open file, which can be read once. Empty ones are left out, but numbered."""

    def __init__(self, table: Table, options: ReadOptions) -> None:
        self._table, self._options = table, options
        head = _head(table)
        self._records = chain(head, enumerate(table.records, head[-1][0] + 1 if head else 1))
        self.notes = table.notes  # complete once the rows have been read
        self._layout_notes = table.notes.copy()  # they may explain a missing column
        self.columns = columns = _columns(table, head)
        if table.has_columns and not columns.with_text:
            raise TokenizerError(NO_TEXT)
        self.column = self._text_column()
        self.has_messages = self.column in columns.with_messages
        self.group_by = self._group_column()
        self.rows = 0  # with text, so far
        table.wanted.update([self.column or "", self.group_by or "", *TEMPLATE_COLUMNS])

    def progress(self, task: str, rows_done: int) -> Progress:
        """Estimates the share of the file that some rows are. Reading runs ahead of counting."""
        share = self._table.share_read() * rows_done / self.rows
        return Progress(task, int(share * PROGRESS_STEPS), PROGRESS_STEPS)

    def batches(self) -> Iterator[Batch]:
        for batch in self._batched(self._rows()):
            self.rows += len(batch.numbers)
            yield batch
        if not self.rows:
            raise TokenizerError(NO_TEXT)

    def sample(self, size: int) -> Job[list[Batch]]:
        """Draws rows evenly from the whole file, and returns them in its order."""
        draw = Random(self._options.seed).random
        kept: list[tuple[float, Row]] = []
        for batch in self.batches():
            for row in zip(*batch, strict=True):
                (heappush if len(kept) < size else heappushpop)(kept, (draw(), row))
            yield self.progress("Drawing the sample", self.rows)
        return list(self._batched(sorted(row for _, row in kept)))

    def _text_column(self) -> str | None:
        columns, named = self.columns, self._options.column
        if named is not None:
            return self._find(named, columns.with_text, with_text=True)
        if columns.names and columns.default in (None, self._options.group_by):
            raise TokenizerError(no_text_column(columns.with_text))
        if columns.default is not None and len(columns.names) > 1:
            self.notes.append(default_column_note(columns.default))
        return columns.default

    def _group_column(self) -> str | None:
        named, names = self._options.group_by, self.columns.names
        if named is None or (named == BY_SCRIPT and named not in names):
            return None
        return self._find(named, names, with_text=False)

    def _find(self, name: str, names: tuple[str, ...], *, with_text: bool) -> str:
        """Returns the column of this name, or else the only one that differs in case or spaces."""
        alike = [each for each in names if normal_name(each) == normal_name(name)]
        if name in names or len(alike) == 1:
            return name if name in names else alike[0]
        message = missing_column(name, names, with_text=with_text)
        raise TokenizerError(" ".join([message, *self._layout_notes]))

    def _rows(self) -> Iterator[Row]:
        column, group_by, has_messages = self.column or "", self.group_by, self.has_messages
        groups: dict[str | None, str] = {}  # by value; None stands for those over the limit
        group, skipped = "", 0
        for number, record in self._records:
            text = record.get(column)
            if has_messages and text:
                text = {"messages": text} | {k: record.get(k) or None for k in TEMPLATE_COLUMNS}
            elif not text or type(text) is not str:
                skipped += any(record.values())
                continue
            if group_by is not None:
                value = record.get(group_by)
                key = value if type(value) is str else _as_text(value)
                group = groups.get(key) or _new_group(key, groups)
            yield number, text, group
        if skipped:
            self.notes.append(skipped_rows_note(skipped))
        if None in groups:
            self.notes.append(f"Groups after the first {MAX_GROUPS} are counted as {OTHER_GROUPS}.")

    def _batched(self, rows: Iterable[Row]) -> Iterator[Batch]:
        # Each row counts for this many characters more, which bounds the rows in a batch.
        overhead = BATCH_CHARACTERS // (BATCH_CONVERSATIONS if self.has_messages else BATCH_ROWS)
        numbers, texts, groups = batch = Batch([], [], [])
        size = 0
        for number, text, group in rows:
            numbers.append(number)
            texts.append(text)
            groups.append(group)
            size += len(text) + overhead
            if size >= BATCH_CHARACTERS:
                yield batch
                numbers, texts, groups = batch = Batch([], [], [])
                size = 0
        if numbers:
            yield batch


@contextmanager
def open_rows(source: CorpusSource, options: ReadOptions) -> Iterator[RowReader]:
    grouped = None if options.group_by == BY_SCRIPT else options.group_by
    named = grouped if options.column is None else options.column
    with open_table(source, named, options.encoding) as table:
        yield RowReader(table, options)


def read_columns(source: CorpusSource) -> Columns:
    with open_table(source) as table:
        return _columns(table, _head(table))


def _head(table: Table) -> list[tuple[int, Record]]:
    """Reads the first records that are not empty."""
    head, size = [], 0
    for number, record in enumerate(table.records, 1):
        if any(record.values()):
            head.append((number, record))
            size += sum(len(str(value)) for value in record.values())
            if len(head) == HEAD_ROWS or size > HEAD_CHARACTERS:
                break
    return head


def _columns(table: Table, head: list[tuple[int, Record]]) -> Columns:
    cells: dict[str, list[Any]] = {}
    for _, record in head if table.has_columns else ():
        for name, value in record.items():
            cells.setdefault(name, []).append(value)
    if len(cells) > MAX_COLUMNS:
        raise TokenizerError(TOO_MANY_COLUMNS)
    texts = {
        name: [value for value in values if value and isinstance(value, str)]
        for name, values in cells.items()
        if any(isinstance(value, str) for value in values)
    }
    messages = [name for name in cells if any(_is_messages(name, v) for v in cells[name])]
    usual = (name for name in messages if normal_name(name) in MESSAGE_COLUMNS)
    default = next(usual, None) or default_column(texts) or next(iter(messages), None)
    with_text = tuple(name for name in cells if name in texts or name in messages)
    return Columns(tuple(cells), with_text, tuple(messages), default)


def _is_messages(column: str, value: Any) -> bool:
    if isinstance(value, str):  # as JSON in a cell
        return normal_name(column) in MESSAGE_COLUMNS and value.lstrip().startswith("[")
    first = value[0] if isinstance(value, list) and value else None
    return isinstance(first, dict) and ("role" in first or "from" in first)


def _as_text(value: Any) -> str:
    return "" if value is None else json.dumps(value, ensure_ascii=False, default=str)


def _new_group(value: str, groups: dict[str | None, str]) -> str:
    if len(groups) >= MAX_GROUPS:
        return groups.setdefault(None, OTHER_GROUPS)
    name = value.strip()[:MAX_GROUP_NAME].encode(errors="backslashreplace").decode()
    return groups.setdefault(value, name or NO_GROUP)
