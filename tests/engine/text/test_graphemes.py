"""Where Precompiled ends a cluster, seen through a map that marks each short one that it meets."""

import random
from itertools import product

import pytest

from support.charsmap import precompiled
from support.length import IS_LONG
from support.sweep import LAYOUTS, assert_same_pieces, characters, edges_and_spread
from tokenloupe.engine.text.graphemes import CLASSES, graphemes
from tokenloupe.scripts.freeze_graphemes import (
    ACUTE,
    EXAMPLES,
    KA,
    LEAD,
    PROBES,
    SIGN,
    TRAIL,
    VIRAMA,
    ZWJ,
)

SETS = list(CLASSES.family("").values())
# One of each class, and again in another length of UTF-8 where the class has one.
ALPHABET = [
    *EXAMPLES.values(),
    *"\r\n中\u00ad\u200b\u0d4e\ufe0f❤😀🏽🇫",
    *"\U000e0001\U000110bd\U00011000\U00011f42\U00011f12\U00016d67",
]
# A key stands for the whole of a short cluster that it opens, and otherwise for itself.
MARKING = precompiled({first: f"<{number}>" for number, first in enumerate(ALPHABET)})


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    "context",
    [f"©{ZWJ}_a{ACUTE}", f"{SIGN}{LEAD}_{TRAIL}{ACUTE}", f"{SIGN}{SIGN}_{VIRAMA}{KA}{ACUTE}"],
    ids=["marks, prefixes and emoji", "Hangul", "controls and consonants"],
)
@pytest.mark.slow
def test_which_characters_have_a_class(layout, context):
    marking = precompiled(dict.fromkeys([context[0], context[-2]], "!"))
    samples = (context.replace("_", each) + "\t" for each in characters(few_edges()))
    assert_same_pieces(layout, samples, normalizer=marking)


def few_edges():
    """Leaves out the syllables, whose classes alternate eight hundred times."""
    return [CLASSES.set(name) for name in CLASSES.family("") if not name.startswith("LV")]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_which_class_each_has(layout):
    members = [each for members in SETS for each in members]
    if not IS_LONG:
        ends = edges_and_spread(SETS)
        members = [*ALPHABET, *random.Random(0).sample(ends, 200)]
    for pair, context in PROBES:
        samples = (context.replace("_", each) + "\t" for each in members)
        assert_same_pieces(layout, samples, normalizer=precompiled({pair: "!"}))


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.slow
def test_sequences_of_classes(layout):
    """An accent at the end makes a short cluster of whatever a long one leaves over."""
    examples = [*EXAMPLES.values(), "\r", "\n", "🇫"]
    samples = list(map("".join, product(examples, repeat=4 if IS_LONG else 3)))
    themes = [
        ALPHABET,
        f"©😀{ZWJ}{ACUTE}\u0903\u200c{SIGN}",
        f"{KA}{VIRAMA}{ZWJ}{ACUTE}\u200c{SIGN}",
    ]
    chance = random.Random(0)
    for _ in range(100_000 if IS_LONG else 3000):
        samples.append("".join(chance.choices(chance.choice(themes), k=chance.randint(4, 9))))
    assert_same_pieces(layout, (f"{each}{ACUTE}\t" for each in samples), normalizer=MARKING)


@pytest.mark.parametrize(
    "clusters",
    [
        ["a", "\r\n", "\n", ACUTE, "e" + ACUTE, "r", "n"],
        ["🇫🇷", "🇩🇪" + ACUTE, "🇫", "a"],
        [f"👩🏽{ZWJ}💻", "a" + ZWJ, "💻" + ZWJ + ZWJ, "💻"],
        ["\u1100\u1161\u11a8", "각\u11a8", "\u1161"],
        [KA + VIRAMA + KA, "a" + VIRAMA, KA + VIRAMA + "\u200c", KA],
        [SIGN + SIGN + "1", SIGN, "\t", SIGN],
        ["🇫🇷"] * 100_000,
        [KA + VIRAMA * 200_000, "©" + ZWJ * 200_000, LEAD * 200_000, SIGN * 200_000],
    ],
    ids=["line ends", "flags", "emoji", "Hangul", "conjuncts", "prefixes", "parade", "long runs"],
)
def test_whole_clusters(clusters):
    assert list(graphemes("".join(clusters))) == clusters
