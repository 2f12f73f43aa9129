"""A patch that edits a table reads only what it changed, and must give what a fresh load gives."""

import json
import random
from collections import Counter

import pytest

from support import configs as c
from support.length import IS_LONG
from support.pipelines import Generator, Layout2Generator
from tokenloupe.engine import Tokenizer, TokenizerError
from tokenloupe.engine.schema import merges, model_tables, parsing
from tokenloupe.engine.schema.document import child, write


def merge_edit(chance, model):
    listed, tokens = model["merges"], list(model["vocab"])
    place = f"/model/merges/{chance.randint(0, len(listed))}"
    splits = [[t[:n], t[n:]] for t in tokens for n in range(1, len(t)) if t[:n] in model["vocab"]]
    pair = chance.choice([each for each in splits if each[1] in model["vocab"]] or [["a", "b"]])
    usual = " ".join(pair) if listed and isinstance(listed[-1], str) else pair
    value = chance.choice([*[usual] * 12, pair, " ".join(pair), "#version: 0.2", 7, ["a", "?"]])
    if not listed:
        return {"op": "add", "path": place, "value": value}
    some, other = (f"/model/merges/{chance.randrange(len(listed))}" for _ in "ab")
    return chance.choice(
        [
            {"op": "add", "path": place, "value": value},
            {"op": "replace", "path": some, "value": value},
            {"op": "remove", "path": some},
            {"op": "move", "from": some, "path": other},
            {"op": "copy", "from": some, "path": place},
        ]
    )


def vocabulary_edit(chance, model):
    vocabulary = model["vocab"]
    if isinstance(vocabulary, list):
        some, other = (f"/model/vocab/{chance.randrange(len(vocabulary))}" for _ in "ab")
        entry = chance.choice([["ab", -0.5], ["a", -9], ["new", -2.7182818284590451], ["bad"]])
        return chance.choice(
            [
                {"op": "add", "path": some, "value": entry},
                {"op": "replace", "path": f"{some}/1", "value": chance.choice([-0.25, -40, "x"])},
                {"op": "remove", "path": some},
                {"op": "move", "from": some, "path": other},
            ]
        )
    path = child("/model/vocab", chance.choice(list(vocabulary)[:70]))
    number = chance.choice([*[chance.randrange(70), chance.randrange(900, 999)] * 5, -1, 3.0])
    return chance.choice(
        [
            {"op": "add", "path": f"/model/vocab/{chance.choice(['ba', 'zz'])}", "value": number},
            {"op": "replace", "path": path, "value": number},
            {"op": "remove", "path": path},
        ]
    )


def some_edit(chance, document):
    model = document["model"]
    if chance.random() < 0.04:
        return {"op": "add", "path": "/version", "value": chance.choice(["1.0", "2.0"])}
    if "merges" in model and chance.random() < 0.04:
        value = chance.choice(["#", "", None])
        return {"op": "add", "path": "/model/continuing_subword_prefix", "value": value}
    edit = merge_edit if "merges" in model and chance.random() < 0.65 else vocabulary_edit
    return edit(chance, model)


def all_about(load, texts):
    try:
        tokenizer = load()
    except TokenizerError as error:
        return None, error.problems
    model = tokenizer.pipeline.model.component
    vocabulary = model.vocab
    facts = [dict(vocabulary.ids), dict(vocabulary.tokens), vocabulary.entry_count, tokenizer.notes]
    facts += [list(getattr(vocabulary, "scores", ())), getattr(vocabulary, "lowest_score", None)]
    if table := getattr(model, "merges", None):
        facts += [dict(table.ranks), len(table.ranks), list(table.results)]
    return tokenizer, facts + [tokenizer.trace(text).to_dict(explain=False) for text in texts]


