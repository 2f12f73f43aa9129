"""The search for causes: copy settings from each tokenizer into the other, and see what changes.

A set of settings explains a difference if copying it into A gives B's result, and copying it into B
gives A's. Testing both ways makes the answer the same whichever tokenizer is called A.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence

from tokenloupe.engine.comparison.by_files.file_match import match_files
from tokenloupe.engine.comparison.causes.added_token_groups import group_added_tokens
from tokenloupe.engine.comparison.causes.delta_debugging import Minimizer
from tokenloupe.engine.comparison.causes.mixed_tables import UnloadableError
from tokenloupe.engine.comparison.causes.mixed_tokenizer import mix
from tokenloupe.engine.comparison.keys import UNUSED_TOKENS, Key
from tokenloupe.engine.comparison.verdict import Run, both_have_offsets
from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.jobs import Job

MAX_TRIALS = 600
MIN_TRIALS = 12
MAX_TOTAL_CHARACTERS = 400_000
ADDED_TOKEN_COST = 2  # in characters of text: each trial builds the list of added tokens again


class TwoWaySearch(ABC):
    def __init__(self, a: Run, b: Run) -> None:
        self.offsets = both_have_offsets(a, b)
        # Ordering the sides by their results makes ties break the same way after a swap.
        self.runs = sorted((a, b), key=lambda run: repr(run.outcome(offsets=self.offsets)))
        first, second = (run.tokenizer for run in self.runs)
        self.directions = match_files(first, second), match_files(second, first)
        added = self.directions[0].added.differences
        self.groups = group_added_tokens(added, self.runs)
        cost = len(a.trace.joined_text) + ADDED_TOKEN_COST * len(added) + 1
        limit = max(MIN_TRIALS, min(MAX_TRIALS, MAX_TOTAL_CHARACTERS // cost))
        self.minimizer = Minimizer("Looking for the cause", self.suffices, limit)

    @abstractmethod
    def suffices(self, keys: Sequence[Key]) -> bool: ...

    def ungrouped(self, keys: Sequence[Key]) -> list[Key]:
        return [member for key in keys for member in self.groups.get(key, [key])]

    def trials(self, keys: Sequence[Key], lookups: set[Key] | None = None) -> Iterator[Run | None]:
        """Runs each of `runs` with the other's settings. None stands for an impossible mix."""
        copied = set(self.ungrouped(keys))
        for files in self.directions:
            try:
                yield Run(mix(files, copied, lookups), self.runs[0].inputs)
            except (TokenizerError, UnloadableError, KeyError):  # KeyError: an ID with no entry
                yield None

    def minimize(self, candidates: Sequence[Key]) -> Job[list[Key]]:
        """Returns the candidates that are needed, or all of them if no part suffices."""
        group_of = {member: group for group, members in self.groups.items() for member in members}
        grouped = dict.fromkeys(group_of.get(key, key) for key in candidates)
        keys = yield from self.minimizer.minimize(list(grouped))
        if UNUSED_TOKENS in keys:
            others = [key for key in keys if key != UNUSED_TOKENS]
            keys = yield from self.minimizer.minimize([*self.groups[UNUSED_TOKENS], *others])
        return keys
