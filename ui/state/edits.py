"""A file as it was opened, the patches made to it since, and what they add up to."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple
from uuid import uuid4

from tokenloupe.engine.diagnosis.finding import Patch
from tokenloupe.engine.folder.model_folder import Candidate


class Edit(NamedTuple):
    title: str
    patch: Patch


@dataclass(frozen=True, eq=False)
class Edits:
    original: Candidate
    current: Candidate
    made: tuple[Edit, ...] = ()
    # The browser sends it back with a click, so a click on an outdated page changes nothing.
    stamp: str = field(default_factory=lambda: uuid4().hex)

    @classmethod
    def none(cls, original: Candidate) -> Edits:
        return cls(original, original)

    @property
    def patch(self) -> Patch:
        """From the original to the current file."""
        return [operation for edit in self.made for operation in edit.patch]

    def with_edit(self, edit: Edit) -> Edits:
        return Edits(self.original, self.current.patched(edit.patch), (*self.made, edit))

    def undone(self) -> Edits:
        """Earlier versions are made again and not kept: each could take hundreds of megabytes."""
        if len(self.made) <= 1:
            return self.reset()
        earlier = Edits(self.original, self.original, self.made[:-1])
        return Edits(self.original, self.original.patched(earlier.patch), earlier.made)

    def reset(self) -> Edits:
        return Edits.none(self.original)
