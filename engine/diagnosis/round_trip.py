"""Findings from traces: every difference between a text and its decoded form, by its cause."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from tokenloupe.engine.diagnosis import coverage, fit, settings
from tokenloupe.engine.diagnosis.blame import field_at_fault
from tokenloupe.engine.diagnosis.deeds import Sighting, deeds
from tokenloupe.engine.diagnosis.differences import differences
from tokenloupe.engine.diagnosis.finding import Code, Finding, Fix, put, swap
from tokenloupe.engine.diagnosis.subject import Subject
from tokenloupe.engine.text.pieces import PLAIN
from tokenloupe.engine.trace.steps import ModelStep, Step
from tokenloupe.engine.trace.traces import Trace
from tokenloupe.engine.wording import named

FAILS = Code("encoding-fails", "error", "Encoding or decoding raises an error on some text.")
REMOVED = Code(
    "text-removed", "warning", "A step before the model removes letters, digits or signs."
)
GARBLED = Code("decoder-alters-text", "warning", "A decoder changes more than whitespace.")
MISREAD = Code("id-decodes-differently", "warning", "A token's ID is looked up as another text.")
LEFT_IN = Code("insertion-decoded", "warning", "What was put in after the model is not skipped.")
MARKED = Code("marker-not-restored", "warning", "A step respells text, and no decoder undoes it.")
NORMALIZED = Code("text-normalized", "note", "Normalization changes characters for good.")
UNKNOWN = Code("characters-unknown", "note", "Characters become the unknown token.")
SPACING = Code("whitespace-changed", "note", "Whitespace is lost, added or changed.")
AFTER_ADDED = Code("space-after-added-token", "note", "A space appears after an added token.")
SKIPPED = Code("special-token-skipped", "note", "A special token in the text is not decoded.")

_EFFECTS = {
    REMOVED: "Part of the text never reaches the IDs.",
    GARBLED: "The decoded text is not what was encoded.",
    MISREAD: "A token comes back as other text.",
    LEFT_IN: "The decoded text has tokens that nobody typed, for they are not marked as special.",
    MARKED: "The decoded text is left in the vocabulary's spelling.",
    NORMALIZED: "Some characters do not come back as they were typed.",
    SPACING: "Whitespace does not come back as it was typed.",
    AFTER_ADDED: "A space that nobody typed follows an added token, where the text starts anew.",
    fit.NO_DECODER: "Words come back in pieces.",
}


def round_trips(subject: Subject, traces: Iterable[Trace]) -> Iterator[Finding]:
    failures: dict[str, Finding] = {}
    sightings: dict[Code, list[Sighting]] = defaultdict(list)
    for trace in traces:
        if error := trace.error or (trace.decoding and trace.decoding.error):
            what = "Encoding fails" if trace.error else "Decoding fails"
            what += " on a pair" * (trace.pair is not None)
            message = f"{what}. {error.problems[0].message}"
            failures.setdefault(error.pointer, FAILS.at(error.pointer, message, trace.text))
        for difference in differences(subject.pipeline, trace) if trace.pair is None else ():
            for cause in difference.causes:
                pointer = field_at_fault(subject, trace, difference, cause)
                sighting = Sighting(pointer, difference, cause, trace)
                sightings[_code(sighting)].append(sighting)
    yield from failures.values()
    for code, group in sightings.items():
        fix = _fix(subject, code, group)
        yield code.at(
            (each.pointer for each in group), _message(code, group), group[0].trace.text, fix
        )


def _code(sighting: Sighting) -> Code:
    _, difference, cause, trace = sighting
    step = cause.maker
    is_blank = not (difference.old + difference.new).strip() or not (cause.old + cause.new).strip()
    if isinstance(step, str):
        return SKIPPED if step == "skip" else SPACING if is_blank else MISREAD
    if isinstance(step, ModelStep):
        return UNKNOWN if cause.makes_unknown else MARKED if cause.new else coverage.DROPPED
    if step.stage == "truncation":
        return settings.TRUNCATION
    if step.stage in ("post_processor", "padding"):
        return LEFT_IN if cause.new else REMOVED
    if step.stage == "decoder":
        if step.type == "No decoder" and _is_inside_pre_token(trace, difference.span[0]):
            return fit.NO_DECODER
        return SPACING if is_blank or cause.new.isspace() else GARBLED
    if is_blank:
        follows_added = not difference.old and _follows_added_token(trace, difference.span[0])
        return AFTER_ADDED if follows_added and step.type != "BertNormalizer" else SPACING
    if not cause.new:
        is_legible = any(map(str.isalnum, difference.old)) or step.stage != "normalizer"
        return REMOVED if is_legible and not difference.new else NORMALIZED
    return NORMALIZED if step.stage == "normalizer" and not step.label.spells_bytes else MARKED


def _is_inside_pre_token(trace: Trace, position: int) -> bool:
    if not trace.text[max(position - 1, 0) : position + 1].isalnum():
        return False
    pieces = trace.pre_tokens
    index = bisect_left(range(len(pieces)), position, key=lambda at: pieces.span(at)[0]) - 1
    return index >= 0 and position < pieces.span(index)[1]


def _follows_added_token(trace: Trace, position: int) -> bool:
    pieces = trace.pre_tokens
    index = bisect_left(range(len(pieces)), position, key=lambda at: pieces.span(at)[1])
    return (
        index < len(pieces)
        and pieces.added_ids[index] != PLAIN
        and pieces.span(index)[1] == position
    )


def _message(code: Code, group: Sequence[Sighting]) -> str:
    first = group[0].cause.maker
    if isinstance(first, ModelStep) and code is not MARKED:
        what = named(dict.fromkeys(each.difference.old or each.cause.old for each in group), 6)
        if code is UNKNOWN:
            return f"Some text becomes the unknown token, such as {what}: {first.why_unknown}."
        return f"Characters vanish with no error, such as {what}: {first.why_dropped}."
    if code is settings.TRUNCATION and isinstance(first, Step):
        return f"A part of this text is cut off with no warning. {first.summary}"
    if code is SKIPPED:
        return (
            f"The decoded text lacks {named(dict.fromkeys(map(_skipped_token, group)))}. Decoding "
            "skips every token that is marked as special, unless it is told to keep them."
        )
    return f"{_EFFECTS[code]} {deeds(group)}"


def _skipped_token(sighting: Sighting) -> str:
    decoding, token_id = sighting.trace.decoding, sighting.cause.token_ids[0]
    return (decoding and decoding.tokens[decoding.ids.index(token_id)]) or sighting.cause.old


def _fix(subject: Subject, code: Code, group: Sequence[Sighting]) -> Fix | None:
    pointers = list(dict.fromkeys(each.pointer for each in group))
    values = [subject.value(pointer) for pointer in pointers]
    if code is SKIPPED and all(values) and not _is_also_inserted(group):
        words = "Switch special off, if these markers have to survive decoding."
        return Fix(words, [swap(pointer, False) for pointer in pointers])
    # After other cuts, "first" would take the marker from every later word too.
    if code is AFTER_ADDED and values == ["always"] and len(subject.pipeline.pre_tokenizers) <= 1:
        return Fix("Mark only the very start.", [put(pointers[0], "first")], True)
    return None


def _is_also_inserted(group: Sequence[Sighting]) -> bool:
    """A token that the pipeline puts in by itself has to stay special."""
    encoding, skipped = group[0].trace.encoding, {each.cause.token_ids[0] for each in group}
    tokens = zip(encoding.ids, encoding.kinds, strict=True) if encoding else ()
    return any(number in skipped and kind != "added" for number, kind in tokens)
