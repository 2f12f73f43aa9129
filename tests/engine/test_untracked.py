"""Running with no alignment gives what a trace gives, and counting gives the library's counts."""

import json
import pickle
import random
from collections import Counter
from pathlib import Path

import pytest
import tokenizers

from support import configs
from support.length import IS_LONG
from support.pipelines import Generator, Layout2Generator
from support.published import SAMPLED
from support.texts import mixed_cases
from tokenloupe.engine import Tokenizer, TokenizerError, runner, untracked_runner
from tokenloupe.engine.corpus import counting, untracked_rows
from tokenloupe.engine.corpus.counting import BatchCounts, CostlyWord, LostCharacter, RowCounter
from tokenloupe.engine.text.untracked import history

SAMPLES = sorted(configs.SAMPLES.glob("*.json"))


def counts_from_traces(tokenizer, texts):
    counts, words = BatchCounts(ids=[]), {}
    model, steps_after = tokenizer.pipeline.model.component, ("truncation", "post_processor")
    word_pattern = untracked_rows.WordCache(tokenizer.pipeline).word_pattern
    for row, text in enumerate(texts):
        trace = tokenizer.trace(text)
        own = trace.model_step.after[0] if trace.model_step else None
        counts.ids.append(own.ids if own is not None else [])
        if own is None:
            counts.errors[row] = str(trace.error)
            continue
        counts.token_counts.update(own.ids)
        if "unknown" in own.kinds:
            counts.unknown_tokens[row] = own.kinds.count("unknown")
        fates = [(character, *trace.fates.at(at)) for at, character in enumerate(text)]
        if any(step and step.stage in steps_after for _, _, step in fates):
            fates = [
                (c, *counting.Fates(text, tracked(tokenizer, text)).at(at))
                for at, c in enumerate(text)
            ]
        lost = [LostCharacter(c, fate) for c, fate, _ in fates if fate in ("unknown", "dropped")]
        if lost:
            counts.lost[row] = Counter(lost)
        if tokenizer.trace_decode(own.ids, skip_special_tokens=False).decoded != text:
            counts.changed.append(row)
        for piece in trace.model_step.before.plain_texts():
            pattern = word_pattern([piece])
            for word in pattern.findall(piece) if pattern else [piece]:
                seen = words.get(word) or CostlyWord(word, len(model.tokenize(word).tokens), 0, row)
                words[word] = seen._replace(occurrences=seen.occurrences + 1)
    counts.lengths = list(map(len, counts.ids))
    ranked = sorted(words.values(), key=counting.cost_order)
    counts.costly_words = ranked[: counting.MAX_COSTLY_WORDS]
    return counts


def tracked(tokenizer, text):
    steps = []
    runner.run_to_model(tokenizer.pipeline, text, None, steps)
    return steps


def assert_same_both_ways(tokenizer, texts, taken):
    counts = RowCounter(tokenizer).count(texts, keep_ids=True)
    counts.ids = list(map(list, counts.ids))
    assert vars(counts) == vars(counts_from_traces(tokenizer, texts)), (tokenizer.to_str(), texts)
    cache = untracked_rows.WordCache(tokenizer.pipeline)
    rows = untracked_rows.UntrackedRows(tokenizer.pipeline, texts, cache)
    taken.update(rows=len(texts), irregular=len(rows.irregular), lossy=len(rows.lost))
    for text in texts:
        plain = tokenizer.trace(text).encoding
        if plain and (fast := runner.encode_untracked(tokenizer.pipeline, text, True)):
            assert fast == plain, (tokenizer.to_str(), text)
            taken["encoded"] += 1


