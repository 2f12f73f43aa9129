"""Published tokenizers against the library."""

import json
from pathlib import Path

import pytest

from support.length import IS_LONG
from support.new_library import saved_as_layout_2
from support.oracle import Both, BothNew
from support.published import SAMPLED, SOURCES
from support.replay import assert_replays
from support.texts import mixed_cases
from tokenloupe.engine import Tokenizer


@pytest.mark.parametrize("source", SOURCES, ids=lambda source: Path(source).name)
def test_mixed_texts(source, hub_file):
    assert_same_on_mixed_texts(source, "1.0", hub_file)


@pytest.mark.parametrize("source", SAMPLED, ids=lambda source: Path(source).name)
def test_mixed_texts_in_layout_2(source, hub_file):
    assert_same_on_mixed_texts(source, "2.0", hub_file)


def assert_same_on_mixed_texts(source, layout, hub_file):
    text = (source if isinstance(source, Path) else hub_file(source)).read_text(encoding="utf-8")
    both = Both(text) if layout == "1.0" else BothNew(saved_as_layout_2(text))
    assert layout == "1.0" or both.ours.notes == ()
    specials = [token["content"] for token in json.loads(text)["added_tokens"]]
    for case in mixed_cases(1000 if IS_LONG else 100, specials):
        both.assert_same(*case)
    for sample, _, _ in mixed_cases(30 if IS_LONG else 10, specials, seed=1):
        assert_replays(both.ours, sample)
    assert both.ours.get_vocab() == both.library.get_vocab()


@pytest.mark.hub
def test_rounding_of_scores_decides_a_tie(hub_file):
    hub_file("google-t5/t5-small")
    tokenizer = Tokenizer.from_pretrained("google-t5/t5-small")
    assert tokenizer.encode("-------").tokens == ["▁", "---", "---", "-", "</s>"]


@pytest.mark.hub
def test_a_large_file_keeps_its_digits_and_shares_its_tables(hub_file):
    path = hub_file("FacebookAI/xlm-roberta-base")
    tokenizer = Tokenizer.from_file(path)
    as_written = {"parse_float": str, "object_pairs_hook": list}
    assert json.loads(tokenizer.to_str(), **as_written) == json.loads(
        path.read_bytes(), **as_written
    )

    strip = {"type": "Strip", "strip_left": False, "strip_right": False}
    first = tokenizer.patched([{"op": "replace", "path": "/normalizer", "value": strip}])
    second = first.patched([{"op": "replace", "path": "/normalizer/strip_left", "value": True}])
    assert second.pipeline.model.component.vocab is tokenizer.pipeline.model.component.vocab
    assert [each.trace(" a").steps[1].output[0].text for each in (first, second)] == [" a", "a"]
