"""Comparing two tokenizers' files."""

import json

import pytest

from support import configs as c
from tokenloupe.engine import ModelFolder, Tokenizer
from tokenloupe.engine.comparison import compare_configs
from tokenloupe.engine.jobs import finish

BPE = c.bpe("abc", ["a b", "ab c"])
BERT = c.typed("BertNormalizer", clean_text=True, handle_chinese_chars=True, lowercase=True)


def compared(a, b, *beside):
    sides = (
        Tokenizer.from_str(each if isinstance(each, str) else json.dumps(each)) for each in (a, b)
    )
    a, b = sides
    configs = (None if each is None else json.dumps(each).encode() for each in beside)
    folders = (ModelFolder.open(t).with_config(c) for t, c in zip((a, b), configs, strict=False))
    return finish(compare_configs(a, b, *folders))


def sequence(*members):
    return c.typed("Sequence", normalizers=list(members))


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ({}, {"model": BPE | {"merges": ["#version: 0.2", "a b", "ab c"]}}),
        ({}, {"model": BPE | {"merges": ["ab c", "a b", "ab c"]}}),
        ({}, {"model": BPE | {"fuse_unk": False, "end_of_word_suffix": "", "dropout": 0.0}}),
        ({}, {"model": {"merges": BPE["merges"], "vocab": dict(reversed(BPE["vocab"].items()))}}),
        ({}, {"normalizer": sequence(), "added_tokens": [], "padding": None}),
        ({"normalizer": BERT}, {"normalizer": sequence(sequence(BERT | {"strip_accents": True}))}),
        ({"decoder": c.byte_level()}, {"decoder": c.byte_level(True, False)}),
        ({"added_tokens": [c.added("x")]}, {"added_tokens": [c.added("x") | {"id": 77}]}),
        ({"added_tokens": [*map(c.added, "ab")]}, {"added_tokens": [*map(c.added, "ba")]}),
        (
            {"pre_tokenizer": c.typed("Metaspace", replacement="▁", add_prefix_space=True)},
            {"pre_tokenizer": c.metaspace(split=True)},
        ),
        ({"pre_tokenizer": c.metaspace()}, {"pre_tokenizer": c.metaspace(), "version": "2.0"}),
    ],
)
def test_spellings_do_not_count(a, b):
    found = compared(c.config(BPE) | a, c.config(BPE) | b)
    assert (found.same, found.stand_in, found.settings, found.added_tokens) == (True, "yes", (), ())


def test_scores_count_by_their_value():
    a = json.dumps(c.config(c.unigram({"a": -1.5})))
    assert compared(a, a.replace("-1.5", "-15e-1")).same
    [found] = compared(a, a.replace("-1.5", "-1.6")).settings
    assert found.summary == "Vocabulary: 1 entry with another score."


def test_settings_point_into_both_files():
    a = c.config(BPE, normalizer=sequence(c.typed("NFC"), BERT, c.replace("a", "b")))
    b = c.config(BPE | {"ignore_merges": True}, normalizer=BERT | {"clean_text": False})
    assert [(d.change, d.pointer_a, d.pointer_b, d.value_b) for d in compared(a, b).settings] == [
        ("only_a", "/normalizer/normalizers/0", None, None),
        ("changed", "/normalizer/normalizers/1/clean_text", "/normalizer/clean_text", "false"),
        ("only_a", "/normalizer/normalizers/2", None, None),
        ("only_b", None, "/model/ignore_merges", "true"),
    ]


def test_members_of_the_same_types_are_matched_by_position():
    a, b = (
        c.config(BPE, normalizer=sequence(*(c.replace("a", content) for content in contents)))
        for contents in ("xy", "zx")
    )
    pointers = [d.pointer for d in compared(a, b).settings]
    assert pointers == [f"/normalizer/normalizers/{at}/content" for at in (0, 1)]


def test_no_decoder_is_not_an_empty_sequence():
    [found] = compared(c.config(), c.config(decoder=c.typed("Sequence", decoders=[]))).settings
    assert found.summary == "A has no decoder where B has an empty Sequence."


def test_a_pattern_counts_with_its_syntax():
    a, b = (
        c.layout_2(BPE, pre_tokenizer=c.typed("Split", pattern=c.pattern("re:a$", syntax)))
        for syntax in ("oniguruma", "fancy_regex")
    )
    assert [d.pointer for d in compared(a, b).settings] == ["/pre_tokenizer/pattern/Regex/syntax"]


