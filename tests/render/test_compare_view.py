"""What the Compare page draws, with no browser."""

import json

import pytest

from support import configs as c
from tokenloupe.engine import Tokenizer, compare
from tokenloupe.engine.comparison import compare_configs, compare_corpus
from tokenloupe.engine.comparison.on_text.compare_text import QuickVerdict
from tokenloupe.engine.jobs import finish
from tokenloupe.render.cells import STAND_IN
from tokenloupe.render.compare import corpus, difference_tables
from tokenloupe.render.compare.side_by_side import side_by_side_view
from tokenloupe.render.pipeline.model_work import Pin
from tokenloupe.render.pipeline.view import trace_view
from tokenloupe.ui.compare.altered_copy import alteration
from tokenloupe.ui.state.samples import SAMPLES, START_TEXT

FAULTS = c.ROOT / "tests" / "faults"
DO_NOT_LOAD = {
    "lfs-pointer-instead-of-file",
    "merge-token-not-in-vocab",
    "merges-string-format",
    "subword-prefix-not-in-merges",
}
CASES = sorted(each.name for each in FAULTS.iterdir() if each.name not in DO_NOT_LOAD)


def sample(name, *patch):
    return Tokenizer.from_file(SAMPLES[name].path).patched(patch)


def setting(pointer, value):
    return {"op": "add", "path": pointer, "value": value}


CODE = sample("code-bpe")
LACKS_A_MERGE = sample("code-bpe", {"op": "remove", "path": "/model/merges/8"})


def drawn(a, b, text, pair=None, position=0, pin=None):
    return side_by_side_view(QuickVerdict(a, b, text, pair, True), position, pin)


def bands(view):
    return {band["key"]: band for band in view["bands"]}


def marked(band):
    def cells(rows):
        groups = (group for row in rows for lane in row["lanes"] for group in lane["groups"])
        return [cell for group in groups for cell in group["cells"]]

    return [
        [
            each["text"].replace(STAND_IN, "")
            for each in cells(rows)
            if "marked" in each.get("mark", "")
        ]
        for rows in band["sides"]
    ]


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("pair", [None, "a cat"])
@pytest.mark.mostly_slow
def test_it_shows_every_row_of_both_traces_and_the_verdict_of_the_engine(case, pair):
    a, b = (Tokenizer.from_file(FAULTS / case / f"{name}.json") for name in ("broken", "fixed"))
    text = json.loads((FAULTS / case / "case.json").read_text(encoding="utf-8"))["text"]
    glance, result = QuickVerdict(a, b, text, pair, True), compare(a, b, text, pair)
    assert (glance.verdict, glance.summary) == (result.verdict, result.summary)
    view = json.loads(json.dumps(side_by_side_view(glance)))
    for side, trace in enumerate((result.trace_a, result.trace_b)):
        rows = [row for band in view["bands"] for row in band["sides"][side]]
        shown = [(r["title"], r["name"]) for r in rows if r["name"] != "With special tokens kept"]
        assert shown == [(row["title"], row["name"]) for row in trace_view(trace)["rows"]]
    first = [b["key"].removesuffix("-again") for b in view["bands"] if b["status"] == "first"]
    assert first == ([result.first_stage] if result.first_stage else [])
    assert all(marked(band) == [[], []] for band in view["bands"] if band["status"] == "same")


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize("own_text", [True, False])
@pytest.mark.mostly_slow
def test_the_example_has_one_cause_and_a_difference_that_plays_no_part(name, own_text):
    tokenizer, text = sample(name), SAMPLES[name].text if own_text else START_TEXT
    result = compare(tokenizer, tokenizer.patched(alteration(tokenizer, text)), text)
    assert (result.same_ids, len(result.causes)) == (False, 1)
    assert "/truncation" in [each.pointer for each in result.bystanders] + result.causes


