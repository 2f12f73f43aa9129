"""The tokenizer under examination, and what several checks need to know about it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import count, islice

from jsonpointer import JsonPointerException, resolve_pointer

from tokenloupe.engine.diagnosis.finding import Patch, put
from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.schema.document import Json, child
from tokenloupe.engine.text.dialect import LAYOUT_1
from tokenloupe.engine.tokenizer import Tokenizer
from tokenloupe.engine.vocabulary.entries import Entries

_WORD_CHARACTERS = re.compile(r"[^\W_]+")


class Subject(Entries):
    def __init__(self, tokenizer: Tokenizer) -> None:
        super().__init__(tokenizer)
        self.is_layout_1 = self.pipeline.dialect is LAYOUT_1
        self.prefix, self.suffix = self.model.subword_prefix, self.model.word_suffix

    def value(self, pointer: str) -> Json:
        try:
            return resolve_pointer(self.document, pointer)
        except JsonPointerException:
            return None

    def ids_of(self, text: str, tokenizer: Tokenizer | None = None) -> list[int]:
        """With no special tokens. Empty if encoding fails, which another check reports."""
        try:
            return (tokenizer or self.unlimited).encode(text, add_special_tokens=False).ids
        except TokenizerError:
            return []

    @cached_property
    def words(self) -> Sequence[str]:
        """Three words that it knows, for examples: a small vocabulary may lack any usual one."""
        entries = (e for e in islice(self.ids, 3000) if e not in self.pipeline.added.ids)
        texts = ((self.text_of(entry) or "").strip() for entry in entries)
        own = (text for text in texts if _WORD_CHARACTERS.fullmatch(text))
        longest_first = sorted(own, key=lambda text: -min(len(text), 3))
        candidates = dict.fromkeys(["the", "cat", "sat", *longest_first[:30]])
        return [*islice(filter(self._knows, candidates), 3), "a", "b", "c"][:3]

    def _knows(self, word: str) -> bool:
        trace = self.unlimited.trace(word)
        return trace.error is None and not trace.fates.losses

    @property
    def sentence(self) -> str:
        return " ".join(self.words)

    def adding(self, entries: Sequence[str]) -> Patch:
        """Adds entries to the vocabulary, in its gaps first, and moves no ID that is in use."""
        taken, pinned = set(self.ids.values()), {}
        if len(entries) > max(taken, default=-1) + 1 - len(taken):
            # Added tokens are numbered from the vocabulary's size, unless they are in it.
            pinned = {t: n for t, n in self.pipeline.added.ids.items() if t not in self.ids}
        new = dict(zip(entries, unused_ids(taken | set(pinned.values())), strict=False))
        return [put(child("/model/vocab", entry), n) for entry, n in (new | pinned).items()]


def unused_ids(taken: set[int]) -> Iterator[int]:
    return (number for number in count() if number not in taken)