@pytest.mark.parametrize("generator", [Generator, Layout2Generator])
@pytest.mark.slow
def test_on_random_pipelines(generator, monkeypatch):
    monkeypatch.setattr(counting, "MAX_COSTLY_WORDS", 3)
    monkeypatch.setattr(history, "SAMPLE_STEP", 2)
    monkeypatch.setattr(untracked_runner, "MAX_WORD_CHARACTERS", 2)
    taken = Counter()
    for seed in range(5000 if IS_LONG else 120):
        making = generator(random.Random(seed))
        try:
            tokenizer = Tokenizer.from_str(json.dumps(making.config()))
        except TokenizerError:
            continue
        texts = [making.text() for _ in range(4)]
        assert_same_both_ways(tokenizer, [*texts, " ".join(texts[:2]), texts[0]], taken)
    assert 0 < taken["irregular"] < taken["rows"] / 2
    assert taken["lossy"] > 30
    assert taken["encoded"] > 100 or generator is Layout2Generator


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.stem)
def test_on_the_samples(path):
    taken = Counter()
    texts = [text for text, _, _ in mixed_cases(300 if IS_LONG else 12)]
    assert_same_both_ways(Tokenizer.from_file(path), texts, taken)
    assert taken["irregular"] < taken["rows"] / 2


@pytest.mark.parametrize("source", SAMPLED, ids=lambda source: Path(source).name)
@pytest.mark.slow
def test_counts_equal_the_librarys_on_published_files(source, hub_file):
    path = source if isinstance(source, Path) else hub_file(source)
    ours, library = Tokenizer.from_file(path), tokenizers.Tokenizer.from_file(str(path))
    added = [token.content for token in ours.pipeline.added.tokens.values()]
    texts = [text for text, _, _ in mixed_cases(2000 if IS_LONG else 100, added)]
    whole = "\n".join(texts)
    expected, actual = library.encode(whole), ours.encode(whole)
    assert (actual.ids, actual.offsets) == (expected.ids, expected.offsets)
    library.no_truncation()
    library.no_padding()
    ids = [library.encode(text, add_special_tokens=False).ids for text in texts]
    counts = RowCounter(ours).count(texts, keep_ids=True)
    assert list(map(list, counts.ids)) == ids
    decoded = [library.decode(each, skip_special_tokens=False) for each in ids]
    assert counts.changed == [row for row, text in enumerate(texts) if decoded[row] != text]
    if IS_LONG:
        assert_same_both_ways(ours, texts, Counter())


def test_an_added_token_that_normalizes_to_nothing_splits_every_character():
    strip = {"type": "Strip", "strip_left": True, "strip_right": False}
    flags = dict.fromkeys(["single_word", "lstrip", "rstrip", "special"], False)
    added = [{"id": 0, "content": "\n", "normalized": True, **flags}]
    config = {"model": configs.wordlevel(["a", "b", "ab"]), "normalizer": strip}
    tokenizer = Tokenizer.from_str(json.dumps(config | {"added_tokens": added}))
    assert RowCounter(tokenizer).count(["ab"]).lengths == [2]


def test_a_tie_that_rounding_decides_is_not_searched_by_parts():
    scores = {"a": -2.3, "b": -40.7, "-": -3.1, "---": -7.3}
    source = json.dumps({"model": configs.unigram(scores)})
    library = tokenizers.Tokenizer.from_str(source)
    texts = [start + "-" * size for start in ("a", "b", "ab", "bbb") for size in range(4, 12)]
    expected = [library.encode(text).ids for text in texts]
    dashes = {tuple(ids[len(t.rstrip("-")) :]) for t, ids in zip(texts, expected, strict=True)}
    assert len(dashes) > 8  # so what comes before does change how the dashes are cut
    counts = RowCounter(Tokenizer.from_str(source)).count(texts, keep_ids=True)
    assert list(map(list, counts.ids)) == expected


def test_a_long_encoding_has_its_spans_and_pickles():
    tokenizer, text = Tokenizer.from_file(SAMPLES[0]), "Ve\u0301ry 東京 tall. " * 100
    encoding = tokenizer.encode(text)
    assert "spans" not in vars(encoding)
    assert pickle.loads(pickle.dumps(encoding)) == tokenizer.trace(text).encoding


def test_a_row_that_cannot_be_encoded_leaves_the_others_counted(monkeypatch):
    monkeypatch.setattr(untracked_rows, "MAX_CACHED_CHARACTERS", 0)
    counter = RowCounter(Tokenizer.from_file(SAMPLES[0]))
    counts = counter.count(["one two", "half \ud83d", "one two"])
    assert counts.lengths == [*counter.count(["one two"]).lengths, 0, counts.lengths[0]]
    assert counts.lengths[0]
    assert "surrogate" in counts.errors[1]
