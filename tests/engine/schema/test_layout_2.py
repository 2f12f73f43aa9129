"""Layout 2.0 against `tokenizers` 1.0.0: what is new in it, and where that release differs."""

import json

import pytest

from support import configs as c
from support.laws import assert_trace_is_sound
from support.new_library import saved_as_layout_2
from support.oracle import BothNew, new_library_loads
from tokenloupe.engine import Tokenizer, TokenizerError
from tokenloupe.engine.text.byte_alphabet import BYTE_OF
from tokenloupe.render.pipeline.view import trace_view

BYTE_TOKENS = [f"<0x{byte:02X}>" for byte in range(256)]
STRIP = c.typed("Strip", strip_left=True, strip_right=True)
BERT = c.typed("BertProcessing", cls=["a", 1], sep=["b", 2])
DIGITS = c.typed("Digits")


def letters(**options):
    return c.bpe(["<unk>", *"abcfis12▁ -"], ["a b", "1 2"], **options)


def in_bytes(*more, **options):
    return c.bpe([*BYTE_OF, *more], ["a b"], byte_level=True, **options)


def marker(prepend="always", whitespace="only_space"):
    return c.typed("Metaspace", replacement="▁", prepend=prepend, whitespace_match=whitespace)


def members(*components):
    return c.typed("Sequence", pretokenizers=components)


def template(single, pair=({"seq": "A"}, {"seq": "B"})):
    return c.typed("TemplateProcessing", single=single, pair=pair)


def load(model=None, **components):
    return Tokenizer.from_str(json.dumps(c.layout_2(model or letters(), **components)))


CASES = {
    "only_space": ({"piece_normalizer": marker()}, "  a b ", "▁ ▁ a ▁ b ▁"),
    "any_unicode": ({"piece_normalizer": marker("always", "any_unicode")}, " \ta  ▁b ", "▁ a ▁ b"),
    "a blank stretch reaches WordLevel": (
        {"piece_normalizer": marker("never", "any_unicode"), "model": c.wordlevel("a")},
        " ",
        "<unk>",
    ),
    "first after Strip": ({"normalizer": STRIP, "piece_normalizer": marker("first")}, " a", "▁ a"),
    "first after an added token": (
        {
            "normalizer": c.typed("NFKC"),
            "added_tokens": [c.added("f", normalized=True)],
            "piece_normalizer": marker("first"),
        },
        "ﬁ",
        "f i",
    ),
    "PrefixSpace": (
        {"piece_normalizer": c.typed("PrefixSpace"), "model": in_bytes()},
        "abé",
        "Ġ ab Ã ©",
    ),
    "rstrip ends the search": (
        {"added_tokens": [c.added("<s>", rstrip=True), c.added(" c")]},
        "<s> c",
        "<s> c",
    ),
    "of two alike, the lower ID": (
        {
            "normalizer": c.typed("Lowercase"),
            "added_tokens": [c.added("A", normalized=True), c.added("a", normalized=True)],
        },
        "A",
        "a",
    ),
    "a rejected match hides nothing": (
        {"added_tokens": [c.added("abc", single_word=True), c.added("bc")]},
        "abcc",
        "a bc c",
    ),
    "a normalized special token": (
        {
            "normalizer": c.typed("Lowercase"),
            "added_tokens": [c.added("<S>", normalized=True, special=True)],
        },
        "<S>a",
        "<s> a",
    ),
    "the last flags count": (
        {"added_tokens": [c.added("x", special=True), c.added("x")]},
        "x",
        "x",
    ),
    "an empty string": ({"normalizer": c.replace("", "-")}, "1", "1"),
    "FixedLength 0": ({"pre_tokenizer": c.typed("FixedLength", length=0)}, "ab", "ab"),
    "bytes ignore the decoder": (
        {"model": in_bytes(), "decoder": c.typed("BPEDecoder", suffix="b")},
        " ab",
        "Ġ ab",
    ),
    "added tokens stay plain": (
        {"model": in_bytes(), "added_tokens": [c.added("<é>")]},
        "<é>",
        "<é>",
    ),
    "bytes need no fallback": (
        {"model": c.bpe(["a", *BYTE_TOKENS], byte_level=True, byte_fallback=True)},
        "a ",
        "a",
    ),
    "an entry outside the alphabet": ({"model": in_bytes("中", ignore_merges=True)}, "中", "ä¸Ń"),
    "no limit on words": ({"model": c.wordpiece(["a", "##a"], longest=None)}, "aa", "a ##a"),
    "no room but for specials": (
        {"post_processor": BERT, "truncation": c.truncation(1)},
        "c",
        "a b",
    ),
    "stride means nothing": ({"truncation": c.truncation(2, stride=9)}, "ccc", "c c"),
    "a type ID is one byte": (
        {"post_processor": template([{"ids": [1, 99], "type_id": 300}, {"seq": "A"}])},
        "c",
        None,
    ),
    "by type, not shape": (
        {"post_processor": BERT | {"trim_offsets": True, "add_prefix_space": True}},
        "c",
        "a c b",
    ),
    "an old Metaspace": ({"pre_tokenizer": c.metaspace()}, "a b", "▁ a ▁ b"),
    "an old ByteLevel": (
        {"model": c.bpe(BYTE_OF, ["1 2"]), "pre_tokenizer": members(c.typed("ByteLevel"), DIGITS)},
        "a 12²",
        "a Ġ 12 Â ²",
    ),
    "mixed merges": ({"model": letters() | {"merges": ["a b", ["1", "2"]]}}, "ab12", "ab 12"),
    "whole numbers as floats": ({"truncation": c.truncation(1.0)}, "cc", "c"),
    "roles": ({"role_to_token": {"bos": "nowhere"}}, "c", "c"),
}


