"""Checks that the pre-tokenizer and the decoder use the vocabulary's markers."""

from collections.abc import Iterator
from functools import partial
from itertools import chain, islice
from weakref import WeakKeyDictionary

from tokenloupe.engine.diagnosis.context import EDGE, Context
from tokenloupe.engine.diagnosis.cut_units import has_space_before
from tokenloupe.engine.diagnosis.finding import Finding, Fix, put
from tokenloupe.engine.diagnosis.registry import Code, Findings, check
from tokenloupe.engine.diagnosis.text_steps import Culprit, find_culprit, text_steps
from tokenloupe.engine.schema.document import Json, write
from tokenloupe.engine.stages.models.vocabulary import Vocabulary
from tokenloupe.engine.text.byte_alphabet import byte_token
from tokenloupe.engine.text.visible_text import quoted
from tokenloupe.engine.trace.traces import Trace

PRE_TOKENIZER = Code("pre-tokenizer-mismatch", "warning", "Spaces get the wrong marker.")
DECODER = Code("decoder-mismatch", "warning", "The decoder leaves the vocabulary's markers in.")
NO_DECODER = Code("decoder-missing", "warning", "Decoding does not join tokens back into words.")
MISMATCHES = [PRE_TOKENIZER, DECODER]
MARKER_CAUSES = [*MISMATCHES, NO_DECODER]

SPACE_MARKERS = {"Ġ": "ByteLevel", "▁": "Metaspace"}
BYTE_LEVEL = {
    "type": "ByteLevel",
    "add_prefix_space": False,
    "trim_offsets": True,
    "use_regex": True,
}
METASPACE = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "first", "split": True}
REPLACE_MARKER = {"type": "Replace", "pattern": {"String": "▁"}, "content": " "}

_space_markers: WeakKeyDictionary[Vocabulary, str | None] = WeakKeyDictionary()


@check(60)
def pre_tokenizer(context: Context) -> Findings:
    trace = context.trace(context.sentence)
    given = "".join(trace.pre_tokens)
    written = next((marker for marker in SPACE_MARKERS if marker in given), None)
    expected, pointer = space_marker(context), "/pre_tokenizer"
    if expected and expected not in given:
        instead = f"gets {quoted(written)} instead" if written else "never gets that"
        message = (
            "Words never match their entries. The vocabulary writes a space as "
            f"{quoted(expected)}, but the model {instead}."
        )
        if _writes(context, expected):
            yield _lost_space(context, trace, expected, message)
            return
        component = BYTE_LEVEL if expected == "Ġ" else METASPACE
        words = f"Use the {SPACE_MARKERS[expected]} pre-tokenizer, which writes {quoted(expected)}."
        fix = Fix(words, [put(pointer, component)], True)
        pipeline = context.pipeline
        own = [each.label for each in pipeline.pre_tokenizers if each.component.space_marker]
        if own and expected == "▁":
            pointer = f"{own[0].pointer}/replacement"
            fix = Fix(f"Set it to {quoted(expected)}.", [put(pointer, expected)], True)
        is_responsible = not pipeline.decodes_bytes and not pipeline.piece_normalizers
        if steps := [step for step in trace.steps if step.stage == "normalizer"]:
            is_responsible &= any(" " in part.text for part in steps[-1].output)
        can_fix = is_responsible and (expected == "▁" or context.model.merge_table)
        yield PRE_TOKENIZER.at(pointer, message, context.sentence, fix if can_fix else None)
    elif written and not context.pipeline.byte_level and written not in context.joined_entries:
        message = f"Every space is lost: the model gets {quoted(written)}, which is in no entry."
        yield PRE_TOKENIZER.at(pointer, message, context.sentence)


def _writes(context: Context, marker: str) -> bool:
    """Returns whether the file has a component that writes this marker."""
    if marker == "Ġ":
        return context.pipeline.byte_level
    has_metaspace = any(s.component.space_marker == marker for s in text_steps(context.pipeline))
    written = (each.component.written_text for each in context.pipeline.normalizers)
    return has_metaspace or marker in written


def _lost_space(context: Context, trace: Trace, marker: str, message: str) -> Finding:
    """Blames the step that removed the space before the marker could replace it."""
    is_whole = partial(has_space_before, marker, len(context.words[0]) + 1)
    if (culprit := find_culprit(context, trace, is_whole)) is None:
        return PRE_TOKENIZER.at("/pre_tokenizer", message, trace.text)
    message += f" {culprit.name} removes or replaces the space."
    return PRE_TOKENIZER.at(culprit.pointer, message, trace.text, space_fix(culprit))


def space_fix(culprit: Culprit) -> Fix | None:
    """Removes a step that has no field to blame. One that has, such as a pattern, needs editing."""
    is_whole_step = culprit.pointer == culprit.label.pointer
    return culprit.removal() if is_whole_step else culprit.disabling()