def test_a_decoder_keeps_its_pad_token_in_layout_2():
    ctc = c.typed("CTC", pad_token="a", word_delimiter_token="|", cleanup=True)
    a, b = (c.layout_2(BPE, decoder=ctc | {"pad_token": token}) for token in "ab")
    assert [d.pointer for d in compared(a, b).settings] == ["/decoder/pad_token"]


def test_added_tokens_and_their_order():
    a = c.config(BPE, added_tokens=[c.added("x"), c.added("y"), c.added("gone")])
    found = compared(a, c.config(BPE, added_tokens=[c.added("y", lstrip=True), c.added("x")]))
    assert [(d.change, d.pointer) for d in found.added_tokens] == [
        ("changed", "/added_tokens/1/lstrip"),
        ("only_a", "/added_tokens/2"),
        ("moved", "/added_tokens"),
    ]
    assert [(e.text, e.id_a, e.id_b) for e in found.vocabulary.other_id] == [
        ("x", 5, 6),
        ("y", 6, 5),
    ]
    assert found.stand_in == "no"


def test_merges_added_removed_and_reordered():
    model = c.bpe("abcd", ["a b", "b c", "c d", "d a", "a a", "b b"])
    a, b = (
        model | {"merges": model["merges"][:5]},
        model | {"merges": ["d a", "a b", "b c", "c d", "b b"]},
    )
    merges = compared(c.config(a), c.config(b)).merges
    assert (merges.shared, merges.moved) == (4, [("d", "a", 3, 0)])
    assert (merges.only_a, merges.only_b) == ([("a", "a", 4, None)], [("b", "b", None, 4)])


def test_vocabularies_are_matched_across_spellings():
    in_bytes = c.config(c.bpe(["Ġ", "a", "Ã", "©"], ["Ġ a", "Ã ©"]), pre_tokenizer=c.byte_level())
    marked = c.config(c.bpe(["<0x61>", "<0xC3>", "é", "a", "▁"], ["▁ a"], byte_fallback=True))
    found = compared(in_bytes, marked)
    pairs = {(e.token_a, e.token_b) for e in (*found.vocabulary.shared, *found.vocabulary.other_id)}
    assert pairs == {("Ġ", "▁"), ("a", "a"), ("Ġa", "▁a"), ("Ã©", "é"), ("Ã", "<0xC3>")}
    assert [e.token_b for e in found.vocabulary.only_b] == ["<0x61>"]
    assert (found.merges.shared, found.merges.only_b) == (1, [])
    pieces = compared(in_bytes, c.config(c.wordpiece(["a", "##a", "##é"]))).vocabulary
    pairs = {(e.token_a, e.token_b) for e in (*pieces.shared, *pieces.other_id)}
    assert pairs == {("Ġa", "a"), ("a", "##a"), ("Ã©", "##é")}


@pytest.mark.parametrize(
    ("change", "verdict", "words"),
    [
        ({"normalizer": BERT}, "same_ids", "may still get other IDs"),
        ({"model": c.bpe("abc", ["a b"])}, "same_ids", "lacks 1 token"),
        ({"added_tokens": [c.added("x")]}, "new_ids", "at least 6 rows"),
        ({"model": c.bpe("bac", ["a b", "ab c"])}, "no", "2 tokens have another ID"),
        ({"model": c.bpe("abc", ["a b", "c c"])}, "no", "means something else"),
    ],
)
def test_whether_b_can_stand_in(change, verdict, words):
    found = compared(c.config(BPE), c.config(BPE) | change)
    assert found.stand_in == verdict
    assert words in found.stand_in_summary


def test_tokenizer_config_counts_only_if_both_have_one():
    ours = {
        "model_max_length": 8,
        "eos_token": "</s>",
        "name_or_path": "x",
        "deep": {"a": 1, "b": 2},
    }
    theirs = {
        "model_max_length": 9,
        "eos_token": {"content": "</s>"},
        "pad_token": None,
        "deep": {"b": 2},
    }
    found = compared(c.config(), c.config(), ours, theirs)
    assert not found.same
    assert [each.summary for each in found.tokenizer_config] == [
        "model_max_length is 8 in A and 9 in B.",
        "deep/a is 1 in A and not set in B.",
    ]
    found = compared(c.config(), c.config(), ours, None)
    assert (found.same, found.tokenizer_config) == (True, None)
    assert "Only tokenizer.json was compared" in found.summary
