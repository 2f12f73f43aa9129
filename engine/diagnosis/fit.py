"""Whether the pre-tokenizer and the decoder speak the language of the vocabulary."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, islice

from tokenloupe.engine.diagnosis.finding import Code, Finding, Fix, put
from tokenloupe.engine.diagnosis.subject import Subject
from tokenloupe.engine.schema.document import Json
from tokenloupe.engine.stages.models import BPE
from tokenloupe.engine.text.byte_alphabet import byte_token
from tokenloupe.engine.text.visible_text import quoted
from tokenloupe.engine.tokenizer import Tokenizer

PRE_TOKENIZER = Code(
    "pre-tokenizer-mismatch", "warning", "Spaces reach the model in a form that it lacks."
)
DECODER = Code("decoder-mismatch", "warning", "The decoder leaves the vocabulary's markers in.")
NO_DECODER = Code("decoder-missing", "warning", "With no decoder, a space goes between all tokens.")

SPACE_MARKERS = {"Ġ": "ByteLevel", "▁": "Metaspace"}
BYTE_LEVEL = {
    "type": "ByteLevel",
    "add_prefix_space": False,
    "trim_offsets": True,
    "use_regex": True,
}
METASPACE = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "first", "split": True}


def pre_tokenizer(subject: Subject) -> Iterator[Finding]:
    given = "".join(subject.unlimited.trace(subject.sentence).pre_tokens)
    written = next((marker for marker in SPACE_MARKERS if marker in given), None)
    expected = space_marker(subject)
    if expected and expected not in given:
        instead = f"is given {quoted(written)} instead" if written else "is never given that"
        message = (
            f"Words never match the entries that were learned for them. The vocabulary spells a "
            f"space as {quoted(expected)}, but the model {instead}."
        )
        component = BYTE_LEVEL if expected == "Ġ" else METASPACE
        words = f"Use the {SPACE_MARKERS[expected]} pre-tokenizer, which writes {quoted(expected)}."
        fix = Fix(words, [put("/pre_tokenizer", component)], True)
        pipeline = subject.pipeline
        is_its_doing = not pipeline.decodes_bytes and not pipeline.piece_normalizers
        is_its_doing &= " " in "".join(_normalized(subject))
        can_fix = is_its_doing and (expected == "▁" or isinstance(subject.model, BPE))
        yield PRE_TOKENIZER.at(
            "/pre_tokenizer", message, subject.sentence, fix if can_fix else None
        )
    elif written and not subject.pipeline.byte_level and not any(written in e for e in subject.ids):
        message = (
            f"Every space is lost: it reaches the model as {quoted(written)}, and no entry of the "
            "vocabulary holds that."
        )
        yield PRE_TOKENIZER.at("/pre_tokenizer", message, subject.sentence)


def _normalized(subject: Subject) -> list[str]:
    steps = [s for s in subject.unlimited.trace(subject.sentence).steps if s.stage == "normalizer"]
    return [part.text for part in steps[-1].output] if steps else [subject.sentence]


def space_marker(subject: Subject) -> str | None:
    """The letter that starts many of its words. Any large vocabulary has a stray one or two."""
    starts = [entry[0] for entry in subject.ids if len(entry) > 1]
    marker = max(SPACE_MARKERS, key=starts.count)
    return marker if starts.count(marker) >= max(2, len(starts) // 100) else None


def decoder(subject: Subject) -> Iterator[Finding]:
    if not (leak := _leak(subject, subject.tokenizer)):
        return
    marker, decoded = leak
    is_absent = subject.value("/decoder") is None
    cause = "there is no decoder to read it" if is_absent else "the decoder does not read it"
    message = (
        f"Decoded text is strewn with {quoted(marker)}, as in {quoted(decoded)}. That is how the "
        f"vocabulary spells {_meaning(subject, marker)}, and {cause}."
    )
    fitting = _fitting_decoder(subject)
    words = f"Use the {fitting['type']} decoder."
    words = "Use a decoder for each of its markers." if "decoders" in fitting else words
    patch = [put("/decoder", fitting)]
    fix = None if _leak(subject, subject.tokenizer.patched(patch)) else Fix(words, patch)
    code = NO_DECODER if is_absent else DECODER
    yield code.at("/decoder", message, _example(subject, marker), fix)


def _leak(subject: Subject, tokenizer: Tokenizer) -> tuple[str, str] | None:
    """A marker that this tokenizer's decoder leaves in, and the text that shows it."""
    for marker, entries in _marked_entries(subject):
        ids = [subject.ids[entry] for entry in entries]
        decoded = tokenizer.trace_decode(ids, skip_special_tokens=False).decoded
        if decoded and marker in decoded:
            return marker, decoded
    return None


