"""From the step that made a difference to the field that told it to."""

from __future__ import annotations

from tokenloupe.engine.diagnosis.differences import Cause, Difference
from tokenloupe.engine.diagnosis.subject import Subject
from tokenloupe.engine.stages.normalizers import BertNormalizer
from tokenloupe.engine.trace.steps import ModelStep, Step
from tokenloupe.engine.trace.traces import Trace

# For the components in which one field decides.
_FIELDS = {
    "Replace": "pattern",
    "Prepend": "prepend",
    "Precompiled": "precompiled_charsmap",
    "Split": "behavior",
    "Punctuation": "behavior",
    "CharDelimiterSplit": "delimiter",
    "TemplateProcessing": "single",
    "Truncation": "max_length",
    "Padding": "pad_token",
    "BPEDecoder": "suffix",
}


def field_at_fault(subject: Subject, trace: Trace, difference: Difference, cause: Cause) -> str:
    step = cause.maker
    if isinstance(step, str):
        return _in_lookup(subject, trace, difference, cause)
    candidates = (
        f"{step.pointer}/{name}" for name in _fields(subject, trace, step, difference, cause)
    )
    owner = subject.value(step.pointer)
    present = (p for p in candidates if isinstance(owner, dict) and p.rpartition("/")[2] in owner)
    return next(present, step.pointer)


def _in_lookup(subject: Subject, trace: Trace, difference: Difference, cause: Cause) -> str:
    added = subject.pipeline.added
    if cause.maker == "skip":  # in 0.23 an entry is skipped too, if it is spelled like a special
        token_id = cause.token_ids[0]
        token_id = added.ids.get(subject.pipeline.spelling(token_id), token_id)
        return f"{subject.added_pointer(token_id)}/special"
    token_id = next((n for n in cause.token_ids if n in added.tokens), cause.token_ids[0])
    if token_id not in added.tokens:
        entry = subject.model.vocab.tokens.get(token_id)
        return "/model/vocab" if entry is None else subject.entry_pointer(entry)
    token, pointer = added.tokens[token_id], subject.added_pointer(token_id)
    if not cause.old.isspace() or not (token.lstrip or token.rstrip):
        return f"{pointer}/{'normalized' if token.content in cause.old else 'id'}"
    is_before = trace.text[difference.span[1] :].lstrip().startswith(token.content.strip())
    is_left = token.lstrip and (is_before or not token.rstrip)
    return f"{pointer}/{'lstrip' if is_left else 'rstrip'}"


def _fields(
    subject: Subject, trace: Trace, step: Step, difference: Difference, cause: Cause
) -> list[str]:
    """The most specific first. The file may have left some of them out."""
    old, new = cause.old, cause.new
    if isinstance(step, ModelStep):
        return _in_model(subject, cause)
    match step.stage, step.type:
        case _, "BertNormalizer":
            return _in_bert(subject, step, old, new)
        case "normalizer", "Strip":
            start = difference.span[0]
            piece = next((p.span for p in step.input if p.span and p.span[1] > start), (0, 0))
            is_left = (
                subject.value(f"{step.pointer}/strip_left")
                and not trace.text[piece[0] : start].strip()
            )
            return ["strip_left" if is_left else "strip_right"]
        case "decoder", "Strip":
            return ["content"]
        case _, "Metaspace":
            is_added_or_removed = not old or (not new and step.stage == "decoder")
            if is_added_or_removed:
                return ["prepend_scheme", "prepend"]
            return ["replacement"] if new else ["whitespace_match"]
        case "pre_tokenizer" | "piece_normalizer", "ByteLevel":
            return [] if old else ["add_prefix_space"]
        case "decoder", "WordPiece":
            return (
                []
                if not old
                else ["prefix"]
                if old in subject.value(f"{step.pointer}/prefix")
                else ["cleanup"]
            )
        case "decoder", "CTC":
            pad = subject.value(f"{step.pointer}/pad_token")
            if pad and any(pad in subject.pipeline.spelling(n) for n in cause.token_ids):
                return ["pad_token"]
            return ["word_delimiter_token"] if new else []
    return [_FIELDS[step.type]] if step.type in _FIELDS else []


def _in_model(subject: Subject, cause: Cause) -> list[str]:
    if cause.makes_unknown:
        limit = subject.value("/model/max_input_chars_per_word")
        is_too_long = isinstance(limit, int) and len(cause.old) > limit
        return ["max_input_chars_per_word" if is_too_long else "vocab"]
    if not cause.new:
        return ["unk_token", "vocab"]
    if cause.new.startswith("<0x"):
        return ["byte_fallback"]
    if subject.prefix and subject.prefix in cause.new:
        return ["continuing_subword_prefix"]
    return ["end_of_word_suffix"] if subject.suffix and subject.suffix in cause.new else ["vocab"]


def _in_bert(subject: Subject, step: Step, old: str, new: str) -> list[str]:
    if not old:
        return ["handle_chinese_chars"]
    unicode = subject.pipeline.dialect.unicode
    if old[0] in unicode.set("bert_controls") or old[0] in BertNormalizer.OTHER_SPACES:
        return ["clean_text"]
    lowered = "".join(unicode.map("lowercase").get(letter, letter) for letter in old)
    follows_lowercase = subject.value(f"{step.pointer}/strip_accents") is None
    return ["lowercase" if lowered == new or follows_lowercase else "strip_accents"]
