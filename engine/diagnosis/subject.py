"""The tokenizer under examination, and what several checks need to know about it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import count, islice

from jsonpointer import JsonPointerException, resolve_pointer

from tokenloupe.engine.diagnosis.finding import Patch, put
from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.schema.document import Json, child
from tokenloupe.engine.stages.models import BPE, Unigram, WordPiece
from tokenloupe.engine.text import byte_alphabet
from tokenloupe.engine.text.dialect import LAYOUT_1
from tokenloupe.engine.tokenizer import Tokenizer

_WORD_CHARACTERS = re.compile(r"[^\W_]+")


class Subject:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self.tokenizer = tokenizer
        self.document = tokenizer.document
        self.pipeline = tokenizer.pipeline
        self.model = self.pipeline.model.component
        # A byte-level model of layout 2.0 may have respelled its entries; pointers need the file's.
        is_respelled = self.pipeline.decodes_bytes
        self.ids: Mapping[str, int] = (
            self.document["model"]["vocab"] if is_respelled else self.model.vocab.ids
        )
        self.is_layout_1 = self.pipeline.dialect is LAYOUT_1
        self.added: list[Json] = self.document.get("added_tokens", [])
        has_prefix = isinstance(self.model, BPE | WordPiece)
        prefix = self.document["model"].get("continuing_subword_prefix") if has_prefix else None
        self.prefix = prefix if isinstance(prefix, str) else ""
        self.suffix = (self.model.end_of_word_suffix or "") if isinstance(self.model, BPE) else ""

    def value(self, pointer: str) -> Json:
        try:
            return resolve_pointer(self.document, pointer)
        except JsonPointerException:
            return None

    def entry_pointer(self, entry: str) -> str:
        return child("/model/vocab", self.ids[entry] if isinstance(self.model, Unigram) else entry)

    def added_pointer(self, token_id: int) -> str:
        """Of repeated entries, the last one counts."""
        return f"/added_tokens/{self._added_indexes[self.pipeline.added.tokens[token_id].content]}"

    @cached_property
    def _added_indexes(self) -> dict[str, int]:
        return {entry["content"]: index for index, entry in enumerate(self.added)}

    @cached_property
    def uncut(self) -> Tokenizer:
        """Without truncation and padding, which would hide what the other stages do."""
        patch = [put(f"/{key}", None) for key in ("truncation", "padding") if self.value(f"/{key}")]
        return self.tokenizer.patched(patch) if patch else self.tokenizer

    def ids_of(self, text: str, tokenizer: Tokenizer | None = None) -> list[int]:
        """With no special tokens. Empty if encoding fails, which another check reports."""
        try:
            return (tokenizer or self.uncut).encode(text, add_special_tokens=False).ids
        except TokenizerError:
            return []

    def text_of(self, entry: str) -> str | None:
        """What one would type to get an entry. None for a part of a character."""
        text = entry.removeprefix(self.prefix).removesuffix(self.suffix)
        if not self.pipeline.byte_level:
            return text.replace("▁", " ")
        try:
            return (byte_alphabet.read(text) or text.encode()).decode()
        except UnicodeDecodeError:
            return None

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
        trace = self.uncut.trace(word)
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
