"""Opening a file: old spellings, notes on what was assumed, errors, and writing it back."""

import json
import pickle
import random

import pytest

from support import configs as c
from support.oracle import Both, library_loads, new_library_loads
from support.pipelines import Generator, Layout2Generator
from tokenloupe.engine import Tokenizer, TokenizerError

ENDS = {"cls": ["<s>", 1], "sep": ["</s>", 2]}
FLAGS = {"trim_offsets": True, "add_prefix_space": False}
BERT = {"clean_text": True, "handle_chinese_chars": True, "lowercase": True}


def untyped(component, *more_keys):
    return {key: value for key, value in component.items() if key not in ("type", *more_keys)}


def load(config):
    return Tokenizer.from_str(json.dumps(config))


def refusal(config):
    with pytest.raises(TokenizerError) as caught:
        Tokenizer.from_str(config if isinstance(config, str) else json.dumps(config))
    return caught.value


@pytest.mark.parametrize(
    ("slot", "value", "read_as"),
    [
        ("model", untyped(c.bpe("ab", ["a b"])), "BPE"),
        ("model", untyped(c.wordpiece("ab")), "WordPiece"),
        ("model", untyped(c.wordpiece("ab"), "max_input_chars_per_word"), "WordLevel"),
        ("model", untyped(c.wordlevel("ab")) | {"merges": [["x", "y"]]}, "WordLevel"),
        ("model", untyped(c.unigram({"a": -1.0})), "Unigram"),
        ("normalizer", {"type": "Zz", "prepend": "x"}, "Prepend"),
        ("normalizer", BERT, "BertNormalizer"),
        ("normalizer", {"strip_left": True, "strip_right": True}, "Strip"),
        ("normalizer", {"normalizers": [c.typed("Lowercase")]}, "Lowercase"),
        ("normalizer", untyped(c.replace("a", "b")) | {"prepend": "x"}, "Replace"),
        ("post_processor", ENDS, "BertProcessing"),
        ("post_processor", c.typed("RobertaProcessing", **ENDS), "BertProcessing"),
        ("post_processor", c.typed("BertProcessing", **ENDS, **FLAGS), "RobertaProcessing"),
        ("post_processor", untyped(c.template("<s> A")), "TemplateProcessing"),
        ("decoder", {"type": "BPE", "suffix": "a"}, "BPEDecoder"),
        ("decoder", {"prefix": "##", "cleanup": True}, "WordPiece"),
        ("decoder", {"content": "a", "start": 1, "stop": 0}, "Strip"),
    ],
)
def test_a_component_is_read_by_its_shape_with_a_note(slot, value, read_as):
    both = Both(c.config() | {slot: value})
    both.assert_same(" Ab a", "b")
    assert [step.type for step in both.ours.trace("a").steps if step.stage == slot] == [read_as]
    assert [note.pointer for note in both.ours.notes] == [f"/{slot}"]


@pytest.mark.parametrize(
    "parts",
    [
        {"normalizer": c.typed("Bert", **BERT)},
        {"model": c.bpe("ab", ["a b"]) | {"merges": ["#version: 0.2", "a b"]}},
        {"model": c.bpe("ab", ["a b"], fuse_unk=None, byte_fallback=None, unheard_of=1)},
        {
            "pre_tokenizer": c.typed(
                "Metaspace", replacement="▁", str_rep="x", add_prefix_space=True
            )
        },
        {"pre_tokenizer": c.metaspace("never", add_prefix_space=False)},
        {"truncation": {"max_length": 1, "stride": 0, "strategy": "LongestFirst"}},
    ],
)
def test_old_spellings(parts):
    both = Both(c.config() | parts)
    both.assert_same("Ab ab")
    assert both.ours.notes == ()


