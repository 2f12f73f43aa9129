"""Finds a row's token extents from its IDs alone, where its tokens join up to its text."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate, pairwise

from tokenloupe.engine import runner
from tokenloupe.engine.comparison.verdict import TokenExtent, extents_of
from tokenloupe.engine.schema.pipeline import Pipeline
from tokenloupe.engine.stages import normalizers, pre_tokenizers
from tokenloupe.engine.stages.component import Component
from tokenloupe.engine.stages.models import BPE
from tokenloupe.engine.text.alignment import Span
from tokenloupe.engine.vocabulary.token_text import TokenSpelling

NOT_IN_ANY_TEXT = b"\xff"


class ExtentFinder:
    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline, self._spelling = pipeline, TokenSpelling.of(pipeline)
        self._bytes_of = cache(self._token_bytes)
        model = pipeline.model.component
        steps = (*pipeline.normalizers, *pipeline.piece_normalizers, *pipeline.pre_tokenizers)
        self._can_spell = (
            isinstance(model, BPE)
            and not any(model.affixes.values())
            and model.vocab.has_unique_ids
            and all(_keeps_positions(each.component) for each in steps)
        )

    def extents(self, text: str, ids: Sequence[int], *, is_lossy: bool) -> Iterator[TokenExtent]:
        """Yields the extents of a text's own tokens. `is_lossy` if it has unknown or lost text."""
        if self._can_spell and not is_lossy and (spans := self._spelled_spans(text, ids)):
            return extents_of(text, spans, map(self._pipeline.spelling, ids), self._spelling)
        [own] = runner.run_to_model(self._pipeline, text, None, [])
        return extents_of(text, own.spans, own.tokens, self._spelling)

    def _spelled_spans(self, text: str, ids: Sequence[int]) -> Iterator[Span] | None:
        parts = list(map(self._bytes_of, ids))
        if b"".join(parts) != text.encode():
            return None
        ranges = pairwise(accumulate(map(len, parts), initial=0))
        if text.isascii():
            return ranges
        ends = list(accumulate(map(len, map(str.encode, text))))
        return ((bisect_right(ends, start), bisect_left(ends, end) + 1) for start, end in ranges)

    def _token_bytes(self, token_id: int) -> bytes:
        added = self._pipeline.added.tokens.get(token_id)
        if added and (added.lstrip or added.rstrip):  # it may cover more than its own text
            return NOT_IN_ANY_TEXT
        text = self._spelling.text(self._pipeline.spelling(token_id))
        return text.encode(errors="surrogateescape") or NOT_IN_ANY_TEXT


def _keeps_positions(step: Component) -> bool:
    """Returns whether a step inserts nothing, so that text which it leaves equal has not moved."""
    match step:
        case normalizers.Replace():
            return not step.pattern.is_regex and len(step.pattern.source) == len(step.content) == 1
        case pre_tokenizers.ByteLevel():
            return not step.add_prefix_space
        case pre_tokenizers.Metaspace():
            return step.prepend_scheme == "never"
    return isinstance(step, pre_tokenizers.PreTokenizer | normalizers.NFC | normalizers.NFKC)
