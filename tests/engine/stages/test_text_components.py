"""Normalizers, pre-tokenizers and added tokens, each against the library on the same texts."""

import pytest

from support import configs as c
from support.charsmap import SMALL_MAP
from support.oracle import Both
from support.pipelines import BEHAVIORS
from support.texts import mixed_cases
from tokenloupe.engine import Tokenizer
from tokenloupe.engine.schema import slots

TEXTS = [
    *("", " ", " a  b ", "-a--b-", "a12 ½Ⅷ三", "ΑΣ İ ǅ", "ﬁ\x01x", "\x01ab", "a中b", "▁a▁ _b"),
    *("e\u0301x", "a\u0301\u0323", "é\u0323", "Ａ\u0301", "Ａ\u0301\u0301", "한\u1100\u1161\u11a8"),
    *("  a b,1 中あ", "it's $5, €6…", "a\r\nb\x1cc\x85", "\u0b47\u0b3e \u0f73\u0f71", "🇫🇷🇫🇷🇫"),
    *(text for text, _, _ in mixed_cases(40)),
]
BOOLS = (True, False)

NORMALIZERS = [
    *map(c.typed, ["NFC", "NFD", "NFKC", "NFKD", "Lowercase", "StripAccents", "Nmt", "ByteLevel"]),
    *(
        c.typed(
            "BertNormalizer",
            clean_text=clean,
            handle_chinese_chars=not clean or lower,
            lowercase=lower,
            strip_accents=accents,
        )
        for clean in BOOLS
        for lower in BOOLS
        for accents in (None, *BOOLS)
    ),
    *(c.typed("Strip", strip_left=left, strip_right=right) for left in BOOLS for right in BOOLS),
    *(c.typed("Prepend", prepend=text) for text in ("▁", "XY", "")),
    *(c.replace(source, "XY") for source in (" ", "a ", "", "re:a*", r"re:\s+", "re:$")),
    c.replace("a", ""),
    c.replace("re:(a)", r"$1\1"),
    SMALL_MAP,
    c.typed("Sequence", normalizers=[]),
    c.typed("Sequence", normalizers=[c.typed("NFKD"), SMALL_MAP, c.typed("StripAccents")]),
]

PRE_TOKENIZERS = [
    *map(c.typed, ["Whitespace", "WhitespaceSplit", "BertPreTokenizer", "UnicodeScripts"]),
    *(c.byte_level(prefix, use_regex=regex) for prefix in BOOLS for regex in BOOLS),
    *(c.metaspace(scheme, split=cut) for scheme in ("always", "first", "never") for cut in BOOLS),
    c.metaspace(replacement="_"),
    *(
        c.split(source, behavior, invert)
        for source in ("-", "re:", r"re:\s*")
        for behavior in BEHAVIORS
        for invert in BOOLS
    ),
    c.typed("Punctuation"),
    *(c.typed("Punctuation", behavior=behavior) for behavior in BEHAVIORS),
    *(c.typed("Digits", individual_digits=each) for each in BOOLS),
    c.typed("CharDelimiterSplit", delimiter="-"),
    c.typed("FixedLength"),
    c.typed("FixedLength", length=2),
    c.typed(
        "Sequence", pretokenizers=[c.typed("Digits", individual_digits=True), c.byte_level(True)]
    ),
    c.typed("Sequence", pretokenizers=[c.typed("WhitespaceSplit"), c.metaspace("first")]),
]


def name(component):
    return component["type"]


def test_the_tables_cover_every_type():
    assert set(map(name, NORMALIZERS)) == {*slots.NORMALIZER.types, "Sequence"}
    assert set(map(name, PRE_TOKENIZERS)) == {*slots.PRE_TOKENIZER.types, "Sequence"}
    assert (len(slots.NORMALIZER.types) + 1, len(slots.PRE_TOKENIZER.types) + 1) == (14, 12)


@pytest.mark.parametrize("normalizer", NORMALIZERS, ids=name)
@pytest.mark.mostly_slow
def test_normalizer(normalizer):
    # One token per character, so that every character's offset is compared.
    both = Both(c.config(normalizer=normalizer, pre_tokenizer=c.typed("FixedLength", length=1)))
    for text in TEXTS:
        both.assert_same(text, "x " + text)


@pytest.mark.parametrize("pre_tokenizer", PRE_TOKENIZERS, ids=name)
@pytest.mark.mostly_slow
def test_pre_tokenizer(pre_tokenizer):
    both = Both(c.config(pre_tokenizer=pre_tokenizer))
    for text in TEXTS:
        both.assert_same(text, "x " + text)


