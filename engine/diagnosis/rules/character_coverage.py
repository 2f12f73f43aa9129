"""Checks the unknown token, the byte alphabet and byte fallback."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain, islice

from tokenloupe.engine.diagnosis.context import Context
from tokenloupe.engine.diagnosis.finding import Fix, Patch, put
from tokenloupe.engine.diagnosis.registry import Code, Findings, check
from tokenloupe.engine.diagnosis.rules.space_markers import PRE_TOKENIZER, matching_decoder
from tokenloupe.engine.diagnosis.rules.word_forms import AFFIX
from tokenloupe.engine.schema.component_reader import USUAL_UNKNOWN_TOKENS
from tokenloupe.engine.stages.decoders import ByteFallback
from tokenloupe.engine.text.byte_alphabet import LETTER_OF, byte_token
from tokenloupe.engine.text.visible_text import quoted
from tokenloupe.engine.wording import join_and, join_quoted

NO_UNKNOWN = Code("unknown-token-missing", "error", "Encoding fails on out-of-vocabulary text.")
WRONG_UNK = Code("unknown-token-misplaced", "warning", "The unknown token is an ordinary entry.")
BYTES_MISSING = Code("bytes-missing", "warning", "A byte-level vocabulary lacks some bytes.")
FALLBACK_GAPS = Code("byte-fallback-incomplete", "warning", "Byte fallback lacks some byte tokens.")
FALLBACK_OFF = Code("byte-fallback-off", "warning", "The byte tokens exist, but are never used.")
LOSS_CAUSES = [BYTES_MISSING, FALLBACK_GAPS, FALLBACK_OFF, PRE_TOKENIZER, AFFIX]
DROPPED = Code("characters-dropped", "warning", "Unknown characters are dropped.", LOSS_CAUSES)

MAX_SHOWN = 6
UTF8_BYTES = [*range(0xC0), *range(0xC2, 0xF5)]  # the other 13 occur in no text
# Control characters other than tabs and line ends, and the first bytes of U+40000 and above.
RARE_BYTES = {*range(0x20), 0x7F, *range(0xF1, 0xF5)} - set(b"\t\n\r")
_LETTERS = "etaoinshrdlucmfwypvbgkjqxz"
COMMON_CHARACTERS = f"{_LETTERS}{_LETTERS.upper()}0123456789.,!?'-:()@é€中☂😀\U00010348"


@check(30, is_cached=True)
def unknown_token(context: Context) -> Findings:
    name, is_by_id = context.model.unk_token, context.model.scores is not None
    pointer, is_set = "/model/unk_id" if is_by_id else "/model/unk_token", name in context.ids
    usual, fix = next((each for each in USUAL_UNKNOWN_TOKENS if each in context.ids), None), None
    if usual:
        patch = [put(pointer, context.ids[usual] if is_by_id else usual)]
        fix = Fix(f"Make {quoted(usual)} the unknown token.", patch)
    is_marker = name in context.added_ids or re.fullmatch(r"[<\[].+[>\]]", name or "")
    if is_set and name and "unk" not in name.lower() and (usual or not is_marker):
        message = f"Unknown text becomes the ordinary entry {quoted(name)}: it is the unknown token"
        message += f", instead of {quoted(usual)}." if usual else "."
        example = _example(context, _lost(context))
        yield WRONG_UNK.at(pointer, message, example, fix and fix._replace(changes_ids=True))
    if is_set or _covers_every_byte(context):
        return
    if name is not None or is_by_id:
        cause = "unk_id is null" if name is None else f"the unknown token {quoted(name)} is missing"
        message = f"Encoding fails on any out-of-vocabulary text, because {cause}."
        if fix is None and name is not None:
            fix = Fix(f"Add {quoted(name)} to the vocabulary.", context.add_entries([name]))
        yield NO_UNKNOWN.at(pointer, message, _example(context, _lost(context)), fix)
    elif not context.pipeline.byte_level and (lost := _lost(context)):
        although = f", although {quoted(usual)} is in the vocabulary" if usual else ""
        message = (
            f"Out-of-vocabulary characters, such as {join_quoted(lost, MAX_SHOWN)}, are "
            f"silently dropped, "
            f"and their neighbours can then merge. unk_token is null{although}."
        )
        patch = [*context.add_entries(["<unk>"]), put(pointer, "<unk>")]
        fix = fix or Fix('Add "<unk>", and make it the unknown token.', patch)
        example = _example(context, lost)
        yield DROPPED.at(pointer, message, example, fix._replace(changes_ids=True))


@check(30, is_cached=True)
def byte_alphabet(context: Context) -> Findings:
    if not context.pipeline.byte_level or not context.model.merge_table:
        return
    absent = [byte for byte in UTF8_BYTES if _absent_forms(context, byte)]
    if not absent or (context.model.has_byte_fallback and not _absent_byte_tokens(context)):
        return
    lost = _lost_for_bytes(context, absent)
    entries = [form for byte in absent for form in _absent_forms(context, byte)]
    fix = Fix(f"Add the {len(entries)} missing entries.", context.add_entries(entries), True)
    cause = f"lacks {len(absent)} of the {len(UTF8_BYTES)} bytes that occur in UTF-8"
    message = f"{_describe_loss(context, lost)}: the vocabulary is byte-level, but {cause}."
    finding = BYTES_MISSING.at("/model/vocab", message, _example(context, lost), fix)
    if RARE_BYTES.issuperset(absent):
        message = f"A few control or rare characters are lost: the vocabulary {cause}."
        finding = replace(finding, severity="note", message=message)
    yield finding


@check(30, is_cached=True)
def byte_fallback(context: Context) -> Findings:
    model, pointer = context.model, "/model/byte_fallback"
    if model.expects_words or context.pipeline.byte_level:
        return
    absent = _absent_byte_tokens(context)
    if model.has_byte_fallback and absent and (lost := _lost_for_bytes(context, absent)):
        names = join_and([byte_token(byte) for byte in absent], 2)
        message = f"{_describe_loss(context, lost)}: byte fallback is on, but lacks {names}."
        entries = [byte_token(byte) for byte in range(256) if byte_token(byte) not in context.ids]
        fix = _with_byte_decoder(context, "Add them", context.add_entries(entries))
        example = _example(context, lost)
        yield FALLBACK_GAPS.at(pointer, message, example, fix if model.merge_table else None)
    elif not model.has_byte_fallback and not absent:
        message = "Unknown characters are lost: byte tokens exist, but byte_fallback is off."
        fix = _with_byte_decoder(context, "Enable byte_fallback", [put(pointer, True)])
        yield FALLBACK_OFF.at(pointer, message, _example(context, _lost(context)), fix)


def _with_byte_decoder(context: Context, action: str, patch: Patch) -> Fix:
    """Returns a fix that also decodes the byte tokens, if no decoder does yet."""
    if any(isinstance(each.component, ByteFallback) for each in context.pipeline.decoders):
        return Fix(f"{action}.", patch, True)
    decoder = put("/decoder", matching_decoder(context, falls_back=True))
    return Fix(f"{action}, and use a decoder that reads byte tokens.", [*patch, decoder], True)


def _absent_forms(context: Context, byte: int) -> list[str]:
    """Returns a byte's missing entries: it needs one for each combination of affixes."""
    forms = (p + LETTER_OF[byte] + s for p in ("", context.prefix) for s in ("", context.suffix))
    return [form for form in dict.fromkeys(forms) if form not in context.ids]


