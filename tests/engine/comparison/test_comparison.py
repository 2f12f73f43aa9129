"""Two tokenizers on a text: the verdict, the first stage, and the causes."""

import gc
import json
import weakref
from itertools import combinations

import jsonpatch
import pytest

from support import configs as c
from support.mirror import assert_mirrored
from support.new_library import saved_as_layout_2
from support.texts import mixed_cases
from tokenloupe.engine import Tokenizer, TokenizerError
from tokenloupe.engine.comparison import compare, compare_configs, find_distinguishing_text
from tokenloupe.engine.jobs import finish
from tokenloupe.engine.schema import model_tables

FAULTS = c.ROOT / "tests" / "faults"
SAMPLES = ["bert-wordpiece", "code-bpe", "gpt2-bytelevel", "llama-bytefallback", "t5-unigram"]
BYTES = ["/model/vocab/<0x82>", "/model/vocab/<0x98>", "/model/vocab/<0xE2>"]
CASES = {
    "added-token-id-mismatch": ("identical", None, []),
    "added-token-splits-words": ("cuts", "added_tokens", ["/added_tokens/4/single_word"]),
    "bos-added-twice": ("special_tokens", "post_processor", ["/post_processor/single"]),
    "byte-fallback-tokens-missing": ("cuts", "model", BYTES),
    "characters-silently-dropped": ("cuts", "model", ["/model/vocab/!", "/model/vocab/o"]),
    "ctc-doubled-letters": ("decoded", "decoder", ["/decoder"]),
    "decoder-mismatch": ("decoded", "decoder", ["/decoder"]),
    "decoder-missing": ("decoded", "decoder", ["/decoder"]),
    "fixed-padding-saved-in-file": ("special_tokens", "padding", ["/padding"]),
    "marker-lost-as-special": (
        "decoded",
        "decoder",
        [f"/added_tokens/{n}/special" for n in (3, 4)],
    ),
    "marker-not-in-added-tokens": ("cuts", "added_tokens", ["/added_tokens/3"]),
    "normalized-added-token-missed": ("cuts", "added_tokens", ["/added_tokens/3/normalized"]),
    "offsets-prefix-space-mismatch": (
        "offsets",
        "post_processor",
        ["/post_processor/add_prefix_space"],
    ),
    "post-processor-stale-ids": (
        "special_tokens",
        "post_processor",
        [f"/post_processor/special_tokens/{t}/ids/0" for t in ("[CLS]", "[SEP]")],
    ),
    "pre-tokenizer-vocab-mismatch": ("ids", "pre_tokenizer", ["/pre_tokenizer"]),
    "space-after-added-token": ("ids", "pre_tokenizer", ["/pre_tokenizer/prepend_scheme"]),
    "special-tokens-never-added": ("special_tokens", "post_processor", ["/post_processor"]),
    "truncation-saved-in-file": ("cuts", "truncation", ["/truncation"]),
    "unk-token-not-in-vocab": ("one_fails", "model", ["/model/unk_token"]),
    "unreachable-token": ("cuts", "model", ["/model/ignore_merges"]),
    "vocab-id-hole": ("ids", "model", ["/model/vocab/▁sat"]),
    "digits-split-after-bytelevel": ("cuts", "pre_tokenizer", ["/pre_tokenizer/pretokenizers/1"]),
    "metaspace-splits-space-runs": ("cuts", "pre_tokenizer", ["/pre_tokenizer/split"]),
    "normalizer-writes-unmatched-token": ("cuts", "added_tokens", ["/added_tokens/0/normalized"]),
    "precompiled-drops-second-mark": ("ids", "normalizer", ["/normalizer/normalizers/0"]),
    "script-split-strands-space": ("cuts", "pre_tokenizer", ["/pre_tokenizer/pretokenizers/0"]),
    "wrong-split-regex": (
        "cuts",
        "pre_tokenizer",
        ["/pre_tokenizer/pretokenizers/0/pattern/Regex"],
    ),
}


def load(config):
    return Tokenizer.from_str(json.dumps(config))


