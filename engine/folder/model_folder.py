"""`ModelFolder`: what was opened, whether or not its tokenizer loads."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from os import PathLike
from typing import Any

from tokenloupe.engine import gc_pause
from tokenloupe.engine.errors import Note, Problem, TokenizerError
from tokenloupe.engine.folder.file_names import CONFIG_NAME, TOKENIZER_NAME
from tokenloupe.engine.folder.sources import Files, OnDisk, Source, locate, read_files
from tokenloupe.engine.schema import parsing
from tokenloupe.engine.schema.document import Json, write
from tokenloupe.engine.tokenizer import Tokenizer


@dataclass(frozen=True, eq=False, repr=False)
class ModelFolder:
    """A model's tokenizer files, with the tokenizer or the problems that keep it from loading."""

    document: Json = None  # the tokenizer's JSON, or None if its file could not be parsed
    loaded: Tokenizer | None = None
    problems: Sequence[Problem] = ()
    notes: Sequence[Note] = ()
    files: Files = field(default_factory=Files)  # the tokenizer's own only if it was not parsed

    @classmethod
    def open(cls, source: str | PathLike[str] | Source | Files | bytes | Tokenizer) -> ModelFolder:
        """Opens a file, a model folder, or a Hub id or URL.

        Raises if there is nothing to read. A file that does not load opens, with its `problems`.
        """
        match source:
            case Tokenizer():
                return cls(source.document, source, notes=source.notes)
            case Files():
                return cls._parse(source)
            case bytes():
                return cls._parse(Files({TOKENIZER_NAME: source}))
            case str():
                source = locate(source)
            case PathLike():
                source = OnDisk(source)
        if not isinstance(source, Source):
            raise TokenizerError(f"Expected a path or a Hub id, not {type(source).__name__}.")
        return cls._parse(read_files(source))

    @classmethod
    @gc_pause.paused()
    def _parse(cls, files: Files) -> ModelFolder:
        others = dict(files.contents)
        try:
            document, notes = parsing.parse_bytes(others.pop(TOKENIZER_NAME))
        except TokenizerError as error:
            return cls(problems=error.problems, files=files)
        return cls(files=Files(others, files.unread))._with_document(document, notes)

    def _with_document(self, document: Json, notes: Sequence[Note]) -> ModelFolder:
        try:
            tokenizer = Tokenizer(document, notes, self.loaded.pipeline if self.loaded else None)
        except TokenizerError as error:
            return ModelFolder(document, None, error.problems, notes, self.files)
        return ModelFolder(document, tokenizer, (), tokenizer.notes, self.files)

    @property
    def tokenizer(self) -> Tokenizer:
        """The tokenizer, with no config applied. Raises its problems if it does not load."""
        if self.loaded is None:
            raise TokenizerError.of(self.problems)
        return self.loaded

    @cached_property
    def config(self) -> dict[str, Json] | None:
        """The parsed tokenizer_config.json, or None. Raises if it is there and is not JSON."""
        data = self.files.contents.get(CONFIG_NAME)
        return None if data is None else parsing.parse_object(data)

    def with_config(self, data: bytes | None) -> ModelFolder:
        """Returns a copy with this tokenizer_config.json. None keeps the folder's own."""
        if data is None:
            return self
        return replace(self, files=Files({**self.files.contents, CONFIG_NAME: data}))

    def patched(self, patch: Iterable[Mapping[str, Any]]) -> ModelFolder:
        """Applies an RFC 6902 patch to the tokenizer's JSON. The result need not load."""
        return self._with_document(parsing.patched(self.document, patch), ())

    def to_str(self) -> str:
        """Returns the tokenizer's JSON, indented."""
        return write(self.document, pretty=True) + "\n"
