"""The `tokenloupe` command."""

import json
import os
import pty
import subprocess
import termios

import pytest
from streamlit.web import cli as streamlit_cli

from support import configs as c
from support import hub
from tokenloupe.cli import main
from tokenloupe.engine.folder.hub import OnHub
from tokenloupe.scripts.serving import TOKENLOUPE
from tokenloupe.ui import launch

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


@pytest.mark.parametrize("flags", [["--explain"], ["--json"]])
def test_control_codes_in_a_file_never_reach_the_terminal(flags, tmp_path, capsys):
    code = "\x1b]0;a\x07\x9b"
    model = c.bpe(["a", code], unk_token=code)
    configs = [
        c.config(model, normalizer=c.replace("a", code), added_tokens=[c.added(code)], **{code: 1}),
        c.config(c.bpe("a", unk_token=code)),
        c.config(model, normalizer=c.typed(code)),
    ]
    for status, config in enumerate(configs):
        (tmp_path / code).write_text(f"{code}\n{json.dumps(config)}")
        assert main(["trace", str(tmp_path / code), f"ab{code}", *flags]) == status
    assert main(["trace", f"./absent{code}", "a"]) == 2
    with pytest.raises(SystemExit):
        main(["trace", CODE, "a", code])
    output = "".join(capsys.readouterr())
    assert "⟨U+001B⟩]0;a⟨U+0007⟩⟨U+009B⟩" in output
    assert not {"\x1b", "\x07", "\x9b"} & set(output)


def test_a_text_file_in_another_encoding_gets_a_note(tmp_path, capsys):
    (tmp_path / "text").write_bytes("café\r\n".encode("cp1252"))
    main(["trace", CODE, "--text-file", str(tmp_path / "text"), "--json"])
    output = capsys.readouterr()
    assert json.loads(output.out)["text"] == "café\r\n"
    assert "Windows-1252" in output.err


@pytest.mark.parametrize("is_terminal", [True, False])
@pytest.mark.slow
def test_a_download_shows_progress_only_on_a_terminal(is_terminal, tmp_path):
    reading, writing = pty.openpty() if is_terminal else os.pipe()
    if is_terminal:
        termios.tcsetwinsize(writing, (24, 80))
    with hub.stand_in() as server:
        environment = os.environ | hub.environment(server, tmp_path)
        environment.pop("HF_HUB_DISABLE_PROGRESS_BARS", None)
        command = [TOKENLOUPE, "trace", "a/gated", "e2", "--json"]
        output = subprocess.check_output(command, stderr=writing, env=environment)
    os.write(writing, b"end")
    shown = os.read(reading, 10_000).decode()
    os.close(reading)
    os.close(writing)
    assert json.loads(output)["encoding"]["tokens"] == ["<s>", "e2"]
    assert "100%" in shown if is_terminal else shown == "end"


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
    monkeypatch.setattr(OnHub, "read", lambda origin: pytest.fail(f"{origin} was sent out"))
    assert main(words) == 2
    assert "There is no file" in capsys.readouterr().err


@pytest.mark.parametrize(
    "words", [["trace", CODE], ["--port", "0"], ["--nonsense"], ["--address", "localhost"]]
)
def test_bad_usage_exits_2(words):
    with pytest.raises(SystemExit, match="2"):
        main(words)


@pytest.mark.parametrize(
    ("words", "is_local", "address"),
    [
        ([], True, "localhost"),
        (["--hosted"], False, "localhost"),
        (["--hosted", "--address", "0.0.0.0"], False, "0.0.0.0"),
    ],
)
def test_only_a_hosted_app_listens_elsewhere(words, is_local, address, monkeypatch):
    flags = []
    monkeypatch.setattr(launch, "settings", launch.settings)
    monkeypatch.setattr(streamlit_cli, "main", lambda given, **_: flags.extend(given))
    assert main(words) == 0
    assert launch.settings.is_local == is_local
    assert f"--server.address={address}" in flags


@pytest.mark.hub
def test_a_hub_id_stands_for_a_file(hub_file, capsys):
    hub_file("openai-community/gpt2")
    main(["trace", "openai-community/gpt2", "Hello world", "--json"])
    assert json.loads(capsys.readouterr().out)["encoding"]["ids"] == [15496, 995]


def test_encoding_names_that_of_the_text_file(capsys, tmp_path):
    (tmp_path / "text").write_bytes("děkuji".encode("cp1250"))
    words = ["trace", str(c.SAMPLES / "code-bpe.json"), "--text-file", str(tmp_path / "text")]
    main([*words, "--json"])
    out, errors = capsys.readouterr()
    assert (json.loads(out)["text"], "--encoding" in errors) == ("dìkuji", True)
    main([*words, "--json", "--encoding", "cp1250"])
    out, errors = capsys.readouterr()
    assert (json.loads(out)["text"], errors) == ("děkuji", "")
