"""After an edit, only what it touches is searched again, and the findings equal a first check's."""

import json
import pickle
import random
from itertools import product

import pytest

from support import configs as c
from support.length import IS_LONG
from tokenloupe.engine import ModelFolder, Tokenizer, diagnose
from tokenloupe.engine.diagnosis import blocked_entries, context, rejected_entries, result_cache
from tokenloupe.engine.diagnosis.finding import move, put, remove, swap
from tokenloupe.engine.diagnosis.rules import round_trip
from tokenloupe.engine.jobs import finish

BATCH_SIZE = 20
LETTERS = "abcdef"
PAIRS = list(map(list, product(LETTERS, repeat=2)))
MERGES = [*PAIRS, *([a + b, last] for a, b in PAIRS for last in "ab"), ["a", " "]]


def bpe(merges, letters=LETTERS + " "):
    entries = dict.fromkeys(["<unk>", *letters, *map("".join, merges)])
    vocab = {entry: number for number, entry in enumerate(entries)}
    return {"type": "BPE", "vocab": vocab, "merges": merges, "unk_token": "<unk>"}


def unigram():
    entries = enumerate(bpe(MERGES)["vocab"])
    return {"type": "Unigram", "unk_id": 0, "vocab": [[e, -1 - n % 7 / 2] for n, e in entries]}


def load(model):
    added = [c.added("<s>"), c.added("<n>", normalized=True)]
    steps = {"pre_tokenizer": c.typed("Whitespace"), "normalizer": c.typed("Lowercase")}
    return Tokenizer.from_str(json.dumps(c.config(model, added_tokens=added, **steps)))


@pytest.fixture(autouse=True)
def work(monkeypatch):
    """Lists the entries that each search is given. The vocabulary counts as a large one."""
    done = {"model": [], "pipeline": []}
    entries_where, search = rejected_entries._entries_where, blocked_entries._Search.search
    doubtful = rejected_entries.doubtful_entries

    def count_whole(model):
        done["model"] += model.vocab.ids
        return doubtful(model)

    def count_model(entries, *rest):
        done["model"] += entries
        return entries_where(entries, *rest)

    def count_pipeline(self, names):
        done["pipeline"] += names
        return search(self, names)

    monkeypatch.setattr(rejected_entries, "doubtful_entries", count_whole)
    monkeypatch.setattr(rejected_entries, "_entries_where", count_model)
    monkeypatch.setattr(blocked_entries._Search, "search", count_pipeline)
    monkeypatch.setattr(blocked_entries, "BATCH_SIZE", BATCH_SIZE)
    monkeypatch.setattr(context, "MAX_DIGESTED_ENTRIES", 0)
    result_cache.clear()
    yield done
    result_cache.clear()


def searched_after(work, model, *patch):
    """Returns what is searched for an edited tokenizer that arrives by pickle."""
    diagnose(tokenizer := load(model))
    assert set(work["model"]) == set(work["pipeline"]) == set(tokenizer.get_vocab(False))
    work.update(model=[], pipeline=[])
    edited = tokenizer.patched(patch)
    findings = diagnose(pickle.loads(pickle.dumps(edited)))
    searched = set(work["model"]), set(work["pipeline"])
    result_cache.clear()
    assert findings == diagnose(Tokenizer.from_str(edited.to_str()))
    return searched


@pytest.mark.parametrize(
    "edit",
    [
        put("/decoder", c.typed("Fuse")),
        put("/added_tokens/-", c.added("<new>")),
        put("/added_tokens/-", c.added("<NEW>", normalized=True)),
    ],
)
def test_an_edit_that_touches_no_entry_searches_none(work, edit):
    assert searched_after(work, bpe(MERGES), edit) == (set(), set())


def test_an_edited_step_searches_the_pipeline_but_not_the_model(work):
    model = bpe(MERGES)
    assert searched_after(work, model, put("/pre_tokenizer", None)) == (set(), set(model["vocab"]))


