"""Completions, streaming and lists of words. The library is the oracle for the last two."""

import random

import pytest
import tokenizers

from support.configs import SAMPLES, padding, truncation
from tokenloupe.engine import Tokenizer, TokenizerError
from tokenloupe.engine.id_lists import read_ignored_labels
from tokenloupe.engine.model_io import align_labels, join_completion, read_words, stream

NAMES = ["bert-wordpiece", "gpt2-bytelevel", "llama-bytefallback", "t5-unigram", "code-bpe"]
TEXT = "The keeper's café 😀 said 你好 . <s> [MASK] do n't"


def sample(name):
    return Tokenizer.from_file(SAMPLES / f"{name}.json")


def outcomes(steps):
    results = []
    try:
        results.extend(steps)
    except Exception:
        results.append(Exception)
    return results


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("skips", [True, False])
@pytest.mark.mostly_slow
def test_streaming_is_that_of_the_library(name, skips):
    ours, rng = sample(name), random.Random(name)
    theirs = tokenizers.Tokenizer.from_str(ours.to_str())
    size, own = theirs.get_vocab_size(), list(ours.encode(TEXT).ids)
    for ids in [own, *(rng.choices([*own * 9, *range(size)], k=12) for _ in range(20))]:
        decoder = tokenizers.decoders.DecodeStream(skip_special_tokens=skips)
        expected = outcomes(decoder.step(theirs, each) for each in ids)
        assert outcomes(step.emitted for step in stream(ours, ids, skips)) == expected


def test_held_bytes_and_lost_spaces_are_marked():
    ours = sample("llama-bytefallback")
    steps = list(stream(ours, ours.encode("the the你", add_special_tokens=False).ids))
    assert [(s.emitted, s.loses_space, s.is_held) for s in steps] == [
        ("the", False, False),
        (" the", True, False),
        *[(None, False, True)] * 2,
        ("你", False, False),
    ]


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("settings", [{}, {"truncation": truncation(12), "padding": padding(14)}])
def test_words_encode_as_in_the_library(name, settings):
    ours = sample(name).patched(
        [{"op": "add", "path": f"/{k}", "value": v} for k, v in settings.items()]
    )
    theirs = tokenizers.Tokenizer.from_str(ours.to_str())
    fields = "ids tokens offsets word_ids type_ids sequence_ids special_tokens_mask".split()
    for words, pair in ((TEXT.split(), None), (["", " a b", "the"], ["the", "the"]), ([], None)):
        for adds in (True, False):
            expected = theirs.encode(words, pair, is_pretokenized=True, add_special_tokens=adds)
            encoding = ours.encode(words, pair, adds, is_pretokenized=True)
            for field in fields:
                assert list(getattr(encoding, field)) == getattr(expected, field), field


def test_labels_follow_their_words():
    encoding = sample("bert-wordpiece").encode(["the", "x!", ""], is_pretokenized=True)
    assert align_labels(encoding, "ABC") == [-100, "A", "B", -100, -100]
    assert align_labels(encoding, "ABC", every_token=True) == [-100, "A", "B", "B", -100]
    with pytest.raises(TokenizerError, match="list of str"):
        sample("bert-wordpiece").encode("the", is_pretokenized=True)


def test_words_and_labels_are_read_as_they_are_printed():
    assert read_words("['New York', \"\\ud83d\\ude00\", 3]", "words") == ["New York", "😀", "3"]
    assert read_words("[CLS] a [SEP]", "words") == ["[CLS]", "a", "[SEP]"]
    typed = "{'input_ids': tensor([[1, 2], [3, 4]]), 'labels': tensor([[-100, 2], [3, -100]])}"
    assert read_ignored_labels(typed) == [[True, False], [False, True]]
    assert read_ignored_labels("labels: [-100, 2]") == []


def test_a_completion_that_joins_the_prompts_last_token():
    result = join_completion(sample("gpt2-bytelevel"), "in ", "the end")
    joined, apart = result.differing
    assert [result.joined.tokens[at] for at in joined] == ["Ġthe"]
    assert [*result.apart[0].tokens, *result.apart[1].tokens][apart[0]] == "Ġ"
    assert result.safe_cut == 2
    assert result.find_stop("he") == ((4, 6), [joined[0]])
    assert result.find_stop("in") is None
    safe = join_completion(sample("gpt2-bytelevel"), "in", " the end")
    assert (any(safe.differing), safe.safe_cut) == (False, 2)
