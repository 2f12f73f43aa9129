"""Reads one component, by its "type" or else by its fields, and flattens any Sequence."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Generic, TypeVar

from tokenloupe.engine.errors import Note, NoteKind, TokenizerError, unsupported
from tokenloupe.engine.schema import slots
from tokenloupe.engine.schema.document import Json, abbreviated, brief_json, child, write
from tokenloupe.engine.schema.field_reader import (
    FieldReader,
    gather,
    missing_field,
    one_of,
    required_keys,
    wrong_value,
)
from tokenloupe.engine.schema.layout2 import leniency
from tokenloupe.engine.schema.layout2.id_templates import read_template
from tokenloupe.engine.schema.model_tables import ModelTables
from tokenloupe.engine.schema.slots import Slot
from tokenloupe.engine.schema.value_readers import spellings
from tokenloupe.engine.stages.component import Component
from tokenloupe.engine.stages.models import BPE
from tokenloupe.engine.stages.post_processors import TemplateProcessing
from tokenloupe.engine.text.dialect import LAYOUT_2, Dialect
from tokenloupe.engine.trace.steps import Label, Stage

C = TypeVar("C", bound=Component, covariant=True)
K = TypeVar("K", bound=Component)

USUAL_UNKNOWN_TOKENS = ("<unk>", "[UNK]", "<UNK>", "[unk]")


@dataclass(frozen=True)
class Labeled(Generic[C]):
    """A component with its label, which says where it is in the file."""

    label: Label
    component: C


def with_label(component: K, stage: Stage, pointer: str, value: Json, name: str = "") -> Labeled[K]:
    config = write(abbreviated(value), pretty=True)
    name = name or type(component).__name__
    label = Label(stage, pointer, name, component.describe(), config, component.spells_bytes)
    return Labeled(label, component)


class ComponentReader:
    def __init__(self, dialect: Dialect, tables: ModelTables, stated: Dialect) -> None:
        self.fields = FieldReader(dialect, spellings(stated) | tables.spellings())
        self.notes = self.fields.notes
        self._tables = tables
        self._is_layout_2 = dialect is LAYOUT_2

    def build(
        self, kind: type[Component], stage: Stage, value: Json, pointer: str, **given: Any
    ) -> Labeled[Any]:
        name, read = kind.__name__, value
        if self._is_layout_2 and kind is TemplateProcessing:
            return with_label(
                read_template(self.fields, value, pointer), stage, pointer, value, name
            )
        if self._is_layout_2 and isinstance(value, dict):
            kind = slots.IN_LAYOUT_2.get(kind, kind)
            read = leniency.as_read(self.fields, kind, value, pointer)
        return with_label(self.fields.build(kind, read, pointer, **given), stage, pointer, value)

    def read(self, slot: Slot, value: Json, pointer: str) -> list[Labeled[Any]]:
        if not isinstance(value, dict):
            raise wrong_value(value, 'an object with a "type"', pointer)
        stated = value.get("type")
        name = slot.aliases.get(stated, stated) if isinstance(stated, str) else None
        is_known = name in slot.type_names
        if self._is_layout_2 and is_known and name != stated:
            note = unsupported(pointer, f"the type {brief_json(stated)}. Use {brief_json(name)}")
            self.notes.append(replace(note, kind=NoteKind.TYPE_IGNORED))
        # 0.23 identifies a post-processor by its fields, even if its type is valid.
        if not is_known or (slot is slots.POST_PROCESSOR and not self._is_layout_2):
            try:
                if (by_shape := self._read_by_shape(slot, value, pointer, name)) is not None:
                    return by_shape
            except TokenizerError:
                if not is_known:
                    raise
        if is_known and name:
            return self._read_as(name, slot, value, pointer)
        if slot is slots.MODEL and list(value) == ["vocab"]:
            return self._read_bare_vocabulary(value, pointer)
        if "type" not in value:
            raise missing_field("type", one_of(slot.type_names), value, pointer)
        raise wrong_value(stated, one_of(slot.type_names), child(pointer, "type"), slot.type_names)

    def _read_as(self, name: str, slot: Slot, value: Json, pointer: str) -> list[Labeled[Any]]:
        if name == "Sequence":
            return self._read_sequence(slot, value, pointer)
        kind = slot.types[name]
        given: dict[str, Callable[[], Any]] = {}
        if kind is BPE and "merges" in value and "vocab" in value:
            given["merges"] = partial(self._tables.merges, self.fields, value, pointer)
        elif kind is BPE:
            given["merges"] = tuple  # one of the two is missing, and `build` will say so
        if name == "Metaspace" and slot is not slots.PIECE_NORMALIZER:
            self._check_old_prefix_flag(value, pointer)
        return [self.build(kind, slot.stage, value, pointer, **given)]

    def _read_sequence(self, slot: Slot, value: Json, pointer: str) -> list[Labeled[Any]]:
        key = slot.members_key or ""
        if self._is_layout_2 and value.get(key) is None:
            return []
        if key not in value:
            raise missing_field(key, "a list", set(value) - {"type"}, pointer)
        pointer = child(pointer, key)
        if not isinstance(value[key], list):
            raise wrong_value(value[key], "a list", pointer)
        members = enumerate(value[key])
        lists = gather(partial(self.read, slot, each, child(pointer, at)) for at, each in members)
        return [placed for each in lists for placed in each]

    def _read_by_shape(
        self, slot: Slot, value: Json, pointer: str, name: str | None
    ) -> list[Labeled[Any]] | None:
        """Infers the type from the fields. Returns None if none fits; raises if all fits fail."""
        is_typed = isinstance(value.get("type"), str) if self._is_layout_2 else "type" in value
        if slot is slots.MODEL and is_typed:
            return None
        errors: list[TokenizerError] = []
        for shape in slot.shapes:
            keys = [slot.members_key] if shape == "Sequence" else required_keys(slot.types[shape])
            is_lookup_table = slot is slots.MODEL and isinstance(value.get("vocab"), dict)
            if any(key not in value for key in keys) or (shape == "Unigram" and is_lookup_table):
                continue
            try:
                components = self._read_as(shape, slot, value, pointer)
            except TokenizerError as error:
                errors.append(error)
                continue
            kind = NoteKind.TYPE_IGNORED if "type" in value else NoteKind.TYPE_MISSING
            if self._is_layout_2 and slot is not slots.MODEL:
                what = f'this, read here as {shape}, until its "type" says so'
                self.notes.append(replace(unsupported(pointer, what), kind=kind))
            elif shape == "Precompiled":
                message = (
                    f'This was read as {shape}. The library refuses it until its "type" says so.'
                )
                self.notes.append(Note(pointer, message, kind, is_refused=True))
            elif shape != name:
                self.notes.append(Note(pointer, _shape_note(value, shape, errors), kind))
            return components
        if errors:
            raise errors[0]
        return None

    def _read_bare_vocabulary(self, value: Json, pointer: str) -> list[Labeled[Any]]:
        """Reads a Wav2Vec2-style model, which has only a "vocab", as WordLevel."""
        vocabulary = value["vocab"]
        unknown = next((name for name in USUAL_UNKNOWN_TOKENS if name in vocabulary), "<unk>")
        model = self.fields.build(
            slots.MODEL.types["WordLevel"], value | {"unk_token": unknown}, pointer
        )
        message = (
            f"The model has only a vocab, so it was read as WordLevel, with "
            f"{brief_json(unknown)} as "
            'the unknown token. The library refuses it until it has a "type" and an "unk_token".'
        )
        self.notes.append(Note(pointer, message, NoteKind.TYPE_MISSING, is_refused=True))
        return [with_label(model, "model", pointer, value)]

    def _check_old_prefix_flag(self, value: Json, pointer: str) -> None:
        pointer = child(pointer, "add_prefix_space")
        flag = self.fields.read(bool | None, value.get("add_prefix_space"), pointer)
        if flag is False and value.get("prepend_scheme") != "never":
            raise TokenizerError(
                'Found false, which the library accepts only with "prepend_scheme": "never". '
                "Add that, or remove this old flag.",
                pointer,
            )


def _shape_note(value: Json, shape: str, failed: list[TokenizerError]) -> str:
    stated = f"has the type {brief_json(value['type'])}" if "type" in value else "has no type"
    note = f"This {stated}. Like the library, Tokenloupe reads it as {shape}, by its fields."
    return f"{note} A closer match failed to load: {failed[0].problems[0]}" if failed else note
