"""Trains a Unigram: starts with too many pieces, and removes those that the corpus needs least.

The seed holds every character, and substrings that repeat. Each round then has two parts:

1. EM. Expectation counts each piece over all segmentations of each word, weighted by how probable
   they are. Maximization makes those counts the new probabilities. The likelihood cannot fall.
2. Pruning. A piece's loss is how far the log-likelihood would fall if other pieces had to spell
   it. The pieces with the lowest loss go. Characters stay, so every word can still be spelled.

The seed of `low low lot` has six longer pieces. If only one may stay, it is `▁low`:

>>> from tokenloupe.engine.jobs import finish
>>> training = finish(train(["low low lot"], vocab_size=7))
>>> [piece for piece in training.steps[0].probabilities if len(piece) > 1]
['▁lo', '▁low', '▁l', 'lo', 'low', 'ow']
>>> training.tokenizer().encode("low lot").tokens
['▁low', '▁', 'l', 'o', 't']
"""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import compress
from math import inf, log, prod
from typing import Literal, NamedTuple

from tokenloupe.engine.jobs import Job, Progress
from tokenloupe.engine.text.alignment import Span
from tokenloupe.engine.tokenizer import Tokenizer
from tokenloupe.engine.training.words import (
    MARKED_WORDS,
    UNKNOWN,
    check_vocab_size,
    count_words,
    make_tokenizer,
)

MadeBy = Literal["seed", "em", "pruning"]

EM_STEPS = 2  # in each round
KEPT_SHARE = 0.75  # of the entries, by each pruning
MAX_PIECE_LENGTH = 16
MAX_WORD_LENGTH = 32  # a longer word is trained on in parts, or its probability could underflow
MIN_COUNT = 0.01  # of a piece as a round starts, so that EM can bring an unused one back into use


class Loss(NamedTuple):
    piece: str
    loss: float
    replacement: Sequence[str]  # its best segmentation into other pieces


class UnigramStep(NamedTuple):
    """The model after seeding, one step of EM, or pruning."""

    made_by: MadeBy
    round: int  # from 1
    probabilities: Mapping[str, float]
    expected_counts: Mapping[str, float]  # under these probabilities
    log_likelihood: float  # of the corpus
    losses: Sequence[Loss] = ()  # if pruning comes next; the lowest first

    @property
    def entries(self) -> int:
        return len(self.probabilities) + 1  # with <unk>


@dataclass(frozen=True, eq=False)
class UnigramTraining:
    steps: Sequence[UnigramStep]

    def tokenizer(self, step: int = -1) -> Tokenizer:
        """Returns the tokenizer as it was at this step, with the most probable piece first."""
        ranked = Counter(self.steps[step].probabilities).most_common()
        # With few digits, every JSON parser reads the same number, and so breaks ties alike.
        vocab = [[UNKNOWN, 0.0], *([piece, round(log(p), 6)] for piece, p in ranked)]
        return make_tokenizer(MARKED_WORDS, {"type": "Unigram", "unk_id": 0, "vocab": vocab})


@dataclass(slots=True, eq=False)
class _Piece:
    probability: float = 0.0
    count: float = 0.0


class _Lattice(NamedTuple):
    """Every place in a word where a piece fits, in order of start."""

    length: int
    frequency: int
    spans: Sequence[Span]
    pieces: Sequence[_Piece]


