"""The files beside the tokenizer: reading, parsing, patching and writing them."""

import io
import json
import os
import zipfile

import pytest
from huggingface_hub import constants

from support.hub import CHESS, LISTED
from tokenloupe.engine import ModelFolder, TokenizerError
from tokenloupe.engine.folder import CONFIG_NAME, OTHER_NAMES, Files, OnHub

TOOL_USE = "additional_chat_templates/tool_use.jinja"
SET_A = [{"op": "add", "path": "/a", "value": 1}]


def folder(files):
    return ModelFolder.open(Files({"tokenizer.json": CHESS, **files}))


def test_every_tokenizer_file_is_read_and_nothing_else(tmp_path):
    wanted = {"tokenizer.json": CHESS, TOOL_USE: b"x"} | dict.fromkeys(OTHER_NAMES, b"{}")
    everything = wanted | {"model.safetensors": b"w", "mine.py": b"", "inner/config.json": b"[]"}
    for name, data in everything.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(data)
    assert ModelFolder.open(tmp_path).contents == wanted
    for prefix in ("", "model/", "a\\b\\"):
        assert Files.from_uploads((prefix + n, d) for n, d in everything.items()) == Files(wanted)


def test_a_file_that_cannot_be_read_is_not_absent(tmp_path):
    (tmp_path / "tokenizer.json").write_bytes(CHESS)
    (tmp_path / "config.json").symlink_to("nowhere")
    os.mkfifo(tmp_path / "vocab.txt")
    (tmp_path / "chat_template.jinja").write_bytes(b" " * (2**20 + 1))
    (tmp_path / "generation_config.json").write_text("[]")
    (tmp_path / CONFIG_NAME).write_text("{}")
    opened = ModelFolder.open(tmp_path)
    assert opened.file_names == ["tokenizer.json", CONFIG_NAME]
    assert opened.unreadable == {
        "config.json": "config.json is a broken link, or is not a regular file.",
        "vocab.txt": "vocab.txt is a broken link, or is not a regular file.",
        "chat_template.jinja": "The file is too large: the limit for a chat template is 1 MB.",
        "generation_config.json": "Expected a JSON object.",
    }
    with pytest.raises(TokenizerError, match="cannot be changed"):
        opened.patched(SET_A, "config.json")


@pytest.mark.parametrize(
    ("names", "picked"),
    [
        (["any.txt"], {"tokenizer.json": "any.txt"}),
        (["m/step-5/tokenizer.json", "m/tokenizer.json"], {"tokenizer.json": "m/tokenizer.json"}),
        (
            ["tokenizer (1).json", CONFIG_NAME],
            {"tokenizer.json": "tokenizer (1).json", CONFIG_NAME: CONFIG_NAME},
        ),
        (["m/vocab.txt", "m/README.md"], {"vocab.txt": "m/vocab.txt"}),
        (
            ["tokenizer.json", "additional_chat_templates/../../a.jinja", "../config.json"],
            {"tokenizer.json": "tokenizer.json"},
        ),
    ],
)
def test_the_model_is_found_among_uploads(names, picked):
    files = Files.from_uploads((name, name.encode()) for name in names)
    assert {name: data.decode() for name, data in files.contents.items()} == picked


def test_uploads_with_no_tokenizer_or_several_say_so():
    with pytest.raises(TokenizerError, match="several tokenizers"):
        Files.from_uploads([("a/tokenizer.json", b""), ("b/tokenizer.json", b"")])
    with pytest.raises(TokenizerError, match=r"no tokenizer\.json among"):
        _ = ModelFolder.open(Files.from_uploads([("a", b""), ("b", b"")])).tokenizer


@pytest.mark.parametrize("anonymous", [False, True])
def test_the_hub_is_asked_only_for_what_it_lists(anonymous, hub):
    opened = ModelFolder.open(OnHub("a/listed", anonymous=anonymous))
    read = ["tokenizer.json", TOOL_USE, "config.json", CONFIG_NAME]
    assert (opened.file_names, opened.files.is_listed) == (read, True)
    assert opened.contents == {name: LISTED[name] for name in read}
    assert list(opened.unreadable) == ["generation_config.json"]
    assert "status 503" in opened.unreadable["generation_config.json"]
    assert len(hub.requests) == 7  # the tokenizer's size, the listing, and five files
    assert not anonymous or {login for _, _, login in hub.requests} == {None}


def test_without_a_listing_each_name_is_tried(hub):
    opened = ModelFolder.open("a/public")
    assert (opened.file_names, opened.unreadable) == (["tokenizer.json", CONFIG_NAME], {})
    assert (opened.files.is_listed, opened.files.repo_id) == (False, "a/public")


def test_offline_a_file_is_absent_only_if_the_hub_has_said_so(hub, monkeypatch):
    ModelFolder.open("a/listed")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    opened = ModelFolder.open("a/listed")
    assert opened.json("config.json") == {"vocab_size": 99}
    assert list(opened.unreadable) == ["generation_config.json"]


def test_chat_templates_are_found_wherever_they_are():
    def used(files):
        return {n: (t.source, t.file, t.pointer) for n, t in folder(files).chat_templates.items()}

    def config(value):
        return {CONFIG_NAME: json.dumps({"chat_template": value}).encode()}

    assert used(config("a")) == {"default": ("a", CONFIG_NAME, "/chat_template")}
    assert used(config([3, {"name": "rag", "template": "a"}])) == {
        "rag": ("a", CONFIG_NAME, "/chat_template/1/template")
    }
    files = config("a") | {TOOL_USE: b"b", "chat_template.json": b'{"chat_template": "c"}'}
    assert used(files) == {"tool_use": ("b", TOOL_USE, "")}
    assert [each.source for each in folder(files).stored_chat_templates] == ["b", "a", "c"]
    assert used({"chat_template.jinja": b"\xff"}) == used(config(None)) == {}
    assert "not UTF-8" in folder({TOOL_USE: b"\xff"}).unreadable[TOOL_USE]


def test_a_patch_changes_one_file_and_leaves_the_others_byte_for_byte():
    original = folder({"config.json": b'{"limit": Infinity, "b": 1.50}', CONFIG_NAME: b"{ }\r\n"})
    changed = original.patched(SET_A, "config.json").patched(SET_A, "generation_config.json")
    assert changed.loaded is original.loaded
    archive = zipfile.ZipFile(io.BytesIO(changed.to_zip()))
    assert {name: archive.read(name) for name in archive.namelist()} == {
        "tokenizer.json": CHESS,
        CONFIG_NAME: b"{ }\r\n",
        "config.json": b'{\n  "limit": Infinity,\n  "b": 1.50,\n  "a": 1\n}\n',
        "generation_config.json": b'{\n  "a": 1\n}\n',
    }
    assert "a" not in original.json("config.json")


def test_an_edited_tokenizer_is_written_anew():
    edited = folder({}).patched(SET_A)
    assert json.loads(edited.contents["tokenizer.json"])["a"] == 1
    again = edited.with_config(b"{}").patched([{"op": "remove", "path": "/a"}])
    assert json.loads(again.contents["tokenizer.json"]) == json.loads(CHESS)


@pytest.mark.parametrize("name", ["../config.json", "merges.txt"])
def test_only_a_json_file_of_the_folder_takes_a_patch(name):
    with pytest.raises(TokenizerError, match="is not"):
        folder({}).patched(SET_A, name)
