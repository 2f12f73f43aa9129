"""The replay of Viterbi's search, held to the model's own result on each prefix."""

import json
import random

from support import configs as c
from tokenloupe.engine import Tokenizer


def test_each_position_has_the_best_path_of_the_text_up_to_it():
    chance = random.Random(0)
    for _ in range(30):
        pieces = {"".join(chance.choices("ab", k=chance.randint(1, 4))) for _ in range(12)}
        # Whole scores make ties common, and `c` is unknown.
        vocab = [["<unk>", 0.0], *([p, -float(chance.randint(1, 4))] for p in sorted(pieces))]
        model = {"type": "Unigram", "unk_id": 0, "vocab": vocab}
        tokenizer = Tokenizer.from_str(json.dumps(c.config(model)))
        text = "".join(chance.choices("aaabbbc", k=9))
        positions = list(tokenizer.trace(text).explain(0).positions())
        assert len(positions) == len(text)
        for end, (totals, winner) in enumerate(positions, 1):
            prefix = tokenizer.trace(text[:end]).explain(0)
            assert (winner, totals[winner]) == (prefix.best.edges[-1], prefix.best.score)
            assert set(totals) == {edge for edge in prefix.edges if edge.end == end}
