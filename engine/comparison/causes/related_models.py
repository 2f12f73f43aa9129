"""Finds the causes among all settings, for two tokenizers whose vocabularies are related.

At first the vocabulary and the merges count as one setting each. If one of them is needed, the
search continues among its entries that differ and that the model looks up for this text.
"""

from __future__ import annotations

from collections.abc import Sequence

from tokenloupe.engine.comparison.causes.mixed_tokenizer import MixedTokenizer
from tokenloupe.engine.comparison.causes.two_way_search import TwoWaySearch
from tokenloupe.engine.comparison.keys import MERGES, VOCABULARY, Key
from tokenloupe.engine.comparison.verdict import Run, same_ids
from tokenloupe.engine.jobs import Job

MAX_ENTRIES = 300  # tried one by one; above this, the whole table is reported as the cause


class RelatedSearch(TwoWaySearch):
    def __init__(self, a: Run, b: Run) -> None:
        super().__init__(a, b)
        self._targets = self.runs[::-1]
        self._goals = actual = [run.outcome(offsets=self.offsets) for run in self._targets]
        if self.directions[0].across_layouts:
            converted = (MixedTokenizer(files.b.pipeline) for files in self.directions)
            self._goals = [Run(each, a.inputs).outcome(offsets=False) for each in converted]
        self.layout_matters = self._goals != actual
        self.is_minimal = False
        self._with_same_ids: set[tuple[Key, ...]] = set()

    def keeps_ids_without(self, keys: Sequence[Key], key: Key) -> bool:
        """Returns whether the trial without `key` still gave each side the other's IDs."""
        return tuple(each for each in keys if each != key) in self._with_same_ids

    def suffices(self, keys: Sequence[Key]) -> bool:
        ids_match = results_match = True
        for run, target, goal in zip(self.trials(keys), self._targets, self._goals, strict=True):
            ids_match &= run is not None and same_ids(run, target)
            results_match &= run is not None and run.outcome(offsets=self.offsets) == goal
            if not (ids_match or results_match):
                return False
        if ids_match:
            self._with_same_ids.add(tuple(keys))
        return results_match

    def needed(self) -> Job[list[Key]]:
        for files in self.directions:
            yield from files.match_merges_once()
        keys = yield from self.minimize(list(self.directions[0].differences))
        if not (yield from self.minimizer.attempt(keys)) and not self.minimizer.ran_out:
            return keys
        lookups: set[Key] = set()
        if VOCABULARY in keys or MERGES in keys:
            list(self.trials(keys, lookups))
        for table in (MERGES, VOCABULARY):
            for entries in self._entries(table, lookups) if table in keys else ():
                at = keys.index(table)
                finer = [*keys[:at], *entries, *keys[at + 1 :]]
                if len(entries) <= MAX_ENTRIES and (yield from self.minimizer.attempt(finer)):
                    keys = yield from self.minimizer.minimize(finer)
                    break
        self.is_minimal = not self.minimizer.ran_out
        return keys

    def _entries(self, table: Key, lookups: set[Key]) -> list[list[Key]]:
        """Returns sets of entries to try: those looked up, then all, as a table's size counts."""
        entries, merges = self.directions[0].entries, self.directions[0].merges
        if table == MERGES and merges:
            return [sorted(key for key in lookups if key[1] in merges.differing)]
        if len(entries.other_id) > max(MAX_ENTRIES, entries.shared / 2):
            return []  # the vocabulary was renumbered, which naming a few entries would hide
        looked_up = sorted(key for key in lookups if key[1] in entries.differing)
        if len(entries.differing) > MAX_ENTRIES:
            return [looked_up]
        return [looked_up, [("vocab", token) for token in entries.differing]]
