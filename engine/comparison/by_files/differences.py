"""Builds a `Difference` from a value in each of two documents."""

from dataclasses import replace
from typing import NamedTuple

from jsonpointer import resolve_pointer

from tokenloupe.engine.comparison.records import Change, Difference
from tokenloupe.engine.schema.document import Json, abbreviated, brief_json, child, write
from tokenloupe.engine.schema.pipeline import Pipeline
from tokenloupe.engine.text.visible_text import printable
from tokenloupe.engine.trace.steps import Stage

_ABSENT = object()


class Located(NamedTuple):
    pointer: str
    value: Json


class FileSide(NamedTuple):
    document: Json
    pipeline: Pipeline

    def at(self, pointer: str) -> Located | None:
        value = resolve_pointer(self.document, pointer, _ABSENT)
        return None if value is _ABSENT else Located(pointer, value)


def difference(
    stage: Stage | None, a: Located | None, b: Located | None, summary: str
) -> Difference:
    change: Change = "changed" if a and b else "only_a" if a else "only_b"
    shown_a, shown_b = (write(abbreviated(each.value)) if each else None for each in (a, b))
    pointer_a, pointer_b = (each.pointer if each else None for each in (a, b))
    return Difference(stage, change, pointer_a, pointer_b, shown_a, shown_b, summary)


def changed_value(
    stage: Stage | None, subject: str, a: Located | None, b: Located | None
) -> Difference:
    if a and b:
        start = len(a.pointer)
        a, b = _narrowed(a, b)
        if path := a.pointer[start + 1 :]:
            subject += f" ({printable(path)})"
    in_a, in_b = (brief_json(each.value) if each else "not set" for each in (a, b))
    if in_a == in_b or "…" in in_a + in_b:  # the part that differs may have been cut off
        return replace(difference(stage, a, b, f"{subject} differs."), needs_values=True)
    return difference(stage, a, b, f"{subject} is {in_a} in A and {in_b} in B.")


def _narrowed(a: Located, b: Located) -> tuple[Located, Located]:
    """Descends into two values for as long as they differ in a single member."""
    ours, theirs = (dict(enumerate(v)) if isinstance(v, list) else v for v in (a.value, b.value))
    if not (isinstance(ours, dict) and isinstance(theirs, dict) and ours.keys() == theirs.keys()):
        return a, b
    keys = [key for key in ours if ours[key] != theirs[key]]
    if len(keys) != 1:
        return a, b
    return _narrowed(*(Located(child(s.pointer, keys[0]), s.value[keys[0]]) for s in (a, b)))
