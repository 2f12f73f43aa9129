"""The data that the browser draws."""

import csv
import io
import json
import random

import pytest

from support import configs as c
from support.length import IS_LONG
from support.pipelines import Generator
from tokenloupe.engine import Tokenizer
from tokenloupe.engine.text.visible_text import visible
from tokenloupe.render.cells import STAND_IN
from tokenloupe.render.pipeline import window
from tokenloupe.render.pipeline.model_work import Pin
from tokenloupe.render.pipeline.result import result_view
from tokenloupe.render.pipeline.row_findings import row_of
from tokenloupe.render.pipeline.rows import STAGE_TITLES
from tokenloupe.render.pipeline.token_table import as_csv, as_json, token_table
from tokenloupe.render.pipeline.view import decode_view, trace_view
from tokenloupe.render.trace_blocks import stages
from tokenloupe.ui.state.samples import SAMPLES


def sample(name):
    return Tokenizer.from_file(SAMPLES[name].path)


def load(*model, **components):
    return Tokenizer.from_str(json.dumps(c.config(*model, **components)))


def row(view, name):
    return next(each for each in view["rows"] if name in (each["name"], each["title"]))


def cells(view, name, lane=0):
    return [cell for group in row(view, name)["lanes"][lane]["groups"] for cell in group["cells"]]


def marked(view, name, lane=0):
    return [
        (cell["text"].replace(STAND_IN, ""), cell["mark"])
        for cell in cells(view, name, lane)
        if "mark" in cell
    ]


def test_changes_and_losses_are_marked_where_they_happen():
    view = trace_view(sample("code-bpe").trace("Héllo jumped"))
    assert marked(view, "Input") == [("j", "dropped"), ("m", "dropped")]
    assert marked(view, "NFD") == [("e", "changed"), ("◌\u0301", "changed")]
    assert marked(view, "Lowercase") == [("h", "changed")]
    assert marked(view, "StripAccents") == [("◌\u0301", "removed")]
    assert marked(view, "Model") == [("j", "dropped"), ("m", "dropped")]
    assert [text for text, _ in marked(view, "Result")] == ["H", "é", "j", "m"]
    assert not row(view, "Added tokens")["changed"]


@pytest.mark.parametrize(
    ("tokenizer", "text", "notice"),
    [
        (
            sample("code-bpe"),
            "jumped",
            '"j" and "m" were dropped: not in the vocabulary, and unk_token is null.',
        ),
        (sample("code-bpe"), "jj", '"j" (2 in all) was dropped'),
        (sample("bytelevel-no-merges"), "n?", '"?" became unknown: not in the vocabulary.'),
        (sample("bert-wordpiece"), "the€the", '"the€the" became unknown: no entry matches at "€"'),
        (sample("bert-wordpiece"), "a" * 101, f'"{"a" * 40}…" became unknown: it is longer than'),
        (sample("bert-wordpiece"), "a\u200d", '"⟨ZWJ⟩" was dropped by BertNormalizer.'),
        (load(c.bpe("a"), truncation=c.truncation(1)), "aaa", "2 tokens of 3 were truncated."),
        (load(c.bpe("a"), pre_tokenizer=c.metaspace()), "a", 'The inserted "▁" was dropped'),
        (
            load(c.unigram({"a": -1.0}), pre_tokenizer=c.metaspace()),
            "a",
            '"▁" became unknown',
        ),
        (load(c.bpe("a", unk_token="?")), "x", 'Encoding fails. "x" needs the unknown token'),
    ],
)
def test_losses_are_announced_with_their_reason(tokenizer, text, notice):
    [found] = result_view(tokenizer.trace(text))["notices"]
    assert found["text"].startswith(notice)


def test_an_id_outside_the_vocabulary_is_announced():
    [notice] = result_view(sample("code-bpe").trace_decode([37, 600]))["notices"]
    assert notice["text"] == "The ID 600 was skipped: not in the vocabulary."


