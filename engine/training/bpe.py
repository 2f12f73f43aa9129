"""Trains a BPE: counts every adjacent pair, merges the most frequent, and repeats.

In `low low lot` the pair `l o` occurs three times and `o w` twice, so `lo` is the first new token.
Each word starts with `▁`, which is merged like any other character.

>>> from tokenloupe.engine.jobs import finish
>>> training = finish(train(["low low lot"], max_merges=3))
>>> training.vocabulary
['<unk>', 'l', 'o', 't', 'w', '▁', 'lo', '▁lo', '▁low']
>>> training.tokenizer().encode("low lot").tokens
['▁low', '▁lo', 't']
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from tokenloupe.engine.jobs import Job, Progress
from tokenloupe.engine.text.byte_alphabet import BYTE_OF
from tokenloupe.engine.tokenizer import Tokenizer
from tokenloupe.engine.training.pairs import MergeStep, Pairs
from tokenloupe.engine.training.words import (
    BYTE_WORDS,
    MARKED_WORDS,
    MAX_VOCAB_SIZE,
    UNKNOWN,
    check_vocab_size,
    count_words,
    make_tokenizer,
)

Alphabet = Literal["characters", "bytes"]


@dataclass(frozen=True, eq=False)
class BpeTraining:
    alphabet: Alphabet
    vocabulary: Sequence[str]  # by ID
    steps: Sequence[MergeStep]  # one for each merge, and a last one that merges nothing

    def tokenizer(self, step: int = -1) -> Tokenizer:
        """Returns the tokenizer as it was after this many merges."""
        in_bytes, entries = self.alphabet == "bytes", self.vocabulary[: self.steps[step].entries]
        model = {
            "type": "BPE",
            "unk_token": None if in_bytes else UNKNOWN,
            "vocab": {token: number for number, token in enumerate(entries)},
            "merges": [list(each.candidates[0][:2]) for each in self.steps[:step]],
        }
        return make_tokenizer(BYTE_WORDS if in_bytes else MARKED_WORDS, model)


def train(
    rows: Sequence[str],
    vocab_size: int = MAX_VOCAB_SIZE,
    *,
    alphabet: Alphabet = "characters",
    max_merges: int = MAX_VOCAB_SIZE,
    recorded: int = 1,
) -> Job[BpeTraining]:
    """Merges until either limit is reached, or every word has become one token.

    Each step keeps its `recorded` best pairs.
    """
    in_bytes = alphabet == "bytes"
    words = yield from count_words(rows, BYTE_WORDS if in_bytes else MARKED_WORDS)
    initial = sorted(BYTE_OF) if in_bytes else [UNKNOWN, *sorted(set("".join(words)))]
    check_vocab_size(vocab_size, len(initial), "BPE")
    pairs = Pairs(initial, words.items())

    steps: list[MergeStep] = []
    while True:
        candidates, entries = pairs.most_frequent(recorded), len(pairs.vocabulary)
        steps.append(MergeStep(candidates, candidates, entries, pairs.token_count))
        if not candidates or entries >= vocab_size or len(steps) > max_merges:
            return BpeTraining(alphabet, pairs.vocabulary, steps)
        best = candidates[0]
        pairs.merge(best, best.left + best.right)
        yield Progress("Training BPE", len(steps), min(max_merges, vocab_size - len(initial)))
