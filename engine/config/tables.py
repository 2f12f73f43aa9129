"""Reads a model's vocabulary and merges, which may have hundreds of thousands of entries."""

from __future__ import annotations

from array import array
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from math import isfinite
from typing import Any, NoReturn, TypeVar

from tokenloupe.engine.config.document import Json, Number, child, found, write
from tokenloupe.engine.config.fields import FieldReader, Spelling, gather, misfit
from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.stages.component import TokenId
from tokenloupe.engine.stages.models.vocabulary import MergeTable, ScoredVocabulary, Vocabulary
from tokenloupe.engine.text.dialect import LAYOUT_2

T = TypeVar("T")

VOCABULARY = "an object of tokens and their IDs"
SCORED = "a list of [token, score] pairs"
MERGES = 'a list of [left, right] pairs, or of "left right" strings'
STRING_MERGE = 'a string with exactly one space, "left right"'

_POWERS_OF_TEN = [float(f"1e{exponent}") for exponent in range(309)]


class Tables:
    """Remembers each table by the very JSON objects that it was built from.

    A patch shares every object that it does not touch, so a patched tokenizer finds its parent's
    tables here and builds only those that changed.
    """

    def __init__(self, parent: Tables | None = None) -> None:
        self._inherited = dict(parent._built) if parent else {}
        self._built: dict[tuple[object, ...], tuple[Any, object]] = {}

    def forget_parent(self) -> None:
        self._inherited = {}

    def spellings(self) -> dict[object, Spelling]:
        return {
            Vocabulary: Spelling(VOCABULARY, partial(self._shared, _vocabulary)),
            ScoredVocabulary: Spelling(SCORED, partial(self._shared, _scored_vocabulary)),
            MergeTable: Spelling(MERGES, partial(self._shared, _merges)),
        }

    def merges(self, reader: FieldReader, model: Json, pointer: str) -> MergeTable:
        vocabulary = reader.read(Vocabulary, model["vocab"], child(pointer, "vocab"))
        prefix = model.get("continuing_subword_prefix")
        prefix_size = len(prefix.encode()) if isinstance(prefix, str) else 0
        at = child(pointer, "merges")
        return self._shared(_merges, reader, model["merges"], at, vocabulary, prefix_size)

    def _shared(
        self, build: Callable[..., T], reader: FieldReader, value: Json, pointer: str, *more: object
    ) -> T:
        key = (build, id(value), *more)
        if key not in self._built:
            # The value is kept too, or its `id` could pass to another object.
            self._built[key] = self._inherited.get(key) or (
                build(reader, value, pointer, *more),
                value,
            )
        table: T = self._built[key][0]
        return table


def _vocabulary(reader: FieldReader, value: Json, pointer: str) -> Vocabulary:
    if not isinstance(value, dict):
        raise misfit(value, VOCABULARY, pointer)
    odd = [t for t, number in value.items() if type(number) is not int or not 0 <= number < 2**32]
    ids = gather(partial(reader.read, TokenId, value[t], child(pointer, t)) for t in odd)
    return Vocabulary(value | dict(zip(odd, ids, strict=True)) if odd else value)


def _scored_vocabulary(reader: FieldReader, value: Json, pointer: str) -> ScoredVocabulary:
    if not isinstance(value, list):
        raise misfit(value, SCORED, pointer)
    tokens, scores = [], array("d")

    def faults() -> Iterator[TokenizerError]:
        for index, entry in enumerate(value):
            token, score = entry if type(entry) is list and len(entry) == 2 else (None, None)
            if type(token) is not str or type(score) not in (Number, int):
                yield misfit(entry, "a [token, score] pair", child(pointer, index))
                continue
            tokens.append(token)
            scores.append(score_as_the_library_reads(write(score)))
            if not isfinite(scores[-1]):
                yield misfit(score, "a score that is finite", f"{pointer}/{index}/1")

    _raise_all(faults())
    return ScoredVocabulary(tokens, scores)


def score_as_the_library_reads(written: str) -> float:
    """All the digits as one integer, divided by a power of ten. That rounds twice.

    It differs from `float(written)` in the last bit for a quarter of T5's scores, which is enough
    to break a tie between two paths the other way.
    """
    mantissa, _, power = written.lower().partition("e")
    whole, _, fraction = mantissa.lstrip("-").partition(".")
    digits = (whole + fraction).lstrip("0") or "0"
    kept = digits[:20] if int(digits[:20]) < 2**64 else digits[:19]
    exponent = int(power[:12] or 0) - len(fraction) + len(digits) - len(kept)
    score = float(int(kept))
    while exponent < -308 and score:
        score, exponent = score / 1e308, exponent + 308
    if score and exponent > 308:
        score = float("inf")
    elif score:
        scale = _POWERS_OF_TEN[abs(exponent)]
        score = score * scale if exponent >= 0 else score / scale
    return -score if written[0] == "-" else score


def _merges(
    reader: FieldReader, value: Json, pointer: str, vocabulary: Vocabulary, prefix_size: int
) -> MergeTable:
    if not isinstance(value, list):
        raise misfit(value, MERGES, pointer)
    ids = vocabulary.ids
    ranks: dict[tuple[int, int], int] = {}
    results: list[int] = []
    are_strings = bool(value) and isinstance(value[0], str)
    may_mix = reader.dialect is LAYOUT_2

    def faults() -> Iterator[TokenizerError]:
        for index, entry in enumerate(value):
            pair, is_string = entry, type(entry) is str if may_mix else are_strings
            if is_string:
                pair = entry.split(" ") if type(entry) is str else None
                if pair and pair[0].startswith("#version"):
                    continue
            left, right = pair if type(pair) is list and len(pair) == 2 else (None, None)
            if type(left) is not str or type(right) is not str:
                yield misfit(
                    entry, STRING_MERGE if is_string else "[left, right]", child(pointer, index)
                )
                continue
            # The library cuts off as many bytes as the prefix has, whatever they are.
            rest = right.encode()[prefix_size:].decode(errors="replace") if prefix_size else right
            try:
                ranks[ids[left], ids[right]] = len(results)
                results.append(ids[left + rest])
            except KeyError as error:
                yield TokenizerError(
                    f"The merge {found(entry)} needs {found(error.args[0])}, which is not in the "
                    "vocabulary. Add that entry, or remove the merge.",
                    child(pointer, index),
                )

    _raise_all(faults())
    return MergeTable(ranks, results)


def _raise_all(errors: Iterable[TokenizerError]) -> None:
    def fail(error: TokenizerError) -> NoReturn:
        raise error

    gather(partial(fail, error) for error in errors)