@pytest.mark.parametrize(("parts", "text", "tokens"), CASES.values(), ids=CASES)
def test_it_runs_as_in_the_library(parts, text, tokens):
    both = BothNew(c.layout_2(**{"model": letters()} | parts))
    assert tokens in (None, " ".join(both.assert_same(text).tokens))
    both.assert_same(text, text)
    trace = assert_trace_is_sound(both.ours, (text, text))
    json.dumps(trace_view(trace))


REFUSED = {
    "/pre_tokenizer": {"pre_tokenizer": c.byte_level(), "model": c.wordlevel("a")},
    "/pre_tokenizer/pattern": {"pre_tokenizer": c.split("")},
    "/pre_tokenizer/pattern/Regex": {"pre_tokenizer": c.split("re:a")},
    "/pre_tokenizer/pretokenizers/1": {"pre_tokenizer": members(DIGITS, c.metaspace())},
    "/pre_tokenizer/pretokenizers/2": {
        "pre_tokenizer": members(DIGITS, c.byte_level(), c.split("a"))
    },
    "/pre_tokenizer/pretokenizers/0/pretokenizers/0": {
        "pre_tokenizer": members(members(c.byte_level()))
    },
    "/pre_tokenizer/pretokenizers/0/add_prefix_space": {
        "pre_tokenizer": members(c.byte_level(prefix=True), DIGITS)
    },
    "/model/dropout": {"model": letters(dropout=0.1)},
    "/model/unk_token": {"model": letters(unk_token="?")},
    "/model/byte_fallback": {"model": c.bpe(["a", *BYTE_TOKENS[1:]], byte_fallback=True)},
    "/model/merges/0": {"model": c.bpe(["a", "xb"], ["a xb"], continuing_subword_prefix="#")},
    "/post_processor": {"post_processor": c.typed("Sequence", processors=[])},
    "/post_processor/single": {"post_processor": template([{"ids": [1]}])},
    "/post_processor/pair": {"post_processor": c.template("A", "B A")},
    "/post_processor/processors/1": {
        "post_processor": c.typed("Sequence", processors=[c.template("A:2"), BERT])
    },
    "/normalizer": {"normalizer": {"prepend": "a"}},
    "/padding/pad_type_id": {"padding": c.padding() | {"pad_type_id": 256}},
    "/extra": {"extra": 1},
}