def test_byte_level_tokens_read_as_text_and_keep_their_spelling():
    view = trace_view(sample("gpt2-bytelevel").trace(" café😀"))
    first, second, *_ = cells(view, "Model")
    assert (first["text"].replace(STAND_IN, ""), first["stored"]) == ("·café", "ĠcafÃ©")
    assert (second["text"].replace(STAND_IN, ""), second["span"]) == ("⟨F0⟩", (5, 6))


def test_decoded_characters_lead_back_to_the_input():
    view = trace_view(sample("llama-bytefallback").trace("a 你好"))
    assert [(cell["text"], cell["span"]) for cell in cells(view, "Result")[-2:]] == [
        ("你", (2, 3)),
        ("好", (3, 4)),
    ]


def test_a_removed_prefix_stands_before_its_token():
    view = trace_view(sample("bert-wordpiece").trace("tokenizers"))
    [decoder] = [each for each in view["rows"] if each.get("pointer") == "/decoder"]
    groups = decoder["lanes"][0]["groups"]
    assert ["".join(cell["text"] for cell in group["cells"]) for group in groups] == [
        "tokenizer",
        "##s",
    ]


def test_the_edge_of_a_window_is_no_difference():
    trace = sample("t5-unigram").trace("ﬁ" + " the keeper walked down" * 60)
    for position in (600, 1100):
        view = trace_view(trace, position)
        assert marked(view, "Result", 0) == marked(view, "Result", 1) == []


def test_a_pair_is_compared_text_by_text():
    view = trace_view(sample("code-bpe").trace("Hello", "World"))
    assert [lane["name"] for lane in row(view, "Result")["lanes"]] == ["A", "B", "Decoded"]
    assert (marked(view, "Result", 0), marked(view, "Result", 1)) == (
        [("H", "lost")],
        [("W", "lost")],
    )


def test_unknown_tokens_are_counted_even_where_they_are_cut_off():
    view = result_view(load(c.bpe("a?", unk_token="?"), truncation=c.truncation(1)).trace("ax"))
    assert ("1", "unknown token", "unknown") in view["sides"][0]["figures"]
    assert [notice["kind"] for notice in view["notices"]] == ["unknown", "truncated"]


def test_truncation_shows_what_it_cut_and_the_overflow():
    view = trace_view(load(c.bpe("abcde"), truncation=c.truncation(3, stride=1)).trace("abcde"))
    assert marked(view, "Truncate") == [("d", "truncated"), ("e", "truncated")]
    assert [cell["text"] for cell in cells(view, "Truncate", lane=1)] == ["c", "d", "e"]


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.mostly_slow
def test_the_stages_show_the_passage_round_each_position(name):
    text = "The quick café jumped 12 times, 你好! " * 20
    trace = sample(name).trace(text, "a second text " * 30)
    figures = result_view(trace)["sides"][0]["figures"]
    assert figures[1][0] == f"{len(text) + len(trace.pair):,}"
    tokens = set()
    for position in range(0, len(trace.joined_text), 67):
        view = trace_view(trace, position)
        shown = range(view["window"]["start"], view["window"]["end"])
        lanes = range(len(row(view, "Input")["lanes"]))
        characters = [cell["span"][0] for lane in lanes for cell in cells(view, "Input", lane)]
        assert position in shown
        assert characters == [at for at in shown if at != len(text)]
        positions = [each["position"] for each in row(view, "IDs")["table"]["rows"]]
        assert positions == sorted(set(positions))
        tokens.update(positions)
    assert tokens == set(range(len(trace.encoding)))


def test_a_click_opens_the_work_near_it():
    trace = sample("llama-bytefallback").trace("the " * 1000 + "keeper")
    work = row(trace_view(trace, 4003, Pin(4003)), "Model")["work"]
    assert work["is_excerpt"]
    assert work["subject"]["text"].endswith("▁keeper")


