"""Trains a BPE: counts every adjacent pair, merges the most frequent, and repeats.

In `low low lot` the pair `l o` occurs three times and `o w` twice, so `lo` is the first new token.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from heapq import heapify, heappop, heappush
from operator import add
from typing import Literal, NamedTuple

from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.jobs import Job, Progress
from tokenloupe.engine.schema.document import Json
from tokenloupe.engine.stages.added_tokens import special_entry
from tokenloupe.engine.text.bulk_lists import indexes_of
from tokenloupe.engine.text.byte_alphabet import BYTE_OF
from tokenloupe.engine.text.pieces import Pieces
from tokenloupe.engine.tokenizer import Tokenizer, check_texts

Alphabet = Literal["characters", "bytes"]

MAX_MERGES = 10_000
MAX_TOP_PAIRS = 8  # recorded for each round
UNKNOWN = "<unk>"

_BYTE_LEVEL = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False}
_METASPACE = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always", "split": True}
_WORDS = {"type": "Sequence", "pretokenizers": [{"type": "WhitespaceSplit"}, _METASPACE]}


class PairCount(NamedTuple):
    left: str
    right: str
    occurrences: int


class TrainingRound(NamedTuple):
    top_pairs: Sequence[PairCount]  # the most frequent first; that one is merged
    entries: int  # in the vocabulary, before the merge
    tokens: int  # in the corpus, before the merge


@dataclass(frozen=True, eq=False)
class Training:
    alphabet: Alphabet
    vocabulary: Sequence[str]  # by ID
    rounds: Sequence[TrainingRound]  # one for each merge, and a last one that merges nothing

    @property
    def merge_count(self) -> int:
        return len(self.rounds) - 1

    def tokenizer(self, merges: int) -> Tokenizer:
        """Returns the tokenizer as it was after this many merges."""
        pairs = [each.top_pairs[0] for each in self.rounds[:merges]]
        return _tokenizer(self.alphabet, self.vocabulary[: self.rounds[merges].entries], pairs)


def train(corpus: str, alphabet: Alphabet, max_merges: int) -> Job[Training]:
    """Learns up to `max_merges` merges. It stops early if every word has become one token."""
    check_texts(corpus, None)
    yield Progress("Counting the words", 0, max_merges)
    words = _count_words(corpus, alphabet)
    if not words:
        raise TokenizerError("The corpus has no words to learn from. Give it some text.")
    vocabulary = sorted(BYTE_OF) if alphabet == "bytes" else [UNKNOWN, *sorted(set("".join(words)))]
    symbol_of = {token: chr(number) for number, token in enumerate(vocabulary)}
    pairs = _Pairs({"".join(map(symbol_of.__getitem__, word)): n for word, n in words.items()})

    rounds: list[TrainingRound] = []
    while True:
        top = pairs.most_frequent(MAX_TOP_PAIRS)
        named = [PairCount(vocabulary[ord(p[0])], vocabulary[ord(p[1])], n) for p, n in top]
        rounds.append(TrainingRound(named, len(vocabulary), pairs.symbols))
        if not top or len(rounds) > max_merges:
            return Training(alphabet, vocabulary, rounds)
        token = named[0].left + named[0].right
        if token not in symbol_of:  # a corpus can spell out <unk>
            symbol_of[token] = chr(len(vocabulary))
            vocabulary.append(token)
        pairs.merge(top[0][0], symbol_of[token])
        yield Progress("Merging", len(rounds), max_merges)


def _count_words(corpus: str, alphabet: Alphabet) -> Counter[str]:
    pieces = Pieces.from_texts(corpus)
    for each in _tokenizer(alphabet, [], []).pipeline.pre_tokenizers:
        pieces = each.component.pre_tokenize(pieces)
    return Counter(pieces)


class _Pairs:
    """The pairs in some words. A word is a string with one character per token: `chr` of its ID.

    So a merge is `str.replace`, and of two pairs that tie, the one with the lower IDs sorts first.
    """

    def __init__(self, frequencies: Mapping[str, int]) -> None:
        self._words, self._frequencies = list(frequencies), list(frequencies.values())
        self.symbols = sum(len(word) * times for word, times in frequencies.items())
        self._counts: Counter[str] = Counter()
        self._words_with: defaultdict[str, set[int]] = defaultdict(set)
        for index, (word, times) in enumerate(frequencies.items()):
            for pair in map(add, word, word[1:]):
                self._counts[pair] += times
                self._words_with[pair].add(index)
        self._queue = [(-count, pair) for pair, count in self._counts.items()]
        heapify(self._queue)

    def most_frequent(self, wanted: int) -> list[tuple[str, int]]:
        """Returns the top pairs. Counts only fall, so a stale one is updated when popped."""
        found: list[tuple[str, int]] = []
        while self._queue and len(found) < wanted:
            negated, pair = heappop(self._queue)
            if (count := self._counts[pair]) == -negated:
                found.append((pair, count))
            elif count:
                heappush(self._queue, (-count, pair))
        for pair, count in found:
            heappush(self._queue, (-count, pair))
        return found

    def merge(self, pair: str, merged: str) -> None:
        """Merges a pair in every word, and recounts only the pairs next to it."""
        new_pairs = set()
        for index in self._words_with.pop(pair):
            word = self._words[index] = self._words[index].replace(pair, merged)
            times = self._frequencies[index]
            for at in indexes_of(merged, word):
                self.symbols -= times
                self._counts[pair] -= times
                for old, new in _neighbours(word, at, pair):
                    self._counts[old] -= times
                    self._counts[new] += times
                    self._words_with[new].add(index)
                    new_pairs.add(new)
        for new in new_pairs:
            heappush(self._queue, (-self._counts[new], new))


def _neighbours(word: str, at: int, pair: str) -> Iterator[tuple[str, str]]:
    """Yields the pair on each side of a new token, before and after the merge."""
    merged, before, after = word[at], word[at - 1 : at], word[at + 1 : at + 2]
    if before:
        yield (pair[1] if before == merged else before) + pair[0], before + merged
    if after and after != merged:
        yield pair[1] + after, merged + after


def _tokenizer(
    alphabet: Alphabet, vocabulary: Sequence[str], merges: Sequence[PairCount]
) -> Tokenizer:
    in_bytes = alphabet == "bytes"
    model = {
        "type": "BPE",
        "unk_token": None if in_bytes else UNKNOWN,
        "vocab": {token: number for number, token in enumerate(vocabulary)},
        "merges": [[left, right] for left, right, _ in merges],
    }
    document: Json = {
        "version": "1.0",
        "added_tokens": [] if in_bytes else [special_entry(0, UNKNOWN)],
        "pre_tokenizer": _BYTE_LEVEL if in_bytes else _WORDS,
        "model": model,
        "decoder": _BYTE_LEVEL if in_bytes else _METASPACE,
    }
    return Tokenizer(document)