def fault(name):
    text = json.loads((FAULTS / name / "case.json").read_bytes())["text"]
    return *(Tokenizer.from_file(FAULTS / name / f"{n}.json") for n in ("broken", "fixed")), text


def summed_up(found):
    return found.verdict, found.first_stage, found.causes


def replaced(path, value):
    return [{"op": "add", "path": path, "value": value}]


ON_A_PAIR = "pair-type-ids-all-zero"
NOT_FOUND_BY_SEARCH = {"added-token-id-mismatch", "digits-split-after-bytelevel"}


def test_a_fault_that_only_a_pair_shows():
    a, b, text = fault(ON_A_PAIR)
    found = summed_up(compare(a, b, text, "sat"))
    assert found == ("special_tokens", "post_processor", ["/post_processor/pair"])


def test_every_fault_whose_files_load_has_a_case():
    for folder in FAULTS.iterdir():
        if folder.is_dir() and folder.name not in (*CASES, ON_A_PAIR):
            with pytest.raises(TokenizerError):
                fault(folder.name)


@pytest.mark.parametrize("name", CASES)
@pytest.mark.mostly_slow
def test_a_fault_is_found_and_an_unrelated_change_is_not_blamed(name):
    a, b, text = fault(name)
    assert summed_up(compare(a, b, text)) == CASES[name]
    unrelated = replaced("/added_tokens/-", c.added("<never seen>"))
    if b.document["truncation"] is None and a.document["truncation"] is None:
        unrelated += replaced("/truncation", c.truncation(500))
    if b.document["normalizer"] is None:
        unrelated += replaced("/normalizer", c.replace("\x07", ""))
    found = compare(a, b.patched(unrelated), text)
    assert summed_up(found) == CASES[name]
    assert any("<never seen>" in each.summary for each in found.bystanders)


@pytest.mark.parametrize("name", sorted(set(CASES) - NOT_FOUND_BY_SEARCH))
@pytest.mark.mostly_slow
def test_the_search_finds_a_short_distinguishing_text_for_each_fault(name):
    a, b, _ = fault(name)
    search = finish(find_distinguishing_text(a, b))
    assert len(search.text) <= 8
    assert compare(a, b, search.text).verdict == search.verdict != "identical"


def test_a_search_that_finds_nothing_says_what_it_tried():
    a = load(c.config(c.wordlevel("ab")))
    search = finish(
        find_distinguishing_text(
            a, a.patched(replaced("/normalizer", c.replace("re:[ʬ-ʮ]{3}x", "")))
        )
    )
    assert search.text is None
    assert "does not prove" in search.summary
    assert f"built-in sentences ({dict(search.tried)['built-in sentences']})" in search.summary


@pytest.mark.slow
def test_the_search_tries_pairs_and_long_texts():
    a = load(c.config(c.wordlevel("ab"), pre_tokenizer=c.typed("WhitespaceSplit")))
    pairs = (a.patched(replaced("/post_processor", c.template("A", p))) for p in ("A B", "A x B"))
    assert finish(find_distinguishing_text(*pairs)).pair is not None
    text = finish(
        find_distinguishing_text(a, a.patched(replaced("/truncation", c.truncation(90))))
    ).text
    assert len(text.split()) > 90


def spelled(marker, **components):
    merges = ["a b", f"{marker} ab"] if marker == "Ġ" else ["a b", f"{marker} ab", "b b"]
    tokens = ["a", "b", marker] if marker == "Ġ" else [*"xyz", marker, "b", "a"]
    return load(c.config(c.bpe(tokens, merges), **components))


MARKS = c.typed("Sequence", normalizers=[c.typed("Prepend", prepend="▁"), c.replace(" ", "▁")])
WORDPIECE = c.config(c.wordpiece(["ab", "##a"]), pre_tokenizer=c.typed("BertPreTokenizer"))


