"""Whether every entry has an ID of its own."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from tokenloupe.engine.diagnosis.finding import Code, Finding, Fix, swap
from tokenloupe.engine.diagnosis.subject import Subject, unused_ids
from tokenloupe.engine.stages.models import BPE, Unigram
from tokenloupe.engine.text.visible_text import quoted
from tokenloupe.engine.wording import and_more, by_number, listed

SHARED_ID = Code("id-shared", "error", "Two tokens have the same ID.")
GAP = Code("id-gap", "warning", "The vocabulary skips an ID.")
REPEATED_ENTRY = Code("entry-repeated", "warning", "A Unigram vocabulary lists a token twice.")
REPEATED_MERGE = Code("merge-repeated", "note", "A merge is listed twice; the later rank counts.")


def shared_ids(subject: Subject) -> Iterator[Finding]:
    ids = subject.ids
    taken = set(ids.values())
    if isinstance(subject.model, Unigram):
        return
    if len(taken) < len(ids):
        uses = Counter(ids.values())
        sharing = [entry for entry, number in ids.items() if uses[number] > 1]
        first, second = islice((e for e in sharing if ids[e] == ids[sharing[0]]), 2)
        message = (
            f"{quoted(first)} and {quoted(second)} cannot be told apart, and one decodes as the "
            f"other: both have the ID {ids[first]:,}."
        ) + and_more([number for number in uses if uses[number] > 1], "ID")
        fix = _renumbering(subject, _out_of_place(subject, sharing))
        example = subject.text_of(first)
        yield SHARED_ID.at(map(subject.entry_pointer, sharing), message, example, fix)
        return
    added = subject.pipeline.added.ids
    numbered = {n: content for content, n in added.items() if content not in ids and n in taken}
    clashes = {entry: numbered[n] for entry, n in ids.items() if n in numbered}
    beyond = [entry for entry, number in ids.items() if number >= len(ids)]
    gaps = listed([f"{number:,}" for number in islice(unused_ids(taken), len(beyond))] or [""])
    skips = f"skips the {by_number(beyond, 'ID', 'IDs')} {gaps}"
    if clashes:
        entry, content = next(iter(clashes.items()))
        message = (
            f"{quoted(entry)} decodes as the added token {quoted(content)}: both get the ID "
            f"{ids[entry]:,}. Added tokens are numbered from the vocabulary's size, and as it "
            f"{skips}, that number is in use."
        ) + and_more(clashes, "ID")
        example = (subject.text_of(entry) or "").strip() + content
        pointers = map(subject.entry_pointer, clashes)
        yield SHARED_ID.at(pointers, message, example, _renumbering(subject, beyond))
    elif beyond:
        message = (
            f"A model sized by the {len(ids):,} entries has no row for the ID {max(taken):,}, and "
            f"a token added later gets an ID that is in use. The vocabulary {skips}: was an entry "
            "removed, or its ID changed?"
        )
        yield GAP.at(map(subject.entry_pointer, beyond), message, fix=_renumbering(subject, beyond))


def _out_of_place(subject: Subject, sharing: Sequence[str]) -> list[str]:
    """Of those that share an ID, all but the one whose place in the file is nearest to it."""
    wanted = set(sharing)
    places = {entry: place for place, entry in enumerate(subject.ids) if entry in wanted}
    by_distance = sorted(sharing, key=lambda entry: -abs(places[entry] - subject.ids[entry]))
    keepers = {subject.ids[entry]: entry for entry in by_distance}
    return [entry for entry in sharing if keepers[subject.ids[entry]] != entry]


def _renumbering(subject: Subject, entries: Sequence[str]) -> Fix:
    numbers = zip(entries, unused_ids(set(subject.ids.values())), strict=False)
    patch = [swap(subject.entry_pointer(entry), number) for entry, number in numbers]
    words = f"Give {quoted(entries[0])} the free ID {patch[0]['value']:,}"
    return Fix(words + by_number(entries, ".", ", and the others the next."), patch, True)


def repeats(subject: Subject) -> Iterator[Finding]:
    model = subject.model
    if isinstance(model, Unigram) and len(subject.ids) < model.vocab.entry_count:
        hidden = {n: token for n, token in model.vocab.tokens.items() if subject.ids[token] != n}
        number, token = next(iter(hidden.items()))
        message = (
            f"The ID {number:,} is never produced: its token {quoted(token)} is listed again at "
            f"{subject.ids[token]:,}, and the last one counts.{and_more(hidden, 'ID')}"
        )
        yield REPEATED_ENTRY.at((f"/model/vocab/{number}" for number in hidden), message)
    if isinstance(model, BPE) and len(model.merges.ranks) < len(model.merges.results):
        merges = subject.document["model"]["merges"]
        last = {str(merge): index for index, merge in enumerate(merges)}
        if early := [index for index, merge in enumerate(merges) if last[str(merge)] != index]:
            message = (
                f"Merge {early[0]:,} applies later than its place suggests: it is listed again at "
                f"{last[str(merges[early[0]])]:,}, and the last rank counts."
            ) + and_more(early, "merge")
            yield REPEATED_MERGE.at((f"/model/merges/{index}" for index in early), message)