def train(
    rows: Sequence[str], vocab_size: int, *, seed: Mapping[str, float] | None = None
) -> Job[UnigramTraining]:
    """Prunes down to `vocab_size` entries. A corpus with few repeats may give fewer.

    `seed` holds pieces and their counts, to continue from an earlier training on these rows.
    """
    words = _in_parts((yield from count_words(rows, MARKED_WORDS)))
    check_vocab_size(vocab_size, len(set("".join(words))) + 1, "Unigram")
    counts = seed or (yield from _seed(words, vocab_size))
    corpus = _Corpus(words, counts)

    steps: list[UnigramStep] = []
    sizes = _round_sizes(len(counts) + 1, vocab_size)
    for number, next_size in enumerate([*sizes[1:], None], 1):
        counts = {piece: max(count, MIN_COUNT) for piece, count in counts.items()}
        made_by: MadeBy = "pruning" if steps else "seed"
        for _ in range(EM_STEPS + 1):
            yield Progress("Training Unigram", len(steps), len(sizes) * (EM_STEPS + 1))
            probabilities = _maximize(counts)
            counts, log_likelihood = corpus.expect(probabilities)
            steps.append(UnigramStep(made_by, number, probabilities, counts, log_likelihood))
            made_by = "em"
        if next_size:
            losses = sorted(_losses(counts), key=lambda each: each.loss)
            steps[-1] = steps[-1]._replace(losses=losses)
            counts = _prune(counts, losses[: steps[-1].entries - next_size])
            corpus.keep(counts)
    return UnigramTraining(steps)


def segmentations(word: str, probabilities: Mapping[str, float]) -> list[tuple[list[str], float]]:
    """Lists each segmentation of a short word, with its share of the word's count.

    Expectation adds up these shares. `_Corpus.expect` gets the same sums without the list.
    """

    def splits(rest: str) -> list[list[str]]:
        starts = (rest[:end] for end in range(len(rest), 0, -1) if rest[:end] in probabilities)
        return [[p, *tail] for p in starts for tail in splits(rest[len(p) :])] if rest else [[]]

    found = [(split, prod(probabilities[piece] for piece in split)) for split in splits(word)]
    total = sum(probability for _, probability in found)
    return [(split, probability / total) for split, probability in found if probability]


def _seed(words: Mapping[str, int], vocab_size: int) -> Job[Mapping[str, float]]:
    """Counts the characters, and the most frequent of the substrings that repeat."""
    counts: defaultdict[str, int] = defaultdict(int)
    for done, (word, frequency) in enumerate(words.items()):
        for start, end in _spans(len(word)):
            counts[word[start:end]] += frequency
        if done % 2000 == 0:
            yield Progress("Seeding Unigram", done, len(words))
    characters = [piece for piece in counts if len(piece) == 1]
    repeated = [p for p, count in counts.items() if count > 1 and len(p) > 1 and p != UNKNOWN]
    # A substring that occurs only inside one longer substring is needed least, so it ranks last.
    inner = {part for p in repeated for part in (p[1:], p[:-1]) if counts[part] == counts[p]}
    repeated.sort(key=lambda piece: (piece in inner, -counts[piece]))
    pieces = [*characters, *repeated]
    # Enough for pruning to have a choice. With more, EM favors rare whole words over their parts.
    least, most = vocab_size + min(vocab_size, 100), 2 * vocab_size + 200
    size = min(max(len(pieces) - len(inner), least), most)
    return {piece: counts[piece] for piece in pieces[: size - 1]}


