"""Finds vocabulary entries that the model does not produce even when it is given their text."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from math import inf
from typing import cast

from tokenloupe.engine.diagnosis.context import Context
from tokenloupe.engine.jobs import Job, Progress
from tokenloupe.engine.stages.models import BPE, Unigram
from tokenloupe.engine.text.byte_alphabet import read_byte_token

PROGRESS_INTERVAL = 2000  # entries between two reports of progress
MAX_SCORED_LENGTH = 200  # the work is quadratic in an entry's length


def unmerged_entries(context: Context, model: BPE) -> Job[list[str]]:
    """Finds entries that merging their own text does not produce. No context can do better."""
    plain, made = replace(model, dropout=None), set(model.merges.results)
    prefix, suffix, id_of = model.subword_prefix, model.word_suffix, model.vocab.ids.get

    def is_unmerged(entry: str, token_id: int) -> bool:
        stem = entry.removeprefix(prefix).removesuffix(suffix) or entry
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

    return _entries_where(context, is_unmerged, "Merging every entry")


def outscored_entries(context: Context, model: Unigram) -> Job[list[str]]:
    """Finds entries whose text scores higher in pieces. It then does so in any context."""
    scores = {entry: model.scores[token_id] for entry, token_id in model.vocab.ids.items()}
    return _entries_where(context, partial(_is_outscored, scores), "Scoring every entry")


def _is_outscored(scores: dict[str, float], entry: str, _: int) -> bool:
    if len(entry) > MAX_SCORED_LENGTH or read_byte_token(entry) is not None:
        return False
    own, size = scores.get(entry, inf), len(entry)
    best = [0.0] + [-inf] * size
    for start in range(size):
        if (total := best[start]) > own or start == 0:  # scores are log probabilities: totals fall
            for end in range(start + 1, size + 1):
                score = scores.get(entry[start:end])
                if score is not None and total + score > best[end]:
                    best[end] = total + score
    return best[size] > own


def _entries_where(context: Context, test: Callable[[str, int], bool], task: str) -> Job[list[str]]:
    found = []
    for number, (entry, token_id) in enumerate(context.ids.items()):
        if number % PROGRESS_INTERVAL == 0:
            yield Progress(task, number, len(context.ids))
        if test(entry, token_id):
            found.append(entry)
    return found
