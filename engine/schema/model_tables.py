"""Reads a model's vocabulary and merges, which may have hundreds of thousands of entries."""

from __future__ import annotations

from array import array
from collections.abc import Iterator
from functools import partial
from math import isfinite

from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.schema.document import Json, Number, child, write
from tokenloupe.engine.schema.field_reader import (
    FieldReader,
    ValueReader,
    gather,
    raise_all,
    wrong_value,
)
from tokenloupe.engine.schema.list_diff import SharedRange, shared_ranges, unshared_indexes
from tokenloupe.engine.schema.merges import MERGES, ReadMerges, read_merges
from tokenloupe.engine.schema.table_history import TableHistory, edited_entries, edited_merges
from tokenloupe.engine.stages.component import TokenId
from tokenloupe.engine.stages.models.vocabulary import (
    MergeTable,
    ScoredVocabulary,
    Vocabulary,
)
from tokenloupe.engine.text.dialect import LAYOUT_2

VOCABULARY = "an object of tokens and their IDs"
SCORED = "a list of [token, score] pairs"

_POWERS_OF_TEN = [float(f"1e{exponent}") for exponent in range(309)]


class ModelTables:
    """Reads a model's tables, and caches each with the JSON object it was built from.

    A patch shares the objects that it does not touch, so a patched tokenizer reuses its parent's
    tables. In an edited table, only the changed entries are read.
    """

    def __init__(self, parent: ModelTables | None = None) -> None:
        self._parent = parent
        self._plain: tuple[Json, Vocabulary] | None = None
        self._scored: tuple[Json, ScoredVocabulary] | None = None
        self._merges: ReadMerges | None = None
        self.history = TableHistory()

    def forget_parent(self) -> None:
        """Keeps only a record of how the tables, once read, differ from the parent's."""
        parent, self._parent = self._parent, None
        if parent is None:
            return
        (old_entries, old_merges), (entries, merges) = parent._as_written, self._as_written
        if old_entries is entries and old_merges is merges:
            self.history = parent.history
        elif (in_merges := edited_merges(old_merges, merges)) is not None and (
            in_entries := edited_entries(old_entries, entries)
        ) is not None:
            self.history = parent.history.after(in_entries | in_merges)

    @property
    def _as_written(self) -> tuple[Json, Json]:
        known = self._scored or self._plain
        return known and known[0], self._merges and self._merges.listed

    @property
    def vocabulary(self) -> Vocabulary:
        """The vocabulary as in the file. A byte-level model of layout 2.0 may convert it."""
        known = self._scored or self._plain
        return known[1] if known else Vocabulary({})

    def spellings(self) -> dict[object, ValueReader]:
        return {
            Vocabulary: ValueReader(VOCABULARY, self._vocabulary),
            ScoredVocabulary: ValueReader(SCORED, self._scored_vocabulary),
            MergeTable: ValueReader(MERGES, partial(self._merge_table, Vocabulary({}), 0)),
        }

    def merges(self, reader: FieldReader, model: Json, pointer: str) -> MergeTable:
        vocabulary = reader.read(Vocabulary, model["vocab"], child(pointer, "vocab"))
        prefix = model.get("continuing_subword_prefix")
        prefix_size = len(prefix.encode()) if isinstance(prefix, str) else 0
        at = child(pointer, "merges")
        return self._merge_table(vocabulary, prefix_size, reader, model["merges"], at)

    def _vocabulary(self, reader: FieldReader, value: Json, pointer: str) -> Vocabulary:
        known = self._plain or (self._parent._plain if self._parent else None)
        # IDs written as floats are valid only in layout 2.0, so such a vocabulary is read again.
        if not (known and known[0] is value and (self._plain or known[1].ids is value)):
            known = value, _vocabulary(reader, value, pointer)
        self._plain = known
        return known[1]

    def _scored_vocabulary(self, _: FieldReader, value: Json, pointer: str) -> ScoredVocabulary:
        known = self._scored or (self._parent._scored if self._parent else None)
        if not (known and known[0] is value):
            known = value, _scored_vocabulary(value, pointer, known)
        self._scored = known
        return known[1]

    def _merge_table(
        self, vocabulary: Vocabulary, prefix_size: int, reader: FieldReader, value: Json, at: str
    ) -> MergeTable:
        may_mix = reader.dialect is LAYOUT_2
        known = self._merges or (self._parent._merges if self._parent else None)
        if known and (known.prefix_size != prefix_size or (known.mixes_spellings and not may_mix)):
            known = None
        if not (known and known.listed is value and known.vocabulary is vocabulary):
            whole = known and (known.whole or known)
            known = read_merges(value, at, vocabulary, prefix_size, may_mix, whole)
        self._merges = known
        return known.table