@pytest.mark.parametrize("pointer", REFUSED)
def test_what_the_library_refuses_opens_with_a_note_if_its_meaning_is_plain(pointer):
    config = c.layout_2(**{"model": letters()} | REFUSED[pointer])
    assert not new_library_loads(config)
    tokenizer = Tokenizer.from_str(json.dumps(config))
    assert [note.pointer for note in tokenizer.notes if note.is_refused] == [pointer]
    assert assert_trace_is_sound(tokenizer, ("a", "a")).encoding


@pytest.mark.parametrize(
    ("parts", "pointer", "words"),
    [
        ({"piece_normalizer": marker("First")}, "/piece_normalizer/prepend", 'mean "first"'),
        ({"piece_normalizer": c.typed("Sequence")}, "/piece_normalizer/type", "PrefixSpace"),
        ({"model": letters(byte_level=1)}, "/model/byte_level", "true or false"),
        ({"post_processor": template([{"seq": "C"}])}, "/post_processor/single/0/seq", '"A" or'),
        ({"post_processor": template([{"id": 1}])}, "/post_processor/single/0", '{"ids"'),
        ({"role_to_token": {"bos": 1}}, "/role_to_token/bos", "a string"),
        (
            {"pre_tokenizer": c.typed("Split", pattern=c.pattern("re:a", "fancy"))},
            "/pre_tokenizer/pattern/Regex/syntax",
            "fancy_regex",
        ),
        (
            {"pre_tokenizer": c.typed("Split", pattern=c.pattern("re:(", "fancy_regex"))},
            "/pre_tokenizer/pattern/Regex/pattern",
            "not valid",
        ),
    ],
)
def test_errors_point_into_the_file(parts, pointer, words):
    assert not new_library_loads(c.layout_2(**{"model": letters()} | parts))
    with pytest.raises(TokenizerError) as caught:
        load(**parts)
    assert caught.value.pointer == pointer
    assert words in str(caught.value)


@pytest.mark.parametrize(
    ("parts", "pointer"),
    [
        ({"pre_tokenizer": c.split("a") | {"invert": "yes"}}, "/pre_tokenizer/invert"),
        ({"model": letters(unk_token=0)}, "/model/unk_token"),
        (
            {"pre_tokenizer": c.typed("CharDelimiterSplit", delimiter="ab")},
            "/pre_tokenizer/delimiter",
        ),
        (
            {"piece_normalizer": c.typed("PrefixSpace"), "pre_tokenizer": c.metaspace()},
            "/piece_normalizer",
        ),
        ({"model": in_bytes(), "decoder": c.typed("Fuse")}, "/decoder"),
    ],
)
def test_what_the_library_silently_ignores_gets_a_note(parts, pointer):
    both = BothNew(c.layout_2(**{"model": letters()} | parts))
    both.assert_same("abx ca")
    assert [note.pointer for note in both.ours.notes] == [pointer]


def test_steps_point_into_the_file_as_it_was_given():
    tokenizer = load(c.bpe(BYTE_OF), pre_tokenizer=c.byte_level(prefix=True))
    assert [(step.stage, step.pointer) for step in tokenizer.trace("a").steps] == [
        ("piece_normalizer", "/pre_tokenizer"),
        ("pre_tokenizer", "/pre_tokenizer"),
        ("pre_tokenizer", "/pre_tokenizer"),
        ("model", "/model"),
        ("decoder", "/pre_tokenizer"),
    ]


def test_offsets_are_the_true_spans():
    tokenizer = Tokenizer.from_str(saved_as_layout_2((c.SAMPLES / "code-bpe.json").read_text()))
    encoding = tokenizer.encode("Héllo jumped world")
    assert (encoding.tokens[2], encoding.offsets[2]) == ("u", (7, 8))


def test_whitespace_between_marked_words_is_a_separator():
    trace = load(piece_normalizer=marker("never", "any_unicode")).trace("a  b")
    assert [trace.fate(at)[0] for at in range(4)] == ["kept", "separator", "changed", "kept"]


def test_a_key_of_layout_2_in_a_layout_1_file_is_ignored_with_advice():
    tokenizer = Tokenizer.from_str(json.dumps(c.config(letters(), piece_normalizer=marker())))
    assert tokenizer.encode("a").tokens == ["a"]
    assert '"version": "2.0"' in tokenizer.notes[0].message
