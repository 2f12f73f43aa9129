"""Sends characters through one component, and holds the pieces against the layout's release.

With TOKENLOUPE_LONG set, a sweep takes every scalar value. Otherwise it takes both sides of every
edge of the tables that concern it, and a spread between.
"""

import json
from itertools import islice

import tokenizers

from support import configs as c
from support.length import IS_LONG
from support.new_library import NewTokenizer
from tokenloupe.engine import Tokenizer
from tokenloupe.engine.text.charset import CharSet

LAYOUTS = ["1.0", "2.0"]
SCALARS = CharSet.parse("0-D7FF E000-10FFFF")
SPREAD = {*range(0x180), *range(0, 0x32000, 251), *range(0, 0x110000, 9973), 0x10FFFF}
SAMPLES_PER_TEXT = 2000
MIRROR = c.unigram({})  # knows nothing, and reports each piece as it stands


def edges_and_spread(sets):
    ends = {code for each in sets for pair in each.ranges for code in pair}
    codes = SPREAD | {code + step for code in ends for step in (-1, 0, 1)}
    return list(CharSet((code, code) for code in codes) & SCALARS)


def characters(sets):
    return iter(SCALARS) if IS_LONG else edges_and_spread(sets)


def assert_same_pieces(layout, samples, **parts):
    """The samples are joined, many to a text."""
    config = c.config(MIRROR, **parts) | {"version": layout}
    # The mirror is slow in Python. Our trace shows the pieces anyway, but trimming reads tokens.
    model = MIRROR if "post_processor" in parts else c.wordlevel([])
    ours = Tokenizer.from_str(json.dumps(config | {"model": model}))
    check = _old_release(config) if layout == "1.0" else _new_release(config)
    samples, texts = iter(samples), 0
    while text := "".join(islice(samples, SAMPLES_PER_TEXT)):
        trace = ours.trace(text)
        [cut] = [step.before for step in trace.steps if step.stage == "model"]
        pieces = [cut.text[start:end] for start, end in zip(cut.starts, cut.ends, strict=True)]
        check(text, pieces, trace.encoding)
        texts += 1
    assert texts


def _old_release(config):
    library = tokenizers.Tokenizer.from_str(json.dumps(config))

    def check(text, pieces, encoding):
        expected = library.encode(text)
        assert pieces == expected.tokens, ascii(text)
        assert (encoding.ids, encoding.offsets) == (expected.ids, expected.offsets), ascii(text)

    return check


def _new_release(config):
    """1.0.0 reports only IDs, so it is given our pieces as its vocabulary, and must find each."""
    added = ["", *(token["content"] for token in config.get("added_tokens", []))]

    def check(text, pieces, encoding):
        pieces = [
            added[number] or piece for number, piece in zip(encoding.ids, pieces, strict=True)
        ]
        model = c.wordlevel([*added[1:], *pieces])
        [found] = NewTokenizer(config | {"model": model}).ids_of_each([text])
        vocabulary = list(model["vocab"])
        assert pieces == [vocabulary[number] for number in found], ascii(text)

    return check