@pytest.mark.parametrize(
    ("other", "stage", "spans", "causes"),
    [
        (lambda: spelled("▁", pre_tokenizer=c.metaspace("never")), "model", None, []),
        (lambda: spelled("▁", normalizer=c.replace(" ", "▁")), "model", None, []),
        (lambda: load(WORDPIECE), "model", None, []),
        (
            lambda: spelled("▁", pre_tokenizer=c.metaspace("always")),
            "pre_tokenizer",
            ((0, 0),),
            ["/pre_tokenizer"],
        ),
        (
            lambda: spelled("▁", normalizer=MARKS),
            "normalizer",
            ((0, 0),),
            ["/normalizer/normalizers/0"],
        ),
    ],
)
def test_a_spelling_is_no_difference_but_an_inserted_marker_is(other, stage, spans, causes):
    found = compare(spelled("Ġ", pre_tokenizer=c.byte_level()), other(), "ab aba")
    assert (found.verdict, found.first_stage, found.causes) == ("ids", stage, [*causes, "/model"])
    assert not found.related
    assert spans is None or next(s.spans for s in found.stages if s.differs) == spans


def test_a_difference_that_a_later_stage_makes_up_for_is_quiet():
    a, b = spelled("▁", normalizer=MARKS), spelled("▁", pre_tokenizer=c.metaspace("first"))
    b = b.patched(replaced("/padding", c.padding(9)))
    found = compare(a, b, "ab ab")
    assert found.first_stage == "padding"
    assert [s.stage for s in found.stages if not s.differs][:3] == [
        "normalizer",
        "pre_tokenizer",
        "model",
    ]


def test_the_stages_say_where_in_the_input():
    a = load(c.config(c.wordlevel(["a", "b", "B"]), pre_tokenizer=c.typed("WhitespaceSplit")))
    found = compare(a, a.patched(replaced("/normalizer", c.typed("Lowercase"))), "a B a", "B")
    assert [(s.stage, len(s.steps_a), len(s.steps_b), s.spans) for s in found.stages[:3]] == [
        ("normalizer", 0, 1, ((2, 3), (6, 7))),
        ("pre_tokenizer", 1, 1, ((2, 3), (6, 7))),
        ("model", 1, 1, ((2, 3), (6, 7))),
    ]


def test_offsets_first_differ_at_the_stage_that_moves_them():
    a = spelled("▁", pre_tokenizer=c.metaspace())
    both = c.typed("Sequence", pretokenizers=[c.typed("WhitespaceSplit"), c.metaspace()])
    found = compare(a, a.patched(replaced("/pre_tokenizer", both)), "ab ab")
    assert summed_up(found) == ("offsets", "pre_tokenizer", ["/pre_tokenizer/pretokenizers/0"])


def test_a_moved_merge_is_named_among_others_that_moved():
    a = load(c.config(c.bpe("abcxyz", ["a b", "x y", "y z", "c c", "a a", "b b", "b c"])))
    b = load(
        c.config(
            a.document["model"] | {"merges": ["b c", "a b", "y z", "x y", "c c", "a a", "b b"]}
        )
    )
    found = compare(a, b, "abc")
    assert found.causes == ["/model/merges/6"]
    assert found.explaining[0].summary == 'The merge "b" + "c" has the rank 6 in A and 0 in B.'
    assert [each.summary for each in found.bystanders] == [
        "Besides the cause, the two differ in 1 merge."
    ]


def test_a_merge_points_past_a_version_line_and_needs_its_entry():
    a = load(c.config(c.bpe("abc", ["a b"])))
    b = load(c.config(c.bpe("abc", ["a b", "ab c"]) | {"merges": ["#version: 0.2", "a b", "ab c"]}))
    assert compare(a, b, "abc").causes == ["/model/vocab/abc", "/model/merges/2"]
    assert compare(b, a, "abc").causes == ["/model/vocab/abc", "/model/merges/2"]


def test_an_entry_that_only_shifts_an_added_token_is_found():
    a = load(c.config(c.wordlevel("ab"), added_tokens=[c.added("<s>")]))
    assert compare(a, a.patched(replaced("/model/vocab/z", 3)), "<s>").causes == ["/model/vocab/z"]