@pytest.mark.parametrize(
    ("parts", "pointer", "words"),
    [
        ({"normalizer": c.typed("Lowercas")}, "/normalizer/type", 'Did you mean "Lowercase"?'),
        (
            {"normalizer": c.typed("Strip", prepend="x", strip_left=True)},
            "/normalizer/strip_right",
            "true or false",
        ),
        (
            {"normalizer": c.typed("Sequence", normalizers=[None])},
            "/normalizer/normalizers/0",
            "Found null",
        ),
        (
            {"normalizer": c.typed("Precompiled", precompiled_charsmap=None)},
            "/normalizer/precompiled_charsmap",
            "base64",
        ),
        (
            {"normalizer": c.typed("Precompiled", precompiled_charsmap="/wAAAA==")},
            "/normalizer/precompiled_charsmap",
            "damaged",
        ),
        ({"normalizer": c.replace("re:(a", "")}, "/normalizer/pattern/Regex", "never closed"),
        ({"normalizer": c.replace("a", "") | {"pattern": "a"}}, "/normalizer/pattern", '{"String"'),
        ({"pre_tokenizer": {"delimiter": "a"}}, "/pre_tokenizer/type", "missing"),
        (
            {"pre_tokenizer": c.typed("Sequence", pre_tokenizers=[])},
            "/pre_tokenizer/pretokenizers",
            'Rename "pre_tokenizers"',
        ),
        (
            {"pre_tokenizer": c.split("a", "removed")},
            "/pre_tokenizer/behavior",
            'Did you mean "Removed"?',
        ),
        (
            {"pre_tokenizer": c.metaspace(replacement="ab")},
            "/pre_tokenizer/replacement",
            "one character",
        ),
        (
            {"pre_tokenizer": c.metaspace(add_prefix_space=False)},
            "/pre_tokenizer/add_prefix_space",
            "never",
        ),
        ({"model": c.wordlevel("a") | {"type": "Zz"}}, "/model/type", '"Unigram"'),
        ({"model": c.wordlevel("a") | {"vocab": {"a/b": -1}}}, "/model/vocab/a~1b", "Found -1"),
        ({"model": c.bpe("a") | {"merges": [["a", "a"]]}}, "/model/merges/0", 'needs "aa"'),
        (
            {"model": c.bpe("a", ["a a"]) | {"merges": ["a a", ["a", "a"]]}},
            "/model/merges/1",
            "string",
        ),
        ({"model": c.typed("BPE", vocab={})}, "/model/merges", "missing"),
        ({"model": c.bpe("a", dropout=2)}, "/model/dropout", "0 to 1"),
        ({"model": c.unigram({}, unk_id=5)}, "/model/unk_id", "Found 5"),
        ({"model": c.unigram({"a": "x"})}, "/model/vocab/1", "[token, score]"),
        ({"model": {"vocab": {"a": 0}, "merge": []}}, "/model/type", "missing"),
        ({"model": None}, "/model", "missing"),
        ({"post_processor": c.typed("Zz")}, "/post_processor/type", '"TemplateProcessing"'),
        ({"decoder": c.typed("fuse")}, "/decoder/type", 'Did you mean "Fuse"?'),
        ({"added_tokens": None}, "/added_tokens", "a list"),
        ({"added_tokens": [c.added("a", special=1)]}, "/added_tokens/0/special", "Found 1"),
        (
            {"padding": c.padding() | {"strategy": {"Fixed": "8"}}},
            "/padding/strategy/Fixed",
            "whole number",
        ),
        ({"version": "3.0"}, "/version", 'Found "3.0"'),
    ],
)
def test_what_the_library_refuses_is_an_error_at_its_pointer(parts, pointer, words):
    assert not library_loads(c.config() | parts)
    error = refusal(c.config() | parts)
    assert (error.pointer, len(error.problems)) == (pointer, 1)
    assert words in str(error)


def test_every_problem_is_reported_at_once():
    error = refusal(c.config(c.typed("WordPiece", vocab={}), normalizer=c.typed("Zz"), decoder=[]))
    assert [problem.pointer for problem in error.problems] == [
        "/normalizer/type",
        "/model/unk_token",
        "/model/continuing_subword_prefix",
        "/model/max_input_chars_per_word",
        "/decoder",
    ]
    assert pickle.loads(pickle.dumps(error)).problems == error.problems


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{\n  "model" 1}', "line 2, column 11"),
        ('title\n\n{\n  "model" 1}', "line 4, column 11"),
        ('{"model": {"vocab": {"a', "cut short"),
        ('{"model": NaN}', "NaN"),
        ('{"model": "\\ud800"}', "surrogate"),
        ("[1]", "is not a tokenizer"),
        (" \n", "empty"),
    ],
)
def test_bad_json_is_refused_with_its_place(text, words):
    assert words in str(refusal(text))


