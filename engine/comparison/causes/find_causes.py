"""Finds the settings that cause a difference on a text, and describes them and the rest."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, cast

from tokenloupe.engine.comparison.by_files.differences import difference
from tokenloupe.engine.comparison.by_files.file_match import FileMatch, match_files
from tokenloupe.engine.comparison.by_files.merges import Pair
from tokenloupe.engine.comparison.causes.related_models import RelatedSearch
from tokenloupe.engine.comparison.causes.two_way_search import TwoWaySearch
from tokenloupe.engine.comparison.causes.unrelated_models import UnrelatedSearch
from tokenloupe.engine.comparison.keys import MERGES, VOCABULARY, Key
from tokenloupe.engine.comparison.records import Difference
from tokenloupe.engine.comparison.verdict import Run, differ, same_ids
from tokenloupe.engine.jobs import Job
from tokenloupe.engine.wording import count


class Causes(NamedTuple):
    explaining: tuple[Difference, ...]
    bystanders: tuple[Difference, ...]
    minimal: bool = True
    trials: int = 0


def find_causes(a: Run, b: Run) -> Job[Causes]:
    files = match_files(a.tokenizer, b.tokenizer)
    if not files.entries.are_related:
        return (yield from _with_unrelated_models(files, a, b))
    yield from files.match_merges_once()
    if not differ(a, b):
        return Causes((), tuple(files.differences.values()))
    search = RelatedSearch(a, b)
    keys = yield from search.needed()
    tried_each = search.is_minimal and not same_ids(a, b)
    minor = [key for key in keys if tried_each and search.keeps_ids_without(keys, key)]
    explaining = _describe(files, search, [key for key in keys if key not in minor])
    for each in _describe(files, search, minor):
        effect = "It changes no ID here, only the decoded text, offsets or masks."
        explaining.append(replace(each, summary=f"{each.summary} {effect}"))
    # The layout matters only where the two library releases behave differently.
    if files.across_layouts and (search.layout_matters or not keys):
        summary = "The two layouts are run by different library releases, which differ here."
        explaining.insert(0, files.layout_difference(summary))
    bystanders = _bystanders(files, search.ungrouped(keys))
    return Causes(tuple(explaining), bystanders, search.is_minimal, search.minimizer.trials)


def _with_unrelated_models(files: FileMatch, a: Run, b: Run) -> Job[Causes]:
    models = _unrelated_models(files)
    if not differ(a, b):
        return Causes((), (models,))
    search = UnrelatedSearch(a, b)
    before_model = _describe(files, search, (yield from search.needed()))
    minimizer = search.minimizer
    return Causes((*before_model, models), (), not minimizer.ran_out, minimizer.trials)


def _unrelated_models(files: FileMatch) -> Difference:
    a, b = (
        f"{model.label.type}, {count(model.component.vocab.entry_count, 'entry', 'entries')}"
        for model in (files.a.pipeline.model, files.b.pipeline.model)
    )
    summary = f"The models are unrelated. A: {a}. B: {b}."
    return difference("model", files.a.at("/model"), files.b.at("/model"), summary)


def _describe(files: FileMatch, search: TwoWaySearch, keys: Sequence[Key]) -> list[Difference]:
    """Describes the settings from A's point of view, in the order of its pipeline."""
    known = files.differences if files.entries.are_related else files.differences_with(None)
    positions = {key: at for at, key in enumerate(known)}

    def position(key: Key) -> int:
        """A group sorts as its first member, and an entry as its table."""
        return min(positions[k if k in known else k[:1]] for k in search.ungrouped([key]))

    result = []
    for key in sorted(keys, key=position):
        if key in known:
            result.append(known[key])
        elif key in search.groups:
            result.append(_earlier_tokens(files, [known[each] for each in search.groups[key]]))
        elif key[0] == "merges" and files.merges:
            result.append(files.merges.entry_difference(cast(Pair, key[1])))
        else:
            result.append(files.entries.entry_difference(str(key[1])))
    return result


def _earlier_tokens(files: FileMatch, tokens: Sequence[Difference]) -> Difference:
    changes = Counter(each.change for each in tokens)
    sides = {"A": changes["only_a"], "B": changes["only_b"]}
    counts = " and ".join(f"{number:,} only in {side}" for side, number in sides.items() if number)
    summary = f"Added tokens that are listed earlier shift the IDs of those in the text: {counts}."
    lists = files.a.at("/added_tokens"), files.b.at("/added_tokens")
    return difference("added_tokens", *lists, summary)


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
