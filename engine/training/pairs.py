"""Counts adjacent pairs for BPE and WordPiece, without recounting the corpus after each merge.

Each token is written as one character, `chr` of its ID. So a word is a string, a pair is a string
of two, and of two pairs that tie, the one with the lower IDs sorts first.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from heapq import heapify, heappop, heappush
from operator import add
from typing import NamedTuple

_WordIndexes = defaultdict[str, list[int]]  # for each token or pair, the indexes of some words


class Pair(NamedTuple):
    left: str
    right: str
    occurrences: int
    left_occurrences: int
    right_occurrences: int

    @property
    def likelihood(self) -> float:
        return self.occurrences / (self.left_occurrences * self.right_occurrences)


class MergeStep(NamedTuple):
    """The state before a merge."""

    candidates: Sequence[Pair]  # the best first; that one is merged
    most_frequent: Sequence[Pair]
    entries: int  # in the vocabulary
    tokens: int  # in the corpus


class Pairs:
    """A corpus as it is being merged, and the vocabulary so far."""

    def __init__(self, alphabet: Sequence[str], words: Iterable[tuple[Iterable[str], int]]) -> None:
        """`words` holds each distinct word's tokens, and how often the word occurs."""
        self.vocabulary = list(alphabet)
        self._symbols = {token: chr(number) for number, token in enumerate(alphabet)}
        self._words: list[str] = []
        self._frequencies: list[int] = []
        # A word is listed once for each time that the pair occurs in it, or once did.
        self._words_with: _WordIndexes = defaultdict(list)
        self._token_counts: defaultdict[str, int] = defaultdict(int)
        for index, (tokens, frequency) in enumerate(words):
            word = "".join(map(self._symbols.__getitem__, tokens))
            self._words.append(word)
            self._frequencies.append(frequency)
            self._token_counts[word[-1]] += frequency
            for pair in map(add, word, word[1:]):
                self._words_with[pair].append(index)
        self._pair_counts: defaultdict[str, int] = defaultdict(int)
        for pair, indexes in self._words_with.items():
            self._pair_counts[pair] = self._occurrences(indexes)
            self._token_counts[pair[0]] += self._pair_counts[pair]
        self.token_count = sum(self._token_counts.values())
        self._by_count = _Ranking(self._pair_counts.__getitem__, self._pair_counts)
        self._by_likelihood: _Ranking | None = None  # kept only once it is asked for
        self._pairs_with: defaultdict[str, set[str]] = defaultdict(set)

    def most_frequent(self, wanted: int) -> list[Pair]:
        return list(map(self._as_pair, self._by_count.top(wanted)))

    def most_likely(self, wanted: int) -> list[Pair]:
        if self._by_likelihood is None:
            self._by_likelihood = _Ranking(self._likelihood, self._pair_counts)
            self._index(self._pair_counts)
        return list(map(self._as_pair, self._by_likelihood.top(wanted)))

    def merge(self, chosen: Pair, token: str) -> None:
        """Replaces a pair with a token in every word, and recounts only the pairs next to it."""
        if token not in self._symbols:  # a corpus can spell out <unk> or ##a
            self._symbols[token] = chr(len(self.vocabulary))
            self.vocabulary.append(token)
        left, right, merged = (self._symbols[each] for each in (chosen.left, chosen.right, token))
        merged_in, before, after = self._replace(left + right, merged)
        counts, merges, new_pairs = self._pair_counts, self._occurrences(merged_in), set()
        changes = [(each + left, each + merged, indexes) for each, indexes in before.items()]
        changes += [(right + each, merged + each, indexes) for each, indexes in after.items()]
        for old, new, indexes in changes:
            moved = self._occurrences(indexes)
            counts[old] -= moved
            counts[new] += moved
            self._words_with[new] += indexes
            new_pairs.add(new)
        counts[left + right] -= merges
        self.token_count -= merges
        self._token_counts[left] -= merges
        self._token_counts[right] -= merges
        self._token_counts[merged] += merges
        self._by_count.raise_scores(new_pairs)
        if self._by_likelihood:  # both parts are rarer now, so all their other pairs score higher
            self._index(new_pairs)
            for part in (left, right):
                self._pairs_with[part] = set(filter(counts.get, self._pairs_with[part]))
            self._by_likelihood.raise_scores(
                new_pairs | self._pairs_with[left] | self._pairs_with[right]
            )

    def _replace(self, pair: str, merged: str) -> tuple[list[int], _WordIndexes, _WordIndexes]:
        """Returns the word of each replacement, and those grouped by the token before and after."""
        words, merged_in = self._words, []
        before: _WordIndexes = defaultdict(list)
        after: _WordIndexes = defaultdict(list)
        for index in set(self._words_with.pop(pair)):
            if pair in words[index]:
                parts = words[index].split(pair)
                words[index] = merged.join(parts)
                previous, last = parts[0][-1:], len(parts) - 1
                for at in range(1, last + 1):
                    merged_in.append(index)
                    if previous:
                        before[previous].append(index)
                    if parts[at] or at < last:
                        after[(parts[at] or pair)[0]].append(index)
                    previous = parts[at][-1:] or merged
        return merged_in, before, after

    def _occurrences(self, indexes: Iterable[int]) -> int:
        return sum(map(self._frequencies.__getitem__, indexes))

    def _index(self, pairs: Iterable[str]) -> None:
        for pair in pairs:
            for symbol in pair:
                self._pairs_with[symbol].add(pair)

    def _likelihood(self, pair: str) -> float:
        count, tokens = self._pair_counts[pair], self._token_counts
        return count and count / (tokens[pair[0]] * tokens[pair[1]])

    def _as_pair(self, pair: str) -> Pair:
        left, right, names, tokens = pair[0], pair[1], self.vocabulary, self._token_counts
        count = self._pair_counts[pair]
        return Pair(names[ord(left)], names[ord(right)], count, tokens[left], tokens[right])


class _Ranking:
    """A heap of pairs. A score that rises must be pushed; one that fell is corrected on pop."""

    def __init__(self, score: Callable[[str], float], pairs: Iterable[str]) -> None:
        self._score = score
        self._rebuild(pairs)

    def top(self, wanted: int) -> list[str]:
        found: dict[str, float] = {}
        while self._heap and len(found) < wanted:
            negated, pair = heappop(self._heap)
            if (score := self._score(pair)) == -negated:
                found[pair] = negated
            elif 0 < score < -negated:
                heappush(self._heap, (-score, pair))
        for pair, negated in found.items():
            heappush(self._heap, (negated, pair))
        return list(found)

    def raise_scores(self, pairs: Iterable[str]) -> None:
        for pair in pairs:
            if score := self._score(pair):
                heappush(self._heap, (-score, pair))
        if len(self._heap) > self._max_length:
            self._rebuild({pair for _, pair in self._heap})

    def _rebuild(self, pairs: Iterable[str]) -> None:
        self._heap = [(-score, pair) for pair in pairs if (score := self._score(pair))]
        heapify(self._heap)
        self._max_length = 8 * len(self._heap)  # outdated items would otherwise fill the memory
