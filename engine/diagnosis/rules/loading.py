"""Checks why a file does not load, or what loading assumed."""

from collections.abc import Sequence

from tokenloupe.engine.diagnosis.context import Context
from tokenloupe.engine.diagnosis.finding import Fix, put, remove
from tokenloupe.engine.diagnosis.load_fixes import repair
from tokenloupe.engine.diagnosis.registry import Code, Findings, check
from tokenloupe.engine.diagnosis.rules import merges
from tokenloupe.engine.errors import NoteKind, Problem
from tokenloupe.engine.folder import ModelFolder
from tokenloupe.engine.schema.pipeline_reader import TOP_LEVEL_KEYS
from tokenloupe.engine.wording import and_more

UNREADABLE = Code("unreadable-file", "error", "The file is not a tokenizer's JSON.")
INVALID = Code("invalid-setting", "error", "A field is missing or has an invalid value.")
REFUSED = Code("refused-by-library", "error", "Tokenloupe loads the file; the library does not.")
WRAPPED = Code("wrapped-json", "warning", "The file loads only after cleaning up its JSON.")
REPEATED_KEY = Code("repeated-key", "warning", "A key appears twice in one object.")
IGNORED = Code("ignored-setting", "warning", "The library silently ignores a setting.")
TYPE_IGNORED = Code("type-ignored", "warning", "A component is not read as its stated type.")
TYPE_MISSING = Code("type-missing", "note", "A component's type is inferred from its fields.")

MAX_REPAIRS = 30  # each takes a few trial loads
SAVE_AGAIN = Fix("Save the file as plain JSON.", [])


@check(0, "folder")
def json_syntax(folder: ModelFolder) -> Findings:
    if outer := [note.message for note in folder.notes if note.kind is NoteKind.WRAPPER]:
        message = f"The library cannot read this file. {' '.join(outer)}"
        yield WRAPPED.at("", message, fix=SAVE_AGAIN)
    for code, is_refused in ((REFUSED, True), (REPEATED_KEY, False)):
        repeated = (n for n in folder.notes if n.kind is NoteKind.REPEATED_KEY and n.pointer)
        keys = [note for note in repeated if note.is_refused == is_refused]
        if keys:
            message = keys[0].message + and_more(keys, "key")
            yield code.at((note.pointer for note in keys), message, fix=SAVE_AGAIN)


@check(0, "folder")
def problems(folder: ModelFolder) -> Findings:
    if folder.document is None:
        for each in folder.problems:
            yield UNREADABLE.at(each.pointer, f"The file cannot be read. {each.message}")
        return
    in_merges = [each for each in folder.problems if each.pointer.startswith("/model/merges/")]
    if in_merges:
        yield from merges.invalid_merges(folder.document)
    others = [each for each in folder.problems if each not in in_merges]
    in_vocab = [each for each in others if each.pointer.startswith("/model/vocab/")]
    for number, each in enumerate(each for each in others if each not in in_vocab):
        fix = repair(folder.document, each.pointer) if number < MAX_REPAIRS else None
        yield INVALID.at(each.pointer, f"The file does not load. {each.message}", fix=fix)
    if in_vocab:
        message = f"The file does not load. {in_vocab[0].message}{and_more(in_vocab, 'value')}"
        yield INVALID.at((each.pointer for each in in_vocab), message)


@check(10)
def assumptions(context: Context) -> Findings:
    pipeline = context.pipeline
    stages = [*pipeline.normalizers, pipeline.model, *pipeline.post_processors, *pipeline.decoders]
    types = {each.label.pointer: each.label.type for each in stages}
    untyped: list[Problem] = []
    for note in context.pipeline.notes:
        is_inferred = note.kind in (NoteKind.TYPE_MISSING, NoteKind.TYPE_IGNORED)
        fix = _set_types(context, [note], types) if is_inferred and note.pointer in types else None
        if note.is_refused:
            if note.kind is NoteKind.UNKNOWN_KEY and note.pointer[1:] not in TOP_LEVEL_KEYS:
                fix = Fix("Remove this key.", [remove(note.pointer)])
            message = f"The library cannot load the file. {note.message}"
            yield REFUSED.at(note.pointer, message, fix=fix)
        elif fix and note.kind is NoteKind.TYPE_MISSING:
            untyped.append(note)
        else:
            yield (TYPE_IGNORED if fix else IGNORED).at(note.pointer, note.message, fix=fix)
    if untyped:
        pointers = (note.pointer for note in untyped)
        message = untyped[0].message + and_more(untyped, "component")
        yield TYPE_MISSING.at(pointers, message, fix=_set_types(context, untyped, types))


def _set_types(context: Context, notes: Sequence[Problem], types: dict[str, str]) -> Fix:
    patch = [put(f"{note.pointer}/type", types[note.pointer]) for note in notes]
    if notes[0].pointer == "/model" and context.model.has_whole_words:  # it may be a bare vocab
        patch.append(put("/model/unk_token", context.model.unk_token))
    return Fix(f"Set its type to {types[notes[0].pointer]}.", patch)
