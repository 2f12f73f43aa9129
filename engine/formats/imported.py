"""What an importer is given, and what it returns."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from tokenloupe.engine.schema.document import Json

Contents = Mapping[str, bytes]  # by file name

HEAD_BYTES = 4096


@dataclass(frozen=True)
class Origin:
    """What a tokenizer.json document was made from."""

    kind: str  # such as "SentencePiece BPE model"
    runtime: str  # the program whose IDs the document gives
    files: Sequence[str]
    assumptions: Sequence[str] = ()  # what the files do not say
    notes: Sequence[str] = ()  # what may surprise, and what a document cannot express
    pattern: str | None = None  # set only if the file holds none, so that the user may choose
    gguf_pre: str | None = None  # of a GGUF with a gpt2 vocabulary; "" if it is absent


@dataclass(frozen=True)
class Imported:
    document: Json
    origin: Origin
    config: Mapping[str, Json] = field(default_factory=dict)  # as in a tokenizer_config.json


def find_by_start(files: Contents, start: bytes) -> str:
    """Returns the name of the first file whose start matches the pattern, or ""."""
    heads = (
        (name, data[:HEAD_BYTES].removeprefix(b"\xef\xbb\xbf")) for name, data in files.items()
    )
    return next((name for name, head in heads if re.match(start, head)), "")
