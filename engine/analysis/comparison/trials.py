"""Builds A with some of B's settings, from the components that the two have already loaded."""

from __future__ import annotations

from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, cast

from tokenloupe.engine.analysis.comparison.describing import Key
from tokenloupe.engine.analysis.comparison.hybrids import MixedVocabulary, mixed_merges, rank_in
from tokenloupe.engine.analysis.comparison.pairing import MERGES, MODEL, VOCABULARY, Pairing
from tokenloupe.engine.analysis.comparison.tables import Merges, Pair
from tokenloupe.engine.config.components import Placed, place
from tokenloupe.engine.config.pipeline import Pipeline
from tokenloupe.engine.config.reading import _normalize
from tokenloupe.engine.stages.added_tokens import AddedTokens, AddedVocabulary
from tokenloupe.engine.stages.models import BPE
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
    if MODEL not in keys and pairing.one_model_type:
        model = replace(model, **_tables(pairing, model, keys, asked))
    base = pairing.a.pipeline
    pipeline = replace(
        base,
        **parts,
        model=Placed(placed.label, model),
        decodes_bytes=getattr(model, "byte_level", False),
    )
    if not any(key[0] in ("added", "normalizers", "vocab") or key == MODEL for key in keys):
        return Variant(pipeline)
    normalize = partial(_normalize, pipeline.normalizers, base.dialect)
    added = AddedVocabulary(pairing.added.carrying(keys), model.vocab, normalize, base.dialect)

    def search(*, normalized: bool) -> Sequence[Placed[AddedTokens]]:
        finder = added.finder(normalized=normalized)
        return [place(finder, "added_tokens", "/added_tokens", None)] if finder.tokens else []

    raw, normalized = search(normalized=False), search(normalized=True)
    return Variant(
        replace(pipeline, added=added, raw_added_tokens=raw, normalized_added_tokens=normalized)
    )


def _tables(pairing: Pairing, model: Any, keys: Set[Key], asked: Asked | None) -> dict[str, Any]:
    a, b = (cast(BPE, side.pipeline.model.component) for side in (pairing.a, pairing.b))
    tokens = {str(key[1]) for key in keys if key[0] == "vocab" and key[1:]}
    pairs = {cast(Pair, key[1]) for key in keys if key[0] == "merges" and key[1:]}
    base, other = (b, a) if VOCABULARY in keys else (a, b)
    vocabulary = base.vocab
    if tokens or asked:
        vocabulary = MixedVocabulary(base.vocab, other.vocab, tokens, (asked or Asked()).tokens)
    if pairing.merges is None:
        return {"vocab": vocabulary}
    prefix = model.continuing_subword_prefix or ""
    owner = base if MERGES not in pairing.differences else b if MERGES in keys else a
    is_whole = vocabulary is owner.vocab and not pairs
    if is_whole and prefix == (owner.continuing_subword_prefix or ""):
        return {"vocab": vocabulary, "merges": owner.merges}
    rank_of = _ranking(pairing.merges, owner, pairs, (asked or Asked()).pairs)
    return {"vocab": vocabulary, "merges": mixed_merges(rank_of, vocabulary, prefix)}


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
