"""Builds A with some of B's settings, from the components that the two have already loaded."""

from __future__ import annotations

from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, cast

from tokenloupe.engine.comparison.describing import Key
from tokenloupe.engine.comparison.merges import Merges, Pair
from tokenloupe.engine.comparison.mixed_tables import MixedVocabulary, mixed_merges, rank_in
from tokenloupe.engine.comparison.pairing import LAYOUT, MERGES, MODEL, VOCABULARY, Pairing
from tokenloupe.engine.schema.component_reader import Placed, place
from tokenloupe.engine.schema.pipeline import Pipeline
from tokenloupe.engine.schema.pipeline_reader import normalize_each
from tokenloupe.engine.stages.added_tokens import AddedTokens, AddedVocabulary
from tokenloupe.engine.stages.models import BPE
from tokenloupe.engine.stages.models.vocabulary import MergeTable, Vocabulary
from tokenloupe.engine.tokenizer import Tokenizer

_RANK_STEP = 2**32  # room between two of A's merges for any number of B's


class Variant(Tokenizer):
    """A pipeline that no file spells out. It can encode and decode, and no more."""

    def __init__(self, pipeline: Pipeline) -> None:
        self.pipeline = pipeline


@dataclass
class Asked:
    """What a trial looked up in the model's tables, whether or not it was there."""

    tokens: set[str] = field(default_factory=set)
    pairs: set[Pair] = field(default_factory=set)


def carrying(pairing: Pairing, keys: Set[Key], asked: Asked | None = None) -> Variant:
    parts: dict[str, Any] = {name: slot.carrying(keys) for name, slot in pairing.slots.items()}
    [placed] = parts.pop("model")
    model = placed.component
    vocabulary = _vocabulary(pairing, keys, asked)
    if pairing.one_model_type:
        model = replace(model, vocab=vocabulary)
        model = model.for_bytes() if getattr(model, "byte_level", False) else model
    if pairing.one_model_type and pairing.merges:
        model = replace(model, merges=_merges(pairing, pairing.merges, model, keys, asked))
    dialect = (pairing.b if LAYOUT in keys else pairing.a).pipeline.dialect
    pipeline = replace(
        pairing.a.pipeline,
        dialect=dialect,
        **parts,
        model=Placed(placed.label, model),
        decodes_bytes=getattr(model, "byte_level", False),
    )
    if not any(
        key[0] in ("added", "normalizers", "vocab", "version") or key == MODEL for key in keys
    ):
        return Variant(pipeline)
    normalize = partial(normalize_each, pipeline.normalizers, dialect)
    added = AddedVocabulary(pairing.added.carrying(keys), vocabulary, normalize, dialect)

    def search(*, normalized: bool) -> Sequence[Placed[AddedTokens]]:
        finder = added.finder(normalized=normalized)
        return [place(finder, "added_tokens", "/added_tokens", None)] if finder.tokens else []

    raw, normalized = search(normalized=False), search(normalized=True)
    return Variant(
        replace(pipeline, added=added, raw_added_tokens=raw, normalized_added_tokens=normalized)
    )


def _vocabulary(pairing: Pairing, keys: Set[Key], asked: Asked | None) -> Vocabulary:
    a, b = pairing.entries.a, pairing.entries.b
    base, other = (b, a) if keys & {MODEL, VOCABULARY} else (a, b)
    tokens = {str(key[1]) for key in keys if key[0] == "vocab" and key[1:]}
    if tokens or asked:
        return MixedVocabulary(base, other, tokens, (asked or Asked()).tokens)
    return base


def _merges(
    pairing: Pairing, merges: Merges, model: BPE, keys: Set[Key], asked: Asked | None
) -> MergeTable:
    deciding = MERGES if MERGES in pairing.differences else VOCABULARY
    owner = cast(BPE, (pairing.b if deciding in keys else pairing.a).pipeline.model.component)
    pairs = {cast(Pair, key[1]) for key in keys if key[0] == "merges" and key[1:]}
    prefix = model.continuing_subword_prefix or ""
    if (
        model.vocab is owner.vocab
        and not pairs
        and prefix == (owner.continuing_subword_prefix or "")
    ):
        return owner.merges
    rank_of = _ranking(merges, owner, pairs, (asked or Asked()).pairs)
    return mixed_merges(rank_of, model.vocab, prefix)


def _ranking(
    merges: Merges, owner: BPE, carried: Set[Pair], asked: set[Pair]
) -> Callable[[Pair], int | None]:
    def rank_of(pair: Pair) -> int | None:
        asked.add(pair)
        if pair in carried:
            rank = merges.differing[pair].rank_b
            return None if rank is None else merges.follows(rank) * _RANK_STEP + rank + 1
        rank = rank_in(owner, pair)
        return None if rank is None else rank * _RANK_STEP

    return rank_of