def test_the_models_open_on_the_first_difference_at_the_merge_where_they_part():
    model = bands(drawn(CODE, LACKS_A_MERGE, "world hello"))["model"]
    assert marked(model) == [["hello"], ["hel", "lo"]]
    works = [rows[0]["work"] for rows in model["sides"]]
    assert [(work["subject"]["text"], work["opens_at"]) for work in works] == [("hello", 3)] * 2
    pinned = bands(drawn(CODE, LACKS_A_MERGE, "world hello", pin=Pin(1)))["model"]
    assert [rows[0]["work"]["subject"]["text"] for rows in pinned["sides"]] == ["world"] * 2


def test_a_stage_that_one_side_lacks_marks_only_what_it_adds():
    padding = {"strategy": {"Fixed": 9}, "direction": "Right", "pad_to_multiple_of": None}
    padding |= {"pad_id": 0, "pad_type_id": 0, "pad_token": "<pad>"}
    found = bands(drawn(CODE, sample("code-bpe", setting("/padding", padding)), "hello"))
    assert marked(found["padding"]) == marked(found["ids"]) == [[], ["<pad> × 6"]]
    kept = found["decoder"]["sides"][1][-1]
    assert kept["name"] == "With special tokens kept"
    assert "".join(marked(found["decoder"])[1]).count("<") == 6


def test_tokens_that_differ_only_in_their_ids_show_them():
    swapped = setting("/model/vocab/hello", 38), setting("/model/vocab/world", 37)
    model = bands(drawn(CODE, sample("code-bpe", *swapped), "hello"))["model"]
    cells = [rows[0]["lanes"][0]["groups"][0]["cells"][0] for rows in model["sides"]]
    assert [each["below"] for each in cells] == ["37", "38"]


def test_unrelated_models_are_marked_only_where_they_cut_differently():
    view = drawn(sample("bert-wordpiece"), sample("bytelevel-no-merges"), "(1)")
    assert view["marks"] == "split differently"
    assert bands(view)["model"]["status"] == "first"
    assert marked(bands(view)["model"]) == [[], []]


def test_both_sides_show_one_window_and_it_leads_to_the_next_difference():
    text = "world " * 300 + "hello " + "world " * 300
    view = drawn(CODE, LACKS_A_MERGE, text)
    assert marked(bands(view)["model"]) == [[], []]
    assert view["next_difference"] == text.index("hello")
    there = drawn(CODE, LACKS_A_MERGE, text, position=view["next_difference"])
    assert marked(bands(there)["model"]) == [["hello"], ["hel", "lo"]]
    assert there["next_difference"] is None
    ours, theirs = bands(there)["input"]["sides"]
    assert ours == theirs


def test_a_search_finds_text_spelling_and_ids_with_exact_matches_first():
    a, b = sample("gpt2-bytelevel"), sample("t5-unigram")
    found = difference_tables.listings(finish(compare_configs(a, b)))
    moved = found["other_id"]
    for query in (" the", "Ġthe", "▁the", str(a.token_to_id("Ġthe"))):
        rows = difference_tables.matches(moved, query)
        assert (" the", "Ġthe", "▁the") in [row[:3] for row in rows[:2]]
    assert difference_tables.matches(moved, " THE")[0].text.startswith(" the")
    assert difference_tables.matches(moved, "no such token") == []
    total = len(found["only_a"].rows)
    last = difference_tables.page_block(moved.kind, found["only_a"].rows, 10**9)
    assert last["page"]["first"] + len(last["rows"]) == total > difference_tables.PAGE_ROWS


def test_a_chart_has_each_sides_rate_and_no_bar_for_a_side_that_fails():
    a, b = (
        Tokenizer.from_file(FAULTS / "unk-token-not-in-vocab" / f"{name}.json")
        for name in ("broken", "fixed")
    )
    result = finish(compare_corpus(a, b, ["the sat", "кот"]))
    (bars,) = corpus.chart(result.by_script, "tokens_per_word").to_dict()["datasets"].values()
    assert [(bar["group"], bar["side"], bar["value"]) for bar in bars] == [
        ("Latin (1)", "A", 1),
        ("Latin (1)", "B", 1),
        ("Cyrillic (1)", "B", 1),
    ]
