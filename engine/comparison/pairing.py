"""Two tokenizers, matched setting by setting. It is worked out once, and serves every text."""

from __future__ import annotations

from contextlib import suppress
from functools import cached_property
from weakref import WeakKeyDictionary

from tokenloupe.engine.comparison.added import Added
from tokenloupe.engine.comparison.describing import Key, Side, difference
from tokenloupe.engine.comparison.entries import VocabularyEdits
from tokenloupe.engine.comparison.merges import Merges, match_merges
from tokenloupe.engine.comparison.records import Difference
from tokenloupe.engine.comparison.settings import SLOTS, Slot
from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.jobs import Job, finish
from tokenloupe.engine.schema.pipeline_reader import read_pipeline
from tokenloupe.engine.stages.models import BPE
from tokenloupe.engine.text.dialect import LAYOUT_2
from tokenloupe.engine.tokenizer import Tokenizer

LAYOUT: Key = ("version",)
MODEL: Key = ("model", 0)
VOCABULARY: Key = ("vocab",)
MERGES: Key = ("merges",)


class Pairing:
    """It holds neither tokenizer, so that it is forgotten as soon as one of them is."""

    def __init__(self, a: Tokenizer, b: Tokenizer) -> None:
        self.across_layouts = a.pipeline.dialect is not b.pipeline.dialect
        self.a, self.b = (_side(each, self.across_layouts) for each in (a, b))
        self.slots = {name: Slot(name, self.a, self.b) for name in SLOTS}
        self.added = Added(self.a, self.b)
        self.entries = VocabularyEdits(self.a, self.b)
        self._merges: Merges | None = None
        self.one_model_type = MODEL not in self.slots["model"].differences
        self.both_bpe = all(isinstance(s.pipeline.model.component, BPE) for s in (self.a, self.b))

    def layout_difference(self, summary: str) -> Difference:
        a, b = (side.at("/version") for side in (self.a, self.b))
        return difference(None, a, b, summary, "changed")

    def matching_merges(self) -> Job[Merges | None]:
        """This can take seconds, and is not needed for unrelated models on a text."""
        if self.both_bpe and self._merges is None:
            self._merges = yield from match_merges(self.a, self.b)
        return self._merges

    @property
    def merges(self) -> Merges | None:
        return finish(self.matching_merges())

    @cached_property
    def differences(self) -> dict[Key, Difference]:
        return self.differences_with(self.merges)

    def differences_with(self, merges: Merges | None) -> dict[Key, Difference]:
        """In the pipeline's order, with each of the model's tables as one difference."""
        result = {}
        if self.a.pipeline.dialect is not self.b.pipeline.dialect:
            result[LAYOUT] = self.layout_difference("The layout 1.0 file has no layout 2.0 form.")
        result |= self.added.differences
        for name, slot in self.slots.items():
            result |= slot.differences
            if name == "model" and self.one_model_type:
                tables = {VOCABULARY: self.entries.whole(), MERGES: merges and merges.whole()}
                result |= {key: each for key, each in tables.items() if each}
        return result


def _side(tokenizer: Tokenizer, as_layout_2: bool) -> Side:
    """Across layouts, the older file is read as the components that it would be converted to."""
    pipeline = tokenizer.pipeline
    if as_layout_2 and pipeline.dialect is not LAYOUT_2:
        with suppress(TokenizerError):  # what has no such form is compared as it stands
            pipeline = read_pipeline(tokenizer.document, pipeline, LAYOUT_2)
    return Side(tokenizer.document, pipeline)


_known: WeakKeyDictionary[Tokenizer, WeakKeyDictionary[Tokenizer, Pairing]] = WeakKeyDictionary()


def pairing_of(a: Tokenizer, b: Tokenizer) -> Pairing:
    check_tokenizers(a, b)
    partners = _known.setdefault(a, WeakKeyDictionary())
    if b not in partners:
        partners[b] = Pairing(a, b)
    return partners[b]


def check_tokenizers(a: object, b: object) -> None:
    for each in (a, b):
        if not isinstance(each, Tokenizer):
            raise TokenizerError(
                f"Found a {type(each).__name__}, but expected a Tokenizer. "
                "Load it first, as with Tokenizer.from_file."
            )