def _marked_entries(subject: Subject) -> Iterator[tuple[str, list[str]]]:
    """Each marker that the vocabulary uses, with a few entries to try the decoder on."""
    ids = subject.ids
    own = [entry for entry in islice(ids, 5000) if entry not in subject.pipeline.added.ids]
    opening = [word for word in subject.words if word in ids][:1]
    opening = opening or [*islice(filter(str.isalpha, own), 1)] or own[:1]
    space = "Ġ" if subject.pipeline.byte_level else space_marker(subject)
    for marker in filter(None, (space, subject.prefix, subject.suffix)):
        marked = (e for e in chain(own, ids) if e.startswith(marker) or e.endswith(marker))
        if entry := max(islice(marked, 20), key=lambda e: e.strip(marker).isalpha(), default=None):
            yield marker, [*opening, entry]
    if subject.pipeline.byte_level and "Ã" in ids and "©" in ids:
        yield "Ã©", [*opening, "Ã", "©"]
    if _falls_back(subject):
        yield byte_token(0xC3), [*opening, byte_token(0xC3), byte_token(0xA9)]


def _falls_back(subject: Subject) -> bool:
    has_bytes = byte_token(0xC3) in subject.ids and byte_token(0xA9) in subject.ids
    return has_bytes and bool(getattr(subject.model, "byte_fallback", False))


def _meaning(subject: Subject, marker: str) -> str:
    meanings = {subject.suffix: "the end of a word", subject.prefix: "the rest of a word"}
    return (meanings | dict.fromkeys(SPACE_MARKERS, "a space")).get(marker, "bytes")


def _fitting_decoder(subject: Subject) -> Json:
    def replacing(old: str, new: str) -> Json:
        return {"type": "Replace", "pattern": {"String": old}, "content": new}

    space, falls_back = space_marker(subject), _falls_back(subject)
    members: list[Json] = []
    if subject.prefix:
        members.append({"type": "WordPiece", "prefix": subject.prefix, "cleanup": True})
    if subject.suffix:
        members.append({"type": "BPEDecoder", "suffix": subject.suffix})
    if falls_back:
        members.append({"type": "ByteFallback"})
    if subject.pipeline.byte_level or space == "Ġ":
        members.append(BYTE_LEVEL)
    elif space:
        members += [replacing("▁", " "), {"type": "Fuse"}] if members else [METASPACE]
        if (
            members[-1] is not METASPACE
            and "".join(subject.unlimited.trace("a").pre_tokens) == "▁a"
        ):
            members.append({"type": "Strip", "content": " ", "start": 1, "stop": 0})
    return members[0] if len(members) == 1 else {"type": "Sequence", "decoders": members}


def _example(subject: Subject, marker: str) -> str | None:
    first, second, _ = subject.words
    texts = [subject.sentence, f"{first} {second}s", first + second, "café ☃ \U00010348"]
    sign = marker[:3] if marker.startswith("<0x") else marker
    return next(
        (text for text in texts if sign in (subject.unlimited.trace(text).decoded or "")), None
    )
