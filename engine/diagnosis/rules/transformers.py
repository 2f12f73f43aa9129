"""Finds where transformers, given the folder, differs from tokenizer.json alone."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from tokenloupe.engine.diagnosis.context import Context
from tokenloupe.engine.diagnosis.finding import Finding, Fix
from tokenloupe.engine.diagnosis.folder_settings import settings
from tokenloupe.engine.diagnosis.registry import Code, Findings, check
from tokenloupe.engine.diagnosis.rules import folder_files, tokenizer_config
from tokenloupe.engine.diagnosis.transformers_probe import (
    Change,
    Difference,
    TransformersProbe,
    generic_class,
    is_for_transformers,
    token_changes,
)
from tokenloupe.engine.folder import CONFIG_NAME, Failure, TransformersError
from tokenloupe.engine.jobs import Progress
from tokenloupe.engine.schema.document import brief_json
from tokenloupe.engine.text.visible_text import printable, quoted
from tokenloupe.engine.trace.traces import Trace
from tokenloupe.engine.wording import join_and, one_or_many

DIFFERS = Code(
    "transformers-differs", "warning", "transformers gives other IDs or text than the file alone."
)
REFUSES = Code(
    "transformers-refuses",
    "error",
    "transformers cannot load the folder.",
    explained_by=[folder_files.CONFIG_UNREADABLE],
)
NOT_ASKED = Code("transformers-not-asked", "note", "What transformers loads was not checked.")

SHOWN_IDS, SHOWN_CHARACTERS = 8, 40


@check(90)
def on_probes(context: Context) -> Findings:
    if not is_for_transformers(context.folder):
        return
    yield Progress("Asking transformers", 0, 1)
    try:
        probe = TransformersProbe(context)
        differences = probe.differences(probe.probes)
        causes, suffice = yield from probe.causes()
        findings = list(tokenizer_config.conflicts(context, probe, causes))
    except TransformersError as error:
        yield from tokenizer_config.conflicts(context, None, [])
        yield _no_answer(context, error)
        return
    yield from findings
    if differences:
        yield _differs(probe, differences, causes, suffice)


@check(90, "text")
def on_text(context: Context, trace: Trace) -> Findings:
    if not is_for_transformers(context.folder):
        return
    with suppress(TransformersError):  # the other check reports it
        probe = TransformersProbe(context, trace.text)
        if differences := probe.differences(probe.probes[:1]):
            is_tie = probe.is_tie(differences[0])
            causes, suffice = ([], False) if is_tie else (yield from probe.causes())
            yield _differs(probe, differences, causes, suffice)


def _differs(
    probe: TransformersProbe,
    differences: Sequence[Difference],
    causes: Sequence[Change],
    suffice: bool,
) -> Finding:
    real = [each for each in differences if not probe.is_tie(each)]
    shown = min(real or differences, key=_obscurity)
    effect, example = f"{probe.answer.loaded_by} {_effect(shown)}", shown.probe[0]
    if not real:
        reason = "The tokens are the same, so their scores tie and rounding decides the order."
        note = DIFFERS.at("/model/vocab", f"{effect} {reason} No key is responsible.", example)
        return replace(note, severity="note")
    if not causes:
        message = f"{effect} No key was found that changes this."
        return DIFFERS.at("", message, example, file=CONFIG_NAME)
    causes = sorted(causes, key=lambda each: each.kind != "class")
    names = join_and([_name(probe, each) for each in causes], 8)
    result = "the two agree" if suffice else "the two differ less"
    if suffice and len(real) < len(differences):
        result += ", ties between Unigram scores aside"
    message = (
        f"{effect} The {one_or_many(causes, 'cause is', 'causes are')} {names}: "
        f"with {one_or_many(causes, 'that', 'those')} changed, {result}."
    )
    fix = None
    # Removing tokens from a config would lose them. The config-* findings add them to the file.
    if suffice and all(each.kind != "tokens" for each in causes):
        values = [f"{each.key} to {brief_json(each.patch[0]['value'])}" for each in causes]
        keeps = ", keeping the old class's defaults" if len(causes[0].patch) > 1 else ""
        patch = [operation for each in causes for operation in each.patch]
        changes_ids = any(each.alone.ids != each.theirs.ids for each in real)
        fix = Fix(f"In {CONFIG_NAME}, set {join_and(values, 8)}{keeps}.", patch, changes_ids)
    file = causes[0].file
    pointers = [each.pointer for each in causes if each.file == file]
    return DIFFERS.at(pointers, message, example, fix, file=file)


def _obscurity(difference: Difference) -> tuple[bool, ...]:
    (text, pair), alone, theirs = difference
    return bool(pair), alone.ids == theirs.ids, not text.isascii(), len(text) > SHOWN_IDS * 2


def _common_length(a: Sequence[object], b: Sequence[object]) -> int:
    unequal = (at for at, (x, y) in enumerate(zip(a, b, strict=False)) if x != y)
    return next(unequal, min(len(a), len(b)))


def _effect(difference: Difference) -> str:
    (text, pair), alone, theirs = difference
    given = f"the pair {quoted(text)}, {quoted(pair)}" if pair else quoted(text)
    if theirs.ids is None:
        return f"fails on {given}, and the file alone does not ({theirs.error})."
    if alone.ids is None:
        return f"encodes {given}, on which the file alone fails."
    if alone.ids != theirs.ids:
        a, b = _id_excerpts(theirs.ids, alone.ids)
        return f"gives {a} for {given}, and the file alone gives {b}."
    texts = [theirs.decoded or "", alone.decoded or ""]
    if theirs.decoded == alone.decoded:
        texts = [theirs.decoded_skipping_special or "", alone.decoded_skipping_special or ""]
        given += ", skipping special tokens,"
    start = max(0, _common_length(*texts) - SHOWN_CHARACTERS // 2)
    a, b = (quoted(f"…{each[start:]}" if start else each, SHOWN_CHARACTERS) for each in texts)
    return f"decodes the IDs of {given} as {a}, and the file alone as {b}."


def _id_excerpts(*lists: Sequence[int]) -> list[str]:
    """Formats lists of IDs. Long ones are cut to the part where they first differ."""
    start = max(0, _common_length(*lists) - 2) if max(map(len, lists)) > SHOWN_IDS else 0
    excerpts = []
    for ids in lists:
        before, after = ["…"] if start else [], ["…"] if len(ids) > start + SHOWN_IDS else []
        excerpts.append(f"[{', '.join([*before, *map(str, ids[start:][:SHOWN_IDS]), *after])}]")
    return excerpts


def _name(probe: TransformersProbe, change: Change) -> str:
    if not change.key:
        return change.file
    key, values = printable(change.key), settings(probe.folder, change.file)
    if change.key not in values:
        return f"the absence of {key}"
    if change.kind == "tokens":
        return f"{key} in {change.file}"
    return f"{key} ({brief_json(values[change.key])})"


def _no_answer(context: Context, error: TransformersError) -> Finding:
    folder, reason = context.folder, str(error)
    if error.failure is Failure.REFUSED:
        if "trust_remote_code" in reason or "custom code" in reason:
            reason = "It needs the folder's own code, which Tokenloupe never runs."
        elif not folder.files.unread and "ImportError" not in reason:
            return _refusal(context, reason)
    message = f"What transformers makes of this folder was not checked. {reason}"
    return NOT_ASKED.at("", message, file=CONFIG_NAME)


def _refusal(context: Context, reason: str) -> Finding:
    if not context.is_layout_1:  # the version of the library is at fault, not the folder
        return replace(REFUSES.at("/version", reason), severity="warning")
    for change in (*token_changes(context.folder), generic_class()):
        if change.file not in context.folder.unreadable:
            with suppress(TransformersError):
                context.folder.patched(change.patch, file=change.file).ask_transformers()
                how = "with the generic class" if change.kind == "class" else "without"
                what = "" if change.kind == "class" else f" {printable(change.key or change.file)}"
                message = f"{reason.rstrip('.')}. It loads {how}{what}."
                return REFUSES.at(change.pointer, message, file=change.file)
    return REFUSES.at("", reason, file=CONFIG_NAME)