def _vocabulary(reader: FieldReader, value: Json, pointer: str) -> Vocabulary:
    if not isinstance(value, dict):
        raise wrong_value(value, VOCABULARY, pointer)
    numbers = value.values()
    if set(map(type, numbers)) == {int} and min(numbers) >= 0 and max(numbers) < 2**32:
        return Vocabulary(value)
    invalid = [
        t for t, number in value.items() if type(number) is not int or not 0 <= number < 2**32
    ]
    ids = gather(partial(reader.read, TokenId, value[t], child(pointer, t)) for t in invalid)
    return Vocabulary(value | dict(zip(invalid, ids, strict=True)) if invalid else value)


def _scored_vocabulary(
    value: Json, pointer: str, parent: tuple[Json, ScoredVocabulary] | None
) -> ScoredVocabulary:
    if not isinstance(value, list):
        raise wrong_value(value, SCORED, pointer)
    tokens, scores = [""] * len(value), array("d", [0.0]) * len(value)
    stretches: list[SharedRange] = []
    if parent:
        stretches = shared_ranges(parent[0], value) or []
        for old, new, length in stretches:
            tokens[new : new + length] = parent[1].listed[old : old + length]
            scores[new : new + length] = array("d", parent[1].scores[old : old + length])

    def errors() -> Iterator[TokenizerError]:
        for index in unshared_indexes(stretches, len(value)):
            entry = value[index]
            token, score = entry if type(entry) is list and len(entry) == 2 else (None, None)
            if type(token) is not str or type(score) not in (Number, int):
                yield wrong_value(entry, "a [token, score] pair", child(pointer, index))
                continue
            written = score.text if type(score) is Number else write(score)
            tokens[index], scores[index] = token, score_as_the_library_reads(written)
            if not isfinite(scores[index]):
                yield wrong_value(score, "a score that is finite", f"{pointer}/{index}/1")

    raise_all(errors())
    return ScoredVocabulary(tokens, scores)


def score_as_the_library_reads(written: str) -> float:
    """Parses a Unigram score as the library does: its digits divided by a power of ten.

    That rounds twice. For a quarter of T5's scores it differs from `float` in the last bit, enough
    to break a tie between two paths the other way.
    """
    whole, _, fraction = written.partition(".")
    if len(written) <= 20 and fraction.isdecimal() and whole != "-0":  # the common case
        return float(int(whole + fraction)) / _POWERS_OF_TEN[len(fraction)]
    mantissa, _, power = written.lower().partition("e")
    whole, _, fraction = mantissa.lstrip("-").partition(".")
    digits = (whole + fraction).lstrip("0") or "0"
    kept = digits[:20] if int(digits[:20]) < 2**64 else digits[:19]
    exponent = _exponent(power) - len(fraction) + len(digits) - len(kept)
    score = float(int(kept))
    while exponent < -308 and score:
        score, exponent = score / 1e308, exponent + 308
    if score and exponent > 308:
        score = float("inf")
    elif score:
        scale = _POWERS_OF_TEN[abs(exponent)]
        score = score * scale if exponent >= 0 else score / scale
    return -score if written[0] == "-" else score


def _exponent(written: str) -> int:
    size = int(written.lstrip("+-").lstrip("0")[:12] or 0)  # `int` refuses thousands of digits
    return -size if written.startswith("-") else size
