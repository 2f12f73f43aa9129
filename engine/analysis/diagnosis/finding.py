"""What a diagnosis consists of."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal

Severity = Literal["error", "warning", "note"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "note")
Patch = list[dict[str, Any]]


@dataclass(frozen=True)
class Finding:
    code: str
    severity: Severity
    pointers: tuple[str, ...]  # of every member of the group
    message: str  # the effect first, then the cause
    example: str | None = None
    patch: Patch | None = None  # empty if writing the file out again is all that it takes
    fix: str | None = None  # what the patch does, in a sentence
    changes_ids: bool = False  # whether a text that worked before gets other IDs after the patch

    @property
    def pointer(self) -> str:
        return self.pointers[0]

    @property
    def count(self) -> int:
        return len(self.pointers)

    def to_dict(self) -> dict[str, Any]:
        names = ("code", "severity", "pointer", "count", "message", "example", "patch", "fix")
        result = {name: getattr(self, name) for name in (*names, "changes_ids")}
        return result | {"pointers": list(self.pointers)}
