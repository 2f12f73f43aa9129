"""Computes rows' verdicts and figures from token IDs, with the results that a trace would give."""

from collections.abc import Iterator, Sequence
from functools import cache, cached_property, partial
from operator import eq
from typing import NamedTuple

from cachetools import LRUCache, cached

from tokenloupe.engine import gc_pause
from tokenloupe.engine.comparison.on_corpus.figures import CorpusCounts
from tokenloupe.engine.comparison.on_corpus.framing import Frame, frame_for
from tokenloupe.engine.comparison.on_corpus.token_spans import ExtentFinder
from tokenloupe.engine.comparison.records import Verdict
from tokenloupe.engine.comparison.verdict import TokenExtent
from tokenloupe.engine.corpus.counting import RowCounter
from tokenloupe.engine.corpus.row_decoding import RowDecoder
from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.schema.document import Json
from tokenloupe.engine.stages.decoders import CTC, BPEDecoder, Decoder, Replace
from tokenloupe.engine.text.bulk_lists import pick
from tokenloupe.engine.tokenizer import Tokenizer
from tokenloupe.engine.trace.traces import StepError

MAX_CACHED_TOKENS = 1_000_000  # in all the frames of one side


class RowResult(NamedTuple):
    verdict: Verdict
    differs: bool
    a: CorpusCounts
    b: CorpusCounts


class CountedRow(NamedTuple):
    ids: Sequence[int]  # the text's own
    frame: Frame
    is_lossy: bool  # whether it has unknown or dropped characters
    figures: CorpusCounts


class CountedSide:
    """Counts rows with one tokenizer."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self.tokenizer, self.pipeline = tokenizer, tokenizer.pipeline
        self._counter, self._finder = RowCounter(tokenizer), ExtentFinder(self.pipeline)
        frames: LRUCache[object, Frame | None] = LRUCache(MAX_CACHED_TOKENS, _frame_size)
        self._frame = cached(frames)(partial(frame_for, self.pipeline))
        self._decoder = RowDecoder(self.pipeline)
        self.token = cache(self.pipeline.id_to_token)
        self._is_decoded = cache(self._is_ordinary)

    def count(self, texts: Sequence[str], words: Sequence[int]) -> list[CountedRow | None]:
        counts = self._counter.count(texts, keep_ids=True)
        rows: list[CountedRow | None] = []
        changed, lost, unknown = set(counts.changed), counts.lost, counts.unknown_tokens
        can_fail = any(_can_fail(each.component) for each in self.pipeline.decoders)
        for at, (text, ids) in enumerate(zip(texts, counts.ids, strict=True)):
            frame = None if at in counts.errors else self._frame(len(ids))
            if not frame or (can_fail and self.decoded(frame.around(ids))[0] is None):
                rows.append(None)
                continue
            is_changed, dropped = at in changed, 0
            if is_changed and at in lost:
                dropped = sum(n for each, n in lost[at].items() if each.fate == "dropped")
            own = len(text), words[at], len(ids), unknown.get(at, 0), dropped, 1 - is_changed
            figures = CorpusCounts(1, *own, frame.special, frame.padding, frame.truncated)
            rows.append(CountedRow(ids, frame, at in lost or at in unknown, figures))
        return rows

    def decoded(self, ids: Sequence[int]) -> tuple[str | None, str | None]:
        """Decodes without the special tokens, and with them. None stands for a failure."""
        ordinary = list(filter(self._is_decoded, ids))
        text = self._decoder.decode(ordinary)
        if len(ordinary) == len(ids):
            return text, text
        return text, self._decoder.decode([n for n in ids if self.token(n) is not None])

    def _is_ordinary(self, token_id: int) -> bool:
        token = self.token(token_id)
        return token is not None and not self.pipeline.added.is_special(token_id, token)

    def extents(self, text: str, row: CountedRow) -> Iterator[TokenExtent]:
        """Yields the extents of the row's own tokens that are in its encoding."""
        extents = self._finder.extents(text, row.ids, is_lossy=row.is_lossy)
        is_whole = len(row.frame.kept) == len(row.ids) and not row.frame.truncated
        return extents if is_whole else iter(pick(list(extents), row.frame.kept))


def _frame_size(frame: Frame | None) -> int:
    return 1 + len(frame.order) if frame else 1


def _can_fail(decoder: Decoder) -> bool:
    """Returns whether a decoder can search for too long, or keep lengthening a text."""
    if isinstance(decoder, Replace):
        return decoder.pattern.is_regex or len(decoder.content) > len(decoder.pattern.source)
    return isinstance(decoder, BPEDecoder | CTC)


class CountedPair:
    def __init__(self, a: Tokenizer, b: Tokenizer) -> None:
        self.a, self.b = CountedSide(a), CountedSide(b)

    @gc_pause.paused()
    def results(self, texts: Sequence[str]) -> list[RowResult | None]:
        """Returns None for a row that needs a trace, as one that fails does."""
        words = [len(text.split()) for text in texts]
        return list(
            map(self._result, texts, self.a.count(texts, words), self.b.count(texts, words))
        )

    def _result(self, text: str, a: CountedRow | None, b: CountedRow | None) -> RowResult | None:
        if a is None or b is None:
            return None
        try:
            verdict = self._verdict(text, a, b)
        except (
            StepError,
            TokenizerError,
        ):  # alignment has limits that counting does not meet
            return None
        return RowResult(verdict, verdict != "identical", a.figures, b.figures)

    def _verdict(self, text: str, a: CountedRow, b: CountedRow) -> Verdict:
        """Returns what `verdict_on` would, for a row on which neither side fails."""
        ours, theirs = a.frame, b.frame
        if len(ours.order) != len(theirs.order) or (
            (ids := ours.around(a.ids)) != theirs.around(b.ids)
        ):
            if len(ours.kept) != len(theirs.kept):
                return "cuts"
            if all(map(eq, pick(a.ids, ours.kept), pick(b.ids, theirs.kept))):
                return "special_tokens"
            same_split = all(map(eq, self.a.extents(text, a), self.b.extents(text, b)))
            return "ids" if same_split else "cuts"
        if ours.masks != theirs.masks:
            return "special_tokens"
        if self.a.decoded(ids) != self.b.decoded(ids):
            return "decoded"
        return "offsets" if self._offsets_differ(text, a, b) else "identical"

    def _offsets_differ(self, text: str, a: CountedRow, b: CountedRow) -> bool:
        if not all(side.pipeline.dialect.reports_offsets for side in (self.a, self.b)):
            return False
        if self._differ_only_in_tables and not a.is_lossy and not b.is_lossy:
            ours, theirs = map(self.a.token, a.ids), map(self.b.token, b.ids)
            if list(ours) == list(theirs):
                return False
        return self.a.tokenizer.encode(text).offsets != self.b.tokenizer.encode(text).offsets

    @cached_property
    def _differ_only_in_tables(self) -> bool:
        """Whether the same tokens, with nothing lost, must have the same offsets."""
        ours, theirs = (_encoding_settings(side.tokenizer) for side in (self.a, self.b))
        models = (side.pipeline.model.component for side in (self.a, self.b))
        return ours == theirs and all(model.vocab.has_unique_ids for model in models)


def _encoding_settings(tokenizer: Tokenizer) -> tuple[Json, ...]:
    document, model = tokenizer.document, tokenizer.pipeline.model.component
    settings = document["model"] | {"vocab": None, "merges": None}
    return document | {"model": settings, "decoder": None}, model.unk_token, tokenizer.loaded_by
