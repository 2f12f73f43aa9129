"""What a diagnosis consists of."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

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
    changes_ids: bool = False  # from those that a model was trained on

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


class Fix(NamedTuple):
    words: str
    patch: Patch
    changes_ids: bool = False


CODES: dict[str, Code] = {}


@dataclass(frozen=True)
class Code:
    """A kind of finding. Making one lists it, for `--ignore` and for the manual."""

    name: str
    severity: Severity
    meaning: str

    def __post_init__(self) -> None:
        CODES[self.name] = self

    def at(
        self,
        pointers: str | Iterable[str],
        message: str,
        example: str | None = None,
        fix: Fix | None = None,
    ) -> Finding:
        members = (pointers,) if isinstance(pointers, str) else tuple(dict.fromkeys(pointers))
        words, patch, changes_ids = fix or (None, None, False)
        return Finding(
            self.name, self.severity, members, message, example, patch, words, changes_ids
        )


def put(pointer: str, value: Any) -> dict[str, Any]:
    """Sets a key of an object, whether or not it is there."""
    return {"op": "add", "path": pointer, "value": value}


def swap(pointer: str, value: Any) -> dict[str, Any]:
    return {"op": "replace", "path": pointer, "value": value}


def remove(pointer: str) -> dict[str, Any]:
    return {"op": "remove", "path": pointer}
