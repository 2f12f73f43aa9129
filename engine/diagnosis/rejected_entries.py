"""Finds vocabulary entries that the model does not produce even when it is given their text."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import filterfalse
from math import inf
from operator import itemgetter
from typing import NamedTuple, cast

from tokenloupe.engine.diagnosis import result_cache
from tokenloupe.engine.diagnosis.context import Context
from tokenloupe.engine.jobs import Job, Progress
from tokenloupe.engine.schema.table_history import TableHistory
from tokenloupe.engine.stages.models import BPE, Unigram
from tokenloupe.engine.text.bulk_lists import pick
from tokenloupe.engine.text.byte_alphabet import read_byte_token

PROGRESS_INTERVAL = 2000  # entries between two reports of progress
MERGES_PER_REPORT = 50_000
MAX_SCORED_LENGTH = 200  # the work is quadratic in an entry's length
MERGING, SCORING = "Merging every entry", "Scoring every entry"

# Returns those of the given entries that are rejected. None stands for the whole vocabulary.
Search = Callable[[Sequence[str] | None], Job[list[str]]]


class _Result(NamedTuple):
    history: TableHistory
    entries: list[str]


def unmerged_entries(context: Context, model: BPE) -> Job[list[str]]:
    """Finds entries that merging their own text does not produce. No context can do better."""
    plain = replace(model, dropout=None)
    prefix, suffix, id_of = model.subword_prefix, model.word_suffix, model.vocab.ids.get
    joins_text = not prefix and not suffix and model.vocab.has_unique_ids

    def is_unmerged(made: Collection[int], entry: str) -> bool:
        stem, token_id = (
            entry.removeprefix(prefix).removesuffix(suffix) or entry,
            context.ids[entry],
        )
        if token_id not in made:
            return len(stem) > 1 and read_byte_token(entry) is None
        symbols = list(stem)
        if prefix or suffix:
            symbols = [prefix + letter for letter in stem]
            symbols[0] = symbols[0] if entry.startswith(prefix) else stem[0]
            symbols[-1] += suffix if entry.endswith(suffix) else ""
        ids = list(map(id_of, symbols))
        # With a symbol missing, it may still be merged from unknown or byte tokens.
        return None not in ids and plain.merged(cast("list[int]", ids)) != [token_id]

    def search(entries: Sequence[str] | None) -> Job[list[str]]:
        if entries is None:
            entries = (yield from doubtful_entries(model)) if joins_text else list(context.ids)
        test = partial(is_unmerged, set(model.merges.results))
        return (yield from _entries_where(entries, test, MERGING))

    settings = "BPE", prefix, suffix, context.pipeline.decodes_bytes
    return _cached(context, settings, search, is_local=joins_text)


def doubtful_entries(model: BPE) -> Job[list[str]]:
    """Returns the entries that their own text may not merge into. It merges none to find them.

    If `hel` and `lo` are produced, so is `hello`, unless an earlier merge crosses the gap between
    them. Undoing their merges, latest first, gives each pair that meets there: `hel l`, `el l` and
    `l l`. None can merge if it ranks after the merge that was undone to reach it.
    """
    ids, ranks, results = model.vocab.ids, model.merges.ranks, model.merges.results
    if (size := max(ids.values(), default=0) + 1) > 2 * len(ids):
        return list(ids)
    if not isinstance(ranks, dict) or len(ranks) < len(results):  # it is not in rank order
        ranks = dict(sorted(ranks.items(), key=itemgetter(1)))
    never, rank_of = len(results), ranks.get
    # By ID: the rank and the sides of the merge that is known to produce it.
    made_at, lefts, rights = ([never] * size for _ in range(3))
    # By ID: the first rank at which it is on that side. This saves most lookups of a pair.
    left_from, right_from = [never] * size, [never] * size
    for entry in (entry for entry in ids if len(entry) == 1):
        made_at[ids[entry]] = -1
    for (first, second), rank in ranks.items():
        if not rank % MERGES_PER_REPORT:
            yield Progress(MERGING, rank, never)
        if left_from[first] == never:
            left_from[first] = rank
        if right_from[second] == never:
            right_from[second] = rank
        left_rank, right_rank = made_at[first], made_at[second]
        if left_rank >= rank or right_rank >= rank or made_at[result := results[rank]] != never:
            continue
        left, right = first, second
        while left_rank >= 0 or right_rank >= 0:
            if left_rank > right_rank:
                undone, left = left_rank, rights[left]
                left_rank = made_at[left]
            else:
                undone, right = right_rank, lefts[right]
                right_rank = made_at[right]
            may_merge = left_from[left] <= undone and right_from[right] <= undone
            if may_merge and rank_of((left, right), never) <= undone:
                break
        else:
            made_at[result], lefts[result], rights[result] = rank, first, second
    return [entry for entry, number in ids.items() if made_at[number] == never]


def outscored_entries(context: Context, model: Unigram) -> Job[list[str]]:
    """Finds entries whose text scores higher in pieces. It then does so in any context."""

    def search(entries: Sequence[str] | None) -> Job[list[str]]:
        ids = model.vocab.ids
        scores = dict(zip(ids, pick(model.scores, list(ids.values())), strict=True))
        best_last: dict[str, float] = {}  # by character: the best score of an entry that ends in it
        for entry, score in scores.items():
            if score > best_last.get(last := entry[-1:], -inf):
                best_last[last] = score
        test = partial(_is_outscored, scores, best_last)
        return _entries_where(list(ids) if entries is None else entries, test, SCORING)

    return _cached(context, ("Unigram",), search, is_local=True)


def _is_outscored(scores: dict[str, float], best_last: dict[str, float], entry: str) -> bool:
    """Viterbi's algorithm, which leaves a path as soon as no last piece could make it win."""
    own, size = scores.get(entry, inf), len(entry)
    last = min(best_last.get(entry[-1:], 0.0), 0.0)  # scores are log probabilities: totals fall
    if not 1 < size <= MAX_SCORED_LENGTH:
        return False
    best = [0.0] + [-inf] * size
    for start in range(size):
        if (total := best[start]) + last > own or start == 0:
            for end in range(start + 1, size + 1):
                score = scores.get(entry[start:end])
                if score is not None and total + score > best[end]:
                    best[end] = total + score
    return best[size] > own and read_byte_token(entry) is None


def _cached(
    context: Context, settings: tuple[object, ...], search: Search, *, is_local: bool
) -> Job[list[str]]:
    """Searches what has changed since the last search of any version of these tables.

    `is_local` says that an edit matters only to the entries that contain the edited text.
    """
    history = context.pipeline.tables.history
    key = history.origin if is_local else history.version, is_local, settings
    known: _Result | None = result_cache.get(key)
    if known is None:
        found = yield from search(None)
    elif known.history == history:
        return known.entries
    else:
        touched = _containing(context.ids, known.history.edited | history.edited)
        rejected = {*filterfalse(set(touched).__contains__, known.entries)}
        rejected.update((yield from search(touched)))
        found = list(filter(rejected.__contains__, context.ids))
    result_cache.put(key, _Result(history, found), sum(map(len, found)))
    return found


def _containing(entries: Iterable[str], texts: Collection[str]) -> list[str]:
    pattern = re.compile("|".join(map(re.escape, texts)))
    return list(filter(pattern.search, entries)) if texts else []


def _entries_where(
    entries: Sequence[str], test: Callable[[str], bool], task: str
) -> Job[list[str]]:
    found: list[str] = []
    for start in range(0, len(entries), PROGRESS_INTERVAL):
        yield Progress(task, start, len(entries))
        found += filter(test, entries[start : start + PROGRESS_INTERVAL])
    return found