def test_the_layout_is_the_cause_where_the_releases_differ():
    config = c.config(c.wordlevel(["1", "-1-"]), normalizer=c.replace("", "-"))
    old, new = load(config), load(config | {"version": "2.0"})
    assert compare(old, new, "1").causes == compare(new, old, "1").causes == ["/version"]


def test_with_unrelated_models_the_stages_before_the_model_are_explained():
    words = c.typed("WhitespaceSplit")
    a = load(
        c.config(c.wordlevel(["a", "b"]), pre_tokenizer=words, normalizer=c.typed("Lowercase"))
    )
    b = load(c.config(c.wordlevel("wxyzAB"), pre_tokenizer=words, added_tokens=[c.added("<s>")]))
    assert compare(a, b, "A B").causes == ["/normalizer", "/model"]
    assert compare(a, b, "a<s>B").causes == ["/added_tokens/0", "/normalizer", "/model"]
    assert compare(a, b, "a b").causes == ["/model"]


@pytest.mark.parametrize("name", CASES)
@pytest.mark.mostly_slow
def test_a_swap_mirrors_each_fault(name):
    assert_mirrored(*fault(name))


@pytest.mark.parametrize(("first", "second"), list(combinations(SAMPLES, 2)))
@pytest.mark.mostly_slow
def test_a_swap_mirrors_the_samples(first, second):
    a, b = (Tokenizer.from_file(c.SAMPLES / f"{name}.json") for name in (first, second))
    assert_mirrored(a, b, "Héllo  World [MASK], it's 3€ <s>x")


def test_a_swap_mirrors_which_of_two_merges_moved():
    a, b = (c.bpe("abc", ["a b", "b c"]) | {"merges": m} for m in (["a b", "b c"], ["b c", "a b"]))
    assert len(assert_mirrored(load(c.config(a)), load(c.config(b)), "abc").causes) == 1


@pytest.mark.parametrize(
    ("used", "causes"),
    [
        (1999, ["/added_tokens", "/added_tokens/1999"]),
        (2, ["/added_tokens/0", "/added_tokens/1", "/added_tokens/2"]),
    ],
)
@pytest.mark.slow
def test_thousands_of_added_tokens_take_few_trials(used, causes):
    config = c.config(c.bpe("<>t0123456789"))
    b = load(config | {"added_tokens": [c.added(f"<t{number}>") for number in range(2000)]})
    found = assert_mirrored(load(config), b, f"<t{used}>")
    assert (found.causes, found.minimal, len(found.bystanders)) == (causes, True, 1999 - used)
    assert found.trials < 20
    assert ("1,999 only in B" in found.explaining[0].summary) == (used == 1999)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        (
            {"pair/2/Sequence/type_id": 7},
            "pair template, the type ID of $B (item 3) is 0 in A and 7",
        ),
        (
            {"pair/1/SpecialToken/type_id": 5, "pair/2/Sequence/type_id": 7},
            'the type ID of "x" (item 2) is 0 in A and 5 in B; the type ID of $B',
        ),
        ({"special_tokens/x/ids/0": 0}, 'special token "x" (ids/0) is'),
    ],
)
def test_a_change_inside_a_setting_is_named(changes, words):
    a = load(c.config(c.wordlevel("ab"), post_processor=c.template("A", "A x B")))
    a = a.patched(replaced("/post_processor/pair/2/Sequence/type_id", 0))
    patch = [
        {"op": "replace", "path": f"/post_processor/{p}", "value": v} for p, v in changes.items()
    ]
    [cause] = compare(a, a.patched(patch), "a", "b").explaining
    assert words in cause.summary


def test_failures():
    a = load(c.config(c.wordlevel("a") | {"unk_token": "?"}))
    found = compare(a, a, "z")
    assert (*summed_up(found), found.same_ids) == ("both_fail", None, [], False)
    assert compare(load(c.config(c.wordlevel("a"))), a, "z").summary == "B fails on this text."
    for arguments in ((a, "tokenizer.json", "z"), (a, a, None), (a, a, "\ud800")):
        with pytest.raises(TokenizerError):
            compare(*arguments)