def _absent_byte_tokens(context: Context) -> list[int]:
    """Returns the bytes without a byte token, except ASCII characters that are entries."""
    is_bare = not context.prefix and not context.suffix
    needed = (b for b in UTF8_BYTES if not (b < 0x80 and is_bare and chr(b) in context.ids))
    return [byte for byte in needed if byte_token(byte) not in context.ids]


def _covers_every_byte(context: Context) -> bool:
    model = context.model
    if model.merge_table and model.has_byte_fallback and not _absent_byte_tokens(context):
        return True
    by_letter = context.pipeline.byte_level and not model.expects_words
    return by_letter and not any(_absent_forms(context, byte) for byte in UTF8_BYTES)


def _lost_for_bytes(context: Context, absent: Sequence[int]) -> list[str]:
    """Returns some characters that are lost for lack of these bytes, common ones first."""
    codes = chain(range(0x20, 0x800), range(0x20), range(0x800, 0x110000, 0x3FF))
    characters = chain(COMMON_CHARACTERS, (chr(c) for c in codes if not 0xD800 <= c < 0xE000))
    wanted = set(absent)
    needing = (each for each in dict.fromkeys(characters) if not wanted.isdisjoint(each.encode()))
    return _lost(context, islice(needing, 120))


def _describe_loss(context: Context, lost: Sequence[str]) -> str:
    who = f"Characters such as {join_quoted(lost, MAX_SHOWN)}" if lost else "Some characters"
    is_dropped = context.model.merge_table and context.model.unk_token is None
    return f"{who} {'are silently dropped' if is_dropped else 'become unknown'}"


def _lost(context: Context, characters: Iterable[str] = COMMON_CHARACTERS) -> list[str]:
    """Returns the first few characters that the model drops, maps to unknown, or fails on."""

    def is_lost(character: str) -> bool:
        trace = context.trace(character)
        if trace.error:
            return trace.error.pointer.startswith("/model")
        return any(loss.step.stage == "model" for loss in trace.fates.losses)

    return list(islice(filter(is_lost, characters), MAX_SHOWN))


def _example(context: Context, lost: Sequence[str]) -> str | None:
    return f"{context.words[0]} {lost[0]} {context.words[1]}" if lost else None
