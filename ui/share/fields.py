"""What a link holds besides its tokenizers. These names and values are stored: never change one."""

from __future__ import annotations

from collections.abc import Callable, Container, Mapping
from typing import Any, NamedTuple

from tokenloupe.engine.schema.document import Json
from tokenloupe.engine.training.bpe import MAX_MERGES
from tokenloupe.render.pipeline.model_work import Pin
from tokenloupe.ui.compare.state import current_bench
from tokenloupe.ui.learn.lessons import LESSONS
from tokenloupe.ui.learn.state import TRAINING, LearnState
from tokenloupe.ui.learn.trainer_state import TrainerState
from tokenloupe.ui.state.opened_file import Draft
from tokenloupe.ui.state.session import Session
from tokenloupe.ui.vocabulary.state import VocabularyState

_PLACES = range(2**31)


class Field(NamedTuple):
    """Ties a stored name to an attribute of the visitor's state."""

    name: str
    holder: Callable[[Session], Any]
    attribute: str
    kind: type
    # What may be stored. A mapping also gives the app's word for each.
    values: Container[Any] | None = None

    def read(self, workspace: Session) -> Json:
        value = getattr(self.holder(workspace), self.attribute)
        if isinstance(self.values, Mapping):
            return next((stored for stored, ours in self.values.items() if ours == value), None)
        return value.text if isinstance(value, Draft) else value

    def restore(self, workspace: Session, value: Json) -> bool:
        """False if the value is not one that this field can have."""
        holder = self.holder(workspace)
        if self.kind is Pin:
            if not _is_pin(value):
                return False
            value = Pin(*value)
        elif type(value) is not self.kind or (self.values is not None and value not in self.values):
            return False
        if isinstance(draft := getattr(holder, self.attribute), Draft):
            draft.replace(value)
            draft.is_users = True
        else:
            ours = self.values[value] if isinstance(self.values, Mapping) else value
            setattr(holder, self.attribute, ours)
        return True


def _is_pin(value: Json) -> bool:
    if type(value) is not list or len(value) != 2:
        return False
    numbers = value[:1] if value[1] is None else value
    return all(type(each) is int and each in _PLACES for each in numbers)


def _own(workspace: Session) -> Session:
    return workspace


def _bench(_: Session) -> Session:
    return current_bench()


def _exploring(workspace: Session) -> VocabularyState:
    return workspace.part_of(VocabularyState)


def _learning(workspace: Session) -> LearnState:
    return workspace.part_of(LearnState)


def _sheet(workspace: Session) -> object:
    return _learning(workspace).sheet


def _teaching(workspace: Session) -> TrainerState:
    return workspace.part_of(TrainerState)


_TEXTS = [
    Field("input", _own, "mode", str, {"text": "Text", "ids": "IDs"}),
    Field("text", _own, "text", str),
    Field("pair", _own, "pair", str),
    Field("ids", _own, "ids", str),
    Field("has_pair", _own, "has_pair", bool),
    Field("escapes", _own, "escapes", bool),
    Field("add_special_tokens", _own, "add_special_tokens", bool),
    Field("skip_special_tokens", _own, "skip_special_tokens", bool),
    Field("position", _own, "position", int, _PLACES),
    Field("pin", _own, "pin", Pin),
]
_TOPICS = {"text": "On a text", "configs": "On the configs", "corpus": "On a corpus"}

FIELDS = {
    "pipeline": _TEXTS,
    "compare": [
        *_TEXTS,
        Field("topic", _bench, "topic", str, _TOPICS),
        Field("against", _bench, "rival", str, ("file", "edits", "example")),
        Field("swapped", _bench, "is_swapped", bool),
        Field("list", _bench, "listing", str),
        Field("search", _bench, "query", str),
    ],
    "diagnose": [
        *_TEXTS,
        Field("section", _own, "section", str, {"findings": "Findings", "edit": "Edit"}),
        Field("part", _own, "part", str),
    ],
    "vocabulary": [
        Field("section", _exploring, "section", str, ("tokens", "merges", "overview")),
        Field("search", _exploring, "query", str),
        Field("search_by", _exploring, "search_by", str, ("text", "pattern", "id")),
        Field("stored", _exploring, "stored", bool),
        Field("entry", _exploring, "entry", str),
    ],
    "learn": [
        Field("lesson", _learning, "lesson", str, (*LESSONS, TRAINING)),
        Field("use_loaded", _learning, "uses_loaded", bool),
        Field("text", _sheet, "text", str),
        Field("second", _sheet, "second", str),
        Field("pin", _sheet, "pin", Pin),
        Field("corpus", _teaching, "corpus", str),
        Field("alphabet", _teaching, "alphabet", str, ("characters", "bytes")),
        Field("merges", _teaching, "merges", int, range(1, MAX_MERGES + 1)),
        Field("merges_made", _teaching, "step", int, _PLACES),
    ],
}
