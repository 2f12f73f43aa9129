"""The passage under the input."""

import json
import random

import pytest

from support import configs as c
from support.pipelines import Generator
from tokenloupe.engine import Tokenizer
from tokenloupe.render.pipeline.result import result_view


def sample(name):
    return Tokenizer.from_file(c.SAMPLES / f"{name}.json")


def items(result):
    passage = result_view(result)["sides"][0]["passage"]
    return [passage["pieces"][number] for number in passage["items"]]


def drawn(result):
    return "|".join(each["text"].replace("\x01", "") for each in items(result))


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("code-bpe", "hello jump", "<s>|hello| |j|u|m|p|</s>"),
        ("bert-wordpiece", "the\n  the ", "[CLS]|the|\n  |the| |[SEP]"),
        ("gpt2-bytelevel", "a\nŋ", "a|↵|ŋ|⟨C5⟩|⟨8B⟩"),
        ("llama-bytefallback", "a\n你", "<s>|▁a|<0x0A>|\n|你|<0xE4>|<0xBD>|<0xA0>"),
        ("t5-unigram", "the\n\nthe", "▁the|\n\n|▁the|</s>"),
    ],
)
def test_the_passage_keeps_line_breaks_and_shows_what_is_in_no_token(name, text, expected):
    assert drawn(sample(name).trace(text)) == expected


def test_dropped_and_truncated_text_is_marked():
    tokenizer = sample("code-bpe").patched(
        [{"op": "add", "path": "/truncation", "value": c.truncation(4)}]
    )
    gaps = [each for each in items(tokenizer.trace("hello ju world")) if "id" not in each]
    marked = [(each["text"], each["mark"]) for each in gaps if each["mark"] != "space"]
    assert marked == [("j", "dropped"), ("world", "truncated")]


@pytest.mark.parametrize("seed", range(60))
def test_the_passage_holds_every_id_in_order(seed):
    generator = Generator(random.Random(seed))
    tokenizer = Tokenizer.from_str(json.dumps(generator.config()))
    trace = tokenizer.trace(generator.text(), generator.text() if seed % 2 else None)
    if trace.encoding is None:
        assert result_view(trace)["sides"][0]["passage"] is None
        return
    for result in (trace, trace.decoding):
        ids = [it["id"] for it in items(result) if "id" in it for _ in range(it.get("repeats", 1))]
        assert ids == trace.encoding.ids


@pytest.mark.parametrize(
    ("text", "verdict"), [("the [SEP]sea", "Exact"), ("the sea", "Exact"), ("The [SEP]", "Inexact")]
)
def test_skipped_special_tokens_do_not_make_a_round_trip_inexact(text, verdict):
    figures = result_view(sample("bert-wordpiece").trace(text))["sides"][0]["figures"]
    assert [value for value, *_ in figures][2:] == [verdict]


def test_a_long_pre_token_is_put_together_once_for_all_its_excerpts(monkeypatch):
    trace, calls = sample("llama-bytefallback").trace("the keeper " * 200), []
    kind = type(trace.model_step.tokenizations)
    build = kind.__getitem__
    monkeypatch.setattr(kind, "__getitem__", lambda *args: calls.append(args) or build(*args))
    excerpts = {trace.explain(0, near=near).start for near in range(0, 2000, 100)}
    assert (len(excerpts), len(calls)) == (20, 1)
