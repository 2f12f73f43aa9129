"""A tokenizer that the visitor has opened, whether or not it loads."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum, auto
from typing import NamedTuple

from tokenloupe.engine import ModelFolder, Tokenizer, TokenizerError
from tokenloupe.engine.errors import Note, NoteKind
from tokenloupe.engine.files import File
from tokenloupe.ui.state import recipes
from tokenloupe.ui.state.editor_state import EditorState
from tokenloupe.ui.state.edits import Edit, Edits


class SourceKind(StrEnum):
    SAMPLE = auto()
    UPLOAD = auto()
    HUB = auto()
    PASTE = auto()
    PATH = auto()


class Origin(NamedTuple):
    """All that it takes to open a tokenizer again."""

    kind: SourceKind
    name: str  # of the sample or the file, or the Hub id or path
    files: tuple[File, ...] = ()  # of an upload or a paste


@dataclass(frozen=True, eq=False)
class OpenRequest:
    """A tokenizer to open on the next run, with the edits that a link or saved work has for it."""

    origin: Origin
    edits: Sequence[Edit] = ()
    editor: EditorState = field(default_factory=EditorState)
    is_picked: bool = False  # by the visitor, who goes on using the page while it downloads


@dataclass(frozen=True, eq=False)
class OpenedFile:
    name: str
    origin: Origin
    edits: Edits
    editor: EditorState = field(default_factory=EditorState)
    as_read: ModelFolder | None = None  # without the uploaded config, if there is one
    built: ModelFolder | None = None  # by transformers, while that is switched on

    @property
    def folder(self) -> ModelFolder:
        """The file as edited. `edits.original` is the file as it was opened."""
        return self.edits.current

    @property
    def tokenizer(self) -> Tokenizer:
        """The tokenizer that the pages run."""
        return (self.built or self.folder).tokenizer

    @property
    def has_config(self) -> bool:
        """Whether transformers could make something else of it than the file says."""
        has_others = self.folder.file_names[1:]
        return bool(has_others and self.folder.loaded and not self.folder.loaded.loaded_by)

    @property
    def error(self) -> TokenizerError:
        return TokenizerError.of(self.folder.problems)

    @property
    def notable_notes(self) -> list[Note]:
        """The notes to show on every page. Many published files harmlessly lack a type."""
        quiet = (NoteKind.TYPE_MISSING, NoteKind.IMPORTED)  # an import has a card of its own
        return [n for n in self.folder.notes if n.is_refused or n.kind not in quiet]

    @property
    def has_work(self) -> bool:
        """Whether the visitor has edited it, or typed JSON for it."""
        return bool(self.edits.made or self.editor.unapplied)

    @property
    def was_read(self) -> bool:
        return self.edits.original.document is not None or bool(self.folder.files.contents)

    def with_edits(self, edits: Edits) -> OpenedFile:
        return replace(self, edits=edits, built=None)

    def with_config(self, upload: File | None) -> OpenedFile:
        """Puts an uploaded config in place of the folder's own, and makes the edits again."""
        as_read = self.as_read or self.edits.original
        config = upload.data if upload else None
        folder = recipes.record(
            as_read.with_config(config), ModelFolder.with_config, as_read, config
        )
        edits = Edits.none(folder).with_edits(*self.edits.made)
        self.editor.uploaded_config = upload
        return replace(self, edits=edits, as_read=as_read, built=None)