def test_a_removed_merge_searches_the_entries_that_contain_it(work):
    edit = remove(f"/model/merges/{MERGES.index(['cd', 'a'])}")
    assert searched_after(work, bpe(MERGES), edit) == ({"cda"}, set())


def test_a_moved_merge_searches_the_entries_that_contain_it(work):
    edit = move(f"/model/merges/{MERGES.index(['f', 'a'])}", "/model/merges/0")
    containing = {entry for entry in bpe(MERGES)["vocab"] if "fa" in entry}
    assert searched_after(work, bpe(MERGES), edit) == (containing, set())


def test_a_new_entry_searches_itself_and_one_batch(work):
    model = bpe(MERGES)
    in_model, in_pipeline = searched_after(work, model, put("/model/vocab/Fe", len(model["vocab"])))
    assert in_model == {"Fe"}
    assert "Fe" in in_pipeline
    assert len(in_pipeline) <= BATCH_SIZE


def test_an_added_token_searches_the_batches_that_it_matches_in(work):
    edit = put("/added_tokens/-", c.added("FFB", normalized=True))
    in_model, in_pipeline = searched_after(work, bpe(MERGES), edit)
    assert not in_model
    assert "ffb" in in_pipeline
    assert len(in_pipeline) <= BATCH_SIZE


def test_a_new_score_searches_the_entries_that_contain_its_entry(work):
    entries = [entry for entry, _ in unigram()["vocab"]]
    edit = swap(f"/model/vocab/{entries.index('fe')}/1", -0.1)
    assert searched_after(work, unigram(), edit) == ({"fe", "fea", "feb"}, set())


def test_an_edit_of_another_file_tries_no_text_again(monkeypatch):
    folder = ModelFolder.open(load(bpe(MERGES)))
    before = diagnose(folder)
    monkeypatch.setattr(round_trip, "probe_texts", None)
    edited = folder.patched([put("/temperature", 1)], "generation_config.json")
    assert "whitespace-changed" in {finding.code for finding in before}
    assert diagnose(edited) == before


def test_changing_a_findings_patch_does_not_change_the_next_check():
    tokenizer = load(bpe(MERGES)).patched([put("/added_tokens/-", c.added("ab"))])
    expected = pickle.loads(pickle.dumps(diagnose(tokenizer)))
    for finding in diagnose(tokenizer):
        (finding.patch or []).clear()
    assert any(finding.patch for finding in expected)
    assert diagnose(tokenizer) == expected


def random_merges(chance):
    """Returns merges that overlap, repeat, and are not always in the order in which they apply."""
    entries, merges = list("ab"), []
    while len(merges) < 25:
        if len("".join(merge := chance.choices(entries, k=2))) < 8:
            merges.append(merge)
            entries.append("".join(merge))
    for _ in range(chance.randrange(3)):
        merges.insert(chance.randrange(25), merges.pop())
    return merges


def unmerged_by_merging(tokenizer):
    model = tokenizer.pipeline.model.component
    ids = {entry: [t.id for t in model.tokenize(entry).tokens] for entry in model.vocab.ids}
    return [entry for entry, number in model.vocab.ids.items() if ids[entry] != [number]]


def test_the_search_of_the_model_equals_merging_every_entry():
    for seed in range(5000 if IS_LONG else 60):
        chance = random.Random(seed)
        merges = random_merges(chance)
        distinct = list(map(list, dict.fromkeys(map(tuple, merges))))
        tokenizer = load(bpe(merges if seed % 2 else distinct, "ab"))
        for _ in range(4):
            known = context.Context(ModelFolder.open(tokenizer))
            found = finish(rejected_entries.unmerged_entries(known, known.model))
            assert found == unmerged_by_merging(tokenizer), seed
            assert len(known.model.merges.ranks) == len(set(known.model.merges.ranks)), seed
            old, new = (f"/model/merges/{chance.randrange(8)}" for _ in range(2))
            edit = chance.choice([remove(old), move(old, new), put(new, chance.choice(merges))])
            tokenizer = tokenizer.patched([edit])
