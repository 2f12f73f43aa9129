"""Entries that no text is ever encoded to."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from weakref import WeakKeyDictionary

from tokenloupe.engine.diagnosis.finding import Code, Finding, Fix, put
from tokenloupe.engine.diagnosis.subject import Subject
from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.jobs import Job, Progress
from tokenloupe.engine.stages import normalizers, pre_tokenizers
from tokenloupe.engine.stages.added_tokens import special_entry
from tokenloupe.engine.stages.models import BPE
from tokenloupe.engine.stages.models.vocabulary import Vocabulary
from tokenloupe.engine.text.byte_alphabet import read_byte_token
from tokenloupe.engine.text.charset import WHITESPACE_CHARACTERS
from tokenloupe.engine.text.pieces import Pieces
from tokenloupe.engine.text.visible_text import quoted
from tokenloupe.engine.wording import and_more, by_number, named

MARKER = Code(
    "marker-not-added", "warning", "An entry looks like a marker, but is not an added token."
)
UNMERGED = Code("entry-never-merged", "note", "No text makes the merges build these entries.")
MERGES_MISSING = Code(
    "merges-missing", "warning", "Much of the vocabulary has no merge to build it."
)
FILTERED = Code(
    "entry-filtered-out", "note", "These entries hold a character that never reaches the model."
)

_MARKER = re.compile(r"<[|｜][^\s<>]+[|｜]>|</?[a-z][a-z_]*>|\[/?[A-Z][A-Z_]+\]")
MAX_MARKERS = 2000
STRIDE = 2000  # entries between two reports of progress

# Merging every entry takes seconds, and most edits leave the model as it is.
_unmerged: WeakKeyDictionary[Vocabulary, tuple[tuple[object, ...], list[str]]] = WeakKeyDictionary()


def unreachable(subject: Subject) -> Job[list[Finding]]:
    exempt = {*subject.pipeline.added.ids, getattr(subject.model, "unk_token", None)}
    exempt |= {getattr(each.component, "pad_token", None) for each in subject.pipeline.decoders}
    markers = _markers(subject, exempt)
    exempt |= set(markers)
    filtered = [entry for entry in _filtered_entries(subject) if entry not in exempt]
    exempt |= set(filtered)
    unmerged = [entry for entry in (yield from _unmerged_entries(subject)) if entry not in exempt]
    return [
        *([_marker_finding(subject, markers)] if markers else []),
        *([_filtered_finding(subject, filtered)] if filtered else []),
        *([_unmerged_finding(subject, unmerged)] if unmerged else []),
    ]


def _markers(subject: Subject, exempt: set[str | None]) -> list[str]:
    """One that merges build was learned from text, as an HTML tag is."""
    learned = set(subject.model.merges.results) if isinstance(subject.model, BPE) else set()
    shaped = filter(_MARKER.fullmatch, subject.ids)
    alike = islice(
        (e for e in shaped if e not in exempt and subject.ids[e] not in learned), MAX_MARKERS
    )
    return [e for e in alike if "unk" not in e.lower() and subject.ids[e] not in subject.ids_of(e)]


def _marker_finding(subject: Subject, markers: Sequence[str]) -> Finding:
    first = markers[0]
    message = (
        f"{quoted(first)} in a text is not encoded as its own ID, {subject.ids[first]:,}. It is "
        "in the vocabulary but not in added_tokens, so it is cut up like any other text."
    ) + and_more(markers, "marker")
    entries = [special_entry(subject.ids[marker], marker) for marker in markers]
    patch = [put("/added_tokens/-", entry) for entry in entries]
    patch = patch if "added_tokens" in subject.document else [put("/added_tokens", entries)]
    fix = Fix(f"List {by_number(markers, 'it', 'them')} in added_tokens, as special.", patch, True)
    return MARKER.at(map(subject.entry_pointer, markers), message, subject.words[0] + first, fix)


def _filtered_entries(subject: Subject) -> Iterator[str]:
    """Goes only by the components that treat a character alike wherever it stands."""
    pipeline = subject.pipeline
    components = [each.component for each in (*pipeline.normalizers, *pipeline.piece_normalizers)]
    by_character = normalizers.Lowercase | normalizers.BertNormalizer | normalizers.StripAccents
    by_character_too = normalizers.NFD | normalizers.NFKD | normalizers.Nmt
    if pipeline.byte_level or not all(
        isinstance(c, by_character | by_character_too) for c in components
    ):
        return
    characters = sorted(set("".join(subject.ids)) - set(subject.prefix + subject.suffix))
    pieces = Pieces.from_strings(characters, has_offsets=False)
    for component in components:
        pieces = component.normalize(pieces).without_empty()
    gone = set(characters) - set("".join(pieces))
    cutters = (
        pre_tokenizers.Whitespace | pre_tokenizers.WhitespaceSplit | pre_tokenizers.BertPreTokenizer
    )
    if any(isinstance(each.component, cutters) for each in pipeline.pre_tokenizers):
        gone |= set(WHITESPACE_CHARACTERS)
    gone -= {getattr(each.component, "replacement", "") for each in pipeline.pre_tokenizers}
    for entry in subject.ids if gone else ():
        if not gone.isdisjoint(entry) and read_byte_token(entry) is None:
            yield entry


def _filtered_finding(subject: Subject, entries: Sequence[str]) -> Finding:
    message = (
        f"{named(entries)} can never be produced: {by_number(entries, 'it holds', 'each holds')} "
        "a character that is changed or removed before the model sees it."
    )
    return FILTERED.at(map(subject.entry_pointer, entries), message, subject.text_of(entries[0]))


def _unmerged_entries(subject: Subject) -> Job[list[str]]:
    """No merge inside an entry depends on what is round it, so its own text is its best chance."""
    model = subject.model
    if not isinstance(model, BPE) or model.ignore_merges:
        return []
    inputs = model.merges, subject.prefix, subject.suffix, model.unk_token, model.byte_fallback
    if (known := _unmerged.get(model.vocab)) and known[0] == inputs:
        return known[1]
    plain = replace(model, dropout=None)
    made, missed = set(model.merges.results), []
    for number, (entry, token_id) in enumerate(subject.ids.items()):
        if number % STRIDE == 0:
            yield Progress("Merging every entry", number, len(subject.ids))
        if token_id in made:
            if not _merges_into(plain, entry, token_id):
                missed.append(entry)
        elif len(_bare(plain, entry)) > 1 and read_byte_token(entry) is None:
            missed.append(entry)
    _unmerged[model.vocab] = inputs, missed
    return missed


def _bare(model: BPE, entry: str) -> str:
    bare = entry.removeprefix(model.continuing_subword_prefix or "")
    return bare.removesuffix(model.end_of_word_suffix or "") or entry


def _merges_into(model: BPE, entry: str, token_id: int) -> bool:
    prefix, suffix = model.continuing_subword_prefix or "", model.end_of_word_suffix or ""
    symbols = list(entry)
    if prefix or suffix:
        symbols = [prefix + letter for letter in _bare(model, entry)]
        symbols[0] = symbols[0] if entry.startswith(prefix) else symbols[0].removeprefix(prefix)
        symbols[-1] += suffix * entry.endswith(suffix)
    if not all(map(model.vocab.ids.__contains__, symbols)):
        return True  # it is made of unknown or byte tokens, if at all: too rare to be worth a claim
    return model.merged([model.vocab.ids[each] for each in symbols]) == [token_id]


def _unmerged_finding(subject: Subject, entries: Sequence[str]) -> Finding:
    it, its = by_number(entries, "it", "them"), by_number(entries, "its", "their")
    message = (
        f"{named(entries)} can never be produced, not even from {its} own text: no chain of "
        f"merges ends in {it}."
    )
    example = next(filter(None, map(subject.text_of, entries)), None)
    patch, fix = [put("/model/ignore_merges", True)], None
    try:
        whole = subject.ids_of(example or "", subject.unlimited.patched(patch))
    except TokenizerError:
        whole = []
    if subject.pipeline.pre_tokenizers and set(whole) & {subject.ids[e] for e in entries}:
        fix = Fix("Switch ignore_merges on, to look each pre-token up whole first.", patch, True)
    code = MERGES_MISSING if len(entries) > max(10, len(subject.ids) / 4) else UNMERGED
    fix = fix if code is UNMERGED else None  # whole lookups cannot stand in for so many merges
    return code.at(map(subject.entry_pointer, entries), message, example, fix)
