"""`tokenloupe train`."""

import json

import pytest
import tokenizers

from tokenloupe.cli import main
from tokenloupe.engine import Tokenizer

TEXT = "low low lot ox\nlower slow\n"


@pytest.fixture
def train(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "corpus.txt").write_text(TEXT)

    def run(words):
        try:
            status = main(["train", *words.split()])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run


@pytest.mark.parametrize(
    ("options", "size", "score", "tokens"),
    [
        ("--model bpe", 13, None, ["▁low", "▁", "o", "x"]),
        ("--model bpe --alphabet bytes", 258, None, ["low", "Ġ", "o", "x"]),
        ("--model wordpiece", 18, "count", ["low", "o", "##x"]),
        ("--model wordpiece --score likelihood", 18, "likelihood", ["l", "##o", "##w", "ox"]),
        ("--model unigram", 11, None, ["▁", "low", "▁", "o", "x"]),
    ],
)
def test_it_writes_a_file_that_the_library_loads(train, options, size, score, tokens):
    status, out, errors = train(f"corpus.txt {options} --vocab-size {size} -o new/ --json")
    assert (status, errors) == (0, "")
    assert json.loads(out) == {
        "version": 1,
        "model": options.split()[1],
        "score": score,
        "vocab_size": size,
        "rows": 2,
        "output": "new/tokenizer.json",
        "notes": [],
    }
    library = tokenizers.Tokenizer.from_file("new/tokenizer.json")
    assert (library.get_vocab_size(), library.encode("low ox").tokens) == (size, tokens)
    assert library.encode(TEXT).ids == Tokenizer.from_file("new").encode(TEXT).ids


def test_it_reads_a_column_and_says_what_falls_short(train, tmp_path):
    (tmp_path / "rows.csv").write_text(f"title,body\nzzz,ab\nzzz,{'a' * 101}\n")
    status, out, errors = train(
        "rows.csv --column body --model wordpiece --vocab-size 99 -o t.json"
    )
    assert (status, out) == (0, "")
    assert "The corpus gives only" in errors
    assert "1 word of over 100 characters" in errors
    assert 'Wrote "t.json": a WordPiece' in errors
    assert "z" not in Tokenizer.from_file("t.json").get_vocab()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("corpus.txt --model unigram --vocab-size 3 -o t.json", "Unigram needs 10 entries"),
        ("corpus.txt --model bpe --vocab-size 0 -o t.json", "must be from 1 to 500,000"),
        ("corpus.txt --model bpe --vocab-size 30 --score count -o t.json", "only for --model word"),
        ("corpus.txt --model bpe --vocab-size 30 -o ./corpus.txt", "never overwrites"),
        ("corpus.txt --model bpe --vocab-size 30 -o corpus.txt/t.json", "cannot be written"),
        ("blank.txt --model bpe --vocab-size 30 -o t.json", "The corpus has no"),
        ("missing.txt --model bpe --vocab-size 30 -o t.json", "missing.txt"),
    ],
)
def test_unusable_input_is_named_and_nothing_is_written(train, tmp_path, words, message):
    (tmp_path / "blank.txt").write_text(" \n")
    status, out, errors = train(words)
    assert (status, out, message in errors) == (2, "", True)
    assert not (tmp_path / "t.json").exists()
    assert (tmp_path / "corpus.txt").read_text() == TEXT
