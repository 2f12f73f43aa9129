"""Findings from traces: every difference between a text and its decoded form, by its cause."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from tokenloupe.engine.analysis.diagnosis import coverage, fit, settings
from tokenloupe.engine.analysis.diagnosis.blame import field_at_fault
from tokenloupe.engine.analysis.diagnosis.differences import Cause, Difference, differences
from tokenloupe.engine.analysis.diagnosis.finding import Code, Finding, Fix, put, swap
from tokenloupe.engine.analysis.diagnosis.subject import Subject
from tokenloupe.engine.analysis.diagnosis.wording import listed, named
from tokenloupe.engine.text.pieces import PLAIN
from tokenloupe.engine.text.visible import quoted
from tokenloupe.engine.trace.run import Trace
from tokenloupe.engine.trace.steps import ModelStep, Step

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

MOST_CAUSES_NAMED = 4


class _Sighting(NamedTuple):
    pointer: str
    difference: Difference
    cause: Cause
    trace: Trace


def round_trips(subject: Subject, traces: Iterable[Trace]) -> Iterator[Finding]:
    failures: dict[str, Finding] = {}
    sightings: dict[Code, list[_Sighting]] = defaultdict(list)
    for trace in traces:
        if error := trace.error or (trace.decoding and trace.decoding.error):
            what = f"{'En' if trace.error else 'De'}coding fails{' on a pair' * (trace.pair is not None)}"
            message = f"{what}. {error.problems[0].message}"
            failures.setdefault(error.pointer, FAILS.at(error.pointer, message, trace.text))
        for difference in differences(subject.pipeline, trace) if trace.pair is None else ():
            for cause in difference.causes:
                pointer = field_at_fault(subject, trace, difference, cause)
                sighting = _Sighting(pointer, difference, cause, trace)
                sightings[_code(subject, sighting)].append(sighting)
    yield from failures.values()
    for code, group in sightings.items():
        fix = _fix(subject, code, group)
        yield code.at(
            (each.pointer for each in group), _message(code, group), group[0].trace.text, fix
        )


def _code(subject: Subject, sighting: _Sighting) -> Code:
    pointer, difference, cause, trace = sighting
    step, is_blank = cause.maker, not (difference.old + difference.new).strip()
    if isinstance(step, str):
        return SKIPPED if step == "skip" else SPACING if is_blank else MISREAD
    if isinstance(step, ModelStep):
        is_unknown = cause.token_id in step.unknown_ids
        return UNKNOWN if is_unknown else MARKED if cause.new else coverage.DROPPED
    if step.stage == "truncation":
        return settings.TRUNCATION
    if step.stage in ("post_processor", "padding"):
        return LEFT_IN if cause.new else REMOVED
    if step.stage == "decoder":
        is_in_word = step.type == "No decoder" and _is_inside_pre_token(trace, difference.span[0])
        if is_in_word:
            return fit.NO_DECODER
        return SPACING if not (cause.old + cause.new).strip() or is_blank else GARBLED
    if is_blank:
        follows_added = not difference.old and _follows_added_token(trace, difference.span[0])
        return AFTER_ADDED if follows_added and step.type != "BertNormalizer" else SPACING
    if not cause.new:
        is_legible = any(each.isalnum() for each in difference.old) or step.stage != "normalizer"
        return REMOVED if is_legible and not difference.new else NORMALIZED
    return NORMALIZED if step.stage == "normalizer" and not step.label.spells_bytes else MARKED


def _is_inside_pre_token(trace: Trace, position: int) -> bool:
    encoding = trace.encoding
    if encoding is None or not trace.text[max(position - 1, 0) : position + 1].isalnum():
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


def _message(code: Code, group: Sequence[_Sighting]) -> str:
    """The effect, then what each field had to do with it."""
    by_pointer: dict[str, list[_Sighting]] = defaultdict(list)
    for each in group:
        by_pointer[each.pointer].append(each)
    sources = dict.fromkeys(each.difference.old for each in group if each.difference.old)
    first = group[0].cause.maker
    if code in (UNKNOWN, coverage.DROPPED) and isinstance(first, ModelStep):
        what = named(sources or dict.fromkeys(each.cause.old for each in group), 6)
        if code is UNKNOWN:
            return f"Some text becomes the unknown token, such as {what}: {first.why_unknown}."
        return f"Characters vanish with no error, such as {what}: {first.why_dropped}."
    if code is settings.TRUNCATION and isinstance(first, Step):
        return (
            f"{len(group):,} characters of this text are cut off with no warning. {first.summary}"
        )
    if code is SKIPPED:
        tokens = dict.fromkeys(_skipped_token(each) for each in group)
        return (
            f"The decoded text lacks {named(tokens)}. Decoding skips every token that is marked "
            "as special, unless it is told to keep them."
        )
    deeds = list(dict.fromkeys(_deed(each) for each in by_pointer.values()))
    return f"{_EFFECTS[code]}: {listed(deeds, MOST_CAUSES_NAMED)}."


_EFFECTS = {
    REMOVED: "Part of the text never reaches the IDs",
    GARBLED: "The decoded text is not what was encoded",
    MISREAD: "A token comes back as other text",
    LEFT_IN: "The decoded text has tokens that nobody typed, which are not marked as special",
    MARKED: "The decoded text is left in the vocabulary's spelling",
    NORMALIZED: "Some characters do not come back as they were typed",
    SPACING: "Whitespace does not come back as it was typed",
    AFTER_ADDED: "A space that nobody typed follows an added token. The text is cut at added tokens first, and each part is treated as a start",
    fit.NO_DECODER: "Words come back in pieces",
}


def _deed(group: Sequence[_Sighting]) -> str:
    """As in `Lowercase turns "H" into "h"`."""
    pointer, _, (step, old, new, _), _ = group[0]
    field = pointer.rpartition("/")[2]
    if isinstance(step, str):
        who = f"an added token's {field}" if field.endswith("strip") else "looking up its ID"
    elif step.type == "No decoder":
        return "with no decoder, a space goes between every two tokens"
    else:
        who = f"the {step.type} decoder" if step.stage == "decoder" else step.type
        who += f" ({field})" if pointer != step.pointer and field not in _OBVIOUS else ""
    if not old:
        return f"{who} puts in {_shown([each.cause.new for each in group])}"
    if not new:
        return f"{who} removes {_shown([each.cause.old for each in group if not each.cause.new])}"
    return f"{who} turns {_shown([old])} into {_shown([new])}"


_OBVIOUS = {"pattern", "precompiled_charsmap", "prepend", "content", "replacement", "single"}
_BLANKS = {" ": "a space", "\n": "a newline", "\t": "a tab", "\r": "a carriage return"}


def _shown(texts: Sequence[str]) -> str:
    distinct = list(dict.fromkeys(texts))
    return listed([_BLANKS.get(text) or quoted(text, 24) for text in distinct[:3]])


def _skipped_token(sighting: _Sighting) -> str:
    decoding, token_id = sighting.trace.decoding, sighting.cause.token_id
    return (decoding and decoding.tokens[decoding.ids.index(token_id)]) or sighting.cause.old


def _fix(subject: Subject, code: Code, group: Sequence[_Sighting]) -> Fix | None:
    pointers = list(dict.fromkeys(each.pointer for each in group))
    if code is SKIPPED and all(subject.value(pointer) is True for pointer in pointers):
        inserted = {subject.added_pointer(n) + "/special" for n in _inserted_ids(subject, group)}
        if inserted.isdisjoint(pointers):
            words = "Switch special off, if they have to survive decoding."
            return Fix(words, [swap(pointer, False) for pointer in pointers])
    if code is AFTER_ADDED and all(subject.value(pointer) == "always" for pointer in pointers):
        if len(subject.pipeline.pre_tokenizers) <= 1:  # or else "first" would unmark every word
            return Fix("Mark only the very start.", [put(p, "first") for p in pointers], True)
    return None


def _inserted_ids(subject: Subject, group: Sequence[_Sighting]) -> set[int]:
    """The added tokens that the pipeline puts in by itself, which must stay special."""
    encodings = {id(each.trace): each.trace.encoding for each in group}.values()
    pairs = (pair for e in encodings if e for pair in zip(e.ids, e.kinds, strict=True))
    return {n for n, kind in pairs if kind != "added" and n in subject.pipeline.added.tokens}
