"""Each component that depends on Unicode, swept against both releases of the library."""

import json
import random
from itertools import chain, product

import pytest

from support import configs as c
from support.length import IS_LONG
from support.sweep import LAYOUTS, assert_same_pieces, characters
from tokenloupe.engine.stages.normalizers import BertNormalizer, Nmt
from tokenloupe.engine.stages.pre_tokenizers import GPT2_PATTERN
from tokenloupe.engine.text.charset import WHITESPACE, CharSet
from tokenloupe.engine.text.normal_forms import LEADS, SYLLABLES, TRAILS, VOWELS
from tokenloupe.engine.text.unicode import UnicodeTables

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("layout", LAYOUTS)]

OLD = UnicodeTables("components-0.23")
NEW = UnicodeTables("components-0.23", "components-1.0")
PATTERN_CLASSES = UnicodeTables("patterns-0.23")
FORMS = ["NFC", "NFD", "NFKC", "NFKD"]
HANGUL = CharSet((each[0], each[-1]) for each in (LEADS, VOWELS, TRAILS, SYLLABLES))


def sets(name):
    return [OLD.set(name), NEW.set(name)]


def keys(*names):
    return [CharSet.of(tables.map(name)) for name in names for tables in (OLD, NEW)]


def family(prefix):
    return [*OLD.family(prefix).values(), *NEW.family(prefix).values()]


def bert(option):
    options = ["clean_text", "handle_chinese_chars", "strip_accents", "lowercase"]
    return c.typed("BertNormalizer", **{name: option in (name, "all") for name in options})


def normalizer(name, **fields):
    return {"normalizer": c.typed(name, **fields)}


def pre_tokenizer(name, **fields):
    return {"pre_tokenizer": c.typed(name, **fields)}


def added(**flags):
    return {"added_tokens": [c.added("<x>", **flags)]}


DECOMPOSING = [*keys("nfd", "nfkd"), HANGUL]
# The parts of the file, the text round each character (written as `_`), and the tables at stake.
CASES = {
    **{form: (normalizer(form), "a_", DECOMPOSING) for form in FORMS},
    "NFD between the highest and lowest marks": (
        normalizer("NFD"),
        "\u0345_\u0334a",
        family("combining/"),
    ),
    "NFD then NFC": (
        normalizer("Sequence", normalizers=[c.typed("NFD"), c.typed("NFC")]),
        "_ ",
        [*keys("nfd"), HANGUL],
    ),
    "Lowercase": (normalizer("Lowercase"), "a_ ", keys("lowercase")),
    "StripAccents": (normalizer("StripAccents"), "a_", sets("marks")),
    "Nmt": (normalizer("Nmt"), "a_", [Nmt.DELETED, Nmt.SPACES]),
    "Strip": (
        normalizer("Strip", strip_left=True, strip_right=True) | added(),
        "_a_<x>",
        [WHITESPACE],
    ),
    **{
        f"BertNormalizer {option}": ({"normalizer": bert(option)}, "a_", at_stake)
        for option, at_stake in {
            "clean_text": [*sets("bert_controls"), WHITESPACE],
            "handle_chinese_chars": [BertNormalizer.CHINESE],
            "strip_accents": [*sets("bert_accents"), *keys("nfd"), *family("combining/")],
            "lowercase": keys("lowercase"),
            "all": [*sets("bert_controls"), *keys("nfd", "lowercase"), BertNormalizer.CHINESE],
        }.items()
    },
    "Whitespace": (pre_tokenizer("Whitespace"), "!_", [*sets("word"), WHITESPACE]),
    "WhitespaceSplit": (pre_tokenizer("WhitespaceSplit"), "a_", [WHITESPACE]),
    "BertPreTokenizer": (
        pre_tokenizer("BertPreTokenizer"),
        "a_",
        [*sets("punctuation"), WHITESPACE],
    ),
    "Punctuation": (pre_tokenizer("Punctuation", behavior="Isolated"), "a_", sets("punctuation")),
    "Digits": (pre_tokenizer("Digits", individual_digits=False), "a_", sets("digits")),
    "before a single_word": (added(single_word=True), "_<x> ", sets("single_word")),
    "after a single_word": (added(single_word=True), "<x>_ ", sets("single_word")),
    "lstrip and rstrip": (added(lstrip=True, rstrip=True), "_<x>_a", [WHITESPACE]),
}


def sweep(layout, parts, context, at_stake):
    assert_same_pieces(layout, (context.replace("_", c) for c in characters(at_stake)), **parts)