LOWERCASE = c.typed("Lowercase")
LLAMA = c.typed("Sequence", normalizers=[c.typed("Prepend", prepend="▁"), c.replace(" ", "▁")])


@pytest.mark.parametrize(
    ("tokens", "normalizer", "texts"),
    [
        ([c.added("ab"), c.added("abc"), c.added("bcd")], None, ["abcd", "xabx", "ab"]),
        ([c.added("c"), c.added("abc", normalized=True)], None, ["abc"]),
        ([c.added("<S>", normalized=True, special=True)], LOWERCASE, ["<s><S>"]),
        ([c.added("<S>", special=True)], LOWERCASE, ["<s><S>"]),
        ([c.added("<s>", normalized=True)], LLAMA, ["<s>a", "a <s>", "a<s>"]),
        ([c.added("<s>")], LLAMA, ["<s>a", "a <s> b"]),
        ([c.added("ab", single_word=True), c.added("a")], None, ["ab", "abc", "_ab", "-ab é"]),
        ([c.added("<s>", lstrip=True, rstrip=True)], None, ["a \t<s>\n <s>  b", " <s> "]),
        ([c.added("<s>", rstrip=True), c.added(" x")], None, ["<s>  xy"]),
        ([c.added("<s>", rstrip=True), c.added("\n")], LOWERCASE, ["<s>\n  Xy"]),
        ([c.added("y", id=50), c.added(""), c.added("x", id=40)], None, ["xy"]),
        ([c.added("x", special=True), c.added("x", lstrip=True)], None, ["a x"]),
        ([c.added("X", normalized=True), c.added("X")], LOWERCASE, ["xX"]),
    ],
)
def test_added_tokens(tokens, normalizer, texts):
    both = Both(c.config(added_tokens=tokens, normalizer=normalizer))
    for text in texts:
        both.assert_same(text)
    assert both.ours.get_vocab() == both.library.get_vocab()
    for token_id in range(5):
        assert both.ours.id_to_token(token_id) == both.library.id_to_token(token_id)
    for token in tokens:
        assert both.ours.token_to_id(token["content"]) == both.library.token_to_id(token["content"])


@pytest.mark.parametrize("normalizer", NORMALIZERS, ids=name)
def test_a_stretch_beside_an_added_token_may_vanish(normalizer):
    both = Both(c.config(added_tokens=[c.added("<s>")], normalizer=normalizer))
    for stretch in ("\x01", " ", "\u0301", "a"):
        both.assert_same(f"{stretch}<s>{stretch}")
        both.assert_same("<s>", stretch)


def test_an_added_token_can_collide_with_a_model_id():
    model = c.typed("WordLevel", vocab={"<unk>": 0, "b": 2}, unk_token="<unk>")
    both = Both(c.config(model, added_tokens=[c.added("x"), c.added("y")]))
    assert both.assert_same("xby").ids == [2, 2, 3]


@pytest.mark.parametrize(
    ("normalizer", "text", "offsets", "spans"),
    [
        (c.typed("NFC"), "e\u0301x", [(0, 1), (2, 3)], [(0, 2), (2, 3)]),
        (c.typed("NFD"), "a\u0301\u0323", [(0, 1), (1, 2), (2, 3)], [(0, 1), (2, 3), (1, 2)]),
        (c.typed("NFKC"), "ﬁ", [(0, 1), (0, 1)], [(0, 1), (0, 1)]),
        (c.replace("ab", "X"), "cab", [(0, 1), (2, 3)], [(0, 1), (1, 3)]),
        (c.typed("Prepend", prepend="X"), "a", [(0, 1), (0, 1)], [(0, 0), (0, 1)]),
        (SMALL_MAP, "\x01ab", [(0, 1), (1, 2)], [(1, 2), (2, 3)]),
        (SMALL_MAP, "ﬁ\x01", [(0, 1), (1, 2)], [(0, 1), (0, 1)]),
    ],
)
def test_spans_are_true_where_offsets_are_not(normalizer, text, offsets, spans):
    config = c.config(normalizer=normalizer, pre_tokenizer=c.typed("FixedLength", length=1))
    encoding = Both(config).assert_same(text)
    assert (encoding.offsets, encoding.spans) == (offsets, spans)


def test_the_second_text_has_positions_of_its_own():
    tokenizer = Tokenizer.from_file(c.SAMPLES / "code-bpe.json")
    encoding = tokenizer.encode("hello", "jump", add_special_tokens=False)
    assert encoding.spans == [(0, 5), (1, 2), (3, 4)]
    assert encoding.offsets == [(0, 5), (0, 1), (1, 2)]
