"""Ties a name in a share link to an attribute of the visitor's state.

Links store these names and values, so none of them may ever change.
"""

from collections.abc import Callable, Container
from enum import StrEnum
from typing import Any, NamedTuple

from tokenloupe.engine.schema import Json
from tokenloupe.render.pipeline.model_work import Pin
from tokenloupe.ui.state.inputs import InputMode, Inputs
from tokenloupe.ui.state.persistent import Draft, PersistentState
from tokenloupe.ui.state.session import Session

POSITIONS = range(2**31)

Holder = Callable[[Session], object]


class ShareField(NamedTuple):
    name: str
    holder: Holder
    attribute: str
    kind: type
    values: Container[Any] | None = None  # what may be stored, if not every value of `kind`

    def read(self, session: Session) -> Json:
        value = getattr(self.holder(session), self.attribute)
        if isinstance(value, StrEnum):
            return value.value if self.values is None or value in self.values else None
        return value.text if isinstance(value, Draft) else value

    def restore(self, session: Session, value: Json) -> bool:
        """Sets the attribute. Returns False for a value that it cannot have."""
        if not self._allows(value):
            return False
        holder = self.holder(session)
        if isinstance(draft := getattr(holder, self.attribute), Draft):
            draft.replace(value)
            draft.is_users = True
        else:
            setattr(holder, self.attribute, Pin(*value) if self.kind is Pin else self.kind(value))
        return True

    def _allows(self, value: Json) -> bool:
        if self.kind is Pin:
            if type(value) is not list or len(value) != 2:
                return False
            numbers = value[:1] if value[1] is None else value
            return all(type(each) is int and each in POSITIONS for each in numbers)
        is_kind = (
            value in list(self.kind) if issubclass(self.kind, StrEnum) else type(value) is self.kind
        )
        return is_kind and (self.values is None or value in self.values)


def state_of(kind: type[PersistentState]) -> Holder:
    return lambda session: session.state(kind)


def _inputs(session: Session) -> Inputs:
    return session.inputs


INPUT_FIELDS = [
    ShareField("input", _inputs, "mode", InputMode, (InputMode.TEXT, InputMode.IDS)),
    ShareField("text", _inputs, "text", str),
    ShareField("pair", _inputs, "pair", str),
    ShareField("ids", _inputs, "ids", str),
    ShareField("has_pair", _inputs, "has_pair", bool),
    ShareField("escapes", _inputs, "escapes", bool),
    ShareField("add_special_tokens", _inputs, "add_special_tokens", bool),
    ShareField("skip_special_tokens", _inputs, "skip_special_tokens", bool),
    ShareField("position", _inputs, "position", int, POSITIONS),
    ShareField("pin", _inputs, "pin", Pin),
]
