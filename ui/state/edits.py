"""A file as it was opened, the patches made to it since, and the result."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple
from uuid import uuid4

from tokenloupe.engine import ModelFolder
from tokenloupe.engine.diagnosis import Patch
from tokenloupe.engine.folder import TOKENIZER_NAME
from tokenloupe.engine.schema import Json
from tokenloupe.ui.state import recipes


class Edit(NamedTuple):
    title: str
    patch: Patch
    file: str = TOKENIZER_NAME

    def to_dict(self) -> dict[str, Json]:
        """Returns the form that links and saved work hold."""
        stored = {"title": self.title, "patch": self.patch}
        return stored if self.file == TOKENIZER_NAME else stored | {"file": self.file}


@dataclass(frozen=True, eq=False)
class Edits:
    original: ModelFolder
    current: ModelFolder
    made: tuple[Edit, ...] = ()
    # The browser sends it back with a click, so a click on an outdated page changes nothing.
    stamp: str = field(default_factory=lambda: uuid4().hex)

    @classmethod
    def none(cls, original: ModelFolder) -> Edits:
        return cls(original, original)

    def with_edits(self, *edits: Edit) -> Edits:
        """Applies the edits as one patch for each file, so that only one tokenizer is built."""
        made = (*self.made, *edits)
        folder = _patched(self.current, edits)
        return Edits(self.original, recipes.record(folder, _patched, self.original, made), made)

    def undone(self) -> Edits:
        """Takes back the last edit. Earlier versions are rebuilt, as each could be very large."""
        return self.reset().with_edits(*self.made[:-1]) if len(self.made) > 1 else self.reset()

    def reset(self) -> Edits:
        return Edits.none(self.original)


def _patched(folder: ModelFolder, edits: Sequence[Edit]) -> ModelFolder:
    for name in dict.fromkeys(edit.file for edit in edits):
        patch = [operation for edit in edits if edit.file == name for operation in edit.patch]
        folder = folder.patched(patch, name)
    return folder


def read_edits(stored: Json) -> list[Edit] | None:
    """Reads edits as a link or saved work holds them. Returns None if they are malformed."""
    kinds = {"title": str, "patch": list}

    def is_edit(each: Json) -> bool:
        return type(each) is dict and all(type(each.get(key)) is kinds[key] for key in kinds)

    if type(stored) is not list or not all(map(is_edit, stored)):
        return None
    return [
        Edit(each["title"], each["patch"], str(each.get("file", TOKENIZER_NAME))) for each in stored
    ]