def space_marker(context: Context) -> str | None:
    """Returns the space marker that starts many entries. A few stray ones do not count."""
    vocabulary = context.pipeline.tables.vocabulary
    if vocabulary not in _space_markers:
        ids, joined = context.ids, context.joined_entries
        starts = {each: joined.count(EDGE + each) - (each in ids) for each in SPACE_MARKERS}
        marker, sizes = max(starts, key=starts.__getitem__), list(map(len, ids))
        is_common = starts[marker] >= max(2, (len(ids) - sizes.count(1) - ("" in ids)) // 100)
        _space_markers[vocabulary] = marker if is_common else None
    return _space_markers[vocabulary]


@check(60)
def decoder(context: Context) -> Findings:
    if not (undecoded := _find_marker(context)):
        return
    marker, decoded = undecoded
    is_absent = context.value("/decoder") is None
    meanings = {context.suffix: "the end of a word", context.prefix: "the continuation of a word"}
    meaning = "a space" if marker in SPACE_MARKERS else meanings.get(marker, "bytes")
    cause = "there is no decoder" if is_absent else "the decoder does not convert it"
    message = f"{quoted(marker)}, which marks {meaning}, is left in {quoted(decoded)}: {cause}."
    matching = matching_decoder(context, falls_back=_falls_back(context))
    words = f"Use the {matching['type']} decoder."
    words = "Use a decoder for each of its markers." if "decoders" in matching else words
    if any(each.label.type == matching["type"] for each in context.pipeline.decoders):
        words = f"Set the decoder to {write(matching)}."
    fix = Fix(words, [put("/decoder", matching)])
    code = NO_DECODER if is_absent else DECODER
    yield code.at("/decoder", message, _example(context, marker), fix)


def _find_marker(context: Context) -> tuple[str, str] | None:
    """Returns a marker that the decoder leaves in, and the decoded text."""
    for marker, entries in _marked_entries(context):
        ids = [context.ids[entry] for entry in entries]
        decoded = context.tokenizer.trace_decode(ids, skip_special_tokens=False).decoded
        if decoded and marker in decoded:
            return marker, decoded
    return None


def _marked_entries(context: Context) -> Iterator[tuple[str, list[str]]]:
    """Yields each marker that the vocabulary uses, with a few entries to try the decoder on."""
    ids = context.ids
    own = [entry for entry in islice(ids, 5000) if entry not in context.added_ids]
    opening = [word for word in context.words if word in ids][:1]
    opening = opening or [*islice(filter(str.isalpha, own), 1)] or own[:1]
    space = "Ġ" if context.pipeline.byte_level else space_marker(context)
    for marker in filter(None, (space, context.prefix, context.suffix)):
        marked = (e for e in chain(own, ids) if e.startswith(marker) or e.endswith(marker))
        if entry := max(islice(marked, 20), key=lambda e: e.strip(marker).isalpha(), default=None):
            yield marker, [*opening, entry]
    if context.pipeline.byte_level and "Ã" in ids and "©" in ids:
        yield "Ã©", [*opening, "Ã", "©"]
    if _falls_back(context):
        yield byte_token(0xC3), [*opening, byte_token(0xC3), byte_token(0xA9)]


def _falls_back(context: Context) -> bool:
    has_bytes = byte_token(0xC3) in context.ids and byte_token(0xA9) in context.ids
    return has_bytes and context.model.has_byte_fallback


def matching_decoder(context: Context, *, falls_back: bool) -> Json:
    space = space_marker(context)
    members: list[Json] = []
    if context.prefix:
        members.append({"type": "WordPiece", "prefix": context.prefix, "cleanup": True})
    if context.suffix:
        members.append({"type": "BPEDecoder", "suffix": context.suffix})
    if falls_back:
        members.append({"type": "ByteFallback"})
    if context.pipeline.byte_level or space == "Ġ":
        members.append(BYTE_LEVEL)
    elif space:
        members += [REPLACE_MARKER, {"type": "Fuse"}] if members else [METASPACE]
        if members[-1] is not METASPACE and "".join(context.trace("a").pre_tokens) == "▁a":
            members.append({"type": "Strip", "content": " ", "start": 1, "stop": 0})
    return members[0] if len(members) == 1 else {"type": "Sequence", "decoders": members}


def _example(context: Context, marker: str) -> str | None:
    first, second, _ = context.words
    texts = [context.sentence, f"{first} {second}s", first + second, "café ☃ \U00010348"]
    sign = marker[:3] if marker.startswith("<0x") else marker
    return next((text for text in texts if sign in (context.trace(text).decoded or "")), None)
