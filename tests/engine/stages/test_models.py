"""The four models against the library, and their explanations against their own results."""

import json
import random
from itertools import pairwise

import pytest

from support import configs as c
from support.oracle import Both
from support.pipelines import BYTE_TOKENS, Generator
from support.replay import assert_replays
from tokenloupe.engine import Tokenizer, TokenizerError
from tokenloupe.engine.schema.model_tables import score_as_the_library_reads

UNK = ["<unk>", "a", "b"]

CASES = [
    (c.bpe("ab", ["a b", "ab a"]), ["abab", "xab", "axb", "éab", "x"]),
    (c.bpe(["a", "b", "ab"], ["ab a", "a b"]), ["abab"]),
    (c.bpe("abc", ["a b", "b c", "a b"]), ["abc"]),
    (c.bpe("a", ["a a", "aa aa"]), ["a" * 11]),
    (c.bpe(UNK, ["<unk> a"], unk_token="<unk>"), ["xxa", "aéxb"]),
    (c.bpe(UNK, unk_token="<unk>", fuse_unk=True), ["xéaxx"]),
    (c.bpe([*UNK, "<0x79>"], unk_token="<unk>", byte_fallback=True), ["xya", "yxy"]),
    (c.bpe([*UNK, "<0x79>"], unk_token="<unk>", byte_fallback=True, fuse_unk=True), ["xyxa"]),
    (c.bpe([*UNK, *BYTE_TOKENS], ["<0xC3> <0xA9>"], byte_fallback=True), ["aé中b"]),
    (
        c.bpe(["a", "##b", *BYTE_TOKENS], byte_fallback=True, continuing_subword_prefix="##"),
        ["aéb"],
    ),
    (
        c.bpe(["a", "##a", "##b"], ["a ##b", "##a ##b"], continuing_subword_prefix="##"),
        ["abab", "b"],
    ),
    (c.bpe(["a", "b", "b</w>"], ["a b</w>"], end_of_word_suffix="</w>"), ["abab", "aba"]),
    (c.bpe(["a", "b", "aba"], ["a b"], ignore_merges=True), ["aba", "abab"]),
    (c.bpe("ab", ["a b"], dropout=1.0, ignore_merges=True), ["ab"]),
    (c.bpe("ab", ["a b"], dropout=0.0), ["ab"]),
    (c.wordpiece(["un", "##aff", "##able", "##c"]), ["unaffable", "unaffablex", "##c", "x"]),
    (c.wordpiece(["a", "ab", "##bc"]), ["abc"]),
    (c.wordpiece(["é", "##é"], longest=3), ["ééé", "éééé"]),
    (c.wordpiece(["a", "b"], prefix=""), ["abba"]),
    (c.wordlevel(["a", "é b"]), ["a", "é b", "aa"]),
    (c.unigram({"a": -1.0, "aa": -2.0}), ["aaa", "axxa", "x<unk>x"]),
    (c.unigram({"a": -1.0, "b": -1.0, "ab": -1.5, "bc": -30.0}), ["ab", "abc", "cb"]),
    (c.unigram({"a": -1.0} | dict.fromkeys(BYTE_TOKENS, 0.0), byte_fallback=True), ["aé中a<0x41>"]),
    (c.unigram({"a": -1.0, "<0x78>": 0.0}, byte_fallback=True), ["xax", "xya"]),
    (c.unigram({"a": -1.0}, unk_id=None), ["aa"]),
    (c.typed("Unigram", vocab=[["a", -1], ["b", -1], ["a", -2]], unk_id=1), ["abx"]),
]


@pytest.mark.parametrize(("model", "texts"), CASES, ids=[model["type"] for model, _ in CASES])
def test_model(model, texts):
    both = Both(c.config(model))
    for text in texts:
        both.assert_same(text)
        assert_replays(both.ours, text)


@pytest.mark.parametrize("kind", ["bpe", "wordpiece", "wordlevel", "unigram"])
@pytest.mark.mostly_slow
def test_the_work_shown_replays_to_the_tokens(kind):
    replayed = 0
    for seed in range(150):
        generator = Generator(random.Random(seed))
        model = getattr(generator, kind)()
        if kind == "bpe" and seed % 3 == 0:
            model["dropout"] = 0.3
        if kind == "unigram":
            model["unk_id"] = 0
        config = c.config(model, pre_tokenizer=c.typed("FixedLength", length=9))
        replayed += assert_replays(Tokenizer.from_str(json.dumps(config)), generator.text())
    assert replayed > 200


