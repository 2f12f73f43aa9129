"""Every difference between a text and its decoded form is put down to a step that made it."""

import json
import random
from collections import Counter

import pytest

from support import configs as c
from support.findings import as_bytes, by_code, fixed
from support.length import IS_LONG
from support.oracle import library_loads, new_library_loads
from support.pipelines import Generator, Layout2Generator
from tokenloupe.engine import Tokenizer, diagnose
from tokenloupe.engine.diagnosis import text_findings, trace_findings
from tokenloupe.engine.diagnosis.round_trip.differences import differences
from tokenloupe.engine.text.byte_alphabet import BYTE_OF


def applied(text, found):
    for each in reversed(found):
        text = text[: each.span[0]] + each.new + text[each.span[1] :]
    return text


def before_and_after(trace, step, span):
    """What went into a step and what came out, by the trace's public records alone."""
    decoding = trace.decoding
    if step == "lookup":
        return "".join(trace.encoding.tokens), "".join(filter(None, decoding.tokens))
    if step == "skip":
        return "".join(filter(None, decoding.tokens)), "".join(
            decoding.tokens[at] for at in decoding.used
        )

    def is_near(part):
        is_placed = step.stage != "decoder" and part.span
        return not is_placed or (part.span[0] <= span[1] and span[0] <= part.span[1])

    def spelling(part):  # Unigram reports an unknown token by its text, though the text is lost
        is_unknown = parts is not inputs and part.id in getattr(step, "unknown_ids", ())
        text = trace.model.vocab.tokens[part.id] if is_unknown else part.text
        return text + "\0" * (is_unknown or part.span is None)  # not the same thing as when typed

    inputs, texts = step.input, []
    for parts in (inputs, step.output):
        texts.append("".join(map(spelling, filter(is_near, parts))))
    return texts


@pytest.mark.slow
def test_generated_pipelines():
    steps, with_differences, seed = Counter(), 0, 0
    while with_differences < (2000 if IS_LONG else 400):
        seed += 1
        generator = (Generator, Generator, Layout2Generator)[seed % 3](random.Random(seed))
        tokenizer, text = Tokenizer.from_bytes(as_bytes(generator.config())), generator.text()
        trace = tokenizer.trace(text)
        if trace.decoded in (None, text):
            continue
        with_differences += 1
        found = differences(tokenizer.pipeline, trace)
        assert applied(text, found) == trace.decoded, seed
        for each in found:
            assert each.causes, seed
            for cause in each.causes:
                before, after = before_and_after(trace, cause.step, each.span)
                assert before != after, seed
                if isinstance(cause.step, str) or cause.step.stage not in (
                    "truncation",
                    "post_processor",
                ):
                    assert not Counter(cause.new) - Counter(after), seed
                steps[cause.step if isinstance(cause.step, str) else cause.step.stage] += 1
        assert trace_findings(tokenizer, trace), seed
    stages = "normalizer piece_normalizer pre_tokenizer model truncation post_processor decoder"
    assert set(steps) == {*stages.split(), "lookup", "skip"}


@pytest.mark.parametrize("slot", ["normalizer", "pre_tokenizer", "decoder"])
@pytest.mark.slow
def test_the_one_lossy_component_is_blamed_and_none_of_those_that_undo_each_other(slot):
    blamed = 0
    for seed in range(250):
        generator = Generator(random.Random(seed))
        stages = {
            "normalizer": [c.replace("b", "\ue000")],
            "pre_tokenizer": [c.typed("Punctuation"), c.byte_level()],
            "decoder": [c.byte_level(), c.replace("\ue000", "b")],
        }
        at = {"normalizer": 0, "pre_tokenizer": 1, "decoder": 2}[slot]
        stages[slot].insert(at, getattr(generator, slot)())
        keys = {
            "normalizer": "normalizers",
            "pre_tokenizer": "pretokenizers",
            "decoder": "decoders",
        }
        parts = {name: c.typed("Sequence", **{keys[name]: stages[name]}) for name in stages}
        tokenizer = Tokenizer.from_bytes(as_bytes(c.config(c.bpe(BYTE_OF), **parts)))
        for each in differences(tokenizer.pipeline, tokenizer.trace(generator.text())):
            *others, last = (cause.step.pointer for cause in each.causes)
            # A second ByteLevel keeps the decoder from restoring the b, so both are to blame.
            assert others == ["/normalizer/normalizers/0"] * len(others) * ("b" in each.old), seed
            assert last == f"/{slot}/{keys[slot]}/{at}", seed
            blamed += 1
    assert blamed > 100


BERT = {"clean_text": True, "handle_chinese_chars": True, "lowercase": True, "strip_accents": True}


@pytest.mark.parametrize(
    ("parts", "text", "pointer"),
    [
        ({"normalizer": c.typed("BertNormalizer", **BERT)}, "A", "/normalizer/lowercase"),
        ({"normalizer": c.typed("BertNormalizer", **BERT)}, "á", "/normalizer/strip_accents"),
        ({"normalizer": c.typed("BertNormalizer", **BERT)}, "a\x01", "/normalizer/clean_text"),
        (
            {"normalizer": c.typed("BertNormalizer", **BERT)},
            "中",
            "/normalizer/handle_chinese_chars",
        ),
        (
            {"normalizer": c.typed("Strip", strip_left=True, strip_right=True)},
            "a ",
            "/normalizer/strip_right",
        ),
        (
            {"normalizer": c.typed("Strip", strip_left=True, strip_right=True)},
            " a",
            "/normalizer/strip_left",
        ),
        (
            {"added_tokens": [c.added("<x>", lstrip=True, rstrip=True)]},
            "a <x>",
            "/added_tokens/0/lstrip",
        ),
        (
            {"added_tokens": [c.added("<x>", lstrip=True, rstrip=True)]},
            "<x> a",
            "/added_tokens/0/rstrip",
        ),
        (
            {
                "decoder": c.typed("WordPiece", prefix="#", cleanup=True),
                "pre_tokenizer": c.typed("Whitespace"),
            },
            "a .",
            "/pre_tokenizer",
        ),
        ({"model": c.wordpiece(["a", "##a"], longest=2)}, "aaa", "/model/max_input_chars_per_word"),
        ({"padding": c.padding(2) | {"pad_id": 0, "pad_token": "a"}}, "a", "/padding/pad_token"),
        ({"truncation": c.truncation(1)}, "aa", "/truncation/max_length"),
    ],
)
def test_a_difference_points_at_the_field_that_made_it(parts, text, pointer):
    file = c.config(**{"model": c.bpe("a 中."), "decoder": c.typed("Fuse")} | parts)
    found = text_findings(Tokenizer.from_bytes(as_bytes(file)), text)
    assert [each.pointers for each in found] == [(pointer,)]


@pytest.mark.slow
def test_generated_configs_get_fixes_that_work():
    fixes = Counter()
    for seed in range(40 if IS_LONG else 14):
        generator = (Generator, Layout2Generator)[seed % 2](random.Random(seed))
        file, text = generator.config(), generator.text()
        loads = new_library_loads if seed % 2 else library_loads
        for finding in diagnose(as_bytes(file), text):
            json.dumps(finding.to_dict())
            if finding.patch is None:
                continue
            result = fixed(file, finding)
            left = by_code(result.encode(), text).get(finding.code)
            assert not left or finding.pointer not in left.pointers, (seed, finding.code)
            assert loads(result) or not loads(file), (seed, finding.code)
            fixes[finding.code] += 1
    assert len(fixes) > 10
