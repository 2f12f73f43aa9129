"""Trains a WordPiece: merges pairs as BPE does, but scores them differently and keeps no merges.

The likelihood score is a pair's count over the product of its parts' counts. It prefers parts that
are seldom seen apart. In `low low lot ox` the pair `l ##o` scores 3 / (3 × 3), and `o ##x` scores
1 / (1 × 1), so `ox` comes first. The trainer of `tokenizers` uses plain counts, and takes `lo`.

>>> from tokenloupe.engine.jobs import finish
>>> finish(train(["low low lot ox"], score="likelihood", max_merges=1)).vocabulary[-1]
'ox'
>>> training = finish(train(["low low lot ox"], score="count", max_merges=1))
>>> training.tokenizer().encode("lot ox").tokens
['lo', '##t', 'o', '##x']
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from tokenloupe.engine.jobs import Job, Progress
from tokenloupe.engine.schema.document import Json
from tokenloupe.engine.tokenizer import Tokenizer
from tokenloupe.engine.training.pairs import MergeStep, Pair, Pairs
from tokenloupe.engine.training.words import (
    MAX_VOCAB_SIZE,
    PLAIN_WORDS,
    UNKNOWN,
    check_vocab_size,
    count_words,
    make_tokenizer,
)
from tokenloupe.engine.wording import count

Score = Literal["likelihood", "count"]

PREFIX = "##"  # marks a token that continues a word
MAX_WORD_LENGTH = 100  # the library's default; a longer word encodes as unknown


@dataclass(frozen=True, eq=False)
class WordPieceTraining:
    score: Score
    vocabulary: Sequence[str]  # by ID
    steps: Sequence[MergeStep]  # one for each merge, and a last one that merges nothing
    long_words: int  # how many words of the corpus are over MAX_WORD_LENGTH

    @property
    def notes(self) -> list[str]:
        if not self.long_words:
            return []
        return [
            f"The corpus has {count(self.long_words, 'word')} of over {MAX_WORD_LENGTH} "
            f"characters. WordPiece encodes such a word as {UNKNOWN}."
        ]

    def tokenizer(self, step: int = -1) -> Tokenizer:
        """Returns the tokenizer as it was after this many merges.

        It encodes by longest match, so it may split a word differently than the merges did.
        """
        model = {"type": "WordPiece", "max_input_chars_per_word": MAX_WORD_LENGTH}
        return make_tokenizer(PLAIN_WORDS, model | self._model(step))

    def as_bpe(self, step: int) -> Tokenizer:
        """Returns a BPE that replays the merges, and so splits words as the trainer has them."""
        merges = [each.candidates[0][:2] for each in self.steps[:step]]
        model = {**self._model(step), "type": "BPE", "merges": merges}
        return make_tokenizer(PLAIN_WORDS, model)

    def _model(self, step: int) -> Json:
        entries = self.vocabulary[: self.steps[step].entries]
        return {
            "unk_token": UNKNOWN,
            "continuing_subword_prefix": PREFIX,
            "vocab": {token: number for number, token in enumerate(entries)},
        }


def train(
    rows: Sequence[str],
    vocab_size: int = MAX_VOCAB_SIZE,
    *,
    score: Score = "count",
    max_merges: int = MAX_VOCAB_SIZE,
    recorded: int = 1,
) -> Job[WordPieceTraining]:
    """Merges until either limit is reached, or every word has become one token.

    Each step keeps its `recorded` best pairs.
    """
    words = yield from count_words(rows, PLAIN_WORDS)
    long_words = sum(times for word, times in words.items() if len(word) > MAX_WORD_LENGTH)
    continuing = {each: PREFIX + each for each in sorted(set("".join(w[1:] for w in words)))}
    initial = [UNKNOWN, *sorted(set("".join(words))), *continuing.values()]
    check_vocab_size(vocab_size, len(initial), "WordPiece")
    spelled = (([word[0], *map(continuing.__getitem__, word[1:])], n) for word, n in words.items())
    pairs = Pairs(initial, spelled)

    steps: list[MergeStep] = []
    while True:
        most_frequent, entries = pairs.most_frequent(recorded), len(pairs.vocabulary)
        candidates = pairs.most_likely(recorded) if score == "likelihood" else most_frequent
        steps.append(MergeStep(candidates, most_frequent, entries, pairs.token_count))
        if not candidates or entries >= vocab_size or len(steps) > max_merges:
            return WordPieceTraining(score, pairs.vocabulary, steps, long_words)
        pairs.merge(candidates[0], joined(candidates[0]))
        yield Progress("Training WordPiece", len(steps), min(max_merges, vocab_size - len(initial)))


def joined(pair: Pair) -> str:
    return pair.left + pair.right.removeprefix(PREFIX)
