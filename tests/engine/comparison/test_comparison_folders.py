"""Comparing two folders covers all their files."""

import json
import math
import re

import pytest

from support import configs as c
from support.model_folders import sample, write_folder
from tokenloupe.cli import main
from tokenloupe.engine import ModelFolder, Tokenizer, compare
from tokenloupe.engine.comparison import compare_configs
from tokenloupe.engine.comparison.by_files.file_match import match_files
from tokenloupe.engine.folder import Files
from tokenloupe.engine.jobs import finish

CONFIG, JINJA, MAP = "tokenizer_config.json", "chat_template.jinja", "special_tokens_map.json"
GENERATION, TOOLS = "generation_config.json", "additional_chat_templates/tools.jinja"
TEMPLATE = "{% for m in messages %}\n{{ m.content }}[SEP]\n{% endfor %}"
BERT = sample("bert-wordpiece")
LISTED = {str(t["id"]): {k: v for k, v in t.items() if k != "id"} for t in BERT["added_tokens"]}


def folder(files):
    def as_bytes(data):
        if isinstance(data, bytes):
            return data
        return (data if isinstance(data, str) else json.dumps(data)).encode()

    named = {"tokenizer.json": BERT, CONFIG: {}} | files
    return ModelFolder.open(Files({n: as_bytes(d) for n, d in named.items() if d is not None}))


def compared(a, b):
    a, b = folder(a), folder(b)
    return finish(compare_configs(a.tokenizer, b.tokenizer, a, b))


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ({CONFIG: {"chat_template": TEMPLATE}}, {JINJA: TEMPLATE.replace("\n", "\r\n") + "\n"}),
        ({"chat_template.json": {"chat_template": TEMPLATE}}, {JINJA: TEMPLATE}),
        ({CONFIG: {"chat_template": "old"}, JINJA: TEMPLATE}, {JINJA: TEMPLATE}),
        ({}, {CONFIG: {"is_local": True, "backend": "tokenizers", "extra_special_tokens": {}}}),
        ({MAP: {"eos_token": {"content": "[SEP]"}}}, {CONFIG: {"eos_token": "[SEP]"}}),
        ({CONFIG: {"added_tokens_decoder": LISTED}}, {}),
        ({GENERATION: {"eos_token_id": 3, "top_k": 5}}, {GENERATION: {"eos_token_id": [3]}}),
        ({"vocab.json": '{"a": 1}'}, {"vocab.json": '{"a":1}'}),
    ],
)
def test_what_is_no_difference(a, b):
    found = compared(a, b)
    assert (found.same, found.stand_in, found.files_not_compared) == (True, "yes", ())


@pytest.mark.parametrize(
    ("a", "b", "file"),
    [
        ({JINJA: TEMPLATE}, {JINJA: "{% garbage"}, JINJA),
        ({JINJA: TEMPLATE}, {JINJA: b"\xff"}, JINJA),
        ({JINJA: TEMPLATE}, {}, JINJA),
        ({JINJA: TEMPLATE}, {CONFIG: None, "config.json": {}}, JINJA),
        ({JINJA: TEMPLATE}, {JINJA: TEMPLATE, TOOLS: "x"}, TOOLS),
        ({CONFIG: {"eos_token": "[SEP]"}}, {CONFIG: {"eos_token": "[PAD]"}}, CONFIG),
        ({MAP: {"eos_token": "[SEP]"}}, {MAP: {"eos_token": "[PAD]"}}, MAP),
        ({}, {"added_tokens.json": {"<new>": 900}}, "added_tokens.json"),
        ({GENERATION: {"eos_token_id": [3, 4]}}, {GENERATION: {"eos_token_id": 3}}, GENERATION),
        ({"config.json": {"vocab_size": 9}}, {"config.json": {"vocab_size": 8}}, "config.json"),
        ({"vocab.txt": "a\nb"}, {"vocab.txt": "b\na"}, "vocab.txt"),
    ],
)
def test_a_difference_in_any_file_counts(a, b, file):
    for found in (compared(a, b), compared(b, a)):
        assert (found.same, found.stand_in) == (False, "same_ids")
        assert {each.file for each in (*(found.tokenizer_config or ()), *found.other_files)} == {
            file
        }
        assert file in found.stand_in_summary


def test_a_file_that_one_side_lacks_is_named():
    found = compared({GENERATION: {"eos_token_id": 3}}, {})
    assert found.to_dict()["files"] == {
        "compared": ["tokenizer.json", CONFIG],
        "not_compared": [GENERATION],
    }
    assert "can replace" not in found.stand_in_summary


def test_two_templates_are_shown_as_a_diff(tmp_path, capsys):
    for name, token in (("a", "[SEP]"), ("b", "[PAD]")):
        config = {"chat_template": TEMPLATE.replace("[SEP]", token)}
        write_folder(tmp_path / name, BERT, tokenizer_config=config)
    assert main(["compare", str(tmp_path / "a"), str(tmp_path / "b")]) == 1
    assert "    -{{ m.content }}[SEP]\n    +{{ m.content }}[PAD]\n" in capsys.readouterr().out


def test_split_special_tokens_is_found_as_the_cause():
    source = folder({CONFIG: {"split_special_tokens": True}})
    [cause] = compare(source.tokenizer, source.as_transformers(), "the [SEP]").explaining
    assert (cause.file, cause.pointer) == (CONFIG, "/split_special_tokens")


def test_scores_that_differ_in_the_last_bit_are_printed_apart():
    """The library's parser reads the two spellings of one number differently."""

    def with_score(digits):
        text = json.dumps(c.config(c.unigram({"a": 12345.0})))
        return Tokenizer.from_str(text.replace("12345.0", digits))

    apart = 0
    for step in range(1, 40):
        digits = repr(-9 - math.sqrt(step) / 7)
        entries = match_files(with_score(digits), with_score(f"{float(digits):.25f}")).entries
        if entries.other_score:
            ours, theirs = re.findall(r"-9\.\d+", entries.entry_difference("a").summary)
            assert ours != theirs
            apart += 1
    assert apart > 0
