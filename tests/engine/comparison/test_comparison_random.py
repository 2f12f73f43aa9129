"""Causes on generated pipelines, checked by writing them into A's file and loading that afresh."""

import copy
import json
import os
import random
from collections import Counter
from functools import cache

import pytest
from jsonpointer import resolve_pointer

from support.length import IS_LONG
from support.mirror import assert_mirrored
from support.pipelines import Generator, Layout2Generator
from tokenloupe.engine import Tokenizer, TokenizerError
from tokenloupe.engine.comparison import compare_configs, find_distinguishing_text
from tokenloupe.engine.comparison.by_files.file_match import match_files
from tokenloupe.engine.comparison.causes.mixed_tokenizer import mix
from tokenloupe.engine.comparison.verdict import Run, TextInput
from tokenloupe.engine.jobs import finish
from tokenloupe.engine.schema.document import child

pytestmark = pytest.mark.slow

COUNT = int(os.environ.get("TOKENLOUPE_PIPELINES", 200 if IS_LONG else 60))
OFFSETS_SEED = 141  # few pipelines differ in their offsets alone
SLOTS = ["normalizer", "pre_tokenizer", "post_processor", "decoder", "truncation", "padding"]
GONE = object()


def load(config):
    try:
        return Tokenizer.from_str(json.dumps(config))
    except TokenizerError:
        return None


def result(tokenizer, arguments, offsets=True):
    """By the public API alone."""
    try:
        encoding = tokenizer.encode(*arguments)
    except TokenizerError as error:
        return error.problems[0].message
    offsets = offsets and tokenizer.document["version"] == "1.0" and encoding.offsets
    decoded = [tokenizer.trace_decode(encoding.ids, skip).decoded for skip in (True, False)]
    return encoding.ids, encoding.type_ids, encoding.attention_mask, offsets, decoded


def flags_in(value, pointer):
    members = value.items() if isinstance(value, dict) else enumerate(value)
    for key, member in members:
        if isinstance(member, bool):
            yield child(pointer, key), not member
        elif isinstance(member, dict | list) and key not in ("vocab", "merges"):
            yield from flags_in(member, child(pointer, key))


def some_changes(generator, config):
    """By pointer: flags, whole components, one merge, and entries. None is inside another."""
    chance, model, other = generator.chance, config["model"], generator.config()
    changes = {}
    for slot in (slot for slot in SLOTS if chance.random() < 0.3):
        ours, theirs = (each[slot] and each[slot].get("type", slot) for each in (config, other))
        if "Sequence" not in (ours, theirs) and ours != theirs:
            changes[f"/{slot}"] = other[slot]
    flags = [each for each in flags_in(config, "") if f"/{each[0].split('/')[1]}" not in changes]
    contents = [token["content"] for token in config["added_tokens"]]
    if len(set(contents)) < len(contents):
        flags = [each for each in flags if not each[0].startswith("/added_tokens")]
    changes |= dict(chance.sample(flags, min(len(flags), 3)))
    merges = model.get("merges", [])
    if merges and len(set(map(tuple, merges))) == len(merges):
        changes[f"/model/merges/{chance.randrange(len(merges))}"] = GONE
    if isinstance(model["vocab"], dict):
        for number, token in enumerate(chance.sample(list(model["vocab"])[:25], 2)):
            changes[child("/model/vocab", token)] = 2000 + number
    elif chance.random() < 0.7:
        changes[f"/model/vocab/{chance.randrange(1, 15)}/1"] = -0.01
    return changes


def changed(config, changes):
    config = copy.deepcopy(config)
    for pointer, value in changes.items():
        parent, _, key = pointer.rpartition("/")
        owner = resolve_pointer(config, parent)
        key = int(key) if isinstance(owner, list) else key.replace("~1", "/")
        if value is GONE:
            del owner[key]
        else:
            owner[key] = value
    return config


def overlap(first, second):
    return f"{first}/".startswith(f"{second}/") or f"{second}/".startswith(f"{first}/")


