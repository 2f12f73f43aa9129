"""A corpus row gets the same verdict and figures from counts as from two traces."""

import json
import random
from collections import Counter

import pytest

from support import configs as c
from support.length import IS_LONG
from support.pipelines import Generator, Layout2Generator
from tokenloupe.engine import Tokenizer, TokenizerError, runner
from tokenloupe.engine.comparison import compare_corpus
from tokenloupe.engine.comparison.on_corpus import compare_rows
from tokenloupe.engine.comparison.on_corpus.token_spans import ExtentFinder
from tokenloupe.engine.comparison.verdict import SEVERITY, Run, TextInput
from tokenloupe.engine.jobs import finish
from tokenloupe.engine.text.byte_alphabet import BYTE_OF, byte_token

PAIRS = 5000 if IS_LONG else 120
SLOTS = ["normalizer", "pre_tokenizer", "post_processor", "decoder", "truncation", "padding"]
BYTE_LEVEL = c.typed("ByteLevel", add_prefix_space=False, trim_offsets=False)


def load(config):
    try:
        return Tokenizer.from_str(json.dumps(config))
    except TokenizerError:
        return None


def merging(letters, *merges, **options):
    entries = dict.fromkeys([*letters, *map("".join, merges)])
    vocab = {entry: number for number, entry in enumerate(entries)}
    return {"type": "BPE", "vocab": vocab, "merges": list(merges), **options}


def byte_level():
    model = merging(BYTE_OF, ["Ġ", "a"], ["a", "b"], ["Ã", "©"], ["ä", "¸"], ["Ġ", "Ġ"])
    return c.config(model, pre_tokenizer=BYTE_LEVEL, decoder=BYTE_LEVEL)


def byte_fallback():
    letters = [*map(byte_token, range(256)), *"▁abcé"]
    model = merging(letters, ["▁", "a"], ["b", "c"], ["▁", "▁"], byte_fallback=True)
    restore = c.typed("Replace", pattern={"String": "▁"}, content=" ")
    return c.config(
        model,
        normalizer=c.typed("Replace", pattern={"String": " "}, content="▁"),
        decoder=c.typed("Sequence", decoders=[restore, c.typed("ByteFallback")]),
    )


def varied(generator, config):
    """Returns a copy with some components from another config, and perhaps a merge less."""
    other, chance = generator.config(), generator.chance
    keys = [key for key in (*SLOTS, "added_tokens") if chance.random() < 0.15]
    config = config | {key: other.get(key) for key in keys}
    if config["model"].get("merges") and chance.random() < 0.5:
        config["model"] = config["model"] | {"merges": config["model"]["merges"][1:]}
    return config


def generated_pair(seed):
    generator = (Layout2Generator if seed % 5 == 4 else Generator)(random.Random(seed))
    if seed % 5 == 0:
        configs = varied(generator, byte_level()), varied(generator, byte_fallback())
    else:
        first = generator.config()
        configs = first, generator.config() if seed % 5 == 1 else varied(generator, first)
    return *map(load, configs), [generator.text() for _ in range(6)]


@pytest.mark.slow
def test_counted_rows_equal_traced_rows():
    verdicts = Counter()
    for seed in range(PAIRS):
        a, b, texts = generated_pair(seed)
        if a and b:
            result = finish(compare_corpus(a, b, texts))
            traced = [compare_rows.traced_result(a, b, text) for text in texts]
            expected = [(each.verdict, each.a, each.b) for each in traced]
            assert [(row.verdict, row.a, row.b) for row in result.rows] == expected, seed
            assert result.differing == sum(each.differs for each in traced), seed
            verdicts.update(dict(result.verdicts))
    assert verdicts.keys() == SEVERITY.keys()


@pytest.mark.slow
def test_extents_from_ids_equal_traced_extents():
    for seed in range(PAIRS):
        generator = Generator(random.Random(seed))
        config = varied(generator, byte_level() if seed % 2 else byte_fallback())
        if not (tokenizer := load(config)):
            continue
        finder = ExtentFinder(tokenizer.pipeline)
        for text in (generator.text() for _ in range(3)):
            run = Run(tokenizer, TextInput(text))
            if run.trace.model_step:
                is_lossy = bool(run.trace.fates.losses)
                assert list(finder.extents(text, run.model_ids, is_lossy=is_lossy)) == run.extents


@pytest.mark.parametrize(
    ("other", "verdicts"),
    [
        (byte_fallback(), ["ids", "cuts", "cuts", "ids"]),
        (byte_level() | {"decoder": c.typed("Fuse")}, ["decoded", "identical", *["decoded"] * 2]),
    ],
)
def test_ordinary_rows_are_not_traced(monkeypatch, other, verdicts):
    a, b = load(byte_level()), load(other)
    monkeypatch.setattr(runner, "run_to_model", None)
    result = finish(compare_corpus(a, b, ["c a", "abc", "é中", "é a"]))
    assert [row.verdict for row in result.rows] == verdicts


def test_rows_keep_their_order_and_numbers_across_batches(monkeypatch):
    a, b, texts = load(byte_level()), load(byte_fallback()), ["a", "ab c", "é", "", "bc a"] * 2
    whole = finish(compare_corpus(a, b, texts, range(10, 20)))
    monkeypatch.setattr(compare_rows, "BATCH_ROWS", 3)
    assert finish(compare_corpus(a, b, texts, range(10, 20))) == whole
    assert [(row.number, row.text) for row in whole.rows] == list(enumerate(texts, 10))


def test_a_row_that_only_fails_to_decode_counts_as_failing():
    growth = [c.typed("Replace", pattern={"String": "a"}, content="a" * 30_000)] * 2
    growing = byte_level() | {"decoder": c.typed("Sequence", decoders=growth)}
    result = finish(compare_corpus(load(byte_level()), load(growing), ["a", "b"]))
    assert [row.verdict for row in result.rows] == ["one_fails", "identical"]
