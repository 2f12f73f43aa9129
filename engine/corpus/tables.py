"""Opens a corpus file of any format as a stream of records."""

import codecs
import gzip
import io
import json
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from os import PathLike
from pathlib import PurePath
from typing import Any, BinaryIO

from tokenloupe.engine.corpus.delimited import delimited_records, is_tab_separated
from tokenloupe.engine.corpus.parquet import ParquetRecords
from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.files import File, decode_start, open_file
from tokenloupe.engine.limits import MAX_TEXT_CHARACTERS
from tokenloupe.engine.text.visible_text import quoted

LOOKAHEAD = 2**20  # bytes from which the encoding and the layout of a table are found
MAX_LINE_CHARACTERS = 20 * MAX_TEXT_CHARACTERS
MAX_UNPACKED_UPLOAD = 500 * 2**20

_GZIP, _PARQUET = b"\x1f\x8b", b"PAR1"
_UNREAD_FORMATS = {
    b"PK\x03\x04": "a ZIP archive or a workbook. Unpack it, or save it as CSV",
    b"\xd0\xcf\x11\xe0": "a workbook. Save it as CSV",
    b"\x28\xb5\x2f\xfd": "compressed with Zstandard. Unpack it, or use gzip",
    b"\xfd7zXZ": "compressed with xz. Unpack it, or use gzip",
    b"BZh91AY": "compressed with bzip2. Unpack it, or use gzip",
    b"ARROW1": "an Arrow file. Save it as Parquet",
    b"\xff\xff\xff\xff": "an Arrow file. Save it as Parquet",
    b"version https://git-lfs": "a Git LFS pointer. Fetch the file with git lfs pull",
}

CorpusSource = str | PathLike[str] | File
Record = dict[str, Any]


@dataclass
class Table:
    """An open file. Plain text has no columns, and each of its records has the one key `""`."""

    records: Iterator[Record]  # one for each row, empty ones too
    has_columns: bool
    notes: list[str]  # what was assumed; reading the first record may add more
    share_read: Callable[[], float]  # from 0 to 1; always 0 for a pipe
    wanted: set[str] = field(default_factory=set)  # once filled, other columns may be left out


@contextmanager
def open_table(
    source: CorpusSource,
    column: str | None = None,
    encoding: str | None = None,
    lookahead: int = LOOKAHEAD,
) -> Iterator[Table]:
    """Opens a path or an upload. `column` is only a hint that there is a header with that name."""
    with ExitStack() as stack:
        file: Any = io.BytesIO(source.data) if isinstance(source, File) else open_file(source)
        stack.enter_context(file)
        name = PurePath((source.name if isinstance(source, File) else str(source)).lower())
        try:
            stream = stack.enter_context(io.BufferedReader(file, lookahead))
            share_read = _share_read(stream)
            if stream.peek().startswith(_GZIP):
                unpack = _UploadedGzip if isinstance(source, File) else gzip.GzipFile
                unpacked: Any = unpack(fileobj=stream)
                stream = stack.enter_context(io.BufferedReader(unpacked, lookahead))
            start = stream.peek()
            if start.startswith(_PARQUET) and (name.suffix == ".parquet" or b"\0" in start):
                rows = ParquetRecords(file)
                yield Table(iter(rows), True, [], rows.share_read, rows.wanted)
                return
            _refuse_other_formats(start, name)
            is_whole = len(start) < lookahead
            head, encoding, how_read = decode_start(start, encoding, is_whole=is_whole)
            lines = _lines(stack.enter_context(io.TextIOWrapper(stream, encoding, newline="")))
            text = _Text(lines, head, is_whole, start, [how_read] if how_read else [])
            yield Table(*text.records(name, column), text.notes, share_read)
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise TokenizerError(f"The gzip file is damaged or cut short: {error}.") from None


