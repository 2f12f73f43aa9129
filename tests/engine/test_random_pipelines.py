"""Random pipelines of all components on random texts: every field, and the trace's own laws.

With TOKENLOUPE_LONG set, it compares many more, and reports how often each setting occurred.
"""

import json
from collections import Counter
from functools import partial
from itertools import count, islice

import pytest
from hypothesis import HealthCheck, given, note, seed, settings
from hypothesis import strategies as st

from support.laws import assert_trace_is_sound
from support.length import IS_LONG
from support.oracle import Both, BothNew, outcome
from support.pipelines import Generator, Layout2Generator
from tokenloupe.engine import Tokenizer, TokenizerError
from tokenloupe.engine.schema import slots

SLOTS = [each for each in vars(slots).values() if isinstance(each, slots.Slot)]
TABLES = {"vocab", "merges", "single", "pair", "special_tokens", "precompiled_charsmap"}
NOT_SETTINGS = {*TABLES, "type", "id", "cls", "sep", "pad_id", "pad_token", "max_length"}


class Choices:
    """Reads choices from the bytes that Hypothesis drew. Zero is the simplest, so cases shrink."""

    SIZE = 400

    def __init__(self, data):
        self._bytes = iter(data)

    def randint(self, least, most):
        return least + int.from_bytes(islice(self._bytes, 2)) % (most - least + 1)


def cases(generator):
    def case(data):
        making = generator(Choices(data))
        return making.arguments(), making.config()

    return st.binary(min_size=Choices.SIZE, max_size=Choices.SIZE).map(case)


def is_left_to_chance(tokenizer, config):
    """The library then gives other results from one load to the next."""
    pipeline = tokenizer.pipeline
    if pipeline.decodes_bytes:
        return len(pipeline.vocabulary.ids) < len(config["model"]["vocab"])
    if config["version"] == "2.0":
        return False
    spellings = normalized_spellings(tokenizer)
    return len(set(spellings)) < len(spellings)


def normalized_spellings(tokenizer):
    added = tokenizer.pipeline.added
    return [added.spellings[number] for number, token in added.tokens.items() if token.normalized]


def aborts_the_library(tokenizer, trace):
    """Beside a token that normalizes to nothing, 0.23 fills all memory on another one cut short."""
    spellings = normalized_spellings(tokenizer)
    starts = tuple(each[:end] for each in spellings for end in range(1, len(each)))
    texts = (
        part.text for step in trace.steps if step.stage == "added_tokens" for part in step.input
    )
    return "" in spellings and any(text.endswith(starts) for text in texts)


def is_refused(config):
    try:
        notes = Tokenizer.from_str(json.dumps(config)).notes
    except TokenizerError:
        return True
    return any(note.is_refused for note in notes)


def compare(config, arguments, pair_up):
    """Returns whether the case counts, or else why it does not."""
    load = pair_up.load
    if (loading := outcome(partial(load, json.dumps(config)))) != "result":
        assert is_refused(config) or loading == "panic"
        return "refused by the library" if loading == "error" else "a panic in the library"
    both = pair_up(config)
    assert not any(note.is_refused for note in both.ours.notes)
    trace = assert_trace_is_sound(both.ours, arguments)
    if is_left_to_chance(both.ours, config):
        return "random in the library"
    if pair_up is Both and aborts_the_library(both.ours, trace):
        return "a panic in the library"
    match outcome(partial(both.expected, *arguments)):
        case "panic":
            return "a panic in the library"
        case "error":
            assert trace.error
            return "an error in both"
    ids = both.expected(*arguments)["ids"]
    if "panic" in [outcome(partial(both.library.decode, ids, skip)) for skip in (True, False)]:
        both.assert_same_encoding(*arguments)
        return "a panic in the library's decoder"
    kinds = both.assert_same(*arguments).kinds
    known = sum(kind in ("vocabulary", "byte", "added") for kind in kinds)
    return "counted" if known >= 2 else "the same, with under two known tokens"


def settings_in(value, place=""):
    """Each component as `slot type`, and each option as `slot type.option=value`."""
    if isinstance(value, list):
        for member in value:
            yield from settings_in(member, place)
    elif isinstance(value, dict):
        name = f"{place} {value.get('type', '')}".strip()
        yield name
        for key, item in value.items():
            if value.get("type") == "Sequence":
                yield from settings_in(item, place)
            elif key == "pattern":
                regex = item.get("Regex")
                syntax = regex["syntax"] if isinstance(regex, dict) else next(iter(item))
                yield f"{name}.pattern={syntax}"
            elif key not in NOT_SETTINGS:
                yield f"{name}.{key}={json.dumps(item, ensure_ascii=False)}"


@pytest.mark.parametrize(
    ("generator", "pair_up", "wanted"),
    [
        pytest.param(Generator, Both, 20_000 if IS_LONG else 300, id="1.0"),
        pytest.param(Layout2Generator, BothNew, 5000 if IS_LONG else 200, id="2.0"),
    ],
)
@pytest.mark.slow
def test_random_pipelines(generator, pair_up, wanted, record_property):
    seen, verdicts, occurrences = set(), Counter(), Counter()

    def check(case):
        arguments, config = case
        note(text := json.dumps(config, ensure_ascii=False))
        note(repr(arguments))
        verdict = compare(config, arguments, pair_up)
        fingerprint = hash(text)
        if fingerprint in seen:
            verdict = "a counted pipeline again"
        elif verdict == "counted":
            seen.add(fingerprint)
            occurrences.update({s for slot in config for s in settings_in(config[slot], slot)})
        verdicts[verdict] += 1

    options = settings(
        max_examples=250, database=None, deadline=None, suppress_health_check=list(HealthCheck)
    )
    for batch in count():
        assert batch * 25 <= wanted, "too few of the generated pipelines count"
        seed(batch)(options(given(cases(generator))(lambda case: check(case))))()
        if verdicts["counted"] >= wanted:
            break

    in_layout = [
        s for s in SLOTS if generator is Layout2Generator or s is not slots.PIECE_NORMALIZER
    ]
    assert {f"{slot.stage} {name}" for slot in in_layout for name in slot.types} <= set(occurrences)
    if IS_LONG:
        lines = [*verdicts.most_common(), *sorted(occurrences.items())]
        record_property("report", "\n".join(f"{number:7,}  {name}" for name, number in lines))
