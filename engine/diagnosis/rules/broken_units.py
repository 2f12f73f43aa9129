"""Reports what should be one unit but is cut up or lost, at the step that did it."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from tokenloupe.engine.diagnosis.context import Context
from tokenloupe.engine.diagnosis.cut_units import (
    Cut,
    cut_characters,
    cut_marks,
    cut_spaces,
    is_mark,
)
from tokenloupe.engine.diagnosis.finding import Finding, Fix, Patch, move, put, swap
from tokenloupe.engine.diagnosis.probe_texts import probe_texts
from tokenloupe.engine.diagnosis.registry import Code, Findings, check
from tokenloupe.engine.diagnosis.round_trip.change_messages import escape_marks
from tokenloupe.engine.diagnosis.rules.space_markers import PRE_TOKENIZER, space_fix, space_marker
from tokenloupe.engine.diagnosis.text_steps import (
    Culprit,
    as_pieces,
    is_member,
    main_culprit,
    run_step,
    text_steps,
)
from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.schema.component_reader import Labeled
from tokenloupe.engine.stages.normalizers import NFC, Replace
from tokenloupe.engine.text.pieces import PLAIN
from tokenloupe.engine.text.visible_text import quoted
from tokenloupe.engine.trace.steps import TextStep
from tokenloupe.engine.trace.traces import Trace
from tokenloupe.engine.wording import and_more, join_quoted

CHARACTER = Code("character-cut", "warning", "A step splits between the bytes of one character.")
SPACE = Code("space-cut", "warning", "A step separates a space from its word.", [PRE_TOKENIZER])
MARK = Code("mark-cut", "note", "A step splits a combining mark from its letter.")
MARK_LOST = Code("mark-dropped", "warning", "A normalizer drops a mark that it otherwise keeps.")
WRITTEN = Code("written-token-cut", "warning", "An added token that a step writes is not matched.")


@check(75, is_cached=True)
def on_probe_texts(context: Context) -> Findings:
    traces = list(map(context.trace, [*probe_texts(context), *_replaced_strings(context)]))
    yield from _cuts(context, traces)
    yield from _written_tokens(context, traces)


@check(190, "trace")
def on_trace(context: Context, trace: Trace) -> Findings:
    """Marks are checked only here: many published files mistreat some, which few texts have."""
    yield from _cuts(context, [trace])
    yield from (each for each in _written_tokens(context, [trace]) if each.example)
    if trace.model_step is None:
        return
    if cuts := list(cut_marks(context, trace)):
        effect = "splits a combining mark from its letter, so no token can hold both"
        yield _cut_finding(MARK, cuts, effect + ", as in {}", None)
    yield from _dropped_marks(context, trace)


def _cuts(context: Context, traces: Sequence[Trace]) -> Findings:
    traces = [each for each in traces if each.model_step]
    if cuts := [cut for trace in traces for cut in cut_characters(context, trace)]:
        effect = "splits between the bytes of {}, because it runs on the byte alphabet's letters"
        yield _cut_finding(CHARACTER, cuts, effect, _before_bytes(context, cuts[0].culprit))
    marker = space_marker(context)
    if marker and (cuts := [cut for t in traces for cut in cut_spaces(context, t, marker)]):
        effect = "separates the space from {}, although the vocabulary joins a space to its word"
        yield _cut_finding(SPACE, cuts, effect, space_fix(cuts[0].culprit))


def _cut_finding(code: Code, cuts: Sequence[Cut], effect: str, fix: Fix | None) -> Finding:
    first = cuts[0]
    units = dict.fromkeys(each.unit for each in cuts if each.culprit == first.culprit)
    pointers = list(dict.fromkeys(each.culprit.pointer for each in cuts))
    message = f"{first.culprit.name} {effect.format(join_quoted(units, 3))}."
    return code.at(pointers, message + and_more(pointers, "step"), first.text, fix)


def _before_bytes(context: Context, culprit: Culprit) -> Fix | None:
    spelling = next(each for each in text_steps(context.pipeline) if each.label.spells_bytes)
    patch = _moved_before(culprit.label.pointer, spelling.label.pointer)
    return Fix(f"Move {culprit.label.type} before ByteLevel.", patch, True) if patch else None


def _moved_before(pointer: str, earlier: str) -> Patch | None:
    """Returns a patch that moves a step before another, if both are in the same Sequence."""
    are_siblings = pointer.rpartition("/")[0] == earlier.rpartition("/")[0]
    return [move(pointer, earlier)] if are_siblings and is_member(pointer) else None


def _normalizer_steps(context: Context, trace: Trace) -> Iterator[tuple[Labeled[Any], TextStep]]:
    for step, record in zip(text_steps(context.pipeline), trace.steps, strict=False):
        if record.stage == "normalizer" and isinstance(record, TextStep):
            yield step, record


def _dropped_marks(context: Context, trace: Trace) -> Findings:
    """Finds a mark that is lost from its letter, although the step keeps it when it is alone."""
    for step, record in _normalizer_steps(context, trace):
        for old, new in _changes(record):
            kept = unicodedata.normalize("NFKD", new)
            if unicodedata.normalize("NFKD", old)[:1] != kept[:1]:
                continue
            for mark in filter(is_mark, old[1:]):
                alone = run_step(step.component, as_pieces(context, [mark]))
                if set(unicodedata.normalize("NFKD", mark)) - set(kept) and any(alone):
                    culprit, typed = main_culprit(context, step), escape_marks(old)
                    message = (
                        f"{step.label.type} drops the combining mark U+{ord(mark):04X}, and so "
                        f"turns {quoted(typed)} into {quoted(new)}. It keeps that mark elsewhere."
                    )
                    fix = _compose_before(context, step.label.pointer)
                    yield MARK_LOST.at(culprit.pointer, message, trace.text, fix)
                    return


def _changes(record: TextStep) -> Iterable[tuple[str, str]]:
    """Returns the distinct replacements of more than one character."""
    return dict.fromkeys(
        (log.text[start:end], new)
        for log in record.logs
        for start, end, new in zip(log.starts, log.ends, log.new_texts, strict=True)
        if end - start > 1
    )


def _compose_before(context: Context, pointer: str) -> Fix | None:
    own = [e.label.pointer for e in context.pipeline.normalizers if isinstance(e.component, NFC)]
    if own:
        patch = _moved_before(own[-1], pointer)
        return Fix("Move NFC before it.", patch, True) if patch else None
    nfc = {"type": "NFC"}
    both = {"type": "Sequence", "normalizers": [nfc, context.value(pointer)]}
    return Fix("Put NFC before it.", [put(pointer, nfc if is_member(pointer) else both)], True)


def _replaced_strings(context: Context) -> Iterator[str]:
    for each in context.pipeline.normalizers:
        if isinstance(each.component, Replace) and not each.component.pattern.is_regex:
            yield f"{context.words[0]} {each.component.pattern.source}"


def _written_tokens(context: Context, traces: Sequence[Trace]) -> Iterator[Finding]:
    """Finds an added token that a normalizer writes, and that does not come out as its ID."""
    for step in context.pipeline.normalizers:
        written = step.component.written_text
        tokens = context.pipeline.added.tokens if written else {}
        inside = [n for n, token in tokens.items() if token.content in written]
        if not inside or not set(inside).isdisjoint(_ids_after(context, step, written)):
            continue
        token_id = max(inside, key=lambda n: len(tokens[n].content))
        name = quoted(tokens[token_id].content)
        message = f"{step.label.type} writes {name}, which is then not encoded as its own ID. "
        if tokens[token_id].normalized:
            pointer, fix = step.label.pointer, None
            spelling = context.pipeline.added.spellings[token_id]
            message += f"That added token is looked for as {quoted(spelling)}, after normalization."
        else:
            pointer = f"{context.added_pointer(token_id)}/normalized"
            fix = Fix("Enable normalized.", [swap(pointer, True)], True)
            message += "With normalized off, that added token is only looked for earlier."
        example = next((t.text for t in traces if _has_written(context, t, step)), None)
        yield WRITTEN.at(pointer, message, example, fix)


def _ids_after(context: Context, step: Labeled[Any], text: str) -> list[int]:
    """Returns the IDs that a text gets from the steps after this one, or none if one fails."""
    steps, pieces, ids = text_steps(context.pipeline), as_pieces(context, [text]), []
    with suppress(TokenizerError):
        for later in steps[[each.label for each in steps].index(step.label) + 1 :]:
            pieces = run_step(later.component, pieces)
        for piece, added_id in zip(pieces, pieces.added_ids, strict=True):
            is_plain = added_id == PLAIN
            ids += [t.id for t in context.model.tokenize(piece).tokens] if is_plain else [added_id]
    return ids


def _has_written(context: Context, trace: Trace, step: Labeled[Any]) -> bool:
    records = (record for _, record in _normalizer_steps(context, trace))
    return any(record.label == step.label and record.logs for record in records)