class _UploadedGzip(gzip.GzipFile):
    """Checks its size in both methods, since which one a reader ends up in varies by Python."""

    def read(self, size: int | None = -1) -> bytes:
        self._check_size()
        return super().read(size)

    def readinto(self, buffer: Any) -> int:
        self._check_size()
        return super().readinto(buffer)

    def _check_size(self) -> None:
        if self.tell() > MAX_UNPACKED_UPLOAD:
            raise TokenizerError(
                f"The upload unpacks to over {MAX_UNPACKED_UPLOAD // 2**20} MB, which is "
                "Tokenloupe's limit. Use a part of it, or tokenloupe audit."
            )


def _share_read(file: BinaryIO) -> Callable[[], float]:
    if not file.seekable():
        return lambda: 0.0
    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    return lambda: file.tell() / max(size, 1)


def _refuse_other_formats(start: bytes, name: PurePath) -> None:
    for magic, kind in _UNREAD_FORMATS.items():
        if start.startswith(magic):
            raise TokenizerError(f"The corpus is {kind}.")
    if name.suffix == ".parquet":
        raise TokenizerError("The corpus is named .parquet, but it is not a Parquet file.")


@dataclass
class _Text:
    lines: Iterator[str]
    head: str  # the start of the text
    is_whole: bool  # whether that is all of it
    start: bytes
    notes: list[str]

    def records(self, name: PurePath, column: str | None) -> tuple[Iterator[Record], bool]:
        """Returns a record for each row, and whether the file has columns."""
        suffix = PurePath(name.stem).suffix if name.suffix == ".gz" else name.suffix
        if suffix in (".csv", ".tsv"):
            return self._delimited("\t" if suffix == ".tsv" else None, column), True
        if suffix in (".jsonl", ".ndjson") or name.name.endswith(".json.gz"):
            return _json_records(self.lines), True
        if self.head.startswith('{"') or suffix == ".json":
            if column is not None:
                return _json_records(self.lines), True
            self.notes.append("Whole lines are used. For JSON Lines, end the name in .jsonl.")
        elif is_tab_separated(self.head):
            # Spreadsheets save "Unicode text" as UTF-16.
            if column is not None or self.start[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
                self.notes.append("The file is read as a tab-separated table.")
                return self._delimited("\t", column), True
            self.notes.append(
                "Whole lines are used, with their tabs. For a table, end the name in .tsv."
            )
        if column is not None:
            raise TokenizerError(
                "A plain text file has no columns. Use a .csv, .tsv, .jsonl or .parquet file."
            )
        return ({"": line.rstrip("\r\n")} for line in self.lines), False

    def _delimited(self, delimiter: str | None, column: str | None) -> Iterator[Record]:
        return delimited_records(
            self.lines, self.head, delimiter, column, self.notes, is_whole=self.is_whole
        )


def _lines(text: io.TextIOWrapper) -> Iterator[str]:
    """Yields the lines with their ends, and without a byte order mark."""
    number = 0
    try:
        for number, line in enumerate(iter(partial(text.readline, MAX_LINE_CHARACTERS), ""), 1):
            if len(line) == MAX_LINE_CHARACTERS:
                raise TokenizerError(
                    f"Line {number:,} of the corpus is too long. Put one row on each."
                )
            yield line if number > 1 else line.removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        number += 1 + error.object.count(b"\n", 0, error.start)
        raise TokenizerError(
            f"The file starts as {text.encoding.upper()} text, but the byte "
            f"0x{error.object[error.start]:02X} at line {number:,} is invalid there. "
            "Save it as UTF-8, or name its encoding."
        ) from None


def _json_records(lines: Iterator[str]) -> Iterator[Record]:
    for number, line in enumerate(lines, 1):
        try:
            value, reason = json.loads(line), ""
        except (ValueError, RecursionError) as error:
            value = None if line.strip() else {}
            reason = (
                f" {error.msg}: column {error.pos + 1}."
                if isinstance(error, json.JSONDecodeError)
                else ""
            )
        if isinstance(value, dict):
            yield value
        elif isinstance(value, str):
            yield {"text": value}
        else:
            shown = quoted(line.rstrip("\r\n"))
            raise TokenizerError(
                f"Line {number:,} of the corpus is {shown}, but JSON Lines needs one object or "
                f"string on each line.{reason}"
            )
