"""The formats that can be imported, in the order in which they are tried."""

from __future__ import annotations

from typing import Protocol

from tokenloupe.engine.errors import TokenizerError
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


def import_files(files: Contents, pattern: str | None = None) -> Imported | None:
    """Imports the first format that the files hold, or returns None if they hold none."""
    found = next((each for each in FORMATS if each.matches(files)), None)
    if pattern and found is not tiktoken:
        raise TokenizerError("A pattern can be chosen only for a tiktoken rank file.")
    if found is None:
        return None
    imported = tiktoken.to_document(files, pattern) if pattern else found.to_document(files)
    check_sizes(imported.document)
    return imported
