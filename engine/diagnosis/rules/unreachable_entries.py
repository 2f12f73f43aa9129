"""Finds entries that no text is ever encoded to."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from tokenloupe.engine.diagnosis.blocked_entries import Blocked, as_word, blocked_entries
from tokenloupe.engine.diagnosis.context import EDGE, Context
from tokenloupe.engine.diagnosis.finding import Finding, Fix, put
from tokenloupe.engine.diagnosis.registry import Code, Findings, check
from tokenloupe.engine.diagnosis.rejected_entries import outscored_entries, unmerged_entries
from tokenloupe.engine.diagnosis.round_trip.change_messages import escape_marks
from tokenloupe.engine.diagnosis.rules.space_markers import PRE_TOKENIZER
from tokenloupe.engine.diagnosis.rules.word_forms import AFFIX, CASE
from tokenloupe.engine.diagnosis.text_steps import Culprit
from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.jobs import Job
from tokenloupe.engine.stages.added_tokens import special_entry
from tokenloupe.engine.stages.decoders import CTC
from tokenloupe.engine.stages.models import BPE, Unigram, WordPiece
from tokenloupe.engine.text.visible_text import quoted
from tokenloupe.engine.wording import and_more, count, join_quoted, one_or_many

_CAUSES = [CASE, AFFIX, PRE_TOKENIZER]
MARKER = Code("marker-not-added", "warning", "A marker-like entry is not an added token.")
UNMERGED = Code("entry-never-merged", "note", "No sequence of merges produces these entries.")
MERGES_MISSING = Code("merges-missing", "warning", "Much of the vocabulary has no merge.")
OUTSCORED = Code("entry-outscored", "note", "These entries score lower than their own pieces.")
FILTERED = Code("entry-filtered-out", "note", "A step or setting rules entries out.", _CAUSES)
MANY_FILTERED = Code(
    "vocabulary-filtered-out", "warning", "A step rules much of the vocabulary out.", _CAUSES
)

_MARKER = re.compile(
    rf"{EDGE}(<[|｜][^\s<>{EDGE}]+[|｜]>|</?[a-z][a-z_]*>|\[/?[A-Z][A-Z_]+\])(?={EDGE})"
)
GPT2_END = "<|endoftext|>"
MAX_MARKERS = 2000


@check(95, rerun_for=(), is_cached=True)
def unreachable(context: Context) -> Findings:
    model, decoders = context.model, (each.component for each in context.pipeline.decoders)
    exempt = {*context.added_ids, model.unk_token}
    exempt |= {each.pad_token for each in decoders if isinstance(each, CTC)}
    if markers := _markers(context, exempt):
        yield _marker_finding(context, markers)
    exempt.update(markers)
    # Changing a step would not help an entry that the model rejects too.
    if rejected := [entry for entry in (yield from _rejected(context)) if entry not in exempt]:
        yield _rejected_finding(context, rejected)
    exempt.update(rejected)
    for culprit, members in (yield from _blocked(context)).items():
        if blocked := [each for each in members if each.entry not in exempt]:
            yield _blocked_finding(context, culprit, blocked)


def _blocked(context: Context) -> Job[Mapping[Culprit, Sequence[Blocked]]]:
    try:
        return (yield from blocked_entries(context))
    except TokenizerError:  # a step fails, or is too slow, which the round trips report
        return {}


def _rejected(context: Context) -> Job[list[str]]:
    model = context.model
    if isinstance(model, BPE) and not model.ignore_merges:
        return (yield from unmerged_entries(context, model))
    if isinstance(model, Unigram):
        return (yield from outscored_entries(context, model))
    if isinstance(model, WordPiece) and (limit := model.max_input_chars_per_word) is not None:
        return [e for e in context.ids if len(as_word(e, context.prefix)) > limit]
    return []


def _markers(context: Context, exempt: set[str | None]) -> list[str]:
    """Finds marker-like tokens, except those that merges produce."""
    encoding = context.trace(context.words[0]).encoding
    if encoding and encoding.kinds[-1] == "special":  # as in RoBERTa, which has GPT-2's vocabulary
        exempt = exempt | ({GPT2_END} - {encoding.tokens[-1]})
    shaped = [entry for entry in _MARKER.findall(context.joined_entries) if entry not in exempt]
    learned = set(table.results) if shaped and (table := context.model.merge_table) else set()
    alike = islice((entry for entry in shaped if context.ids[entry] not in learned), MAX_MARKERS)
    return [e for e in alike if "unk" not in e.lower() and context.ids[e] not in context.ids_of(e)]


def _marker_finding(context: Context, markers: Sequence[str]) -> Finding:
    first = markers[0]
    message = (
        f"{quoted(first)} in a text is not encoded as its own ID, {context.ids[first]:,}. It is in "
        "the vocabulary but not in added_tokens, so it is split like ordinary text."
    ) + and_more(markers, "marker")
    entries = [special_entry(context.ids[marker], marker) for marker in markers]
    patch = [put("/added_tokens/-", entry) for entry in entries]
    patch = patch if "added_tokens" in context.document else [put("/added_tokens", entries)]
    fix = Fix(
        f"List {one_or_many(markers, 'it', 'them')} in added_tokens, as special.", patch, True
    )
    pointers = map(context.entry_pointer, markers)
    return MARKER.at(pointers, message, context.words[0] + first, fix, affects=markers)


def _blocked_finding(context: Context, culprit: Culprit, blocked: Sequence[Blocked]) -> Finding:
    entries, example = [each.entry for each in blocked], blocked[0].example
    pieces, pointers = context.trace(example).pre_tokens, [culprit.pointer]
    matched = [number for number in pieces.added_ids if number in context.pipeline.added.tokens]
    if culprit.label.stage == "added_tokens" and matched:
        pointers, name = [context.added_pointer(matched[0])], "An added token"
        effect = f"{quoted(context.pipeline.spelling(matched[0]), 24)} is matched first"
    else:
        name, given = culprit.name, _readable(context, list(pieces)) if len(pieces) else "nothing"
        effect = f"the model gets {given}"
    is_normalized = culprit.label.stage == "normalizer"
    typed = quoted(escape_marks(example) if is_normalized else example, 24)
    message = (
        f"{name} keeps {count(len(entries), 'entry', 'entries')} from ever being produced: "
        f"{_readable(context, entries)}. For {typed}, {effect}."
    )
    # WordPiece lists every character with its prefix too, and few byte-level models lack the regex.
    is_expected = context.model.expects_words or culprit.label.spells_bytes
    fix = None if is_expected else culprit.disabling()
    code = MANY_FILTERED if _are_many(context, entries) else FILTERED
    pointers += map(context.entry_pointer, entries)
    return code.at(pointers, message, example, fix, affects=_texts(context, entries))


def _readable(context: Context, tokens: Sequence[str]) -> str:
    """Lists tokens for a message, as text instead of the byte alphabet where they are whole."""
    if context.pipeline.byte_level:
        tokens = [context.text_of(each) or each for each in tokens]
    return join_quoted(tokens, 3)


def _rejected_finding(context: Context, entries: Sequence[str]) -> Finding:
    pointers, fix = list(map(context.entry_pointer, entries)), None
    example = next(_texts(context, entries), None)
    if context.model.merge_table:
        code = MERGES_MISSING if _are_many(context, entries) else UNMERGED
        cause = f"no sequence of merges results in {one_or_many(entries, 'it', 'them')}"
        # ignore_merges cannot replace a large part of the merges.
        fix = _ignore_merges(context, entries, example or "") if code is UNMERGED else None
    elif context.model.scores is not None:
        code, cause = OUTSCORED, "the same text has a higher score when it is split"
    else:
        code = MANY_FILTERED if _are_many(context, entries) else FILTERED
        cause = "a word that long becomes unknown, as it is over max_input_chars_per_word"
        pointers.insert(0, "/model/max_input_chars_per_word")
        example = as_word(entries[0], context.prefix)
    message = f"{join_quoted(entries)} can never be produced: {cause}."
    return code.at(pointers, message, example, fix, affects=_texts(context, entries))


def _ignore_merges(context: Context, entries: Sequence[str], example: str) -> Fix | None:
    """Returns that fix only if the example is a whole pre-token, which is all that it looks up."""
    is_whole = not set(entries).isdisjoint(context.trace(example).pre_tokens)
    words = "Enable ignore_merges, to look up each whole pre-token first."
    fix = Fix(words, [put("/model/ignore_merges", True)], True)
    return fix if is_whole and context.pipeline.pre_tokenizers else None


def _are_many(context: Context, entries: Sequence[str]) -> bool:
    return len(entries) > max(10, len(context.ids) / 4)


def _texts(context: Context, entries: Sequence[str]) -> Iterator[str]:
    return filter(None, map(context.text_of, entries))
