"""The frozen Unicode tables against the library: both sides of every edge, and a spread between."""

import random

import pytest

from support import configs as c
from support.oracle import Both
from tokenloupe.engine.text.charset import CharSet
from tokenloupe.engine.text.dialect import LAYOUT_1

UNICODE = LAYOUT_1.unicode
SETS = ["marks", "bert_accents", "bert_controls", "punctuation", "digits", "word"]


def characters_worth_asking_about():
    sets = [*map(UNICODE.set, SETS), *UNICODE.family("script/").values()]
    sets += [CharSet.of(UNICODE.map(name)) for name in ("lowercase", "nfd", "nfkd")]
    edges = {
        code + step for each in sets for ends in each.ranges for code in ends for step in (-1, 0, 1)
    }
    codes = sorted(edges | set(range(0, 0x32000, 41)))
    return [chr(code) for code in codes if 0 <= code < 0xD800 or 0xE000 <= code <= 0x10FFFF]


BERT = c.typed("BertNormalizer", clean_text=True, handle_chinese_chars=True, lowercase=True)
NORMALIZERS = [
    *map(c.typed, ["NFC", "NFD", "NFKC", "NFKD", "Lowercase", "StripAccents", "Nmt"]),
    BERT,
]
PRE_TOKENIZERS = [
    *map(c.typed, ["Whitespace", "BertPreTokenizer", "UnicodeScripts"]),
    c.typed("Digits", individual_digits=False),
    c.byte_level(),
]


@pytest.mark.parametrize(
    ("slot", "component"),
    [*(("normalizer", n) for n in NORMALIZERS), *(("pre_tokenizer", p) for p in PRE_TOKENIZERS)],
    ids=lambda value: value if isinstance(value, str) else value["type"],
)
def test_single_characters(slot, component):
    both = Both(c.config(**{slot: component}))
    characters = characters_worth_asking_about()
    for start in range(0, len(characters), 200):
        both.assert_same("a".join(characters[start : start + 200]))


@pytest.mark.parametrize("form", ["NFC", "NFD", "NFKC", "NFKD"])
def test_marks_are_reordered_and_composed(form):
    both = Both(c.config(normalizer=c.typed(form), pre_tokenizer=c.typed("FixedLength", length=1)))
    marks = [mark for each in UNICODE.family("combining/").values() for mark in each]
    pools = [
        marks,
        list(UNICODE.map("compositions")),
        list(UNICODE.map("nfd")),
        "\u0898\u0301\u0323",
    ]
    pools.append("\u1100\u1161\u11a8가각ﾞｶ")
    chance = random.Random(0)
    for _ in range(1500):
        both.assert_same("".join(chance.choice(chance.choice(pools)) for _ in range(5)))
