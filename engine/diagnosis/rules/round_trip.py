"""Encodes and decodes texts, and reports each difference by its cause."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence

from tokenloupe.engine.diagnosis.context import Context
from tokenloupe.engine.diagnosis.finding import Finding, Fix, put, swap
from tokenloupe.engine.diagnosis.probe_texts import probe_texts
from tokenloupe.engine.diagnosis.registry import Code, Findings, check
from tokenloupe.engine.diagnosis.round_trip.change_messages import Evidence, describe_changes
from tokenloupe.engine.diagnosis.round_trip.differences import differences
from tokenloupe.engine.diagnosis.round_trip.responsible_field import responsible_field
from tokenloupe.engine.diagnosis.rules.character_coverage import DROPPED, LOSS_CAUSES
from tokenloupe.engine.diagnosis.rules.post_processors import DROPS_TEXT, WRONG_ID
from tokenloupe.engine.diagnosis.rules.saved_settings import TRUNCATION
from tokenloupe.engine.diagnosis.rules.space_markers import MARKER_CAUSES, MISMATCHES, NO_DECODER
from tokenloupe.engine.diagnosis.rules.vocabulary_ids import SHARED_ID
from tokenloupe.engine.jobs import Progress
from tokenloupe.engine.stages.decoders import NoDecoder
from tokenloupe.engine.stages.normalizers import BertNormalizer
from tokenloupe.engine.text.pieces import PLAIN
from tokenloupe.engine.trace.steps import ModelStep, Step
from tokenloupe.engine.trace.traces import Trace
from tokenloupe.engine.wording import join_quoted

FAILS = Code("encoding-fails", "error", "Encoding or decoding can fail.", per_pointer=True)
REMOVED = Code("text-removed", "warning", "Part of the text never reaches the IDs.", [DROPS_TEXT])
ALTERED = Code("decoder-alters-text", "warning", "Decoding changes the text.", MISMATCHES)
WRONG_TEXT = Code("id-decodes-differently", "warning", "An ID decodes as other text.", [SHARED_ID])
NOT_SKIPPED = Code(
    "insertion-decoded", "warning", "Inserted tokens are not marked as special.", [WRONG_ID]
)
UNDECODED = Code("marker-not-restored", "warning", "Markers are left undecoded.", MARKER_CAUSES)
NORMALIZED = Code("text-normalized", "note", "Normalization changes characters irreversibly.")
UNKNOWN = Code("characters-unknown", "note", "Characters become the unknown token.", LOSS_CAUSES)
SPACING = Code("whitespace-changed", "note", "Whitespace is lost, added or changed.", MISMATCHES)
AFTER_ADDED = Code("space-after-added-token", "note", "A space is inserted after an added token.")
SKIPPED = Code("special-token-skipped", "note", "A special token in the text is not decoded.")


@check(200, is_symptom=True, is_cached=True)
def on_probe_texts(context: Context) -> Findings:
    texts, traces = probe_texts(context), []
    for number, text in enumerate(texts):
        yield Progress("Trying texts", number, len(texts))
        traces.append(context.trace(text))
    traces.append(context.trace(context.words[0], context.words[1]))
    yield from _round_trips(context, traces, omit=SKIPPED)


@check(200, "trace")
def on_trace(context: Context, trace: Trace) -> Findings:
    keeps_special = trace.decoding and not trace.decoding.skip_special_tokens
    return _round_trips(context, [trace], omit=NOT_SKIPPED if keeps_special else None)


def _round_trips(context: Context, traces: Iterable[Trace], omit: Code | None) -> Findings:
    failures: dict[str, Finding] = {}
    all_evidence: dict[Code, list[Evidence]] = defaultdict(list)
    for trace in traces:
        if error := trace.error or (trace.decoding and trace.decoding.error):
            what = "Encoding" if trace.error else "Decoding"
            what += "" if trace.pair is None else " a pair"
            message = f"{what} fails. {error.problems[0].message}"
            failures.setdefault(error.pointer, FAILS.at(error.pointer, message, trace.text))
        for difference in differences(context.pipeline, trace) if trace.pair is None else ():
            for cause in difference.causes:
                pointer = responsible_field(context, trace, difference.span, cause)
                component = context.component_of(cause.step)
                evidence = Evidence(pointer, difference, cause, trace, component)
                all_evidence[_classify(evidence)].append(evidence)
    yield from failures.values()
    for code, group in all_evidence.items():
        if code is not omit:
            message, fix = _message(context, code, group), _fix(context, code, group)
            yield code.at((each.pointer for each in group), message, group[0].trace.text, fix)


def _classify(evidence: Evidence) -> Code:
    _, difference, cause, trace, component = evidence
    step = cause.step
    is_blank = not (difference.old + difference.new).strip() or not (cause.old + cause.new).strip()
    if isinstance(step, str):
        return SKIPPED if step == "skip" else SPACING if is_blank else WRONG_TEXT
    if isinstance(step, ModelStep):
        return UNKNOWN if cause.makes_unknown else UNDECODED if cause.new else DROPPED
    if step.stage == "truncation":
        return TRUNCATION
    if step.stage in ("post_processor", "padding"):
        return NOT_SKIPPED if cause.new else REMOVED
    if step.stage == "decoder":
        if isinstance(component, NoDecoder) and _is_inside_pre_token(trace, difference.span[0]):
            return NO_DECODER
        return SPACING if is_blank or cause.new.isspace() else ALTERED
    if is_blank:
        follows_added = not difference.old and _follows_added_token(trace, difference.span[0])
        is_chinese_spacing = isinstance(component, BertNormalizer)
        return AFTER_ADDED if follows_added and not is_chinese_spacing else SPACING
    if not cause.new:
        is_content = any(map(str.isalnum, difference.old)) or step.stage != "normalizer"
        return REMOVED if is_content and not difference.new else NORMALIZED
    return NORMALIZED if step.stage == "normalizer" and not step.label.spells_bytes else UNDECODED


def _is_inside_pre_token(trace: Trace, position: int) -> bool:
    if not trace.text[max(position - 1, 0) : position + 1].isalnum():
        return False
    pieces = trace.pre_tokens
    index = bisect_left(range(len(pieces)), position, key=lambda at: pieces.span(at)[0]) - 1
    return index >= 0 and position < pieces.span(index)[1]


def _follows_added_token(trace: Trace, position: int) -> bool:
    pieces = trace.pre_tokens
    index = bisect_left(range(len(pieces)), position, key=lambda at: pieces.span(at)[1])
    is_added = index < len(pieces) and pieces.added_ids[index] != PLAIN
    return is_added and pieces.span(index)[1] == position


def _message(context: Context, code: Code, group: Sequence[Evidence]) -> str:
    first = group[0].cause.step
    if isinstance(first, ModelStep) and code is not UNDECODED:
        what = join_quoted(
            dict.fromkeys(each.difference.old or each.cause.old for each in group), 6
        )
        if code is UNKNOWN:
            return f"Some text becomes the unknown token, such as {what}: {first.why_unknown}."
        return f"Characters are silently dropped, such as {what}: {first.why_dropped}."
    if code is TRUNCATION and isinstance(first, Step):
        return f"This text is silently truncated. {first.summary}"
    if code is SKIPPED:
        tokens = dict.fromkeys(context.pipeline.spelling(e.cause.token_ids[0]) for e in group)
        return f"Decoding omits {join_quoted(tokens)}: it skips special tokens by default."
    return f"{code.meaning} {describe_changes(group)}"


def _fix(context: Context, code: Code, group: Sequence[Evidence]) -> Fix | None:
    pointers = list(dict.fromkeys(each.pointer for each in group))
    values = [context.value(pointer) for pointer in pointers]
    if code is SKIPPED and all(values) and not _is_also_inserted(group):
        words = "Disable special, if these markers have to survive decoding."
        return Fix(words, [swap(pointer, False) for pointer in pointers])
    # After another split, "first" would remove the marker from every later word too.
    if code is AFTER_ADDED and values == ["always"] and len(context.pipeline.pre_tokenizers) <= 1:
        return Fix("Set prepend_scheme to first.", [put(pointers[0], "first")], True)
    return None


def _is_also_inserted(group: Sequence[Evidence]) -> bool:
    """Returns whether the pipeline also inserts a skipped token, which must then stay special."""
    encoding, skipped = group[0].trace.encoding, {each.cause.token_ids[0] for each in group}
    tokens = zip(encoding.ids, encoding.kinds, strict=True) if encoding else ()
    return any(number in skipped and kind != "added" for number, kind in tokens)
