"""Finds entries that no text is ever encoded to."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from weakref import WeakKeyDictionary

from tokenloupe.engine.diagnosis.context import Context
from tokenloupe.engine.diagnosis.finding import Finding, Fix, put
from tokenloupe.engine.diagnosis.registry import Code, Findings, check
from tokenloupe.engine.diagnosis.rules.word_forms import CASE
from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.jobs import Job, Progress
from tokenloupe.engine.stages.added_tokens import special_entry
from tokenloupe.engine.stages.decoders import CTC
from tokenloupe.engine.stages.models import BPE
from tokenloupe.engine.stages.models.vocabulary import Vocabulary
from tokenloupe.engine.text.byte_alphabet import read_byte_token
from tokenloupe.engine.text.charset import WHITESPACE_CHARACTERS
from tokenloupe.engine.text.pieces import Pieces
from tokenloupe.engine.text.visible_text import quoted
from tokenloupe.engine.wording import and_more, join_quoted, one_or_many

MARKER = Code("marker-not-added", "warning", "A marker-like entry is not an added token.")
UNMERGED = Code("entry-never-merged", "note", "No sequence of merges produces these entries.")
MERGES_MISSING = Code("merges-missing", "warning", "Much of the vocabulary has no merge.")
FILTERED = Code("entry-filtered-out", "note", "Earlier steps rule these entries out.", [CASE])

_MARKER = re.compile(r"<[|｜][^\s<>]+[|｜]>|</?[a-z][a-z_]*>|\[/?[A-Z][A-Z_]+\]")
MAX_MARKERS = 2000
PROGRESS_INTERVAL = 2000  # entries between two reports of progress

# Merging every entry takes seconds, and most edits leave the model as it is.
_unmerged: WeakKeyDictionary[Vocabulary, tuple[tuple[object, ...], list[str]]] = WeakKeyDictionary()


@check(95, rerun_for=())
def unreachable(context: Context) -> Findings:
    model, decoders = context.model, (each.component for each in context.pipeline.decoders)
    exempt = {*context.added_ids, model.unk_token if model.scores is None else None}
    exempt |= {each.pad_token for each in decoders if isinstance(each, CTC)}
    if markers := _markers(context, exempt):
        yield _marker_finding(context, markers)
    exempt.update(markers)
    if filtered := [entry for entry in _filtered_entries(context) if entry not in exempt]:
        message = (
            f"{join_quoted(filtered)} can never be produced: a character never reaches the model."
        )
        example = context.text_of(filtered[0])
        yield FILTERED.at(map(context.entry_pointer, filtered), message, example)
    exempt.update(filtered)
    if unmerged := [e for e in (yield from _unmerged_entries(context)) if e not in exempt]:
        yield _unmerged_finding(context, unmerged)


def _markers(context: Context, exempt: set[str | None]) -> list[str]:
    """Finds marker-like tokens, except those that merges produce."""
    learned = set(table.results) if (table := context.model.merge_table) else set()
    shaped = (e for e in context.ids if _MARKER.fullmatch(e) and context.ids[e] not in learned)
    alike = islice((entry for entry in shaped if entry not in exempt), MAX_MARKERS)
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
    return MARKER.at(map(context.entry_pointer, markers), message, context.words[0] + first, fix)


def _filtered_entries(context: Context) -> Iterator[str]:
    """Finds entries with a character that is always changed or removed before the model."""
    pipeline = context.pipeline
    components = [each.component for each in (*pipeline.normalizers, *pipeline.piece_normalizers)]
    if pipeline.byte_level or not all(each.is_per_character for each in components):
        return
    characters = sorted(set("".join(context.ids)) - set(context.prefix + context.suffix))
    pieces = Pieces.from_strings(characters, has_offsets=False)
    for component in components:
        pieces = component.normalize(pieces).without_empty()
    removed = set(characters) - set("".join(pieces))
    if any(each.component.removes_whitespace for each in pipeline.pre_tokenizers):
        removed |= set(WHITESPACE_CHARACTERS)
    removed -= {each.component.space_marker for each in pipeline.pre_tokenizers}
    for entry in context.ids if removed else ():
        if not removed.isdisjoint(entry) and read_byte_token(entry) is None:
            yield entry


def _unmerged_entries(context: Context) -> Job[list[str]]:
    """Finds entries that merging their own text does not produce. No context can do better."""
    model = context.model
    if not isinstance(model, BPE) or model.ignore_merges:
        return []
    inputs = model.merges, context.prefix, context.suffix, model.unk_token, model.byte_fallback
    if (known := _unmerged.get(model.vocab)) and known[0] == inputs:
        return known[1]
    plain = replace(model, dropout=None)
    made, missed = set(model.merges.results), []
    for number, (entry, token_id) in enumerate(context.ids.items()):
        if number % PROGRESS_INTERVAL == 0:
            yield Progress("Merging every entry", number, len(context.ids))
        if token_id in made:
            if not _merges_into(plain, entry, token_id):
                missed.append(entry)
        elif len(_strip_affixes(plain, entry)) > 1 and read_byte_token(entry) is None:
            missed.append(entry)
    _unmerged[model.vocab] = inputs, missed
    return missed


def _strip_affixes(model: BPE, entry: str) -> str:
    return entry.removeprefix(model.subword_prefix).removesuffix(model.word_suffix) or entry


def _merges_into(model: BPE, entry: str, token_id: int) -> bool:
    prefix, suffix = model.subword_prefix, model.word_suffix
    symbols = list(entry)
    if prefix or suffix:
        symbols = [prefix + letter for letter in _strip_affixes(model, entry)]
        symbols[0] = symbols[0] if entry.startswith(prefix) else symbols[0].removeprefix(prefix)
        symbols[-1] += suffix if entry.endswith(suffix) else ""
    if not all(map(model.vocab.ids.__contains__, symbols)):
        return True  # it may still be merged from unknown or byte tokens, so do not report it
    return model.merged([model.vocab.ids[each] for each in symbols]) == [token_id]


def _unmerged_finding(context: Context, entries: Sequence[str]) -> Finding:
    it = one_or_many(entries, "it", "them")
    message = (
        f"{join_quoted(entries)} can never be produced: no sequence of merges results in {it}."
    )
    example = next(filter(None, map(context.text_of, entries)), None)
    patch, fix = [put("/model/ignore_merges", True)], None
    try:
        whole = context.ids_of(example or "", context.unlimited.patched(patch))
    except TokenizerError:
        whole = []
    if context.pipeline.pre_tokenizers and set(whole) & {context.ids[e] for e in entries}:
        fix = Fix("Enable ignore_merges, to look up each whole pre-token first.", patch, True)
    code = MERGES_MISSING if len(entries) > max(10, len(context.ids) / 4) else UNMERGED
    fix = fix if code is UNMERGED else None  # ignore_merges cannot replace so many merges
    return code.at(map(context.entry_pointer, entries), message, example, fix)
