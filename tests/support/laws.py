"""What holds for every trace, whatever the tokenizer and the text."""

import json

from jsonpointer import resolve_pointer

from tokenloupe.engine.trace.fates import FATES


def assert_trace_is_sound(tokenizer, arguments):
    trace = tokenizer.trace(*arguments)
    json.dumps(trace.to_dict(explain=True))
    document = {"decoder": None} | json.loads(tokenizer.to_str())
    for step in trace.steps:
        resolve_pointer(document, step.pointer)
    if trace.error is None:
        assert trace.encoding == tokenizer.encode(*arguments)
        _assert_spans_lie_inside(trace)
        _assert_each_character_has_one_fate(trace)
    return trace


def _assert_spans_lie_inside(trace):
    lengths = len(trace.text), len(trace.pair or "")
    for step in trace.steps:
        for part in step.output if step.stage != "decoder" else ():
            assert part.span is None or 0 <= part.span[0] <= part.span[1] <= lengths[part.sequence]


def _assert_each_character_has_one_fate(trace):
    in_tokens = {
        (part.sequence, at) for part in trace.model_step.output for at in range(*part.span)
    }
    for sequence, text in enumerate([trace.text, trace.pair or ""]):
        for at in range(len(text)):
            fate, step = trace.fate(at, sequence)
            assert fate in FATES
            assert (step is None) == (fate == "kept")
            assert fate in ("dropped", "separator") or (sequence, at) in in_tokens
