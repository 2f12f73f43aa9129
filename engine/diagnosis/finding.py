"""A finding, its fix, and the JSON Patch operations that fixes are made of."""

from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple, Self

from tokenloupe.engine.folder import TOKENIZER_NAME

Severity = Literal["error", "warning", "note"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "note")
Patch = list[dict[str, Any]]


@dataclass(frozen=True)
class Finding:
    code: str
    severity: Severity
    pointers: tuple[str, ...]  # every place that has this fault
    message: str  # the effect first, then the cause
    example: str | None = None
    patch: Patch | None = None  # empty if saving the file again is enough
    fix: str | None = None  # what the patch does, in a sentence
    changes_ids: bool = False  # whether the patch changes the IDs that a text gets
    file: str = TOKENIZER_NAME  # the file of the folder that the pointers and the patch refer to
    affected_texts: tuple[str, ...] = ()  # a text that contains one of these meets the fault
    is_relevant: bool = False  # whether it touches the user's text or edits
    line: int | None = None  # of a chat template

    @property
    def pointer(self) -> str:
        return self.pointers[0]

    @property
    def count(self) -> int:
        return len(self.pointers)

    def without_fix(self) -> Self:
        return replace(self, patch=None, fix=None, changes_ids=False)

    def to_dict(self) -> dict[str, Any]:
        names = ("code", "severity", "pointer", "count", "message", "example", "patch", "fix")
        result = {name: getattr(self, name) for name in (*names, "changes_ids", "file")}
        line = {"line": self.line} if self.line else {}
        return result | {"pointers": list(self.pointers)} | line


class Fix(NamedTuple):
    description: str
    patch: Patch
    changes_ids: bool = False


def put(pointer: str, value: Any) -> dict[str, Any]:
    """Sets a key of an object, whether or not it is there."""
    return {"op": "add", "path": pointer, "value": value}


def swap(pointer: str, value: Any) -> dict[str, Any]:
    return {"op": "replace", "path": pointer, "value": value}


def move(source: str, pointer: str) -> dict[str, Any]:
    return {"op": "move", "from": source, "path": pointer}


def remove(pointer: str) -> dict[str, Any]:
    return {"op": "remove", "path": pointer}


def is_within(pointer: str, outer: str) -> bool:
    return f"{pointer}/".startswith(f"{outer}/")
