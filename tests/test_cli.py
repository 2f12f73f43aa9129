"""The `tokenloupe` command."""

import json

import pytest

from support import configs as c
from tokenloupe.cli import main
from tokenloupe.engine.config import sources

CODE = str(c.SAMPLES / "code-bpe.json")


def test_trace_prints_the_stages(capsys):
    assert main(["trace", CODE, "Héllo jumped world", "--explain"]) == 0
    output = " ".join(capsys.readouterr().out.split())
    assert "Whitespace [hello] [jumped] [world]" in output
    assert "hel + lo → hello (rank 8)" in output
    assert "u 27 (6, 7) (7, 8)" in output
    assert '"j" and "m" were dropped' in output


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("bert-wordpiece", "the: the ✓"),
        ("t5-unigram", "▁the: -"),
        ("chess-wordlevel", "the: <unk>"),
    ],
)
def test_trace_explains_every_model(name, line, capsys):
    main(["trace", str(c.SAMPLES / f"{name}.json"), "the", "--explain"])
    assert line in " ".join(capsys.readouterr().out.split())


def test_trace_prints_json(capsys):
    assert main(["trace", CODE, "--json", "hello", "--pair", "world", "--no-special-tokens"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert (result["version"], result["encoding"]["ids"], result["notes"]) == (1, [37, 38], [])


def test_a_text_file_is_taken_as_it_is(tmp_path, capsys):
    (tmp_path / "text").write_bytes(b"a\r\nb\n")
    main(["trace", CODE, "--text-file", str(tmp_path / "text"), "--json"])
    assert json.loads(capsys.readouterr().out)["text"] == "a\r\nb\n"


def test_a_text_may_start_with_a_hyphen(capsys):
    main(["trace", "--json", CODE, "--", "-a"])
    assert json.loads(capsys.readouterr().out)["text"] == "-a"


def test_control_codes_and_markup_never_reach_the_terminal(capsys):
    main(["trace", str(c.SAMPLES / "t5-unigram.json"), "\x1b[2J[red]:smile:\x9b"])
    output = capsys.readouterr().out
    assert "⟨U+001B⟩[2J[red]:smile:⟨U+009B⟩" in output
    assert not {"\x1b", "\x9b"} & set(output)


def test_a_failing_run_is_printed_and_exits_1(tmp_path, capsys):
    (tmp_path / "tokenizer.json").write_text(json.dumps(c.config(c.bpe("a", unk_token="?"))))
    assert main(["trace", str(tmp_path), "x"]) == 1
    assert "/model/unk_token" in capsys.readouterr().out


def test_a_failing_decoder_is_named_in_the_json(tmp_path, capsys):
    decoder = c.typed("Sequence", decoders=[c.replace("a", "a" * 5000)] * 2)
    (tmp_path / "tokenizer.json").write_text(json.dumps(c.config(c.bpe("a"), decoder=decoder)))
    assert main(["trace", str(tmp_path), "a", "--json"]) == 1
    assert json.loads(capsys.readouterr().out)["error"]["pointer"] == "/decoder/decoders/1"


@pytest.mark.parametrize("words", [["trace", "absent.json", "a"], ["absent.json"], ["./absent"]])
def test_a_missing_file_exits_2_and_is_not_sought_on_the_hub(words, capsys, monkeypatch):
    monkeypatch.setattr(sources, "download", lambda name: pytest.fail(f"{name} was sent out"))
    assert main(words) == 2
    assert "There is no file" in capsys.readouterr().err


@pytest.mark.parametrize("words", [["trace", CODE], ["--port", "0"], ["--nonsense"]])
def test_bad_usage_exits_2(words):
    with pytest.raises(SystemExit, match="2"):
        main(words)


@pytest.mark.hub
def test_a_hub_id_stands_for_a_file(hub_file, capsys):
    hub_file("openai-community/gpt2")
    main(["trace", "openai-community/gpt2", "Hello world", "--json"])
    assert json.loads(capsys.readouterr().out)["encoding"]["ids"] == [15496, 995]
