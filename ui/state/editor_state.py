"""What a visitor has entered in the editor of one file, besides the edits that were applied."""

from dataclasses import dataclass, field
from uuid import uuid4

from tokenloupe.engine.files import File
from tokenloupe.engine.schema import Json
from tokenloupe.ui.state.persistent import Draft


@dataclass
class JsonDraft(Draft):
    """JSON that is typed for one part of the file."""

    key: str = field(default_factory=lambda: uuid4().hex)
    base: str = ""  # the part's JSON when the typing began


@dataclass(eq=False)
class EditorState:
    """All versions of the file share it."""

    key: str = field(default_factory=lambda: uuid4().hex)
    original_sha256: str = ""  # of the tokenizer.json that the edits were made to
    uploaded_config: File | None = None
    drafts: dict[str, JsonDraft] = field(default_factory=dict)  # by pointer
    document: Json = None  # the version of the file that the drafts were last matched to
    discarded: dict[str, str] = field(default_factory=dict)  # drafts whose part has changed
    searches: dict[str, str] = field(default_factory=dict)  # in tables, by pointer
    error: str = ""  # why the latest edit of a table was not made

    @property
    def unapplied(self) -> list[str]:
        return [pointer for pointer, draft in self.drafts.items() if draft.is_users]
