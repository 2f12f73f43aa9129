"""Searching a vocabulary, and one entry's details."""

import gc
import json
import weakref

import pytest
import tokenizers

from support import configs as c
from tokenloupe.engine import Tokenizer, TokenizerError
from tokenloupe.engine.jobs import finish
from tokenloupe.engine.text.patterns import matching
from tokenloupe.engine.vocabulary.details import token_details
from tokenloupe.engine.vocabulary.index import VocabularyIndex
from tokenloupe.render.vocabulary import VocabularyDrawer
from tokenloupe.ui.state.samples import SAMPLES


def sample(name):
    return Tokenizer.from_file(SAMPLES[name].path)


GPT2 = sample("gpt2-bytelevel")


def found(query, by="text", tokenizer=GPT2, **options):
    index = VocabularyIndex.of(tokenizer)
    return [index.stored[at] for at in index.search(query, by, **options)]


def test_text_finds_the_exact_entry_first_and_then_the_shortest():
    assert found(" the")[0] == found("Ġthe", stored=True)[0] == "Ġthe"
    assert found(" the", stored=True) == []
    assert "The" in found("the")
    assert found("The")[0] == "The"
    assert set(found("THE")) == set(found("the"))
    assert found("he") == sorted(found("he"), key=len)
    assert found(" un", tokenizer=sample("t5-unigram"))[0] == "▁un"


@pytest.mark.parametrize("query", ["Ġthe", "▁the", "·the"])
@pytest.mark.parametrize("stored", [False, True])
def test_a_token_is_found_however_its_space_is_marked(query, stored):
    entries = {"gpt2-bytelevel": "Ġthe", "llama-bytefallback": "▁the", "bert-wordpiece": "the"}
    for name, entry in entries.items():
        assert found(query, tokenizer=sample(name), stored=stored)[0] == entry


def test_a_mark_also_finds_itself_and_other_whitespace():
    dotted = Tokenizer.from_str(json.dumps(c.config(c.wordlevel(["▁l", "·l"]))))
    assert found("·l", tokenizer=dotted) == ["·l", "▁l"]
    assert found("Ċ")[0] == found("↵")[0] == "Ċ"


@pytest.mark.parametrize(
    ("query", "ids"),
    [
        ("50,256", [50256]),
        ("50,000-50,300, 50", [50256, 50]),
        ("50, 256", [50, 256]),
        ("[50,256]", [50, 256]),
        ("50,256,7", [50, 256, 7]),
        ("7,50,256", [7, 50, 256]),
    ],
)
def test_an_id_may_have_a_thousands_separator(query, ids):
    large = GPT2.patched([{"op": "add", "path": "/model/vocab/far", "value": 50256}])
    assert found(query, "id", large) == list(map(large.id_to_token, ids))


def test_patterns_and_ids():
    assert set(found(r"^\d\d$", "pattern")) == {
        t for t in GPT2.get_vocab() if len(t) == 2 and t.isascii() and t.isdigit()
    }
    assert found("[7, 3-5] 598-, 9999", "id") == list(map(GPT2.id_to_token, [7, 3, 4, 5, 598, 599]))


@pytest.mark.parametrize(
    ("query", "by", "message"),
    [
        ("(a", "pattern", "pattern"),
        ("12x", "id", "not an ID"),
        ("20-10", "id", "backwards"),
        ("a" * 3000, "text", "at most"),
    ],
    ids=["pattern", "id", "range", "long"],
)
def test_a_bad_search_is_refused(query, by, message):
    with pytest.raises(TokenizerError, match=message):
        found(query, by)


def test_a_runaway_pattern_is_stopped(monkeypatch):
    monkeypatch.setattr(matching, "BASE_SECONDS", 0.2)
    long = GPT2.patched([{"op": "add", "path": "/model/vocab/" + "a" * 60 + "!", "value": 600}])
    with pytest.raises(TokenizerError, match="took too long"):
        found("^(a|aa)+$", "pattern", long)


def test_the_merges_are_those_of_the_file():
    index, name = VocabularyIndex.of(GPT2), GPT2.id_to_token
    listed = [(name(a), name(b), name(made)) for _, a, b, made in zip(*index.merges, strict=True)]
    assert listed == [(a, b, a + b) for a, b in GPT2.document["model"]["merges"]]
    using = index.merges.using(GPT2.token_to_id("Ġt"))
    assert using == [at for at, (a, b, _) in enumerate(listed) if "Ġt" in (a, b)]


def test_the_census_counts_every_entry():
    stats = finish(VocabularyIndex.of(GPT2).stats())
    assert stats.lengths.total() == stats.scripts.total() == 600
    assert stats.scripts["Partial bytes"] >= 128
    assert VocabularyIndex.of(GPT2).stored[stats.longest[0]] == "<|endoftext|>"


@pytest.mark.parametrize(
    "name", ["gpt2-bytelevel", "llama-bytefallback", "bert-wordpiece", "t5-unigram"]
)
@pytest.mark.mostly_slow
def test_the_library_agrees_on_whether_an_entry_is_what_its_text_encodes_to(name):
    tokenizer = sample(name)
    library, verdicts = tokenizers.Tokenizer.from_str(tokenizer.to_str()), set()
    for entry, token_id in library.get_vocab().items():
        about = token_details(tokenizer, entry)
        assert about.id == token_id
        if about.own_text:
            ids = library.encode(about.own_text.text, add_special_tokens=False).ids
            assert about.is_reached == (ids == [token_id])
        verdicts.add(about.is_reached)
    assert verdicts == {True, False}


def test_details():
    the = token_details(GPT2, "Ġthe")
    assert (the.data, the.pointer, len(the.work.merges)) == (b" the", "/model/vocab/Ġthe", 3)
    assert (token_details(GPT2, "ð").data, token_details(GPT2, "ð").own_text) == (b"\xf0", None)
    assert token_details(sample("llama-bytefallback"), "<0xE4>").data == b"\xe4"
    assert token_details(sample("bert-wordpiece"), "##ing").kind == "Continues a word"
    t5 = sample("t5-unigram")
    assert token_details(t5, "able").score == pytest.approx(
        dict(t5.document["model"]["vocab"])["able"]
    )


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.slow
def test_every_entry_can_be_drawn(name):
    tokenizer = sample(name)
    drawer = VocabularyDrawer(tokenizer, VocabularyIndex.of(tokenizer), False, None)
    for place, entry in enumerate(drawer.index.stored):
        facts, *_ = drawer.details(place, token_details(tokenizer, entry))
        assert f"ID {tokenizer.token_to_id(entry)}." in facts["facts"][0][1][1]


def test_an_index_goes_with_its_tokenizer():
    tokenizer = sample("code-bpe")
    index = weakref.ref(VocabularyIndex.of(tokenizer))
    assert index() is VocabularyIndex.of(tokenizer)
    del tokenizer
    gc.collect()
    assert index() is None


def test_of_several_merges_for_an_entry_the_one_that_applies_is_named():
    model = c.bpe(["a", "b", "c", "ab", "bc", "abc"]) | {"merges": ["b c", "a b", "ab c", "a bc"]}
    tokenizer = Tokenizer.from_str(json.dumps(c.config(model)))
    index = VocabularyIndex.of(tokenizer)
    facts, *_ = VocabularyDrawer(tokenizer, index, False, None).details(
        index.stored.index("abc"), token_details(tokenizer, "abc")
    )
    left, right, words = dict(facts["facts"])["Made from"]
    assert (left["text"], right["text"], words) == ("a", "bc", " at rank 3, or by 1 other merge")
