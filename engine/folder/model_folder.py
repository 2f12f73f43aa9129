"""A file that may or may not load. Unlike a `Tokenizer`, it can be patched either way."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from tokenloupe.engine import gc_pause
from tokenloupe.engine.errors import Problem, TokenizerError
from tokenloupe.engine.schema import document as documents
from tokenloupe.engine.schema import parsing
from tokenloupe.engine.schema.document import Json
from tokenloupe.engine.tokenizer import Tokenizer


@dataclass(frozen=True, eq=False)
class Candidate:
    document: Json  # None if the file is not even a tokenizer's JSON
    tokenizer: Tokenizer | None
    problems: Sequence[Problem]  # why there is no tokenizer
    notes: Sequence[Problem]

    @classmethod
    @gc_pause.paused()
    def of(cls, source: Tokenizer | bytes) -> Candidate:
        if isinstance(source, Tokenizer):
            return cls(source.document, source, (), source.notes)
        try:
            document, notes = parsing.parse_bytes(source)
        except TokenizerError as error:
            return cls(None, None, error.problems, ())
        return cls._loaded(document, notes, None)

    @classmethod
    def _loaded(cls, document: Json, notes: Sequence[Problem], like: Tokenizer | None) -> Candidate:
        try:
            return cls.of(Tokenizer(document, notes, like.pipeline if like else None))
        except TokenizerError as error:
            return cls(document, None, error.problems, notes)

    def patched(self, patch: Iterable[Mapping[str, Any]]) -> Candidate:
        """Raises only if the patch cannot be applied. What stood round the JSON is left behind."""
        return self._loaded(parsing.patched(self.document, patch), (), self.tokenizer)

    def to_str(self) -> str:
        return documents.write(self.document, pretty=True) + "\n"
