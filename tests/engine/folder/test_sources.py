"""Paths and model folders."""

import os

import pytest

from tokenloupe.engine import TokenizerError
from tokenloupe.engine.folder.sources import OnDisk


def test_a_file_and_its_folder_both_lead_to_the_files_beside_it(tmp_path):
    for name in ("tokenizer.json", "mine.json", "tokenizer_config.json"):
        (tmp_path / name).write_text(name)
    assert OnDisk(tmp_path).read() == b"tokenizer.json"
    assert OnDisk(tmp_path / "mine.json").read() == b"mine.json"
    for path in (tmp_path, tmp_path / "mine.json"):
        assert OnDisk(path).read("tokenizer_config.json") == b"tokenizer_config.json"


@pytest.mark.parametrize(
    ("path", "words"),
    [
        (".", "holds no tokenizer.json"),
        ("absent", "There is no file"),
        ("a\0b", "There is no file"),
        ("~no-such-user/a", "There is no file"),
        ("a" * 5000, "cannot be read: File name too long"),
        ("/dev/zero", "is a device"),
        ("pipe", "is a pipe, and nothing was written"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_a_path_that_cannot_be_read_says_why(path, words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    os.mkfifo("pipe")
    with pytest.raises(TokenizerError, match=words):
        OnDisk(path).read()


def test_a_pipe_is_read():
    reading, writing = os.pipe()
    os.write(writing, b"{}")
    os.close(writing)
    assert OnDisk(f"/dev/fd/{reading}").read() == b"{}"
    os.close(reading)