@pytest.mark.parametrize("case", CASES)
def test_each_character(layout, case):
    sweep(layout, *CASES[case])


def test_byte_level_cuts(layout):
    """In layout 2.0 they are made by a Split."""
    pattern = {"Regex": {"pattern": GPT2_PATTERN, "syntax": "fancy_regex"}}
    split = c.typed("Split", pattern=pattern, behavior="Isolated", invert=False)
    at_stake = [PATTERN_CLASSES.set("property/l"), PATTERN_CLASSES.set("property/n"), WHITESPACE]
    parts = {"pre_tokenizer": c.byte_level() if layout == "1.0" else split}
    sweep(layout, parts, "!_", at_stake)
    # That tells the three classes from everything else, and this tells them from each other.
    members = chain(*at_stake) if IS_LONG else characters(at_stake)
    assert_same_pieces(layout, (f"a{each}{each}!" for each in members), **parts)


def test_whitespace_in_what_only_one_layout_has(layout):
    trimming = pre_tokenizer("FixedLength", length=3) | {"post_processor": c.byte_level()}
    metaspace = c.typed(
        "Metaspace", replacement="▁", prepend="always", whitespace_match="any_unicode"
    )
    parts = trimming if layout == "1.0" else {"piece_normalizer": metaspace}
    sweep(layout, parts, "_a_", [WHITESPACE, CharSet.of("▁")])


def test_scripts(layout):
    """Each character stays with the first of its script, and no two scripts stay together."""
    scripts = NEW.family("script/")
    firsts = {each: chr(int(first, 16)) for first, script in scripts.items() for each in script}
    samples = (f"{firsts.get(each, 'a')}{each}" for each in characters(scripts.values()))
    assert_same_pieces(layout, samples, **pre_tokenizer("UnicodeScripts"))
    pairs = map("".join, product(sorted(set(firsts.values())), repeat=2))
    assert_same_pieces(layout, some_of(pairs), **pre_tokenizer("UnicodeScripts"))


@pytest.mark.hub
def test_the_character_map_of_t5(layout, hub_file):
    t5 = json.loads(hub_file("google-t5/t5-small").read_text(encoding="utf-8"))
    for context in ("a_", "_\u0301 "):
        sweep(layout, {"normalizer": t5["normalizer"]}, context, DECOMPOSING)


def some_of(samples):
    samples = list(samples)
    return samples if IS_LONG else random.Random(0).sample(samples, 2000)


def with_offsets_of_each_character(form):
    return normalizer(form) | pre_tokenizer("FixedLength", length=1)


def test_each_mark_against_one_of_each_class(layout):
    classes = NEW.family("combining/").values()
    pairs = product(
        [mark for each in classes for mark in each], [next(iter(each)) for each in classes]
    )
    samples = some_of(f" {one}{other} {other}{one}" for one, other in pairs)
    assert_same_pieces(layout, samples, **with_offsets_of_each_character("NFD"))


def test_each_half_of_a_composition_with_each_other_half(layout):
    compositions = NEW.map("compositions")
    firsts = sorted({pair[0] for pair in compositions})
    seconds = sorted({pair[1] for pair in compositions})
    pairs = [*compositions, *some_of(map("".join, product(firsts, seconds)))]
    samples = (f" {pair}" for pair in pairs)
    assert_same_pieces(layout, samples, **with_offsets_of_each_character("NFC"))


@pytest.mark.parametrize("form", FORMS)
def test_marks_are_reordered_and_composed(layout, form):
    pools = [
        [mark for each in NEW.family("combining/").values() for mark in each],
        list(NEW.map("compositions")),
        list(NEW.map("nfd")),
        "\u0898\u0301\u0323",
        "\u1100\u1161\u11a8가각ﾞｶ",
    ]
    # Recent scripts have letters that compose with themselves, and with what they compose into.
    recent = NEW.map("compositions").items() - OLD.map("compositions").items()
    letters = sorted({letter for pair, whole in recent for letter in pair + whole})
    chance = random.Random(0)
    samples = []
    for _ in range(30_000 if IS_LONG else 1500):
        samples.append("".join(chance.choice(chance.choice(pools)) for _ in range(5)))
    for start in range(len(letters)):
        threes = map("".join, product(letters[start : start + 12], repeat=3))
        samples += threes if IS_LONG else chance.choices(list(threes), k=10)
    assert_same_pieces(layout, samples, **with_offsets_of_each_character(form))
