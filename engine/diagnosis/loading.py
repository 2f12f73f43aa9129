"""Findings on a file that will not load, or that loads only because something was assumed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from tokenloupe.engine.diagnosis import merges
from tokenloupe.engine.diagnosis.finding import Code, Finding, Fix, put, remove
from tokenloupe.engine.diagnosis.repairs import repair
from tokenloupe.engine.diagnosis.subject import Subject
from tokenloupe.engine.errors import NoteKind, Problem
from tokenloupe.engine.folder import ModelFolder
from tokenloupe.engine.schema.document import child, found
from tokenloupe.engine.schema.pipeline_reader import TOP_LEVEL_KEYS
from tokenloupe.engine.stages.models import WordLevel
from tokenloupe.engine.wording import and_more

UNREADABLE = Code("unreadable-file", "error", "The file is not a tokenizer's JSON.")
INVALID = Code("invalid-setting", "error", "A field is missing, or holds what it cannot hold.")
REFUSED = Code(
    "refused-by-library", "error", "Tokenloupe opens the file, but the library does not."
)
WRAPPED = Code(
    "wrapped-json", "warning", "Something had to be stripped from round the JSON, or out of it."
)
REPEATED_KEY = Code("repeated-key", "warning", "A key stands twice in one object.")
IGNORED = Code("ignored-setting", "warning", "The library passes over a setting in silence.")
MISLABELLED = Code("type-ignored", "warning", "A component is read as another type than it names.")
UNLABELLED = Code("type-missing", "note", "A component has no type, and is read by its fields.")

MAX_REPAIRS = 30  # each takes a few trial loads
WRITE_AGAIN = Fix("Write the JSON out clean.", [])


def wrappers(folder: ModelFolder) -> Iterator[Finding]:
    """What was noted in parsing, before any component was read."""
    if outer := [note.message for note in folder.notes if note.kind is NoteKind.WRAPPER]:
        done = " ".join(outer)
        message = f"The library cannot read the file as it is. {done}"
        yield WRAPPED.at("", message, fix=WRITE_AGAIN)
    for code, is_refused in ((REFUSED, True), (REPEATED_KEY, False)):
        repeated = (n for n in folder.notes if n.kind is NoteKind.REPEATED_KEY and n.pointer)
        keys = [note for note in repeated if note.is_refused == is_refused]
        if keys:
            message = keys[0].message + and_more(keys, "key")
            yield code.at((note.pointer for note in keys), message, fix=WRITE_AGAIN)


def problems(folder: ModelFolder) -> Iterator[Finding]:
    if folder.document is None:
        for each in folder.problems:
            yield UNREADABLE.at(each.pointer, f"Nothing can load this file. {each.message}")
        return
    in_merges = [each for each in folder.problems if each.pointer.startswith("/model/merges/")]
    if in_merges:
        yield from merges.faulty(
            folder.document["model"], may_mix=folder.document.get("version") == "2.0"
        )
    others = [each for each in folder.problems if each not in in_merges]
    in_table = [each for each in others if each.pointer.startswith("/model/vocab/")]
    for number, each in enumerate(each for each in others if each not in in_table):
        fix = repair(folder.document, each.pointer) if number < MAX_REPAIRS else None
        yield INVALID.at(each.pointer, f"The file does not load. {each.message}", fix=fix)
    if in_table:
        message = f"The file does not load. {in_table[0].message}{and_more(in_table, 'value')}"
        yield INVALID.at((each.pointer for each in in_table), message)


def assumptions(subject: Subject) -> Iterator[Finding]:
    types = _types_read(subject)
    untyped: list[Problem] = []
    for note in subject.pipeline.notes:
        value, name = subject.value(note.pointer), types.get(note.pointer)
        is_by_shape = name and isinstance(value, dict) and value.get("type") != name
        retype = _retyping(subject, [note], types) if is_by_shape else None
        if note.is_refused:
            fix = retype or _without_unknown_key(subject, note.pointer)
            yield REFUSED.at(
                note.pointer, f"The library cannot load the file. {note.message}", fix=fix
            )
        elif is_by_shape and "type" not in value:
            untyped.append(note)
        elif is_by_shape:
            yield MISLABELLED.at(note.pointer, note.message, fix=retype)
        else:
            yield IGNORED.at(note.pointer, note.message)
    if untyped:
        pointers = (note.pointer for note in untyped)
        message = untyped[0].message + and_more(untyped, "component")
        yield UNLABELLED.at(pointers, message, fix=_retyping(subject, untyped, types))


def _types_read(subject: Subject) -> dict[str, str]:
    pipeline = subject.pipeline
    stages = [*pipeline.normalizers, pipeline.model, *pipeline.post_processors, *pipeline.decoders]
    return {each.label.pointer: each.label.type for each in stages}


def _retyping(subject: Subject, notes: Sequence[Problem], types: dict[str, str]) -> Fix:
    patch = [put(f"{note.pointer}/type", types[note.pointer]) for note in notes]
    model = subject.model
    if notes[0].pointer == "/model" and isinstance(model, WordLevel):
        patch.append(put("/model/unk_token", model.unk_token))
    return Fix(f"Give it the type {types[notes[0].pointer]}, as which it was read.", patch)


def _without_unknown_key(subject: Subject, pointer: str) -> Fix | None:
    for key in subject.document:
        if pointer == child("", key) and key not in TOP_LEVEL_KEYS:
            return Fix(f"Remove the key {found(key)}.", [remove(pointer)])
    return None
