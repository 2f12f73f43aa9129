"""The formats that can be imported, in the order in which they are tried."""

from __future__ import annotations

from typing import Protocol

from tokenloupe.engine.formats import (
    ctc_vocab,
    gguf,
    sentencepiece,
    tekken,
    tiktoken,
    vocab_merges,
    vocab_txt,
)
from tokenloupe.engine.formats.imported import Contents, Imported
from tokenloupe.engine.schema.size_limits import check_sizes


class Format(Protocol):
    def matches(self, files: Contents) -> bool: ...

    def to_document(self, files: Contents) -> Imported: ...


FORMATS: list[Format] = [gguf, tekken, sentencepiece, tiktoken, vocab_merges, vocab_txt, ctc_vocab]


def is_other_format(data: bytes) -> bool:
    """Tells by its content whether a file holds a vocabulary in one of the formats."""
    return any(each.matches({"file": data}) for each in FORMATS)


def import_files(files: Contents) -> Imported | None:
    """Imports the first format that the files hold, or returns None if they hold none."""
    found = next((each for each in FORMATS if each.matches(files)), None)
    if found is None:
        return None
    imported = found.to_document(files)
    check_sizes(imported.document)
    return imported