class _Corpus:
    """The lattice of each word. Lattices share their `_Piece`s, which spares a look-up per edge."""

    def __init__(self, words: Mapping[str, int], pieces: Iterable[str]) -> None:
        self._pieces = {text: _Piece() for text in pieces}
        self._lattices: list[_Lattice] = []
        for word, frequency in words.items():
            spans = _spans(len(word))
            found = [self._pieces.get(word[start:end]) for start, end in spans]
            edges = tuple(compress(spans, found)), tuple(filter(None, found))
            self._lattices.append(_Lattice(len(word), frequency, *edges))

    def expect(self, probabilities: Mapping[str, float]) -> tuple[dict[str, float], float]:
        """Returns each piece's expected count, and the log-likelihood, by forward-backward."""
        for text, piece in self._pieces.items():
            piece.probability, piece.count = probabilities[text], 0.0
        log_likelihood = 0.0
        for length, frequency, spans, pieces in self._lattices:
            # forward[i] is the probability of the first i characters, over all their segmentations.
            forward = [1.0] + [0.0] * length
            for (start, end), piece in zip(spans, pieces, strict=True):
                forward[end] += forward[start] * piece.probability
            log_likelihood += frequency * log(forward[length])
            # backward[i] is that of the rest, scaled so that all segmentations sum to `frequency`.
            backward = [0.0] * length + [frequency / forward[length]]
            for (start, end), piece in zip(spans[::-1], pieces[::-1], strict=True):
                onward = piece.probability * backward[end]
                backward[start] += onward
                piece.count += forward[start] * onward
        return {text: piece.count for text, piece in self._pieces.items()}, log_likelihood

    def keep(self, texts: Iterable[str]) -> None:
        """Removes the edges of all other pieces."""
        self._pieces = {text: self._pieces[text] for text in texts}
        is_kept = set(self._pieces.values()).__contains__
        for at, (length, frequency, spans, pieces) in enumerate(self._lattices):
            kept = list(map(is_kept, pieces))
            edges = tuple(compress(spans, kept)), tuple(compress(pieces, kept))
            self._lattices[at] = _Lattice(length, frequency, *edges)


def _maximize(counts: Mapping[str, float]) -> dict[str, float]:
    """Returns each piece's share of the counts. No share is 0, which has no logarithm."""
    total = sum(counts.values())
    return {piece: count / total or sys.float_info.min for piece, count in counts.items()}


def _losses(counts: Mapping[str, float]) -> list[Loss]:
    """Estimates each longer piece's loss, supposing that its replacement takes over its count."""
    total = sum(counts.values())
    scores = {piece: log(p) for piece, p in _maximize(counts).items()}

    @cache
    def best_split(text: str) -> tuple[float, tuple[str, ...]]:
        """Returns the best segmentation into two or more pieces, and its score, by Viterbi."""
        best: tuple[float, tuple[str, ...]] = (-inf, ())
        for at in range(1, len(text)):
            if (last := text[at:]) in scores:
                score, pieces = best_path(text[:at])
                if score + scores[last] > best[0]:
                    best = (score + scores[last], (*pieces, last))
        return best

    @cache
    def best_path(text: str) -> tuple[float, tuple[str, ...]]:
        return max((scores.get(text, -inf), (text,)), best_split(text))

    losses = []
    for piece, count in counts.items():
        if len(piece) > 1:
            _, replacement = best_split(piece)
            log_total = log(total + count * (len(replacement) - 1))
            without = sum(log(max(counts[p] + count, MIN_COUNT)) - log_total for p in replacement)
            losses.append(Loss(piece, count * (scores[piece] - without), replacement))
    return losses


def _prune(counts: Mapping[str, float], removed: Sequence[Loss]) -> dict[str, float]:
    """Removes pieces, and gives their counts to their replacements."""
    kept = dict(counts)
    # The longest go first, since a replacement may be about to go too.
    for piece, _, replacement in sorted(removed, key=lambda each: -len(each.piece)):
        count = kept.pop(piece)
        for each in replacement:
            kept[each] += count
    return kept


def _round_sizes(seed_size: int, vocab_size: int) -> list[int]:
    sizes = [seed_size]
    while sizes[-1] > vocab_size:
        sizes.append(max(vocab_size, int(sizes[-1] * KEPT_SHARE)))
    return sizes


def _in_parts(words: Mapping[str, int]) -> Counter[str]:
    parts: Counter[str] = Counter()
    for word, frequency in words.items():
        for start in range(0, len(word), MAX_WORD_LENGTH):
            parts[word[start : start + MAX_WORD_LENGTH]] += frequency
    return parts


@cache
def _spans(length: int) -> list[Span]:
    return [
        (start, end)
        for start in range(length)
        for end in range(start + 1, min(start + MAX_PIECE_LENGTH, length) + 1)
    ]
