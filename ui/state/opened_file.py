"""A file that the visitor has opened, whether or not it loads."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, NamedTuple, cast
from uuid import uuid4

from tokenloupe.engine import Tokenizer, TokenizerError
from tokenloupe.engine.folder.sources import Origin
from tokenloupe.ui.state.edits import Edits

Source = Literal["Sample", "Upload", "Hub", "Paste", "Path"]


class File(NamedTuple):
    name: str
    data: bytes


@dataclass
class Draft:
    """The content of an editor. A new revision tells the browser to overwrite what it shows."""

    text: str = ""
    revision: int = 0
    is_users: bool = False  # whether they typed it, so that it must not be replaced unasked

    def replace(self, text: str) -> None:
        self.text, self.revision, self.is_users = text, self.revision + 1, False


@dataclass(eq=False)
class EditorState:
    """What was entered for one file besides its edits. All versions of the file share it."""

    key: str = field(default_factory=lambda: uuid4().hex)
    tokenizer_config: File | None = None
    drafts: dict[str, Draft] = field(default_factory=dict)  # of JSON, by pointer
    searches: dict[str, str] = field(default_factory=dict)  # in tables, by pointer
    refusal: str = ""  # why the latest edit of a table was not made


@dataclass(frozen=True, eq=False)
class Opened:
    name: str
    source: Source | None  # None for one that was trained here, or named by the host
    origin: Origin | None  # where the files beside it are, if this visitor may read them
    edits: Edits
    data: bytes | None = None  # kept only of a file that was read, and did not load
    desk: EditorState = field(default_factory=EditorState)

    def with_edits(self, edits: Edits) -> Loaded | Failure:
        kind = Loaded if edits.current.tokenizer else Failure
        return kind(self.name, self.source, self.origin, edits, self.data, self.desk)


class Loaded(Opened):
    @property
    def tokenizer(self) -> Tokenizer:
        """As edited. `edits.original` is the file as it was opened."""
        return cast(Tokenizer, self.edits.current.tokenizer)


class Failure(Opened):
    @property
    def error(self) -> TokenizerError:
        return TokenizerError.of(self.edits.current.problems)

    @property
    def was_read(self) -> bool:
        return self.data is not None or self.edits.original.document is not None
