"""Comparing from counts keeps to the limits, as comparing from traces does."""

import json

from support import configs as c
from tokenloupe.engine import Tokenizer
from tokenloupe.engine.comparison import compare_corpus
from tokenloupe.engine.comparison.on_corpus import counted_rows
from tokenloupe.engine.comparison.on_corpus.compare_rows import traced_result
from tokenloupe.engine.jobs import finish
from tokenloupe.engine.limits import lowered_growth


def load(letters, **components):
    return Tokenizer.from_str(json.dumps(c.config(c.bpe(letters), **components)))


def test_a_row_whose_positions_reach_a_limit_gets_the_verdict_of_a_trace():
    doubling = c.typed("Replace", pattern={"Regex": "a"}, content="bb")
    a, b = (load(letters, normalizer=doubling) for letters in ("ab", "ba"))
    with lowered_growth(150):
        [row] = finish(compare_corpus(a, b, ["a" * 100])).rows
        assert row.verdict == traced_result(a, b, row.text).verdict == "both_fail"


def test_frames_are_cached_up_to_a_number_of_tokens(monkeypatch):
    monkeypatch.setattr(counted_rows, "MAX_CACHED_TOKENS", 100)
    side, lengths = counted_rows.CountedSide(load("a")), [200, *range(20, 60)]
    rows = side.count(["a" * length for length in lengths], [1] * len(lengths))
    assert [len(row.frame.order) for row in rows] == lengths
    assert 0 < sum(len(frame.order) for frame in side._frame.cache.values()) <= 100
