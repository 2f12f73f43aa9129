"""Counts what one tokenizer makes of a batch of rows."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from heapq import nsmallest
from itertools import chain
from typing import Literal, NamedTuple

from tokenloupe.engine import gc_pause, runner
from tokenloupe.engine.corpus.row_decoding import RowDecoder
from tokenloupe.engine.corpus.untracked_rows import UntrackedRows, WordCache
from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.text.bulk_lists import true_indexes
from tokenloupe.engine.tokenizer import Tokenizer, check_texts
from tokenloupe.engine.trace.fates import Fates
from tokenloupe.engine.trace.steps import ModelStep, Step
from tokenloupe.engine.trace.traces import StepError

MAX_COSTLY_WORDS = 50


class LostCharacter(NamedTuple):
    character: str
    fate: Literal["unknown", "dropped"]


class CostlyWord(NamedTuple):
    text: str  # a pre-token as the model receives it, or a word of one that no token crosses
    tokens: int  # of one occurrence
    occurrences: int
    first_row: int  # an index into the batch


def cost_order(word: CostlyWord) -> tuple[int, str]:
    """Sorts the costliest first. Batches that keep their first few can be merged exactly."""
    return -word.tokens, word.text


@dataclass
class BatchCounts:
    """Counts of the rows' own tokens: without special tokens, truncation or padding.

    Rows are named by their index in the batch. One that fails has length 0, and counts nowhere.
    """

    lengths: list[int] = field(default_factory=list)
    token_counts: Counter[int] = field(default_factory=Counter)  # by ID
    unknown_tokens: dict[int, int] = field(default_factory=dict)  # of the rows that have any
    lost: dict[int, Counter[LostCharacter]] = field(default_factory=dict)  # likewise
    changed: list[int] = field(default_factory=list)  # rows whose tokens decode to another text
    errors: dict[int, str] = field(default_factory=dict)
    costly_words: list[CostlyWord] = field(default_factory=list)  # in `cost_order`
    ids: Sequence[Sequence[int]] = ()  # of each row, if they were asked for


class RowCounter:
    """Counts with one tokenizer. Keep it between batches, since it remembers words."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self.tokenizer = tokenizer
        self._pipeline = tokenizer.pipeline
        self._words = WordCache(self._pipeline)
        self._decoder = RowDecoder(self._pipeline)

    def ids(self, text: str) -> list[int]:
        """Returns the IDs of the text's own tokens, or raises `TokenizerError`."""
        counts = self.count([text], keep_ids=True)
        if counts.errors:
            self._tracked(text)
        return list(counts.ids[0])

    @gc_pause.paused()
    def count(self, texts: Sequence[str], *, keep_ids: bool = False) -> BatchCounts:
        rows = UntrackedRows(self._pipeline, texts, self._words)
        ids, counts = list(rows.ids), BatchCounts(unknown_tokens=rows.unknown_tokens)
        for row, (unknown, dropped) in rows.lost.items():
            counts.lost[row] = _lost(texts[row], unknown, dropped)
        found = dict(rows.costliest_words(MAX_COSTLY_WORDS))
        for row in sorted(rows.irregular):
            try:
                ids[row], found[row] = self._count_tracked(row, texts[row], counts)
            except TokenizerError as error:
                ids[row], counts.errors[row] = (), str(error)
        counts.lengths = list(map(len, ids))
        counts.token_counts.update(chain.from_iterable(ids))
        changed = true_indexes(map(self._decoder.differs, ids, texts))
        counts.changed = [row for row in changed if row not in counts.errors]
        counts.costly_words = _costliest(found)
        counts.ids = ids if keep_ids else ()
        return counts

    def _tracked(self, text: str) -> list[Step]:
        steps: list[Step] = []
        check_texts(text, None)
        try:
            runner.run_to_model(self._pipeline, text, None, steps)
        except StepError as failure:
            raise failure.error from None
        return steps

    def _count_tracked(
        self, row: int, text: str, counts: BatchCounts
    ) -> tuple[list[int], list[tuple[str, int]]]:
        """Adds a row's losses to `counts`. Returns its IDs, and its words with their costs."""
        steps = self._tracked(text)
        step, fates = steps[-1], Fates(text, steps)
        assert isinstance(step, ModelStep)
        if unknown := step.after[0].kinds.count("unknown"):
            counts.unknown_tokens[row] = unknown
        if fates.losses:
            counts.lost[row] = _lost(text, fates.positions("unknown"), fates.positions("dropped"))
        pieces = step.before.plain_texts()
        if pattern := self._words.word_pattern(pieces):
            pieces = list(chain.from_iterable(map(pattern.findall, pieces)))
        return step.after[0].ids, [(word, len(self._words[word])) for word in pieces]


def _lost(text: str, unknown: Sequence[int], dropped: Sequence[int]) -> Counter[LostCharacter]:
    lost: Counter[LostCharacter] = Counter()
    for at in unknown:
        lost[LostCharacter(text[at], "unknown")] += 1
    for at in dropped:
        lost[LostCharacter(text[at], "dropped")] += 1
    return lost


def _costliest(words_by_row: dict[int, Sequence[tuple[str, int]]]) -> list[CostlyWord]:
    occurrences = Counter(chain.from_iterable(words_by_row.values()))
    first_rows = {word: row for row in sorted(words_by_row)[::-1] for word in words_by_row[row]}
    words = (CostlyWord(*word, times, first_rows[word]) for word, times in occurrences.items())
    return nsmallest(MAX_COSTLY_WORDS, words, key=cost_order)
