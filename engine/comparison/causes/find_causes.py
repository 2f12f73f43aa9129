"""Finds the causes of a difference by copying B's settings into A until A gives B's result.

At first the vocabulary and the merges count as one setting each. If one of them is needed, the
search continues among its entries that differ and that the model looks up for this text.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, cast

from tokenloupe.engine.comparison.by_files.differences import difference
from tokenloupe.engine.comparison.by_files.file_match import FileMatch, match_files
from tokenloupe.engine.comparison.by_files.merges import Pair
from tokenloupe.engine.comparison.causes.delta_debugging import Minimizer
from tokenloupe.engine.comparison.causes.mixed_tables import UnloadableError
from tokenloupe.engine.comparison.causes.mixed_tokenizer import MixedTokenizer, mix
from tokenloupe.engine.comparison.keys import MERGES, VOCABULARY, Key
from tokenloupe.engine.comparison.records import Difference
from tokenloupe.engine.comparison.verdict import Run, both_have_offsets, differ, same_ids
from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.jobs import Job
from tokenloupe.engine.wording import count

MAX_TRIALS = 600
MIN_TRIALS = 12
MAX_TOTAL_CHARACTERS = 400_000
MAX_ENTRIES = 300  # tried one by one; above this, the whole table is reported as the cause


class Causes(NamedTuple):
    explaining: tuple[Difference, ...]
    bystanders: tuple[Difference, ...]
    minimal: bool = True
    trials: int = 0


def find_causes(a: Run, b: Run) -> Job[Causes]:
    files = match_files(a.tokenizer, b.tokenizer)
    if not files.entries.are_related:
        models = (_unrelated_models(files),)
        return Causes(models, ()) if differ(a, b) else Causes((), models)
    yield from files.match_merges_once()
    if not differ(a, b):
        return Causes((), tuple(files.differences.values()))
    search = _CauseSearch(files, a, b)
    keys = yield from search.needed()
    tried_each = search.is_minimal and not same_ids(a, b)
    minor = [key for key in keys if tried_each and search.keeps_ids_without(keys, key)]
    explaining = [_describe(files, key) for key in keys if key not in minor]
    for each in (_describe(files, key) for key in minor):
        effect = "It changes no ID here, only the decoded text, offsets or masks."
        explaining.append(replace(each, summary=f"{each.summary} {effect}"))
    # The layout matters only where the two library releases behave differently.
    if files.across_layouts and (search.layout_matters or not keys):
        summary = "The two layouts are run by different library releases, which differ here."
        explaining.insert(0, files.layout_difference(summary))
    trials = search.minimizer.trials
    return Causes(tuple(explaining), _bystanders(files, keys), search.is_minimal, trials)


def _unrelated_models(files: FileMatch) -> Difference:
    a, b = (
        f"{model.label.type}, {count(model.component.vocab.entry_count, 'entry', 'entries')}"
        for model in (files.a.pipeline.model, files.b.pipeline.model)
    )
    summary = f"The models are unrelated. A: {a}. B: {b}."
    return difference("model", files.a.at("/model"), files.b.at("/model"), summary)


class _CauseSearch:
    def __init__(self, files: FileMatch, a: Run, b: Run) -> None:
        self._files, self._inputs = files, a.inputs
        self._offsets = both_have_offsets(a, b)
        start, self._goal = actual = [run.outcome(offsets=self._offsets) for run in (a, b)]
        if files.across_layouts:
            runs = (Run(MixedTokenizer(side.pipeline), a.inputs) for side in (files.a, files.b))
            start, self._goal = (run.outcome(offsets=False) for run in runs)
        self.layout_matters = [start, self._goal] != actual
        affordable = MAX_TOTAL_CHARACTERS // (len(a.trace.joined_text) + 1)
        limit = max(MIN_TRIALS, min(MAX_TRIALS, affordable))
        self.minimizer = Minimizer("Looking for the cause", self._suffices, limit)
        self.is_minimal = False
        self._ids = None if b.trace.encoding is None else b.trace.encoding.ids
        self._with_same_ids: set[tuple[Key, ...]] = set()

    def keeps_ids_without(self, keys: Sequence[Key], key: Key) -> bool:
        """Returns whether the trial without `key` still gave B's IDs."""
        return tuple(each for each in keys if each != key) in self._with_same_ids

    def _suffices(self, keys: Sequence[Key], lookups: set[Key] | None = None) -> bool:
        try:
            run = Run(mix(self._files, set(keys), lookups), self._inputs)
            if run.trace.encoding is not None and run.trace.encoding.ids == self._ids:
                self._with_same_ids.add(tuple(keys))
            return run.outcome(offsets=self._offsets) == self._goal
        except (TokenizerError, UnloadableError, KeyError):  # KeyError: an ID with no entry
            return False

    def needed(self) -> Job[list[Key]]:
        keys = yield from self.minimizer.minimize(list(self._files.differences))
        if not (yield from self.minimizer.attempt(keys)) and not self.minimizer.ran_out:
            return keys
        lookups: set[Key] = set()
        if VOCABULARY in keys or MERGES in keys:
            self._suffices(keys, lookups)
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
        entries, merges = self._files.entries, self._files.merges
        if table == MERGES and merges:
            return [sorted(key for key in lookups if key[1] in merges.differing)]
        if len(entries.other_id) > max(MAX_ENTRIES, entries.shared / 2):
            return []  # the vocabulary was renumbered, which naming a few entries would hide
        looked_up = sorted(key for key in lookups if key[1] in entries.differing)
        if len(entries.differing) > MAX_ENTRIES:
            return [looked_up]
        return [looked_up, [("vocab", token) for token in entries.differing]]


def _describe(files: FileMatch, key: Key) -> Difference:
    if key in files.differences:
        return files.differences[key]
    if key[0] == "merges" and files.merges:
        return files.merges.entry_difference(cast(Pair, key[1]))
    return files.entries.entry_difference(str(key[1]))


def _bystanders(files: FileMatch, causes: Sequence[Key]) -> tuple[Difference, ...]:
    sizes = {
        VOCABULARY: len(files.entries.differing),
        MERGES: len(files.merges.differing) if files.merges else 0,
    }
    result, needed = [], set(causes)
    for key, each in files.differences.items():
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
