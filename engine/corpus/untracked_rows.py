"""Tokenizes a batch of rows at once, with no alignment and each distinct word only once."""

import re
from collections.abc import Collection, Mapping, Sequence
from heapq import nlargest, nsmallest
from itertools import chain

from tokenloupe.engine import untracked_runner
from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.limits import MAX_TEXT_CHARACTERS
from tokenloupe.engine.schema.document import lone_surrogate
from tokenloupe.engine.schema.pipeline import Pipeline
from tokenloupe.engine.text.bulk_lists import column_at, pick, true_indexes
from tokenloupe.engine.text.untracked.gathering import gather, gather_few, gather_positions
from tokenloupe.engine.text.untracked.history import INSERTED, MERGED, Rewrite, Split
from tokenloupe.engine.text.untracked.pieces import UntrackedPieces
from tokenloupe.engine.trace.tokens import Tokenization

MAX_CACHED_CHARACTERS = 1_500_000  # of the words that are remembered between batches

Positions = Mapping[int, Collection[int]]


class WordCache(dict[str, Sequence[int]]):
    """Gives a word's IDs, and tokenizes it only the first time."""

    def __init__(self, pipeline: Pipeline) -> None:
        model = pipeline.model.component
        self._model, self._find = model, model.id_finder()
        self._splits_words = _has_long_pre_tokens(pipeline)
        self._characters = 0
        self.lossy: dict[str, Tokenization] = {}  # the words with unknown or dropped characters
        self.failing: set[str] = set()

    def __missing__(self, word: str) -> Sequence[int]:
        ids = self._find(word) if word else ()
        if ids is None:
            try:
                result = self._model.tokenize(word)
            except TokenizerError:
                result = Tokenization(())
                self.failing.add(word)
            ids = column_at(result.tokens, 0)
            if result.unknown or result.dropped:
                self.lossy[word] = result
        self._characters += len(word)
        self[word] = ids = tuple(ids)
        return ids

    def word_pattern(self, pre_tokens: Sequence[str]) -> re.Pattern[str] | None:
        """Matches the words of these pre-tokens, unless they are words already."""
        return self._model.word_pattern(pre_tokens) if self._splits_words else None

    def trim(self) -> None:
        """Forgets everything if it has grown too large. Call it between batches."""
        if self._characters > MAX_CACHED_CHARACTERS:
            self.clear()
            self._characters, self.lossy, self.failing = 0, {}, set()


class UntrackedRows:
    """The rows' IDs and losses. Those that are `irregular` have none, and need a tracked run."""

    def __init__(self, pipeline: Pipeline, texts: Sequence[str], cache: WordCache) -> None:
        self.ids: Sequence[Sequence[int]] = [()] * len(texts)
        self.unknown_tokens: dict[int, int] = {}
        self.lost: dict[int, tuple[list[int], list[int]]] = {}  # unknown and dropped positions
        self.irregular = _refused(texts)
        self._history: list[Rewrite | Split] = []
        self._words: list[str] = []
        self._costs: list[int] = []
        cache.trim()
        usable = ["" if row in self.irregular else text for row, text in enumerate(texts)]
        try:
            self._run(pipeline, usable, cache)
        except TokenizerError:
            self.irregular = set(range(len(texts)))

    def _run(self, pipeline: Pipeline, texts: Sequence[str], cache: WordCache) -> None:
        pieces = untracked_runner.normalize(pipeline, texts)
        removed = _removed(pieces)
        untracked_runner.pre_tokenize(pipeline, pieces)
        if pattern := cache.word_pattern(pieces.texts):
            pieces.keep_matches(pattern)
        history, words = pieces.history, pieces.texts
        ids = list(map(cache.__getitem__, words))
        self.ids = gather(history, ids, lambda token_id, _: (token_id,))

        pieces.irregular[len(history)].update(true_indexes(map(cache.failing.__contains__, words)))
        for depth, indexes in pieces.irregular.items():
            self.irregular.update(gather_few(history[:depth], dict.fromkeys(indexes, ())))
        lossy = {at: cache.lossy[words[at]] for at in true_indexes(map(cache.lossy.get, words))}
        unknown = gather_positions(history, {at: r.unknown for at, r in lossy.items() if r.unknown})
        dropped = gather_positions(history, {at: r.dropped for at, r in lossy.items() if r.dropped})
        for row in {*unknown, *dropped, *removed} - self.irregular:
            gone = {*dropped.get(row, ()), *removed.get(row, ())}
            replaced = set(unknown.get(row, ())) - gone
            if MERGED in gone or MERGED in replaced:
                self.irregular.add(row)
            elif gone or replaced:
                self.lost[row] = sorted(replaced), sorted(gone)
        tokens = {at: [t for t in r.tokens if t.kind == "unknown"] for at, r in lossy.items()}
        for row, found in gather_few(history, tokens).items():
            if found and row not in self.irregular:
                self.unknown_tokens[row] = len(found)
        self._history, self._words, self._costs = history, words, list(map(len, ids))

    def costliest_words(self, count: int) -> Mapping[int, Sequence[tuple[str, int]]]:
        """Returns, by row, each occurrence of the words with the most tokens, and their costs."""
        words, costs = self._words, self._costs
        wanted = count
        while True:  # a word may turn out to be in irregular rows only
            least = min(nlargest(wanted, costs), default=0)
            costly = {at: (words[at], costs[at]) for at in true_indexes(map(least.__le__, costs))}
            chosen = set(nsmallest(wanted, set(costly.values()), key=lambda w: (-w[1], w[0])))
            values = {at: [word] for at, word in costly.items() if word in chosen and word[0]}
            found = gather_few(self._history, values)
            found = {row: each for row, each in found.items() if row not in self.irregular}
            if wanted >= len(words) or len({*chain.from_iterable(found.values())}) >= count:
                return found
            wanted *= 4


def _has_long_pre_tokens(pipeline: Pipeline) -> bool:
    try:
        pieces = untracked_runner.normalize(pipeline, ["one two"])
        untracked_runner.pre_tokenize(pipeline, pieces)
    except TokenizerError:
        return False
    return len(pieces.texts) == 1


def _refused(texts: Sequence[str]) -> set[int]:
    """Finds the rows that `check_texts` would refuse."""
    if max(map(len, texts), default=0) <= MAX_TEXT_CHARACTERS and not lone_surrogate(
        "".join(texts)
    ):
        return set()
    return {at for at, t in enumerate(texts) if len(t) > MAX_TEXT_CHARACTERS or lone_surrogate(t)}


def _removed(pieces: UntrackedPieces) -> Positions:
    """Finds, by row, the characters of which the normalizers left nothing."""
    splits = [step for step in pieces.history if isinstance(step, Split)]  # of the added tokens
    rewrites = [step for step in pieces.history if isinstance(step, Rewrite)]
    removed: dict[int, Collection[int]] = {}
    for index in pieces.shortened:
        left = rewrites[-1].sources(index)
        for rewrite in rewrites[-2::-1]:
            left = pick([*rewrite.sources(index), MERGED, INSERTED], left)  # both index themselves
        everything = range(len(rewrites[0].before[index]))
        removed[index] = [MERGED] if MERGED in left else set(everything).difference(left)
    return gather_positions(splits, removed)
