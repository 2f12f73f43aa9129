"""A model's large tables. They are built once, and shared by every variant of a tokenizer."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from tokenloupe.engine.text.byte_alphabet import byte_token, respelled


class Vocabulary:
    def __init__(self, ids: Mapping[str, int]) -> None:
        self.ids = ids
        self.entry_count = len(ids)

    @cached_property
    def tokens(self) -> Mapping[int, str]:
        return dict(zip(self.ids.values(), self.ids, strict=True))

    @cached_property
    def lengths(self) -> Sequence[int]:
        """The lengths that entries have, ascending: no other is worth looking up."""
        return sorted(set(map(len, self.ids)) - {0})

    @cached_property
    def in_byte_alphabet(self) -> Vocabulary:
        """With each entry that is outside that alphabet taken for its UTF-8, and spelled in it."""
        strays = {new: self.ids[old] for old in self.ids if (new := respelled(old)) != old}
        if not strays:
            return self
        return Vocabulary(strays | {t: n for t, n in self.ids.items() if respelled(t) == t})

    def byte_ids(self, text: str) -> list[int] | None:
        """The `<0xNN>` entry for each UTF-8 byte of `text`, or None if one is missing."""
        try:
            return [self.ids[byte_token(byte)] for byte in text.encode()]
        except KeyError:
            return None


class ScoredVocabulary(Vocabulary):
    """Unigram's entries, whose IDs are their positions. A repeated token takes its last ID."""

    def __init__(self, tokens: Sequence[str], scores: Sequence[float]) -> None:
        super().__init__({token: position for position, token in enumerate(tokens)})
        self.entry_count = len(tokens)
        self.scores = scores
        self.lowest_score = min(scores, default=0.0)
        self._listed = tokens

    @cached_property
    def tokens(self) -> Mapping[int, str]:
        return dict(enumerate(self._listed))


@dataclass(frozen=True)
class MergeTable:
    ranks: Mapping[tuple[int, int], int]  # by the IDs of the pair; a repeat takes its last rank
    results: Sequence[int]  # by rank: the ID of the merged token
