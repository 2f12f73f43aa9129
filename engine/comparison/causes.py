"""Finds the cause by experiment: carry settings from B into A until A gives B's result.

At first the vocabulary and the merges count as one setting each. If one of them is needed, the
search goes on among its entries that differ and that the text makes the model look up.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, cast

from tokenloupe.engine.comparison.describing import Key, difference
from tokenloupe.engine.comparison.merges import Pair
from tokenloupe.engine.comparison.mixed_tables import UnloadableError
from tokenloupe.engine.comparison.pairing import MERGES, VOCABULARY, Pairing
from tokenloupe.engine.comparison.records import Difference
from tokenloupe.engine.comparison.runs import Question, Run, both_have_offsets, same_ids
from tokenloupe.engine.comparison.shrinking import Shrinker
from tokenloupe.engine.comparison.trials import Asked, Variant, carrying
from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.jobs import Job
from tokenloupe.engine.wording import count

MAX_TRIALS = 600
FEWEST_TRIALS = 12
CHARACTERS_IN_ALL_TRIALS = 400_000
MAX_ENTRIES = 300  # to try one by one; with more, the table as a whole is the better answer


class Causes(NamedTuple):
    explaining: tuple[Difference, ...]
    bystanders: tuple[Difference, ...]
    minimal: bool = True
    trials: int = 0


def unrelated_models(pairing: Pairing) -> Causes:
    a, b = (
        f"{side.pipeline.model.label.type} with "
        + count(side.pipeline.model.component.vocab.entry_count, "entry", "entries")
        for side in (pairing.a, pairing.b)
    )
    summary = f"The models differ: A is {a}, and B is an unrelated {b}."
    models = pairing.a.at("/model"), pairing.b.at("/model")
    return Causes((difference("model", *models, summary),), ())


def find_causes(pairing: Pairing, question: Question, a: Run, b: Run) -> Job[Causes]:
    experiment = _Experiment(pairing, question, a, b)
    keys = yield from experiment.needed()
    tried_each = experiment.is_minimal and not same_ids(a, b)
    minor = [key for key in keys if tried_each and experiment.spares_ids(keys, key)]
    explaining = [_describe(pairing, key) for key in keys if key not in minor]
    for each in (_describe(pairing, key) for key in minor):
        effect = "It changes no ID here, only the decoded text, offsets or masks."
        explaining.append(replace(each, summary=f"{each.summary} {effect}"))
    # A layout is no difference by itself, but its release may read a text otherwise.
    if pairing.across_layouts and (experiment.layout_matters or not keys):
        summary = "The two layouts are run by different releases, which part on this text."
        explaining.insert(0, pairing.layout_difference(summary))
    shrinker = experiment.shrinker
    bystanders = _bystanders(pairing, keys)
    return Causes(tuple(explaining), bystanders, experiment.is_minimal, shrinker.trials)


class _Experiment:
    def __init__(self, pairing: Pairing, question: Question, a: Run, b: Run) -> None:
        self._pairing, self._question = pairing, question
        self._offsets = both_have_offsets(a.tokenizer, b.tokenizer)
        start, self._goal = stated = [run.outcome(offsets=self._offsets) for run in (a, b)]
        if pairing.across_layouts:
            runs = (Run(Variant(side.pipeline), question) for side in (pairing.a, pairing.b))
            start, self._goal = (run.outcome(offsets=False) for run in runs)
        self.layout_matters = [start, self._goal] != stated
        affordable = CHARACTERS_IN_ALL_TRIALS // (len(a.trace.joined_text) + 1)
        most = max(FEWEST_TRIALS, min(MAX_TRIALS, affordable))
        self.shrinker = Shrinker("Looking for the cause", self._suffices, most)
        self.is_minimal = False
        self._ids = None if b.trace.encoding is None else b.trace.encoding.ids
        self._give_the_ids: set[tuple[Key, ...]] = set()

    def spares_ids(self, keys: Sequence[Key], key: Key) -> bool:
        """Whether the trial without this one got B's IDs, and so failed only on the rest."""
        return tuple(each for each in keys if each != key) in self._give_the_ids

    def _suffices(self, keys: Sequence[Key], asked: Asked | None = None) -> bool:
        try:
            run = Run(carrying(self._pairing, set(keys), asked), self._question)
            if run.trace.encoding is not None and run.trace.encoding.ids == self._ids:
                self._give_the_ids.add(tuple(keys))
            return run.outcome(offsets=self._offsets) == self._goal
        except (TokenizerError, UnloadableError, KeyError):  # the last: an ID has lost its entry
            return False

    def needed(self) -> Job[list[Key]]:
        everything = list(self._pairing.differences)
        keys = yield from self.shrinker.shrink(everything)
        if not (yield from self.shrinker.attempt(keys)) and not self.shrinker.ran_out:
            return keys
        asked = Asked()
        if VOCABULARY in keys or MERGES in keys:
            self._suffices(keys, asked)
        for table in (MERGES, VOCABULARY):
            for entries in self._entries(table, asked) if table in keys else ():
                at = keys.index(table)
                finer = [*keys[:at], *entries, *keys[at + 1 :]]
                if len(entries) <= MAX_ENTRIES and (yield from self.shrinker.attempt(finer)):
                    keys = yield from self.shrinker.shrink(finer)
                    break
        self.is_minimal = not self.shrinker.ran_out
        return keys

    def _entries(self, table: Key, asked: Asked) -> list[list[Key]]:
        """Those that were looked up, and else all: the size of a vocabulary also counts."""
        entries, merges = self._pairing.entries, self._pairing.merges
        if table == MERGES and merges:
            return [[("merges", pair) for pair in sorted(asked.pairs) if pair in merges.differing]]
        if len(entries.other_id) > max(MAX_ENTRIES, entries.shared / 2):
            return []  # it was numbered anew, and to name a few entries would hide that
        looked_up = sorted(token for token in asked.tokens if token in entries.differing)
        every = list(entries.differing) if len(entries.differing) <= MAX_ENTRIES else looked_up
        return [[("vocab", token) for token in tokens] for tokens in (looked_up, every)]


def _describe(pairing: Pairing, key: Key) -> Difference:
    if key in pairing.differences:
        return pairing.differences[key]
    if key[0] == "merges" and pairing.merges:
        return pairing.merges.one(cast(Pair, key[1]))
    return pairing.entries.one(str(key[1]))


def _bystanders(pairing: Pairing, causes: Sequence[Key]) -> tuple[Difference, ...]:
    sizes = {
        VOCABULARY: len(pairing.entries.differing),
        MERGES: len(pairing.merges.differing) if pairing.merges else 0,
    }
    result, needed = [], set(causes)
    for key, each in pairing.differences.items():
        named = sum(cause[:1] == key for cause in causes) if key in sizes else 0
        if key in needed or (named and named == sizes[key]):
            continue
        if named:
            rest = sizes[key] - named
            nouns = ("merge", "") if key == MERGES else ("vocabulary entry", "vocabulary entries")
            summary = f"Besides the cause, the two differ in {count(rest, *nouns)}."
            each = replace(each, summary=summary)
        result.append(each)
    return tuple(result)
