"""On odd configs, the fast paths keep to the results and the limits of a tracked run."""

import json
import tracemalloc

import pytest
import tokenizers

from tokenloupe.engine import Tokenizer, TokenizerError
from tokenloupe.engine.corpus.counting import RowCounter
from tokenloupe.engine.limits import lowered_growth
from tokenloupe.engine.stages.models.vocabulary import Vocabulary
from tokenloupe.engine.stages.models.wordpiece import WordPiece
from tokenloupe.engine.text.changes import TextEdit
from tokenloupe.engine.text.patterns import matching
from tokenloupe.engine.text.untracked.pieces import UntrackedPieces

FLAGS = dict.fromkeys(["single_word", "lstrip", "rstrip", "special"], False)
BPE = {"type": "BPE", "vocab": {"a": 0, "b": 1, "▁": 2, "<": 3, " ": 4}, "merges": []}


def load(**config):
    return Tokenizer.from_str(json.dumps({"model": BPE} | config))


def test_a_piece_after_an_added_token_can_still_have_offset_zero():
    strip = {"type": "Strip", "strip_left": False, "strip_right": True}
    steps = [{"type": "Prepend", "prepend": "<"}, strip]
    ours = load(
        normalizer={"type": "Sequence", "normalizers": steps},
        pre_tokenizer={"type": "Metaspace", "replacement": "▁", "prepend_scheme": "first"},
        added_tokens=[{"id": 5, "content": "\n", "normalized": True, **FLAGS}],
    )
    text = "ab" * 500
    expected = tokenizers.Tokenizer.from_str(ours.to_str()).encode(text).ids
    assert ours.trace(text).encoding.ids == expected
    assert (ours.encode(text).ids, RowCounter(ours).ids(text)) == (expected, expected)


def test_isolating_keeps_to_the_time_budget(monkeypatch):
    split = {"type": "Split", "pattern": {"Regex": "(?:a|aa)+b|."}, "behavior": "Isolated"}
    tokenizer, text = load(pre_tokenizer=split | {"invert": False}), "aab" * 400
    monkeypatch.setattr(matching, "BASE_SECONDS", 0)
    monkeypatch.setattr(matching, "SECONDS_PER_CHARACTER", 0)
    assert "took too long" in str(tokenizer.trace(text).error)
    with pytest.raises(TokenizerError, match="took too long"):
        tokenizer.encode(text)


def test_a_long_text_keeps_to_a_lowered_limit():
    tokenizer, text = load(normalizer={"type": "ByteLevel"}), "a東" * 1000
    tokenizer = tokenizer.patched([{"op": "add", "path": "/model/unk_token", "value": "<"}])
    with lowered_growth(3000):
        assert "limit" in str(tokenizer.trace(text).error)
        with pytest.raises(TokenizerError, match="limit"):
            tokenizer.encode(text)


def test_spans_that_cannot_be_computed_raise_the_public_error():
    replace = {"type": "Replace", "pattern": {"Regex": "a"}, "content": "bb"}
    encoding = load(normalizer=replace).encode("a" * 1000)
    with lowered_growth(1500), pytest.raises(TokenizerError):
        _ = encoding.spans


def test_growth_is_refused_before_every_edit_is_read():
    class Counted(str):
        reads = 0

        def __iter__(self):
            Counted.reads += 1
            return super().__iter__()

    content = Counted("b" * 1000)
    with pytest.raises(TokenizerError):
        UntrackedPieces(["a" * 1000]).rewrite(
            lambda _: [TextEdit(at, at + 1, content) for at in range(1000)]
        )
    assert Counted.reads < 100


def test_a_long_subword_prefix_needs_little_memory():
    model = WordPiece(Vocabulary({"a": 0}), "a", "#" * 3000, 100)
    tracemalloc.start()
    try:
        assert model.id_finder()("a") in ([0], None)  # None leaves the word to `tokenize`
        assert tracemalloc.get_traced_memory()[1] < 5_000_000
    finally:
        tracemalloc.stop()


def test_wordpiece_does_not_copy_the_rest_of_a_word_for_each_token():
    copied = []

    class Prefix(str):
        def __add__(self, rest):
            copied.append(len(rest))
            return str(self) + rest

    model = WordPiece(Vocabulary({"a": 0, "##a": 1}), "a", Prefix("##"), 10**6)
    model.id_finder()("a" * 5000)
    assert sum(copied) < 100_000
