"""Files as people have them: wrapped, saved oddly, or not a tokenizer.json at all."""

import gzip
import io
import json
import tarfile
import zipfile

import pytest

from support import configs as c
from tokenloupe.engine import Tokenizer, TokenizerError

# These tokens look like the things that are stripped, and must be left alone.
TOKENS = ["//", "/*", "*/", ",]", ", }", '"', "\\", "```", "é"]
CLEAN = json.dumps(c.config(c.wordlevel(TOKENS)), indent=2, ensure_ascii=False)
WITH_COMMAS = CLEAN.replace("\n  }", ",\n  }")


@pytest.mark.parametrize(
    ("data", "notes"),
    [
        (CLEAN.replace("\n", "\r\n"), []),
        (CLEAN.encode("utf-8-sig"), ["byte order mark"]),
        (CLEAN.encode("utf-16"), ["UTF-16"]),
        (CLEAN.encode("utf-32"), ["UTF-32"]),
        (CLEAN.replace("\n", "\r"), []),
        (CLEAN.encode("utf-16-le"), ["UTF-16-LE"]),
        (CLEAN.encode("utf-16-be"), ["UTF-16-BE"]),
        (CLEAN.encode("cp1252"), ["Windows-1252"]),
        (f"My tokenizer\n\n{CLEAN}", ["title"]),
        (f"Here it is:\r\n```json\r\n{CLEAN}\r\n```\r\nThanks {{all}}", ["Markdown fence"]),
        (CLEAN.replace("{\n", '{ // a "note\n /* another,\n */', 1), ["comments"]),
        (WITH_COMMAS, ["trailing commas"]),
        (json.dumps(CLEAN), ["inside a JSON string"]),
        (
            f"```\n{WITH_COMMAS} // end\n```".encode("utf-16"),
            ["UTF-16", "fence", "comments", "commas"],
        ),
    ],
    ids=lambda value: "+".join(value) if isinstance(value, list) else "",
)
def test_a_wrapped_file_reads_as_the_clean_one_with_a_note(data, notes):
    tokenizer = Tokenizer.from_bytes(data if isinstance(data, bytes) else data.encode())
    assert json.loads(tokenizer.to_str()) == json.loads(CLEAN)
    for note, words in zip(tokenizer.notes, notes, strict=True):
        assert words in note.message


def test_another_code_page_gets_a_note_with_its_place():
    [note] = Tokenizer.from_bytes(CLEAN.replace("é", "слово").encode("cp1251")).notes
    assert 'Windows-1252, which gives "ñ" at line 15, column 8' in note.message


def test_a_string_may_start_with_a_byte_order_mark():
    [note] = Tokenizer.from_str("\ufeff" + CLEAN).notes
    assert "byte order mark" in note.message


def test_an_unknown_top_level_key_is_ignored_with_a_note():
    [note] = Tokenizer.from_str(json.dumps(c.config(pretokenizer=None))).notes
    assert note.pointer == "/pretokenizer"
    assert 'Did you mean "pre_tokenizer"?' in note.message


def test_a_fault_inside_wrappers_is_given_its_place_in_the_file():
    with pytest.raises(TokenizerError, match="line 5, column 11"):
        Tokenizer.from_str('```json\n{ /* one\ntwo */\n  "a": [1,],\n  "model" 1}\n```')


def archive(kind):
    buffer = io.BytesIO()
    if kind == "zip":
        with zipfile.ZipFile(buffer, "w") as file:
            file.writestr("tokenizer.json", CLEAN)
    else:
        with tarfile.open(fileobj=buffer, mode="w") as file:
            file.add(c.SAMPLES / "code-bpe.json", "tokenizer.json")
    return buffer.getvalue()


