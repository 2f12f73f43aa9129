"""Every short cut gives what the plain code gives: the same trace, and the same picture of it."""

import gc
import json
import random
from collections import Counter
from contextlib import contextmanager

import pytest

from support import configs
from support.length import IS_LONG
from support.pipelines import Generator, Layout2Generator
from support.texts import mixed_cases
from tokenloupe.engine import ModelFolder, Tokenizer, TokenizerError
from tokenloupe.engine.diagnosis.context import Context
from tokenloupe.engine.diagnosis.rejected_entries import outscored_entries
from tokenloupe.engine.jobs import finish
from tokenloupe.engine.schema import merges
from tokenloupe.engine.stages.models import BPE, bpe_fast_paths, model_runner, unigram_fast_paths
from tokenloupe.engine.text import fast_paths, piece_data
from tokenloupe.engine.text.alignment import Alignment
from tokenloupe.engine.trace import fates
from tokenloupe.render.pipeline.view import trace_view

PROSE = "The keeper, Mr. O'Neil, lit\tthe lamp.\n" * 30
SHORT_CUTS = [
    (fast_paths, "placed"),
    (fast_paths, "rewritten"),
    (fast_paths, "translated"),
    (bpe_fast_paths, "word_pattern"),
    (bpe_fast_paths, "merge_by_scanning"),
]


def one_by_one(method):
    def columns(alignment, starts, ends):
        pairs = [method(alignment, *each) for each in zip(starts, ends, strict=True)]
        return [low for low, _ in pairs], [high for _, high in pairs]

    return columns


@contextmanager
def plain_paths():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(fast_paths, "MAX_TEXT_LENGTH", 0)
        patch.setattr(BPE, "_is_plain", False)
        patch.setattr(merges, "_read_in_bulk", lambda *_: None)
        patch.setattr(fates, "_is_uniform", lambda *_: False)
        patch.setattr(
            piece_data, "Identity", lambda length: Alignment(Alignment.identity_rows(length))
        )
        patch.setattr(Alignment, "span_columns", one_by_one(Alignment.span))
        patch.setattr(Alignment, "offset_columns", one_by_one(Alignment.offset))
        for module, name in SHORT_CUTS:
            patch.delattr(module, name)
        yield


@pytest.fixture
def taken(monkeypatch):
    """How often each short cut was taken, so that the comparison cannot be an empty one."""
    counts = Counter()
    monkeypatch.setattr(model_runner, "LONG_PRE_TOKEN", 0)
    for module, name in SHORT_CUTS:

        def counted(*arguments, name=name, real=getattr(module, name), **options):  # noqa: B008
            counts[name] += 1
            return real(*arguments, **options)

        monkeypatch.setattr(module, name, counted)
    return counts


def all_about(source, cases):
    tokenizer = Tokenizer.from_str(source)
    for arguments in cases:
        trace = tokenizer.trace(*arguments)
        yield trace.to_dict()
        yield [trace.fates.at(at)[0] for at in range(len(trace.joined_text))]
        yield trace_view(trace)
        if trace.model_step:
            yield [
                (r.tokens, list(r.unknown), list(r.dropped)) for r in trace.model_step.tokenizations
            ]


def assert_same_both_ways(source, cases):
    fast = list(all_about(source, cases))
    with plain_paths():
        for ours, plain in zip(fast, all_about(source, cases), strict=True):
            assert ours == plain, source


@pytest.mark.parametrize("generator", [Generator, Layout2Generator])
@pytest.mark.slow
def test_on_random_pipelines(generator, taken):
    for seed in range(5000 if IS_LONG else 200):
        making = generator(random.Random(seed))
        source = json.dumps(making.config())
        try:
            Tokenizer.from_str(source)
        except TokenizerError:
            continue
        assert_same_both_ways(
            source, [making.arguments(), (" ".join(making.text() for _ in "abc"),)]
        )
    assert all(taken[name] > 20 for _, name in SHORT_CUTS), taken


@pytest.mark.parametrize("path", sorted(configs.SAMPLES.glob("*.json")), ids=lambda path: path.stem)
@pytest.mark.slow
def test_on_the_samples(path, taken):
    assert_same_both_ways(path.read_text(encoding="utf-8"), [*mixed_cases(30), (PROSE,)])
    assert taken["rewritten"] or taken["placed"] or taken["translated"]


def random_unigram(chance):
    entries = ("".join(chance.choices("abc", k=chance.randint(1, 6))) for _ in range(60))
    scores = {entry: -chance.uniform(1, 9) for entry in ["a", *entries]}
    return json.dumps(configs.config(configs.unigram(scores)))


def test_unigram_splits_alike_before_and_after_it_indexes_its_entries(monkeypatch):
    chance = random.Random(0)
    for _ in range(100):
        config, text = random_unigram(chance), "".join(chance.choices("abcd", k=20))
        results = []
        for entries_per_character, is_indexed in ((1, False), (1000, True)):
            monkeypatch.setattr(unigram_fast_paths, "ENTRIES_PER_CHARACTER", entries_per_character)
            model = Tokenizer.from_str(config).pipeline.model.component
            results.append(model.tokenize(text).tokens)
            assert ("_by_opening" in vars(model._sizes)) == is_indexed
        assert results[0] == results[1], config


def test_an_entry_is_outscored_exactly_if_unigram_splits_it():
    chance, found = random.Random(0), 0
    for _ in range(100):
        context = Context(ModelFolder.open(Tokenizer.from_str(random_unigram(chance))))
        model = context.model
        split = [entry for entry in model.vocab.ids if len(model.tokenize(entry).tokens) > 1]
        assert finish(outscored_entries(context, model)) == split
        found += len(split)
    assert found > 100


@pytest.mark.parametrize(
    ("entries", "expected"),
    [
        (["a", "b", "▁"], ["a", "▁b", "▁", "▁c▁a"]),  # what c becomes is not known here
        (["a", "b", "c", "▁", "▁▁"], ["a", "▁b", "▁▁c", "▁a"]),
        (["a", "b", "c", "▁", "a▁b"], ["a▁b", "▁", "▁c", "▁a"]),
        (["a", "b", "c"], ["a▁b▁▁c▁a"]),
    ],
)
def test_a_long_pre_token_is_cut_only_where_no_entry_could_reach_across(entries, expected):
    vocabulary = merges.Vocabulary({entry: number for number, entry in enumerate(entries)})
    text = "a▁b▁▁c▁a"
    pattern = bpe_fast_paths.word_pattern([text], vocabulary)
    assert (pattern.findall(text) if pattern else [text]) == expected


@pytest.mark.parametrize("was_on", [True, False])
def test_the_collector_is_left_as_it_was_found(was_on):
    (gc.enable if was_on else gc.disable)()
    try:
        Tokenizer.from_file(configs.SAMPLES / "code-bpe.json").trace("hello")
        with pytest.raises(TokenizerError):
            Tokenizer.from_str("{")
        assert gc.isenabled() == was_on
    finally:
        gc.enable()