@pytest.mark.parametrize("kind", ["bpe", "wordpiece", "unigram"])
@pytest.mark.mostly_slow
def test_the_work_on_a_part_is_that_part_of_the_whole_work(kind):
    excerpts = 0
    for seed in range(60):
        generator = Generator(random.Random(seed))
        model = getattr(generator, kind)()
        model |= {"bpe": {"dropout": 0.3 * (seed % 2)}, "unigram": {"unk_id": 0}}.get(kind, {})
        alphabet = "abc" if kind == "wordpiece" else "aaabbbcé▁x"
        text = "".join(generator.chance.choices(alphabet, k=90))
        trace = Tokenizer.from_str(json.dumps(c.config(model))).trace(text)
        whole = trace.explain(0)
        for near in (0, 45, 89):
            part = trace.explain(0, near=near)
            assert part.start <= near < part.end
            assert part.tokens == tuple(t for t in whole.tokens if part.start <= t.start < part.end)
            if kind == "bpe":
                inside = [m for m in whole.merges if part.start <= m.result.start < part.end]
                assert [m.result for m in part.merges] == [m.result for m in inside]
            excerpts += part.end - part.start < len(text)
    assert excerpts > 30


def work(model, text):
    return Tokenizer.from_str(json.dumps(c.config(model))).trace(text).explain(0)


@pytest.mark.parametrize(
    ("model", "text", "stop"),
    [
        (c.bpe("ab", ["a b"]), "ab", "single"),
        (c.bpe("ab", ["a b"]), "aba", "no_merge"),
        (c.bpe("ab", ["a b"], ignore_merges=True), "ab", "whole"),
        (c.bpe("ab", ["a b"], dropout=1.0), "ab", "dropout"),
        (c.bpe("ab"), "x", "empty"),
    ],
)
def test_bpe_says_why_merging_stopped(model, text, stop):
    assert work(model, text).stop == stop


def test_wordpiece_shows_its_dead_end():
    result = work(c.wordpiece(["a", "ab", "##bc"]), "abc")
    assert [(a.text, a.id) for a in result.attempts] == [("abc", None), ("ab", 2), ("##c", None)]
    assert (result.dead_end, result.tokens[0].kind) == (2, "unknown")


def test_unigram_runners_up_come_in_order():
    result = work(c.unigram({"a": -1.0, "b": -1.0, "ab": -1.5, "ba": -1.75}), "aba")
    assert [path.score for path in (result.best, *result.runners_up)] == [-2.5, -2.75, -3.0]
    assert all(a.end == b.start for path in result.runners_up for a, b in pairwise(path.edges))


def test_a_token_is_not_unknown_for_its_spelling():
    assert work(c.wordlevel([]), "<unk>").tokens[0].kind == "vocabulary"


def test_dropout_is_repeatable_and_drops_some_merges():
    tokenizer = Tokenizer.from_str(json.dumps(c.config(c.bpe("ab", ["a b"], dropout=0.5))))
    lengths = [len(tokenizer.encode("ab" + "a" * n)) - n for n in range(60)]
    assert lengths == [len(tokenizer.encode("ab" + "a" * n)) - n for n in range(60)]
    assert 15 < lengths.count(1) < 45


@pytest.mark.parametrize(
    ("model", "text", "pointer"),
    [
        (c.bpe("a", unk_token="?"), "ax", "/model/unk_token"),
        (c.wordpiece(["a"]) | {"unk_token": "?"}, "x", "/model/unk_token"),
        (c.wordlevel(["a"]) | {"unk_token": "?"}, "x", "/model/unk_token"),
        (c.unigram({"a": -1.0, "bc": -1.0}, unk_id=None), "bc", "/model/unk_id"),
    ],
)
def test_a_missing_unknown_token_fails_only_when_needed(model, text, pointer):
    both = Both(c.config(model))
    both.assert_same("a")
    with pytest.raises(Exception, match=r"(?i)unk"):
        both.library.encode(text)
    with pytest.raises(TokenizerError) as caught:
        both.ours.encode(text)
    assert caught.value.pointer == pointer


def test_scores_are_rounded_as_the_library_rounds_them():
    chance = random.Random(0)
    written = [repr(-chance.random() * 20) for _ in range(500)]
    written += ["-1e-7", "2E+3", "-0.0", "-3", "-1.2345678901234567890123e-3", "1" * 25, "1e-320"]
    entries = ",".join(f'["t{n}", {score}]' for n, score in enumerate(written))
    both = Both(f'{{"model": {{"type": "Unigram", "vocab": [{entries}]}}}}')
    expected = [score for _, score in json.loads(both.library.to_str())["model"]["vocab"]]
    assert list(both.ours.pipeline.model.component.vocab.scores) == expected
    assert expected != list(map(float, written))


@pytest.mark.parametrize("written", ["-1e-0000000000005", "-1.5E+0000000000001", "-0.5", "-12.25"])
def test_a_score_reads_the_same_however_it_is_written(written):
    assert score_as_the_library_reads(written) == float(written)
