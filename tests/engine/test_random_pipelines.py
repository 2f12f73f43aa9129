"""Random pipelines of all components on random texts: every field, and the trace's own laws.

Set TOKENLOUPE_PIPELINES to run more of them.
"""

import json
import os
import random

import pytest

from support.oracle import Both, library_loads
from support.pipelines import Generator
from tokenloupe.engine import TokenizerError

COUNT = int(os.environ.get("TOKENLOUPE_PIPELINES", "1500"))


def is_left_to_chance(tokenizer):
    """Of added tokens that normalize alike, the library picks one at random."""
    spellings = list(tokenizer.pipeline.added.spellings.values())
    return "" in spellings or len(set(spellings)) < len(spellings)


def rewrites_text_with_no_offset(trace):
    """The library then panics or garbles it: see docs/compatibility.md."""
    rewriters = (
        step.before
        for step in trace.steps
        if step.stage in ("normalizer", "pre_tokenizer") and step.type not in ("Replace", "Split")
    )
    offsets = (
        each.alignment.offset(at, at + 1) for each in rewriters for at in range(len(each.text))
    )
    return any(start == end for start, end in offsets)


def library_outcome(both, text, pair, add_special_tokens):
    try:
        ids = both.library.encode(text, pair, add_special_tokens=add_special_tokens).ids
        both.library.decode(ids, True), both.library.decode(ids, False)
    except Exception:
        return "error"
    except BaseException as panic:
        if type(panic).__name__ != "PanicException":
            raise
        return "panic"
    return "result"


def assert_trace_is_sound(trace, encoding):
    assert trace.encoding == encoding
    texts = [trace.text, trace.pair or ""]
    for step in trace.steps:
        for part in step.output if step.stage != "decoder" else ():
            assert part.span is None or 0 <= part.span[0] <= part.span[1] <= len(
                texts[part.sequence]
            )
    in_tokens = {
        (part.sequence, at) for part in trace.model_step.output for at in range(*part.span)
    }
    for sequence, text in enumerate(texts):
        for at in range(len(text)):
            fate, step = trace.fate(at, sequence)
            assert (step is None) == (fate == "kept")
            assert fate in ("dropped", "separator") or (sequence, at) in in_tokens


def test_random_pipelines():
    compared = 0
    for seed in range(COUNT):
        generator = Generator(random.Random(seed))
        config, arguments = generator.config(), generator.arguments()
        if not library_loads(config):
            continue
        both = Both(config)
        trace = both.ours.trace(*arguments)
        json.dumps(trace.to_dict(explain=True))
        if trace.error is None:
            assert_trace_is_sound(trace, both.ours.encode(*arguments))
        if is_left_to_chance(both.ours) or rewrites_text_with_no_offset(trace):
            continue
        outcome = library_outcome(both, *arguments)
        if outcome == "error":
            with pytest.raises(TokenizerError):
                both.ours.encode(*arguments)
        elif outcome == "result":
            both.assert_same(*arguments)
            compared += 1
    assert compared > 0.7 * COUNT