class Changed:
    """A config with any subset of its changes. Each subset is loaded and run once."""

    def __init__(self, config, changes):
        self.all = frozenset(changes)
        self.load = cache(
            lambda made: load(changed(config, {p: changes[p] for p in changes if p in made}))
        )
        self.result = cache(lambda made, arguments: result(self.load(made), arguments))

    def explains(self, pointers, arguments):
        """Whether these changes give A the result of B, and undoing them gives B that of A."""
        found = [self.result(made, arguments) for made in (pointers, self.all - pointers)]
        return found == [self.result(made, arguments) for made in (self.all, frozenset())]


def test_causes_are_among_the_changes_and_suffice():
    seen = Counter()
    for seed in sorted({*range(COUNT), OFFSETS_SEED}):
        generator = Generator(random.Random(seed))
        config = generator.config()
        changes = some_changes(generator, config)
        a, b = load(config), load(changed(config, changes))
        subsets = Changed(config, changes)
        # A random text seldom needs any one merge, so one text is made of them all.
        merged = " ".join(map("".join, config["model"].get("merges", [])))
        merged = merged.replace("##", "").replace("</w>", "")
        for arguments in (
            [generator.arguments(), generator.arguments(), (merged,)] if a and b else []
        ):
            found, goal = assert_mirrored(a, b, *arguments), result(b, arguments)
            differs = result(a, arguments) != goal
            assert (bool(found.causes), found.first_stage is not None) == (differs, differs), seed
            assert all(any(overlap(c, p) for p in changes) for c in found.causes), seed
            named = frozenset(p for p in changes if any(overlap(c, p) for c in found.causes))
            assert subsets.explains(named, arguments), seed
            for spared in named:
                assert not subsets.explains(named - {spared}, arguments), seed
            assert not {"/model", "/model/vocab", "/model/merges"} & set(found.causes), seed
            seen[found.verdict] += 1
            seen.update({"/".join(cause.split("/")[:3]) for cause in found.causes})
    kinds = ["identical", "offsets", "decoded", "special_tokens", "ids", "cuts", "one_fails"]
    assert all(seen[kind] > 2 for kind in [*kinds, "/model/vocab", "/model/merges"]), seen


@pytest.mark.parametrize("layouts", ["11", "22", "12", "21"])
def test_all_the_differences_together_turn_a_into_b(layouts):
    """So nothing that matters is missing from the list, and nothing is dropped as a spelling."""
    differing = 0
    for seed in range(COUNT // 4):
        chance = random.Random(seed)
        first, second = (
            (Generator if layout == "1" else Layout2Generator)(chance) for layout in layouts
        )
        config_a, config_b = first.config(), second.config()
        if seed % 3 and layouts != "21":
            config_b["model"] = config_a["model"]
        a, b = load(config_a), load(config_b)
        if not (a and b):
            continue
        files, inputs = match_files(a, b), TextInput(*first.arguments())
        found = assert_mirrored(a, b, *inputs)
        differs = result(a, inputs, layouts == "11") != result(b, inputs, layouts == "11")
        assert (bool(found.causes), found.first_stage is not None) == (differs, differs), seed
        assert json.dumps(found.to_dict())
        for each in (*found.explaining, *found.bystanders):
            for config, pointer in ((config_a, each.pointer_a), (config_b, each.pointer_b)):
                assert pointer is None or resolve_pointer(config, pointer, GONE) is not GONE, seed
            assert each.pointer, seed
        if files.b.pipeline is b.pipeline:
            everything = Run(mix(files, set(files.differences)), inputs)
            offsets = layouts == "11"
            assert everything.outcome(offsets=offsets) == Run(b, inputs).outcome(offsets=offsets), (
                seed
            )
        differing += differs
    assert differing > COUNT // 10


def test_a_found_text_shows_a_difference_and_equivalent_files_have_none():
    found = 0
    for seed in range(COUNT // 10):
        generator = Generator(random.Random(seed))
        config = generator.config()
        a, b = load(config), load(changed(config, some_changes(generator, config)))
        if not (a and b):
            continue
        assert finish(compare_configs(a, load(config))).same
        search = finish(find_distinguishing_text(a, b))
        if search.text is not None:
            arguments = search.text, search.pair
            assert result(a, arguments) != result(b, arguments), seed
            assert not finish(compare_configs(a, b)).same
            found += 1
    assert found > COUNT // 20
