"""A tokenizer that the visitor has opened, whether or not it loads."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from enum import StrEnum, auto
from uuid import uuid4

from tokenloupe.engine import ModelFolder, Tokenizer, TokenizerError
from tokenloupe.engine.files import File
from tokenloupe.engine.folder import Source
from tokenloupe.ui.state.edits import Edits
from tokenloupe.ui.state.persistent import Draft


class SourceKind(StrEnum):
    SAMPLE = auto()
    UPLOAD = auto()
    HUB = auto()
    PASTE = auto()
    PATH = auto()


@dataclass(eq=False)
class EditorState:
    """What was entered for one file besides its edits. All versions of the file share it."""

    key: str = field(default_factory=lambda: uuid4().hex)
    uploaded_config: File | None = None
    drafts: dict[str, Draft] = field(default_factory=dict)  # of JSON, by pointer
    searches: dict[str, str] = field(default_factory=dict)  # in tables, by pointer
    error: str = ""  # why the latest edit of a table was not made


@dataclass(frozen=True, eq=False)
class OpenedFile:
    name: str
    kind: SourceKind | None  # None for one that was trained here, or named by the host
    edits: Edits
    source: Source | None = None
    editor: EditorState = field(default_factory=EditorState)

    @property
    def folder(self) -> ModelFolder:
        """The file as edited. `edits.original` is the file as it was opened."""
        return self.edits.current

    @property
    def tokenizer(self) -> Tokenizer:
        return self.folder.tokenizer

    @property
    def error(self) -> TokenizerError:
        return TokenizerError.of(self.folder.problems)

    @property
    def was_read(self) -> bool:
        return self.edits.original.document is not None or bool(self.folder.files.contents)

    def with_edits(self, edits: Edits) -> OpenedFile:
        return replace(self, edits=edits)