@pytest.mark.slow
@pytest.mark.parametrize("size", [5, 500])
def test_any_pipeline_can_be_drawn(size, monkeypatch):
    monkeypatch.setattr(window, "MAX_SNAP_DISTANCE", size // 5)
    drawn, count = 0, 400 if IS_LONG else 120
    for seed in range(count):
        generator = Generator(random.Random(seed))
        trace = Tokenizer.from_str(json.dumps(generator.config())).trace(*generator.arguments())
        for position in (0, 7, 99):
            view = json.loads(
                json.dumps(trace_view(trace, position, Pin(position), size), allow_nan=False)
            )
            assert ("error" in view["rows"][-1]) == (trace.error is not None)
            drawn += trace.error is None
        if trace.decoding:
            assert decode_view(trace.decoding)["rows"][-1]["title"] == "Result"
    assert drawn > 2 * count


def test_the_table_says_where_an_offset_is_not_the_span():
    table = token_table(sample("code-bpe").trace("Héllo jumped"))
    assert json.loads(as_json(table))["tokens"][2] == {
        **{"position": 2, "token": "u", "id": 27, "source_text": "u", "offset_differs": True},
        **{"offset_start": 6, "offset_end": 7, "span_start": 7, "span_end": 8},
        **{
            "word_id": 1,
            "sequence_id": 0,
            "type_id": 0,
            "attention_mask": 1,
            "special_tokens_mask": 0,
        },
    }
    assert json.loads(as_json(table))["tokens"][0]["word_id"] is None


def test_csv_holds_no_formula_and_loses_nothing():
    tokens = ["=1+1", "+a", "-", "@x", "\t=a", " =a", "'a", 'a,"b\r\n', "é", "NA", "\0"]
    trace = load(pre_tokenizer=c.split("|", "Removed")).trace("|".join(tokens))
    rows = list(
        csv.DictReader(io.StringIO(as_csv(token_table(trace)).decode("utf-8-sig"), newline=""))
    )
    for column in ("token", "source_text"):
        assert [each[column].removeprefix("'") for each in rows] == tokens
        assert [each[column][0] for each in rows[:7]] == ["'"] * 7


def test_nothing_is_invisible():
    assert visible("\u0301a b\n\x1b\u202e\u00a0\udcf0") == "◌\u0301a·b↵⟨U+001B⟩⟨U+202E⟩⟨NBSP⟩⟨F0⟩"


def test_rows_are_found_by_kind_whatever_their_titles(monkeypatch):
    for kind in STAGE_TITLES:
        monkeypatch.setitem(STAGE_TITLES, kind, "Renamed")
    trace = sample("bert-wordpiece").trace("hello")
    rows = trace_view(trace)["rows"]
    ids = {each["id"]: each["kind"] for each in rows if "pointer" not in each}
    assert ids == {"input": "input", "ids": "ids", "lookup": "decoder", "result": "result"}
    assert rows[row_of("/model/vocab", trace, rows)]["kind"] == "model"
    assert [each["kind"] for each in stages("", trace, ["input", "ids"])["rows"]] == [
        "input",
        "ids",
    ]


@pytest.mark.parametrize(
    ("tokens", "collapses"),
    [("l <pad> l", True), ("l l <pad> <pad> l l", True), ("l l", False), ("l <pad> a", False)],
)
@pytest.mark.parametrize("decoder", ["CTC", "Fuse"])
def test_repeats_collapsed_across_a_skipped_token_are_reported(decoder, tokens, collapses):
    vocab = {"l": 0, "a": 1, "<pad>": 2}
    flags = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized"), False)
    ctc = {"pad_token": "<pad>", "word_delimiter_token": "|", "cleanup": True}
    tokenizer = load(
        {"type": "WordLevel", "vocab": vocab, "unk_token": "a"},
        added_tokens=[{"id": 2, "content": "<pad>", "special": True, **flags}],
        decoder={"type": decoder, **(ctc if decoder == "CTC" else {})},
    )
    view = result_view(tokenizer.trace_decode([vocab[token] for token in tokens.split()]))
    reported = ["before CTC collapsed repeats" in each["text"] for each in view["notices"]]
    assert reported == ([True] if collapses and decoder == "CTC" else [])
