"""Paths and model folders."""

import os
import shutil

import pytest

from support.configs import SAMPLES
from tokenloupe.engine import ModelFolder, TokenizerError, diagnose
from tokenloupe.engine.folder.sources import OnDisk


def test_a_file_and_its_folder_both_lead_to_the_files_beside_it(tmp_path):
    for name in ("tokenizer.json", "mine.json", "tokenizer_config.json"):
        (tmp_path / name).write_text(name)
    assert OnDisk(tmp_path).read() == b"tokenizer.json"
    assert OnDisk(tmp_path / "mine.json").read() == b"mine.json"
    for path in (tmp_path, tmp_path / "tokenizer.json"):
        assert OnDisk(path).read("tokenizer_config.json") == b"tokenizer_config.json"
    with pytest.raises(TokenizerError, match="only beside a file named"):
        OnDisk(tmp_path / "mine.json").read("tokenizer_config.json")


@pytest.mark.parametrize(
    ("path", "words"),
    [
        (".", "holds no tokenizer.json"),
        ("absent", "There is no file"),
        ("a\0b", "There is no file"),
        ("~no-such-user/a", "There is no file"),
        ("a" * 5000, "cannot be read: File name too long"),
        ("/dev/zero", "too large"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_a_path_that_cannot_be_read_says_why(path, words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(TokenizerError, match=words):
        OnDisk(path).read()


def test_a_pipe_is_read():
    reading, writing = os.pipe()
    os.write(writing, b"{}")
    os.close(writing)
    assert OnDisk(f"/dev/fd/{reading}").read() == b"{}"
    os.close(reading)


def test_a_folder_opens_with_its_tokenizer_and_config(tmp_path):
    shutil.copy(SAMPLES / "code-bpe.json", tmp_path / "tokenizer.json")
    assert ModelFolder.open(tmp_path).config is None
    (tmp_path / "tokenizer_config.json").write_text('{"model_max_length": 8}')
    for source in (tmp_path, str(tmp_path), tmp_path / "tokenizer.json"):
        folder = ModelFolder.open(source)
        assert folder.tokenizer.encode("hello").ids == [1, 37, 2]
        assert folder.patched([]).config == {"model_max_length": 8}


def test_a_folder_that_does_not_load_opens_with_its_problems(tmp_path):
    (tmp_path / "tokenizer.json").write_text('{"model": {"type": "Bpe"}}')
    folder = ModelFolder.open(tmp_path)
    assert [each.pointer for each in diagnose(folder)] == ["/model/type"]
    with pytest.raises(TokenizerError, match="/model/type"):
        _ = folder.tokenizer
    with pytest.raises(TokenizerError, match="Expected a path or a Hub id, not int"):
        ModelFolder.open(3)