KERAS = json.dumps({"class_name": "Tokenizer", "config": {"word_index": "{}"}})


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n", "git lfs pull"),
        (b"<!DOCTYPE html>\n<style>a\n{ color: red }</style>", "a web page"),
        (b"GGUF\x03\x00\x00\x00\xff", "GGUF"),
        (archive("zip"), "an archive"),
        (archive("tar"), "an archive"),
        (gzip.compress(CLEAN.encode()), "an archive"),
        (b"\n\x0e\n\x05<unk>\x15\x00\x00\x00\x00\x18\x02\xff", "SentencePiece"),
        (b"IQ== 0\nIg== 1\nIw== 2\n", "tiktoken"),
        (b"#version: 0.2\na b\n", "merges.txt"),
        (b"a b\nab c\nc d\ne f\n", "merges.txt"),
        (b"[PAD]\n[UNK]\n{\nthe\n##s\n", "vocab.txt"),
        (b'{"a": 0, "model": 1}', "vocab.json"),
        (KERAS.encode(), "Keras"),
        (json.dumps(KERAS).encode(), "Keras"),
        (b'{"tokenizer_class": "BertTokenizer"}', "tokenizer_config.json"),
        (b'{"model_max_length": 1024}', "tokenizer_config.json"),
        (b'{"model_type": "bert"}', "config.json"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\x81\x8d", "binary file, not a tokenizer"),
        (b"\xff\xd8\xff\xe0\0\x10JFIF\0\x01\x01", "binary file, not a tokenizer"),
        (b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n", "binary file, not a tokenizer"),
        (b'@\0\0\0\0\0\0\0{"model.weight":{"dtype":"F32"}}', "binary file, not a tokenizer"),
        (bytes(range(256))[::-1] * 4, "binary file, not a tokenizer"),
        (b'{"name": "app", "version": "1.0.0", "scripts": {}}', "JSON is not a tokenizer"),
        (b'{"model": {"layers": 2}, "optimizer": "adam"}', "JSON is not a tokenizer"),
        (b'[{"role": "user", "content": "Hi"}]', "JSON is not a tokenizer"),
        (b"12", "JSON is not a tokenizer"),
        (b'{"config": {}, "miditok_version": "3.0.4"}', "MidiTok's settings, not a tokenizer"),
        (b"", "empty"),
        (b'{"NaN \\" I": -1,\n "b": NaN}', "NaN at line 2, column 7"),
        (b'{"a": -Infinity}', "-Infinity at line 1, column 7"),
        (CLEAN.encode()[:-20], "cut short"),
        (b"[" * 65 + b"]" * 65, "64 levels"),
        (b"[" * 100_000, "64 levels"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_of_another_kind_is_named(data, words):
    with pytest.raises(TokenizerError, match=words):
        Tokenizer.from_bytes(data)


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (CLEAN.encode()[:-20] + bytes(20), "not valid JSON"),
        (CLEAN.replace('"model"', '"modle"').encode(), "modle"),
        (b'{"modle": {"type": "BPE", "vocab": {}}}', "modle"),
        (b'{"version": "1.0"}', '"model"'),
        (f"[{CLEAN}]".encode(), "a JSON object"),
    ],
    ids=["zeroed end", "misspelled", "only a misspelled model", "no model", "in a list"],
)
def test_a_damaged_tokenizer_is_not_taken_for_another_kind(data, words):
    with pytest.raises(TokenizerError, match=words):
        Tokenizer.from_bytes(data)


@pytest.mark.slow
def test_a_file_over_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge.json").open("wb") as file:
        file.truncate(201 * 2**20)
    with pytest.raises(TokenizerError, match="limit is 200 MB"):
        Tokenizer.from_file(tmp_path / "huge.json")


@pytest.mark.parametrize(
    ("parts", "pointer"),
    [
        ({"padding": c.padding(4_000_000_000)}, "/padding"),
        (
            {"normalizer": c.typed("Sequence", normalizers=[c.replace("a", "a" * 5000)] * 3)},
            "/normalizer/normalizers/1",
        ),
    ],
)
def test_a_config_that_blows_the_text_up_is_stopped(parts, pointer):
    error = Tokenizer.from_str(json.dumps(c.config(**parts))).trace("a").error
    assert error.pointer == pointer
    assert "limit" in str(error)
