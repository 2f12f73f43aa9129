"""Builds A with some of B's settings, reusing the components that both have loaded."""

from collections.abc import Sequence, Set
from dataclasses import replace
from functools import partial
from typing import Any, cast

from tokenloupe.engine.comparison.by_files.file_match import FileMatch
from tokenloupe.engine.comparison.by_files.merges import MergeMatch, Pair
from tokenloupe.engine.comparison.causes.mixed_tables import MixedVocabulary, mixed_merges
from tokenloupe.engine.comparison.keys import LAYOUT, MERGES, MODEL, SPLIT_SPECIAL, VOCABULARY, Key
from tokenloupe.engine.schema.component_reader import Labeled, with_label
from tokenloupe.engine.schema.pipeline import Pipeline
from tokenloupe.engine.schema.pipeline_reader import normalize_each
from tokenloupe.engine.stages.added_tokens import AddedTokens, AddedVocabulary
from tokenloupe.engine.stages.models import BPE
from tokenloupe.engine.stages.models.vocabulary import MergeTable, Vocabulary
from tokenloupe.engine.tokenizer import Tokenizer

_AFFECT_ADDED_TOKENS = ("added", "normalizers", "vocab", "version", *SPLIT_SPECIAL)
_RANK_STEP = 2**32  # room between two of A's merges for any number of B's


class MixedTokenizer(Tokenizer):
    """A tokenizer built from a pipeline, with no document. It can only encode and decode."""

    def __init__(self, pipeline: Pipeline) -> None:
        self.pipeline = pipeline


def mix(files: FileMatch, keys: Set[Key], lookups: set[Key] | None = None) -> MixedTokenizer:
    """Builds A with the settings in `keys` from B. Each table lookup is added to `lookups`."""
    parts: dict[str, Any] = {name: slot.mix(keys) for name, slot in files.slots.items()}
    [placed] = parts["model"]
    model = placed.component
    vocabulary = _vocabulary(files, keys, lookups)
    decodes_bytes = getattr(model, "byte_level", False)  # a field of layout 2.0's BPE only
    if files.same_model_type and any(key[0] in ("model", "vocab", "merges") for key in keys):
        model = replace(model, vocab=vocabulary)
        model = model.for_bytes() if decodes_bytes else model
        if files.merges:
            model = replace(model, merges=_merges(files, files.merges, model, keys, lookups))
    dialect = (files.b if LAYOUT in keys else files.a).pipeline.dialect
    parts["model"] = Labeled(placed.label, model)
    pipeline = replace(files.a.pipeline, dialect=dialect, decodes_bytes=decodes_bytes, **parts)
    if MODEL not in keys and not any(key[0] in _AFFECT_ADDED_TOKENS for key in keys):
        return MixedTokenizer(pipeline)
    normalize = partial(normalize_each, pipeline.normalizers, dialect)
    added = AddedVocabulary(files.added.mix(keys), vocabulary, normalize, dialect)

    def search(*, normalized: bool) -> Sequence[Labeled[AddedTokens]]:
        splits = files.splits_b if SPLIT_SPECIAL in keys else files.splits_a
        finder = replace(added.finder(normalized=normalized), split_special_tokens=splits)
        return [with_label(finder, "added_tokens", "/added_tokens", None)] if finder.tokens else []

    raw, normalized = search(normalized=False), search(normalized=True)
    return MixedTokenizer(
        replace(pipeline, added=added, raw_added_tokens=raw, normalized_added_tokens=normalized)
    )


def _vocabulary(files: FileMatch, keys: Set[Key], lookups: set[Key] | None) -> Vocabulary:
    a, b = files.entries.a, files.entries.b
    base, other = (b, a) if keys & {MODEL, VOCABULARY} else (a, b)
    tokens = {str(key[1]) for key in keys if key[0] == "vocab" and key[1:]}
    if lookups is None and not tokens:
        return base
    return MixedVocabulary(base, other, tokens, set() if lookups is None else lookups)


def _merges(
    files: FileMatch, merges: MergeMatch, model: BPE, keys: Set[Key], lookups: set[Key] | None
) -> MergeTable:
    deciding = MERGES if MERGES in files.differences else VOCABULARY
    owner = cast(BPE, (files.b if deciding in keys else files.a).pipeline.model.component)
    pairs = {cast(Pair, key[1]) for key in keys if key[0] == "merges" and key[1:]}
    if model.vocab is owner.vocab and not pairs and model.subword_prefix == owner.subword_prefix:
        return owner.merges

    def rank_of(pair: Pair) -> int | None:
        if lookups is not None:
            lookups.add(("merges", pair))
        if pair in pairs:
            rank = merges.differing[pair].rank_b
            return None if rank is None else merges.rank_before(rank) * _RANK_STEP + rank + 1
        left, right = map(owner.vocab.ids.get, pair)
        rank = None if left is None or right is None else owner.merges.ranks.get((left, right))
        return None if rank is None else rank * _RANK_STEP

    return mixed_merges(rank_of, model.vocab, model.subword_prefix)
