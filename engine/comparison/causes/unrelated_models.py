"""Finds the causes in the stages before the model, for tokenizers with unrelated vocabularies.

No setting can make their IDs agree, so the trials compare the pieces that reach the model.
"""

from __future__ import annotations

from collections.abc import Sequence

from tokenloupe.engine.comparison.causes.two_way_search import TwoWaySearch
from tokenloupe.engine.comparison.keys import SPLIT_SPECIAL, Key
from tokenloupe.engine.comparison.on_text.differing_stages import (
    model_input,
    model_input_differences,
)
from tokenloupe.engine.comparison.on_text.piece_facts import differing_facts
from tokenloupe.engine.comparison.verdict import Run
from tokenloupe.engine.jobs import Job

SLOTS_BEFORE_MODEL = ("normalizers", "piece_normalizers", "pre_tokenizers")


class UnrelatedSearch(TwoWaySearch):
    def __init__(self, a: Run, b: Run) -> None:
        super().__init__(a, b)
        self._goals = [model_input(run) for run in reversed(self.runs)]
        differing = differing_facts(*self._goals)
        self._to_explain = differing & model_input_differences(a, b)
        self._harmless = differing - self._to_explain

    def suffices(self, keys: Sequence[Key]) -> bool:
        return all(
            run is not None and differing_facts(model_input(run), goal) <= self._harmless
            for run, goal in zip(self.trials(keys), self._goals, strict=True)
        )

    def needed(self) -> Job[list[Key]]:
        files = self.directions[0]
        settings = (key for slot in SLOTS_BEFORE_MODEL for key in files.slots[slot].differences)
        splitting = [SPLIT_SPECIAL] if files.splits_a != files.splits_b else []
        candidates = [*splitting, *files.added.differences, *settings]
        if self._to_explain and (yield from self.minimizer.attempt(candidates)):
            return (yield from self.minimize(candidates))
        return []
