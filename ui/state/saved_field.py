"""Ties a stored name to an attribute of the visitor's state.

Share links and saved work hold these names and values, so none of them may ever change.
"""

from collections.abc import Callable, Container
from enum import StrEnum
from typing import Any, NamedTuple

from tokenloupe.engine.files import File
from tokenloupe.engine.schema import Json
from tokenloupe.render.pipeline.model_work import Pin
from tokenloupe.ui.state.inputs import InputMode, Inputs
from tokenloupe.ui.state.persistent import Draft, PersistentState
from tokenloupe.ui.state.session import Session

POSITIONS = range(2**31)

Holder = Callable[[Session], Any]
Condition = Callable[[Session], bool]


def always(_: Session) -> bool:
    return True


class Field(NamedTuple):
    name: str
    holder: Holder
    attribute: str
    kind: type
    values: Container[Any] | None = None  # what may be stored, if not every value of `kind`
    # A link holds only what is on the screen. None is for what only saved work holds.
    is_shown: Condition | None = always

    def get(self, session: Session) -> Any:
        return getattr(self.holder(session), self.attribute)

    def read(self, session: Session) -> Json:
        value = self.get(session)
        return value.text if isinstance(value, Draft) else value

    def restore(self, session: Session, value: Json, *, is_users: bool = True) -> bool:
        """Sets the attribute. Returns False for a value that it cannot have."""
        if not self._allows(value):
            return False
        if isinstance(draft := self.get(session), Draft):
            draft.replace(value)
            draft.is_users = is_users
        else:
            ours = self.kind(*value) if self.kind in (Pin, File) else self.kind(value)
            setattr(self.holder(session), self.attribute, ours)
        return True

    def _allows(self, value: Json) -> bool:
        if self.kind is Pin:
            if type(value) is not list or len(value) != 2:
                return False
            numbers = value[:1] if value[1] is None else value
            return all(type(each) is int and each in POSITIONS for each in numbers)
        if issubclass(self.kind, StrEnum):
            return value in list(self.kind)
        return type(value) is self.kind and (self.values is None or value in self.values)


def state_of(kind: type[PersistentState]) -> Holder:
    return lambda session: session.state(kind)


def _inputs(session: Session) -> Inputs:
    return session.inputs


def input_fields(
    is_shown: Condition = always, *, has_ids: bool = False, has_options: bool = True
) -> list[Field]:
    """Returns the fields of the text and its options, for a page that shows these parts of them."""

    def mode(session: Session) -> InputMode | None:
        chosen = session.inputs.mode if is_shown(session) else None
        return chosen if has_ids or chosen in (None, InputMode.FILE) else InputMode.TEXT

    def encodes(session: Session) -> bool:
        return has_options and mode(session) in (InputMode.TEXT, InputMode.FILE)

    def streams_text(session: Session) -> bool:
        return mode(session) == InputMode.STREAM and not session.inputs.ids.text

    def field(name: str, kind: type, when: Condition) -> Field:
        return Field(name, _inputs, name, kind, POSITIONS if kind is int else None, when)

    return [
        Field("input", _inputs, "mode", InputMode, None, lambda s: mode(s) == s.inputs.mode),
        field("text", str, lambda s: mode(s) == InputMode.TEXT or streams_text(s)),
        field("pair", str, lambda s: encodes(s) and s.inputs.has_pair),
        field("ids", str, lambda s: mode(s) in (InputMode.IDS, InputMode.STREAM)),
        field("has_pair", bool, encodes),
        field("escapes", bool, is_shown),
        field("add_special_tokens", bool, lambda s: encodes(s) or mode(s) == InputMode.WORDS),
        field("skip_special_tokens", bool, lambda _: has_ids),
        field("position", int, lambda s: has_options and is_shown(s)),
        field("pin", Pin, encodes),
        field("ids_row", int, lambda s: mode(s) == InputMode.IDS),
        field("text_file", File, lambda s: mode(s) == InputMode.FILE),
    ]