@pytest.mark.slow
def test_edited_tables_equal_a_fresh_load():
    seen = Counter()
    for seed in range(200 if IS_LONG else 100):
        chance = random.Random(seed)
        generator = (Generator if seed % 3 else Layout2Generator)(chance)
        model = generator.bpe() if seed % 5 else generator.unigram()
        if "merges" in model and seed % 2:
            comment = ["#version: 0.2"] * (seed % 4 == 1)
            model["merges"] = comment + [" ".join(pair) for pair in model["merges"]]
        config = c.config(model) | {"version": "1.0" if seed % 3 else "2.0"}
        tokenizer, texts = Tokenizer.from_str(json.dumps(config)), [generator.text(), "abcab1aabb"]
        for _ in range(8):
            document, patch = tokenizer.document, []
            for _ in range(chance.randint(1, 3)):
                patch.append(some_edit(chance, document))
                document = parsing.patched(document, patch[-1:])
            edited, ours = all_about(lambda: tokenizer.patched(patch), texts)  # noqa: B023
            _, fresh = all_about(lambda: Tokenizer.from_str(write(document)), texts)  # noqa: B023
            assert ours == fresh, (seed, patch)
            table = edited and getattr(edited.pipeline.model.component, "merges", None)
            seen[type(table.ranks).__name__ if table else "Unigram" if edited else "refused"] += 1
            tokenizer = edited or tokenizer
    assert min(seen[kind] for kind in ("EditedRanks", "dict", "Unigram", "refused")) > 30, seen


@pytest.mark.parametrize(
    "operation",
    [
        {"op": "remove", "path": "/model/merges/1500"},
        {"op": "move", "from": "/model/merges/2900", "path": "/model/merges/3"},
        {"op": "replace", "path": "/model/vocab/a丁", "value": 99_999},
        {"op": "add", "path": "/model/vocab/new", "value": 99_999},
    ],
)
def test_a_few_edits_read_only_a_few_merges(operation, monkeypatch):
    letters = [chr(0x4E00 + number) for number in range(3000)]
    model = c.bpe(["a", *letters], [f"a {letter}" for letter in letters])
    tokenizer = Tokenizer.from_str(json.dumps(c.config(model)))
    read, overlay = [], merges.EditedRanks
    monkeypatch.setattr(
        merges, "EditedRanks", lambda *parts: read.append(parts[2]) or overlay(*parts)
    )
    twice = tokenizer.patched([operation]).patched([{"op": "remove", "path": "/model/merges/70"}])
    assert [len(fresh) <= 1 for fresh in read] == [True, True]
    text = "".join(f"a{letter}" for letter in letters)
    assert twice.encode(text).ids == Tokenizer.from_str(twice.to_str()).encode(text).ids


def test_an_edit_to_a_scored_vocabulary_reads_only_that_score(monkeypatch):
    model = c.unigram({f"t{number}": -1.5 for number in range(3000)})
    tokenizer, read = Tokenizer.from_str(json.dumps(c.config(model))), []
    monkeypatch.setattr(
        model_tables, "score_as_the_library_reads", lambda text: read.append(text) or 0.0
    )
    tokenizer.patched([{"op": "add", "path": "/model/vocab/9", "value": ["new", -2.5]}])
    assert read == ["-2.5"]


def test_a_move_whose_removal_shifts_its_target_leaves_the_original_alone():
    members = [c.typed("NFD"), c.typed("NFC"), c.typed("Sequence", normalizers=[])]
    original = Tokenizer.from_str(
        json.dumps(c.config(normalizer=c.typed("Sequence", normalizers=members)))
    )
    before, at = original.to_str(), "/normalizer/normalizers"
    moved = original.patched([{"op": "move", "from": f"{at}/0", "path": f"{at}/1/normalizers/0"}])
    assert [each.label.type for each in moved.pipeline.normalizers] == ["NFC", "NFD"]
    assert original.to_str() == before
    with pytest.raises(TokenizerError, match="cannot be applied"):
        original.patched([{"op": "move", "from": f"{at}/1", "path": f"{at}/1/normalizers/0"}])
