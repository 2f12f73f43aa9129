"""What a check is given: the tokenizer, its folder, and helpers that several checks share."""

import pickle
import re
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from hashlib import blake2b
from io import BytesIO
from itertools import count, islice

from jsonpointer import JsonPointerException, resolve_pointer

from tokenloupe.engine.diagnosis.finding import Patch, put
from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.folder import ModelFolder
from tokenloupe.engine.schema.document import Json, child
from tokenloupe.engine.stages.component import Component
from tokenloupe.engine.text.dialect import LAYOUT_1
from tokenloupe.engine.tokenizer import Tokenizer
from tokenloupe.engine.trace.steps import Label, Step
from tokenloupe.engine.vocabulary.entries import Entries

MAX_DIGESTED_ENTRIES = 5000
EDGE = "\ud800"  # separates joined texts; none can contain a surrogate
_WORD_CHARACTERS = re.compile(r"[^\W_]+")


class Context(Entries):
    def __init__(self, folder: ModelFolder) -> None:
        super().__init__(folder.tokenizer)
        self.folder = folder
        self.added_ids = self.pipeline.added.ids
        self.trace = cache(self.unlimited.trace)  # many checks try the same texts
        self.is_layout_1 = self.pipeline.dialect is LAYOUT_1
        self.prefix, self.suffix = self.model.subword_prefix, self.model.word_suffix

    def component_of(self, step: Step | str) -> Component | None:
        return None if isinstance(step, str) else self._components.get(step.label)

    @cached_property
    def _components(self) -> dict[Label, Component]:
        p = self.pipeline
        before = (*p.normalizers, *p.piece_normalizers, *p.pre_tokenizers)
        after = (*p.truncation, *p.post_processors, *p.padding, *p.decoders)
        return {each.label: each.component for each in (*before, p.model, *after)}

    @cached_property
    def joined_entries(self) -> str:
        """All entries, with `EDGE` on both sides of each, to search them in one pass."""
        return EDGE.join(["", *self.ids, ""])

    @cached_property
    def digest(self) -> bytes:
        """A hash of the tokenizer, as a cache key. Large tables are hashed by their version."""
        document = self.document
        if len(self.ids) > MAX_DIGESTED_ENTRIES:
            tables = dict.fromkeys(("vocab", "merges"), self.pipeline.tables.history.version)
            model = {key: tables.get(key, value) for key, value in document["model"].items()}
            document = document | {"model": model}
        pickler = pickle.Pickler(buffer := BytesIO())
        pickler.fast = True  # or else equal strings would differ by which of them are one object
        pickler.dump((document, self.is_layout_1, self.tokenizer.loaded_by))
        return blake2b(buffer.getvalue()).digest()

    def value(self, pointer: str) -> Json:
        try:
            return resolve_pointer(self.document, pointer)
        except JsonPointerException:
            return None

    def ids_of(self, text: str, tokenizer: Tokenizer | None = None) -> list[int]:
        """Encodes without special tokens. Returns [] on an error, which another check reports."""
        try:
            return (tokenizer or self.unlimited).encode(text, add_special_tokens=False).ids
        except TokenizerError:
            return []

    @cached_property
    def words(self) -> Sequence[str]:
        """Three words that it can encode, for examples. A small vocabulary may lack common ones."""
        entries = (e for e in islice(self.ids, 3000) if e not in self.added_ids)
        texts = ((self.text_of(entry) or "").strip() for entry in entries)
        own = (text for text in texts if _WORD_CHARACTERS.fullmatch(text))
        longest_first = sorted(own, key=lambda text: -min(len(text), 3))
        candidates = dict.fromkeys(["the", "cat", "sat", *longest_first[:30]])
        return [*islice(filter(self._encodes_fully, candidates), 3), "a", "b", "c"][:3]

    def _encodes_fully(self, word: str) -> bool:
        trace = self.trace(word)
        return trace.error is None and not trace.fates.losses

    @property
    def sentence(self) -> str:
        return " ".join(self.words)

    def add_entries(self, entries: Sequence[str]) -> Patch:
        """Returns a patch that adds entries, filling ID gaps first and changing no existing ID."""
        taken, pinned = set(self.ids.values()), {}
        if len(entries) > max(taken, default=-1) + 1 - len(taken):
            # Added tokens are numbered from the vocabulary's size, unless they are in it.
            pinned = {t: n for t, n in self.added_ids.items() if t not in self.ids}
        new = dict(zip(entries, unused_ids(taken | set(pinned.values())), strict=False))
        return [put(child("/model/vocab", entry), n) for entry, n in (new | pinned).items()]


def unused_ids(taken: set[int]) -> Iterator[int]:
    return (number for number in count() if number not in taken)
