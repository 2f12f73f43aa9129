"""Matches two tokenizers setting by setting. The result is cached, and serves every text."""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from weakref import WeakKeyDictionary

from tokenloupe.engine.comparison.by_files.added_tokens import AddedTokenMatch
from tokenloupe.engine.comparison.by_files.components import SLOTS, SlotMatch
from tokenloupe.engine.comparison.by_files.differences import FileSide, Located, difference
from tokenloupe.engine.comparison.by_files.merges import MergeMatch, match_merges
from tokenloupe.engine.comparison.by_files.vocabulary_edits import VocabularyEdits
from tokenloupe.engine.comparison.keys import LAYOUT, MERGES, MODEL, SPLIT_SPECIAL, VOCABULARY, Key
from tokenloupe.engine.comparison.records import Difference
from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.folder import CONFIG_NAME
from tokenloupe.engine.jobs import Job, finish
from tokenloupe.engine.schema.pipeline_reader import read_pipeline
from tokenloupe.engine.text.dialect import LAYOUT_2
from tokenloupe.engine.tokenizer import Tokenizer


class FileMatch:
    """The matched settings. It refers to neither tokenizer, so the cache keeps none alive."""

    def __init__(self, a: Tokenizer, b: Tokenizer) -> None:
        self.across_layouts = a.pipeline.dialect is not b.pipeline.dialect
        self.a, self.b = (_side(each, self.across_layouts) for each in (a, b))
        self.slots = {name: SlotMatch(name, self.a, self.b) for name in SLOTS}
        self.added = AddedTokenMatch(self.a, self.b)
        self.entries = VocabularyEdits(self.a, self.b)
        self.splits_a, self.splits_b = (
            bool(t.loaded_by and t.loaded_by.split_special_tokens) for t in (a, b)
        )
        self._merges: MergeMatch | None = None
        self.same_model_type = MODEL not in self.slots["model"].differences
        self.both_have_merges = all(each.pipeline.model.component.merge_table for each in (a, b))

    def layout_difference(self, summary: str) -> Difference:
        a, b = (side.at("/version") for side in (self.a, self.b))
        return replace(difference(None, a, b, summary), change="changed")

    def _splitting_difference(self) -> Difference | None:
        """Finds the one setting of transformers that its document cannot hold."""
        if self.splits_a == self.splits_b:
            return None
        side = "A" if self.splits_a else "B"
        summary = f"Only {side} has split_special_tokens: it reads special tokens as plain text."
        a, b = (Located("/split_special_tokens", each) for each in (self.splits_a, self.splits_b))
        return replace(difference(None, a, b, summary), file=CONFIG_NAME)

    def match_merges_once(self) -> Job[MergeMatch | None]:
        """Matches the merges on first use, since that can take seconds."""
        if self.both_have_merges and self._merges is None:
            self._merges = yield from match_merges(self.a, self.b)
        return self._merges

    @property
    def merges(self) -> MergeMatch | None:
        return finish(self.match_merges_once())

    @cached_property
    def differences(self) -> dict[Key, Difference]:
        return self.differences_with(self.merges)

    def differences_with(self, merges: MergeMatch | None) -> dict[Key, Difference]:
        """Returns the differences in pipeline order. Each model table counts as one."""
        result: dict[Key, Difference | None] = {}
        if self.a.pipeline.dialect is not self.b.pipeline.dialect:
            result[LAYOUT] = self.layout_difference("The layout 1.0 file has no layout 2.0 form.")
        result[SPLIT_SPECIAL] = self._splitting_difference()
        result |= self.added.differences
        for name, slot in self.slots.items():
            result |= slot.differences
            if name == "model" and self.same_model_type:
                result[VOCABULARY] = self.entries.table_difference()
                result[MERGES] = merges.table_difference() if merges else None
        return {key: each for key, each in result.items() if each}


def _side(tokenizer: Tokenizer, as_layout_2: bool) -> FileSide:
    """With `as_layout_2`, reads a layout 1.0 file as the components it would convert to."""
    pipeline = tokenizer.pipeline
    if as_layout_2 and pipeline.dialect is not LAYOUT_2:
        with suppress(TokenizerError):  # a file that cannot be converted is compared as it is
            pipeline = read_pipeline(tokenizer.document, pipeline, LAYOUT_2)
    return FileSide(tokenizer.document, pipeline)


_cache: WeakKeyDictionary[Tokenizer, WeakKeyDictionary[Tokenizer, FileMatch]] = WeakKeyDictionary()


def match_files(a: Tokenizer, b: Tokenizer) -> FileMatch:
    check_tokenizers(a, b)
    partners = _cache.setdefault(a, WeakKeyDictionary())
    if b not in partners:
        partners[b] = FileMatch(a, b)
    return partners[b]


def check_tokenizers(a: object, b: object) -> None:
    for each in (a, b):
        if not isinstance(each, Tokenizer):
            raise TokenizerError(
                f"Found a {type(each).__name__}, but expected a Tokenizer. "
                "Load it first, as with Tokenizer.from_file."
            )