def test_a_path_may_be_a_folder(tmp_path):
    with pytest.raises(TokenizerError, match=r"holds no tokenizer\.json"):
        Tokenizer.from_file(tmp_path)
    with pytest.raises(TokenizerError, match="There is no file"):
        Tokenizer.from_file(tmp_path / "tokenizer.json")
    (tmp_path / "tokenizer.json").write_text(json.dumps(c.config(c.wordlevel("a"))))
    assert Tokenizer.from_file(tmp_path).encode("a").ids == [1]


def test_the_document_is_written_back_as_given():
    text = '{"model":{"z":[1.50,1E-2],"vocab":[["é",-2.0122928619384766]]},"version":"1.0"}'
    tokenizer = Tokenizer.from_str(text)
    assert tokenizer.to_str() == text
    assert Tokenizer.from_str(tokenizer.to_str(pretty=True)).to_str() == text


def test_a_patch_leaves_the_original_alone_and_shares_its_tables():
    original = load(c.config(c.bpe("ab?", ["a b"]), normalizer=c.typed("BertNormalizer", **BERT)))
    before = original.to_str()
    variant = original.patched(
        [
            {"op": "replace", "path": "/normalizer/lowercase", "value": False},
            {"op": "add", "path": "/model/unk_token", "value": "?"},
        ]
    )
    assert (original.encode("Ab").tokens, variant.encode("Ab").tokens) == (["ab"], ["?", "b"])
    assert original.to_str() == before
    assert variant.pipeline.model.component.merges is original.pipeline.model.component.merges
    assert variant.pipeline.model.component.vocab is original.pipeline.model.component.vocab


@pytest.mark.parametrize(
    ("operation", "ids"),
    [
        ({"op": "remove", "path": "/model/merges/0"}, [0, 1]),
        ({"op": "replace", "path": "/model/vocab/ab", "value": 7}, [7]),
        ({"op": "move", "from": "/model/merges/0", "path": "/model/spare"}, [0, 1]),
        ({"op": "copy", "from": "/model/vocab/b", "path": "/model/vocab/ab"}, [1]),
        ({"op": "test", "path": "/model/vocab/ab", "value": 2}, [2]),
    ],
)
def test_a_patch_to_a_table_takes_effect(operation, ids):
    original = load(c.config(c.bpe("ab", ["a b"])))
    before = original.to_str()
    assert original.patched([operation]).encode("ab").ids == ids
    assert (original.encode("ab").ids, original.to_str()) == ([2], before)


@pytest.mark.parametrize(
    "patch",
    [
        [{"op": "remove", "path": "/nothing/here"}],
        [{"op": "test", "path": "/version", "value": "2"}],
        [{"op": "add", "path": "/version/x/y", "value": 1}],
        [{"op": "add", "path": "model", "value": 1}],
        [{"op": "add", "path": 3, "value": 1}],
        [{"op": "add", "path": "/x", "value": object()}],
        [{"op": "paint", "path": "/model"}],
        ["remove"],
        None,
    ],
)
def test_a_bad_patch_is_refused(patch):
    with pytest.raises(TokenizerError, match="patch"):
        load(c.config()).patched(patch)


@pytest.mark.parametrize("layout", ["1.0", "2.0"])
def test_a_type_in_the_wrong_case_is_read_as_the_library_reads_it(layout):
    generator = (Generator if layout == "1.0" else Layout2Generator)(random.Random(0))
    loads, opened = library_loads if layout == "1.0" else new_library_loads, 0
    for slot in ["normalizer", "pre_tokenizer", "post_processor", "decoder"] * 60:
        component = getattr(generator, slot)()
        lowered = component | {"type": component["type"].lower()}
        config = c.config(**{slot: lowered}) | {"version": layout}
        try:
            notes = Tokenizer.from_str(json.dumps(config)).notes
        except TokenizerError as error:
            assert not loads(config)
            assert f'Did you mean "{component["type"]}"' in str(error)  # noqa: PT017
            continue
        opened += 1
        assert f"/{slot}" in [note.pointer for note in notes]
        assert loads(config) == (not any(note.is_refused for note in notes))
    assert opened > 30
