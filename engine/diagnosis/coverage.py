"""What the model does with a character that it lacks: bytes, the unknown token, or nothing."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import chain

from tokenloupe.engine.diagnosis.finding import Code, Finding, Fix, put
from tokenloupe.engine.diagnosis.subject import Subject
from tokenloupe.engine.schema.component_reader import USUAL_UNKNOWN_TOKENS
from tokenloupe.engine.stages.models import BPE, Unigram, WordLevel, WordPiece
from tokenloupe.engine.text.byte_alphabet import LETTER_OF, byte_token
from tokenloupe.engine.text.visible_text import quoted
from tokenloupe.engine.wording import by_number, listed, named

NO_UNKNOWN = Code(
    "unknown-token-missing", "error", "Encoding fails on text that the vocabulary lacks."
)
ODD_UNKNOWN = Code(
    "unknown-token-misplaced", "warning", "The unknown token is an entry with another meaning."
)
DROPPED = Code(
    "characters-dropped", "warning", "Characters that the vocabulary lacks vanish in silence."
)
BYTES_MISSING = Code("bytes-missing", "warning", "A byte-level vocabulary lacks some bytes.")
FALLBACK_INCOMPLETE = Code(
    "byte-fallback-incomplete", "warning", "Byte fallback is on, but byte tokens are missing."
)
FALLBACK_OFF = Code("byte-fallback-off", "warning", "The byte tokens are there, but never used.")

UTF8_BYTES = [*range(0xC0), *range(0xC2, 0xF5)]  # the other 13 occur in no text
_LETTERS = "etaoinshrdlucmfwypvbgkjqxz"
COMMON_CHARACTERS = f"{_LETTERS}{_LETTERS.upper()}0123456789.,!?'-:()@é€中☂😀\U00010348"


def unknown_token(subject: Subject) -> Iterator[Finding]:
    model = subject.model
    usual = next((name for name in USUAL_UNKNOWN_TOKENS if name in subject.ids), None)
    if isinstance(model, Unigram):
        pointer, is_set = "/model/unk_id", model.unk_id is not None
        name = model.vocab.tokens.get(-1 if model.unk_id is None else model.unk_id)
    elif isinstance(model, BPE | WordPiece | WordLevel):
        pointer, name, is_set = "/model/unk_token", model.unk_token, model.unk_token in subject.ids
    value = subject.ids[usual] if usual and isinstance(model, Unigram) else usual
    words = f"Make {quoted(usual or '')} the unknown token."
    fix = Fix(words, [put(pointer, value)]) if usual else None

    if is_set and name and "unk" not in name.lower() and (usual or not _is_marker(subject, name)):
        message = (
            f"Text that the vocabulary lacks turns into {quoted(name)}, which means something "
            "else. The model names it as the unknown token"
        ) + (f", and not {quoted(usual)}." if usual else ".")
        example = _first_lost(subject, COMMON_CHARACTERS)
        yield ODD_UNKNOWN.at(pointer, message, example, fix and fix._replace(changes_ids=True))
    if is_set or _spells_every_byte(subject):
        return
    if name is not None or isinstance(model, Unigram):
        cause = (
            "unk_id is null" if name is None else f"its unknown token {quoted(name)} is not in it"
        )
        message = f"Encoding fails on any text that the vocabulary lacks, because {cause}."
        if fix is None and name is not None:
            fix = Fix(f"Add {quoted(name)} to the vocabulary.", subject.adding([name]))
        yield NO_UNKNOWN.at(pointer, message, _first_lost(subject, COMMON_CHARACTERS), fix)
    elif not subject.pipeline.byte_level and (lost := _lost(subject, COMMON_CHARACTERS)):
        message = (
            f"Characters that the vocabulary lacks, such as {named(lost[:6], 6)}, vanish with no "
            "error, and their neighbours can merge across the gap. unk_token is null"
            f"{f', although {quoted(usual)} is in the vocabulary' if usual else ''}."
        )
        patch = [*subject.adding(["<unk>"]), put(pointer, "<unk>")]
        fix = fix or Fix('Add "<unk>", and make it the unknown token.', patch)
        yield DROPPED.at(
            pointer, message, _in_context(subject, lost[0]), fix._replace(changes_ids=True)
        )


def byte_alphabet(subject: Subject) -> Iterator[Finding]:
    if not subject.pipeline.byte_level or not isinstance(subject.model, BPE):
        return
    absent = [byte for byte in UTF8_BYTES if _absent_forms(subject, byte)]
    if not absent or (subject.model.byte_fallback and not _absent_byte_tokens(subject)):
        return
    message = (
        f"{_suffering(subject, absent)}: the vocabulary is spelled in bytes, but lacks "
        f"{len(absent)} of the {len(UTF8_BYTES)} that occur in UTF-8."
    )
    entries = [form for byte in absent for form in _absent_forms(subject, byte)]
    fix = Fix(f"Add the {len(entries)} missing entries.", subject.adding(entries), True)
    yield BYTES_MISSING.at("/model/vocab", message, _example(subject, absent), fix)


def byte_fallback(subject: Subject) -> Iterator[Finding]:
    model, pointer = subject.model, "/model/byte_fallback"
    if not isinstance(model, BPE | Unigram) or subject.pipeline.byte_level:
        return
    absent = _absent_byte_tokens(subject)
    if model.byte_fallback and absent and (lacking := _with_bytes(subject, absent)):
        names = listed([byte_token(byte) for byte in absent], 2)
        message = (
            f"{_suffering(subject, absent)}, although byte fallback is on: the byte "
            f"{by_number(absent, 'token', 'tokens')} {names} {by_number(absent, 'is', 'are')} "
            "not in the vocabulary."
        )
        entries = [byte_token(byte) for byte in range(256) if byte_token(byte) not in subject.ids]
        fix = Fix("Add them.", subject.adding(entries), True) if isinstance(model, BPE) else None
        yield FALLBACK_INCOMPLETE.at(pointer, message, _in_context(subject, lacking[0]), fix)
    elif not model.byte_fallback and not absent:
        message = (
            "A character that the vocabulary lacks is lost, although it has the byte tokens to "
            "spell any. byte_fallback is off, so they are never used."
        )
        fix = Fix("Switch byte_fallback on.", [put(pointer, True)], True)
        yield FALLBACK_OFF.at(pointer, message, _first_lost(subject, COMMON_CHARACTERS), fix)


def _is_marker(subject: Subject, entry: str) -> bool:
    return entry in subject.pipeline.added.ids or bool(re.fullmatch(r"[<\[].+[>\]]", entry))


def _absent_forms(subject: Subject, byte: int) -> list[str]:
    """A byte is another entry at the start, in the middle and at the end of a word."""
    forms = (p + LETTER_OF[byte] + s for p in ("", subject.prefix) for s in ("", subject.suffix))
    return [form for form in dict.fromkeys(forms) if form not in subject.ids]


def _absent_byte_tokens(subject: Subject) -> list[int]:
    """Less those for a character that is an entry itself, and so never falls back."""
    is_bare = not subject.prefix and not subject.suffix
    needed = (b for b in UTF8_BYTES if not (b < 0x80 and is_bare and chr(b) in subject.ids))
    return [byte for byte in needed if byte_token(byte) not in subject.ids]


def _spells_every_byte(subject: Subject) -> bool:
    model = subject.model
    if isinstance(model, BPE) and model.byte_fallback and not _absent_byte_tokens(subject):
        return True
    by_letter = subject.pipeline.byte_level and isinstance(model, BPE | Unigram)
    return by_letter and not any(_absent_forms(subject, byte) for byte in UTF8_BYTES)


def _with_bytes(subject: Subject, absent: Sequence[int]) -> list[str]:
    """Some characters that need one of these bytes, and are lost for it. Common ones first."""
    codes = chain(range(0x20, 0x800), range(0x20), range(0x800, 0x110000, 0x3FF))
    characters = chain(COMMON_CHARACTERS, (chr(c) for c in codes if not 0xD800 <= c < 0xE000))
    wanted = set(absent)
    needing = [each for each in dict.fromkeys(characters) if not wanted.isdisjoint(each.encode())]
    return _lost(subject, needing[:120])


def _suffering(subject: Subject, absent: Sequence[int]) -> str:
    lost = _with_bytes(subject, absent)[:6]
    who = f"Characters such as {named(lost, 6)}" if lost else "Some characters"
    is_dropped = isinstance(subject.model, BPE) and subject.model.unk_token is None
    return f"{who} {'vanish with no error' if is_dropped else 'become unknown'}"


def _example(subject: Subject, absent: Sequence[int]) -> str | None:
    return next((_in_context(subject, each) for each in _with_bytes(subject, absent)), None)


def _lost(subject: Subject, characters: Sequence[str]) -> list[str]:
    """Those that the model drops, makes unknown, or fails on."""

    def is_lost(character: str) -> bool:
        trace = subject.unlimited.trace(character)
        if trace.error:
            return trace.error.pointer.startswith("/model")
        return any(loss.step.stage == "model" for loss in trace.fates.losses)

    return list(filter(is_lost, characters))


def _first_lost(subject: Subject, characters: Sequence[str]) -> str | None:
    return next((_in_context(subject, each) for each in _lost(subject, characters)), None)


def _in_context(subject: Subject, character: str) -> str:
    return f"{subject.words[0]} {character} {subject.words[1]}"