def test_a_long_text_gets_few_trials_and_says_so(monkeypatch):
    monkeypatch.setattr(
        "tokenloupe.engine.comparison.causes.two_way_search.MAX_TOTAL_CHARACTERS", 10
    )
    letters = "abcdefghijklmnopqrstuvwxyz"
    a, b = (load(c.config(c.bpe(order))) for order in (letters, letters[::-1]))
    found = compare(a, b, letters)
    assert (found.minimal, found.trials, len(found.causes)) == (False, 12, 26)


def test_comparing_keeps_no_tokenizer_alive():
    a, b, text = fault("vocab-id-hole")
    compare(a, b, text)
    vocabulary = weakref.ref(b.pipeline.vocabulary)
    del b
    gc.collect()
    assert vocabulary() is None


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.mostly_slow
def test_a_sample_and_its_layout_2_save(name):
    old = Tokenizer.from_file(c.SAMPLES / f"{name}.json")
    assert_no_difference(old, Tokenizer.from_str(saved_as_layout_2(old.to_str())))


def assert_no_difference(old, new):
    assert finish(compare_configs(old, new)).same
    for case in mixed_cases(40, list(old.pipeline.added.ids)):
        assert summed_up(compare(old, new, *case)) == ("identical", None, [])


@pytest.fixture
def published(hub_file):
    return lambda repo_id: Tokenizer.from_file(hub_file(repo_id))


@pytest.mark.hub
def test_bert_against_minilm(published):
    a, b = map(
        published, ["google-bert/bert-base-uncased", "sentence-transformers/all-MiniLM-L6-v2"]
    )
    found = compare(a, b, "A short text.")
    assert summed_up(found) == ("special_tokens", "padding", ["/padding"])
    assert [each.pointer for each in found.bystanders] == ["/truncation"]


@pytest.mark.hub
def test_uncased_against_cased_bert(published):
    a, b = map(published, ["google-bert/bert-base-uncased", "google-bert/bert-base-cased"])
    found = assert_mirrored(a, b, "Héllo World, the Café is open")
    assert found.causes == ["/normalizer/lowercase", "/model"]


@pytest.mark.hub
def test_gpt2_against_roberta(published):
    a, b = map(published, ["openai-community/gpt2", "FacebookAI/roberta-base"])
    found = compare(a, b, "The ferry leaves at seven.")
    assert (
        found.summary
        == "The text is split the same way, but the IDs differ, and only B adds 2 special tokens."
    )
    assert (found.first_stage, found.causes[:2]) == ("model", ["/model/vocab", "/post_processor"])
    assert all("changes no ID" in each.summary for each in found.explaining[2:])
    assert len(assert_mirrored(a, b, "Hello world, fill the <mask> here").explaining) == 5


@pytest.mark.hub
@pytest.mark.parametrize("repo_id", ["google-t5/t5-small", "FacebookAI/roberta-base"])
def test_a_published_file_and_its_layout_2_save(repo_id, published):
    old = published(repo_id)
    assert_no_difference(old, Tokenizer.from_str(saved_as_layout_2(old.to_str())))


@pytest.mark.hub
def test_one_flag_or_merge_in_a_published_file_builds_no_table(published, monkeypatch):
    a = published("openai-community/gpt2")
    merge = f"/model/merges/{a.document['model']['merges'].index('Ġqu ick')}"
    patches = {merge: [{"op": "remove", "path": merge}]}
    patches |= {path: replaced(path, True) for path in ["/pre_tokenizer/add_prefix_space"]}
    others = {p: load(jsonpatch.apply_patch(a.document, patch)) for p, patch in patches.items()}
    monkeypatch.setattr(model_tables.ModelTables, "__init__", None)
    for pointer, b in others.items():
        assert compare(a, b, "the quick fox").causes == [pointer]
        assert compare(b, a, "the quick fox").causes == [pointer]
