"""`transformers:FILE`, `--python`, and `--fix` into a folder."""

import json
import os
import subprocess
import venv

import pytest

from support import configs as c
from support import hub
from support.model_folders import sample, write_folder
from tokenloupe.cli import main
from tokenloupe.scripts.serving import TOKENLOUPE


@pytest.fixture
def cased(tmp_path):
    config = {"tokenizer_class": "BertTokenizer", "do_lower_case": False}
    return write_folder(tmp_path / "model", sample("bert-wordpiece"), tokenizer_config=config)


@pytest.mark.slow
def test_each_command_takes_a_folder_as_transformers_loads_it(cased, capsys):
    def report(*words):
        return main([*words, "--json"]), json.loads(capsys.readouterr().out)

    name = f"transformers:{cased}"
    _, traced = report("trace", name, "The")
    assert traced["encoding"]["tokens"] == ["[CLS]", "[UNK]", "[SEP]"]
    assert traced["loaded_by"]["class_name"] == "BertTokenizer"
    assert report("check", name)[1]["loaded_by"] == traced["loaded_by"]
    status, compared = report("compare", str(cased), name, "The")
    assert (status, compared["loaded_by"]) == (1, {"a": None, "b": traced["loaded_by"]})
    assert report("compare", str(cased), name, "the")[0] == 0
    main(["trace", name, "The"])
    assert "as BertTokenizer of transformers 5." in capsys.readouterr().out


@pytest.mark.parametrize("text", [[], ["the [SEP]"]])
def test_split_special_tokens_is_a_difference(text, tmp_path, capsys):
    write_folder(
        tmp_path, sample("bert-wordpiece"), tokenizer_config={"split_special_tokens": True}
    )
    assert main(["compare", str(tmp_path), f"transformers:{tmp_path}", *text]) == 1
    assert "Only B has split_special_tokens" in capsys.readouterr().out


def test_python_names_the_environment_for_one_run(cased, tmp_path, capsys):
    venv.create(tmp_path / "bare")
    words = ["trace", f"transformers:{cased}", "a"]
    for python in ("bare", "bare/bin/python"):
        assert main([*words, "--python", str(tmp_path / python)]) == 2
        assert "transformers is not installed for" in capsys.readouterr().err
    assert main(words) == 0
    with pytest.raises(SystemExit, match="2"):
        main([*words, "--python", str(tmp_path / "absent")])


@pytest.mark.slow
def test_trace_asks_the_hub_only_for_the_tokenizer(tmp_path):
    with hub.stand_in() as server:
        environment = os.environ | hub.environment(server, tmp_path)
        subprocess.run([TOKENLOUPE, "trace", "a/listed", "e2"], env=environment, check=True)
    paths = {path for _, path, _ in server.requests if "listed" in path}
    assert paths == {"/a/listed/resolve/main/tokenizer.json"}


@pytest.mark.parametrize("out", ["out", "new/out.d/"])
@pytest.mark.slow
def test_fix_writes_a_folder(out, tmp_path, capsys):
    model = write_folder(tmp_path / "model", sample("bert-wordpiece") | {"padding": c.padding(99)})
    (model / "chat_template.jinja").write_bytes(b"{{ messages }}\r\n")
    (model / "model.safetensors").touch()
    main(["check", str(model), "--fix", f"{tmp_path}/{out}", "--json"])
    report, names = json.loads(capsys.readouterr().out), ["tokenizer.json", "chat_template.jinja"]
    assert report["files"] == {"read": names, "unreadable": {}}
    assert report["fixed"]["files"] == names
    assert {each.name for each in (tmp_path / out).iterdir()} == set(names)
    assert (tmp_path / out / "chat_template.jinja").read_bytes() == b"{{ messages }}\r\n"
    assert json.loads((tmp_path / out / "tokenizer.json").read_bytes())["padding"] is None


def test_fix_never_writes_into_its_input_folder(cased, tmp_path, capsys):
    (tmp_path / "link").symlink_to(cased)
    for given in (cased, cased / "tokenizer.json", f"transformers:{cased}"):
        for out in (cased, tmp_path / "link"):
            assert main(["check", str(given), "--fix", str(out)]) == 2
            assert "never overwrites" in capsys.readouterr().err


@pytest.mark.slow
def test_fix_names_a_file_that_was_in_the_folder_before(cased, tmp_path, capsys):
    (tmp_path / "chat_template.jinja").write_text("old")
    main(["check", str(cased), "--fix", str(tmp_path)])
    assert "chat_template.jinja was in that folder already" in capsys.readouterr().err


def test_a_text_that_the_class_treats_in_its_own_way_is_reported(tmp_path, capsys):
    config = {"tokenizer_class": "CodeLlamaTokenizer"}
    write_folder(tmp_path, sample("llama-bytefallback"), tokenizer_config=config)
    for text, differs in (("a b", False), ("a <FILL_ME> b", True)):
        main(["trace", f"transformers:{tmp_path}", text])
        assert ("transformers differs from its own pipeline" in capsys.readouterr().err) == differs
