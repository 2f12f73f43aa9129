"""What a new user sees first from `chat` and `audit`."""

import json

import pytest

from support.configs import ROOT, SAMPLES
from tokenloupe.cli import main

NAMES = ["bert-wordpiece", "gpt2-bytelevel", "t5-unigram", "llama-bytefallback", "code-bpe"]


@pytest.fixture
def audit(tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")

    def run(rows, names, *words):
        (path := tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, rows)))
        sources = [str(SAMPLES / f"{name}.json") for name in names]
        assert main(["audit", str(path), *sources, "--workers=1", *words]) == 0
        return capsys.readouterr()

    return run


def test_chat_finds_a_missing_stop_id_with_no_conversation(capsys):
    case = ROOT / "tests/folder-faults/stop-id-not-end-of-turn"
    assert main(["chat", str(case / "broken")]) == 1
    assert "chat-no-stop-token in generation_config.json" in capsys.readouterr().out
    assert main(["chat", str(case / "fixed")]) == 0


def test_five_tokenizers_fit_a_terminal_and_the_answer_is_also_last(audit):
    out, errors = audit([{"text": "the cat", "lang": "en"}, {"text": "ฝน", "lang": "th"}], NAMES)
    lines = out.splitlines()
    assert lines[-1] == lines[0]
    headings = [name for line in lines if line.startswith("script ") for name in line.split()[2:]]
    assert headings == [f"{name}.json" for name in NAMES]
    assert sum(line.count("100% lost") for line in lines if line.startswith("Thai ")) == 3
    assert "add --group-by lang" in errors


@pytest.mark.parametrize(("column", "words"), [("lang", ["--group-by=script"]), ("source", [])])
def test_no_grouping_is_suggested_without_cause(audit, column, words):
    assert "--group-by" not in audit([{"text": "a", column: "en"}], NAMES[:1], *words).err


@pytest.mark.parametrize(
    ("repeats", "aside"),
    [(1000, "needs 50% fewer, but loses 1 character."), (100, "bert-wordpiece.json loses text.")],
)
def test_a_cheaper_tokenizer_that_loses_very_little_is_named(audit, repeats, aside):
    rows = [{"text": "x" + " x" * repeats}, {"text": "ฝ"}]
    out, _ = audit(rows, ["bert-wordpiece", "gpt2-bytelevel"])
    assert out.splitlines()[0].endswith(aside)
