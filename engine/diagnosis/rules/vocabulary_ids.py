"""Finds duplicate and skipped IDs."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice

from tokenloupe.engine.diagnosis.context import Context, unused_ids
from tokenloupe.engine.diagnosis.finding import Fix, swap
from tokenloupe.engine.diagnosis.registry import Code, Findings, check
from tokenloupe.engine.text.visible_text import quoted
from tokenloupe.engine.wording import and_more, join_and, one_or_many

SHARED_ID = Code("id-shared", "error", "Two tokens have the same ID.")
GAP = Code("id-gap", "warning", "The vocabulary skips an ID.")
REPEATED_ENTRY = Code("entry-repeated", "warning", "A Unigram vocabulary lists a token twice.")
REPEATED_MERGE = Code("merge-repeated", "note", "A merge is listed twice; the later rank counts.")


@check(20, rerun_for=("/model/vocab", "/added_tokens"))
def shared_ids(context: Context) -> Findings:
    ids = context.ids
    taken = set(ids.values())
    if context.model.scores is not None:  # its IDs are list positions
        return
    if len(taken) < len(ids):
        uses = Counter(ids.values())
        sharing = [entry for entry, number in ids.items() if uses[number] > 1]
        first, second = islice((e for e in sharing if ids[e] == ids[sharing[0]]), 2)
        message = (
            f"{quoted(first)} and {quoted(second)} both have the ID {ids[first]:,}, so one decodes "
            "as the other."
        ) + and_more([number for number in uses if uses[number] > 1], "ID")
        fix = _renumber(context, _entries_to_renumber(context, sharing))
        example = context.text_of(first)
        yield SHARED_ID.at(map(context.entry_pointer, sharing), message, example, fix)
        return
    added = context.added_ids
    numbered = {n: content for content, n in added.items() if content not in ids and n in taken}
    if not numbered and max(taken, default=-1) < len(ids):
        return
    clashes = {entry: numbered[n] for entry, n in ids.items() if n in numbered}
    beyond = [entry for entry, number in ids.items() if number >= len(ids)]
    gaps = join_and([f"{number:,}" for number in islice(unused_ids(taken), len(beyond))] or [""])
    skips = f"skips the {one_or_many(beyond, 'ID', 'IDs')} {gaps}"
    if clashes:
        entry, content = next(iter(clashes.items()))
        message = (
            f"{quoted(entry)} decodes as the added token {quoted(content)}: both get the ID "
            f"{ids[entry]:,}. Added tokens are numbered from the vocabulary's size, and as it "
            f"{skips}, that number is in use."
        ) + and_more(clashes, "ID")
        example = (context.text_of(entry) or "").strip() + content
        pointers = map(context.entry_pointer, clashes)
        yield SHARED_ID.at(pointers, message, example, _renumber(context, beyond))
    elif beyond:
        message = (
            f"An embedding table of {len(ids):,} rows has none for the ID {max(taken):,}, and a "
            f"token added later gets an ID that is in use. The vocabulary {skips}: was an entry "
            "removed, or its ID changed?"
        )
        yield GAP.at(map(context.entry_pointer, beyond), message, fix=_renumber(context, beyond))


def _entries_to_renumber(context: Context, sharing: Sequence[str]) -> list[str]:
    """Returns the entries that share an ID, except the one whose position is closest to it."""
    wanted = set(sharing)
    places = {entry: place for place, entry in enumerate(context.ids) if entry in wanted}
    by_distance = sorted(sharing, key=lambda entry: -abs(places[entry] - context.ids[entry]))
    keepers = {context.ids[entry]: entry for entry in by_distance}
    return [entry for entry in sharing if keepers[context.ids[entry]] != entry]


def _renumber(context: Context, entries: Sequence[str]) -> Fix:
    numbers = zip(entries, unused_ids(set(context.ids.values())), strict=False)
    patch = [swap(context.entry_pointer(entry), number) for entry, number in numbers]
    description = f"Give {quoted(entries[0])} the free ID {patch[0]['value']:,}"
    return Fix(description + one_or_many(entries, ".", ", and renumber the others."), patch, True)


@check(20)
def repeats(context: Context) -> Findings:
    model = context.model
    if model.scores is not None and len(context.ids) < model.vocab.entry_count:
        hidden = {n: token for n, token in model.vocab.tokens.items() if context.ids[token] != n}
        number, token = next(iter(hidden.items()))
        message = (
            f"The ID {number:,} is never produced: its token {quoted(token)} is listed again at "
            f"{context.ids[token]:,}, and the last one counts.{and_more(hidden, 'ID')}"
        )
        yield REPEATED_ENTRY.at((f"/model/vocab/{number}" for number in hidden), message)
    if (table := model.merge_table) and len(table.ranks) < len(table.results):
        merges = context.document["model"]["merges"]
        last = {str(merge): index for index, merge in enumerate(merges)}
        if early := [index for index, merge in enumerate(merges) if last[str(merge)] != index]:
            message = (
                f"Merge {early[0]:,} applies later than its place suggests: it is listed again at "
                f"{last[str(merges[early[0]])]:,}, and the last rank counts."
            ) + and_more(early, "merge")
            yield REPEATED_MERGE.at((f"/model/merges/{index}" for index in early), message)
