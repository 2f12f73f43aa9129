"""Reads a Parquet file a few rows at a time."""

from collections.abc import Iterator
from importlib import import_module
from typing import Any, BinaryIO

from tokenloupe.engine.corpus.columns import TEXT_NAMES, normal_name
from tokenloupe.engine.errors import TokenizerError

BATCH_ROWS = 1000
BUFFER_BYTES = 2**20  # without a buffer, pyarrow reads a whole row group at once


class ParquetRecords:
    """Yields each row as a dict. Numbers and dates come as text, as they would from CSV."""

    def __init__(self, file: BinaryIO) -> None:
        if not file.seekable():
            raise TokenizerError("Parquet cannot be read from a pipe. Save it as a file.")
        self.file = file
        self.wanted: set[str] = set()  # the columns to convert, or all if it is empty
        self.rows_read, self.rows = 0, 1

    def share_read(self) -> float:
        return self.rows_read / max(self.rows, 1)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        arrow, parquet = import_module("pyarrow"), import_module("pyarrow.parquet")  # slow to load

        def values(column: Any) -> Any:
            is_plain = arrow.types.is_nested(column.type) or arrow.types.is_string(column.type)
            return (column if is_plain else column.cast(arrow.large_string())).to_pylist()

        try:
            file = parquet.ParquetFile(self.file, buffer_size=BUFFER_BYTES, pre_buffer=False)
            self.rows = file.metadata.num_rows
            names = [each.name for each in file.schema_arrow if _may_hold_text(each)]
            for batch in file.iter_batches(BATCH_ROWS, columns=names, use_threads=False):
                kept = [name for name in names if name in self.wanted or not self.wanted]
                self.rows_read += batch.num_rows
                for cells in zip(*(values(batch[name]) for name in kept), strict=True):
                    yield dict(zip(kept, cells, strict=True))
        except (arrow.ArrowException, OSError, ValueError, KeyError) as error:
            reason = str(error).strip().rstrip(".")
            raise TokenizerError(f"The Parquet file cannot be read: {reason}.") from None


def _may_hold_text(field: Any) -> bool:
    """Binary columns hold images, sound or UUIDs, though some programs write text in them too."""
    kind = str(getattr(field.type, "storage_type", field.type))
    return "binary" not in kind or (kind == "binary" and normal_name(field.name) in TEXT_NAMES)
