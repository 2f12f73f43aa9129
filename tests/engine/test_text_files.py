"""A text file is read exactly, with a note if it is not plain UTF-8."""

import re

import pytest

from tokenloupe.engine import TokenizerError
from tokenloupe.engine.files import decode_file

WESTERN = "Héllo “café”\r\n¿Qué? Größe — l’été, 5 m², 3 €\rcréée\n\n \x1a"
RUSSIAN = "Привет, мир\r\n"
CHINESE = "你好，世界。今天天气很好\n"


@pytest.mark.parametrize("text", [WESTERN, RUSSIAN, CHINESE, "", "a\ufeff"])
def test_utf_8_needs_no_note(text):
    assert decode_file(text.encode()) == (text, "")


@pytest.mark.parametrize("codec", ["UTF-8", "UTF-16-LE", "UTF-16-BE", "UTF-32-LE", "UTF-32-BE"])
def test_one_byte_order_mark_is_skipped(codec):
    text, note = decode_file(f"\ufeff\ufeff{CHINESE}".encode(codec))
    assert text == f"\ufeff{CHINESE}"
    assert codec in note


@pytest.mark.parametrize("codec", ["UTF-16-LE", "UTF-16-BE", "UTF-32-LE", "UTF-32-BE"])
@pytest.mark.parametrize("original", [WESTERN[:-1], RUSSIAN, "नमस्ते दुनिया", "ok", "abc😀" * 900])
def test_a_wide_encoding_is_known_without_its_mark(original, codec):
    text, note = decode_file(original.encode(codec))
    assert text == original
    assert f"read as {codec}" in note


@pytest.mark.parametrize("original", [WESTERN[:-1], "Hé", "Hé\n"])
def test_windows_1252_is_read_with_an_example(original):
    text, note = decode_file(original.encode("cp1252"))
    assert text == original
    assert 'Windows-1252, which gives "é" at line 1, column 2' in note


def test_utf_8_that_starts_like_utf_16_is_read_as_utf_8():
    assert decode_file("a\0bcdé f".encode())[0] == "a\0bcdé f"


def test_a_stray_nul_is_kept_and_mentioned():
    text, note = decode_file(b"hello\0world!")
    assert text == "hello\0world!"
    assert '"⟨U+0000⟩" at line 1, column 6' in note


@pytest.mark.parametrize(
    "data",
    [
        RUSSIAN.encode("cp1251"),
        CHINESE.encode("gbk"),
        CHINESE.encode("utf-16-le"),
        "こんにちは".encode("shift-jis"),
        "Może być".encode("cp1250"),
        "café".encode() + "café".encode("cp1252"),
        "café".encode()[:-1],
        "so —".encode()[:-1],
        "hello".encode("utf-16-le")[:-1],
        b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR",
    ],
)
def test_what_is_in_doubt_is_never_read_in_silence(data):
    try:
        _, message = decode_file(data)
    except TokenizerError as error:
        message = str(error)
    assert re.search(r"at line \d, column \d+.* [Ss]ave it as UTF-8", message)


def test_bytes_that_no_encoding_reads_are_refused_with_their_place():
    with pytest.raises(TokenizerError, match="0xE2 at line 1, column 6"):
        decode_file("“so”—”".encode()[:-1])


@pytest.mark.parametrize(
    ("text", "encoding"), [("děkuji", "cp1250"), (RUSSIAN, "cp1251"), (CHINESE, "utf-16-le")]
)
def test_a_named_encoding_is_used(text, encoding):
    assert decode_file(text.encode(encoding), encoding) == (text, "")


@pytest.mark.parametrize(
    ("encoding", "words"),
    [("klingon", "not a text encoding"), ("hex", "not a text encoding"), ("ascii", "not ASCII")],
)
def test_a_named_encoding_that_does_not_work_is_refused(encoding, words):
    with pytest.raises(TokenizerError, match=words):
        decode_file("é".encode(), encoding)
