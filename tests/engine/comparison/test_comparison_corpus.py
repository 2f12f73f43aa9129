"""Reading a corpus, and what two tokenizers make of it."""

import csv
import io
import json

import pytest

from support import configs as c
from tokenloupe.engine import Tokenizer, TokenizerError
from tokenloupe.engine.comparison import CorpusCounts, compare_corpus, corpus_csv
from tokenloupe.engine.corpus import built_in_corpus, read_corpus, read_corpus_file, reading
from tokenloupe.engine.jobs import finish
from tokenloupe.engine.text.script_detection import main_script

WORDS = c.config(c.wordlevel(["a", "b", "ab"]), pre_tokenizer=c.typed("WhitespaceSplit"))
LETTERS = c.config(c.bpe("ab "), decoder=c.typed("Fuse"))


def compared(a, b, *rows):
    return finish(compare_corpus(*(Tokenizer.from_str(json.dumps(each)) for each in (a, b)), *rows))


@pytest.mark.parametrize(
    ("name", "data", "column", "rows"),
    [
        ("a.txt", "one\r\n\n two \rx\u2028y".encode(), None, ["one", " two ", "x\u2028y"]),
        ("a", "é\n".encode("utf-16"), None, ["é"]),
        ("a.CSV", b'id,body\n1,"x, ""y""\nz"\n2,\n3\n', None, ['x, "y"\nz']),
        ("a.csv", b"\xef\xbb\xbfid;body\n1;x,y\n", "id", ["1"]),
        ("a.csv", b"Survey,,\n\nid,text,label\n1,x,a\n", None, ["x"]),
        ("a.csv", b"sep=;\r\nid;text\r\n1;x\r\n", None, ["x"]),
        ("a.csv", b"id,body\n1,text\n", "body", ["text"]),
        ("a.csv", b"a,a\n1,22\n", "a (1)", ["1"]),
        ("a.tsv", b'id\tText\nlong id\t"x\n', None, ['"x']),
        ("a.jsonl", b'{"q": "x", "n": 1}\n\n{"q": null}\n{"r": "y", "q": "z"}', None, ["x", "z"]),
        ("a.ndjson", b'"x"\n{"text": "y\\n"}\n', None, ["x", "y\n"]),
    ],
)
def test_reading(name, data, column, rows):
    assert list(read_corpus(data, name, column).rows) == rows


def test_what_was_assumed_is_said(monkeypatch):
    monkeypatch.setattr(reading, "MAX_ROWS", 3)
    corpus = read_corpus(b"id,body\n1,long\n2,\n3,x\n4,y\n", "a.csv")
    assert (corpus.rows, corpus.columns, corpus.column) == (("long", "x"), ("id", "body"), "body")
    assert [note.split()[:2] for note in corpus.notes] == [
        ["Only", "the"],
        ["The", "column"],
        ["Left", "out:"],
    ]


@pytest.mark.parametrize(
    ("name", "data", "column", "words"),
    [
        ("a.txt", b"\n\n", None, "no text"),
        ("a.csv", b"", None, "no text"),
        ("a.jsonl", b'{"n": 1}', None, "no text"),
        ("a.txt", b"x", "text", "no columns"),
        ("a.txt", "“so”—”".encode()[:-1], None, "not UTF-8"),
        ("a.txt", b"x" * 100_001, None, "Row 1 has 100,001"),
        ("a.txt", b"x\n" * (10 * 2**20 + 1), None, "20 MB"),
        ("a.csv", b"body\nx\n", "bdy", 'Did you mean "body"'),
        ("a.csv", b'body\n"x\n', None, "Line 2"),
        ("a.csv", b"a,b\n1,2,3\n", None, "3 cells"),
        ("a.csv", (b"x," * 2000 + b"\n") * 2, None, "columns"),
        ("a.jsonl", b'"x"\n{"a": ', None, "Line 2"),
        ("a.jsonl", b"[" * 100_000, None, "Line 1"),
        ("a.jsonl", b'"\\ud800"', None, "surrogate"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_refusals(name, data, column, words):
    with pytest.raises(TokenizerError, match=words):
        read_corpus(data, name, column)


@pytest.mark.parametrize(
    ("name", "data", "rows", "note"),
    [
        (
            "a.tsv",
            'id\ttext\n1\t"He said ""hi""\nand left"\n',
            ['He said "hi"\nand left'],
            "quoting",
        ),
        ("a.tsv", 'id\ttext\n1\t"Hi," he said\n', ['"Hi," he said'], "kept as text"),
        ("a.csv", "sep=;\nid;Avis\n1;bon, oui\n", ["bon, oui"], '"Avis" is used'),
        ("a.csv", "sep=|\nid|text\n1|a,b;c\n", ["a,b;c"], '"text" is used'),
        ("a.csv", "Our survey\nReview\ngood\n", ["good"], "title: 1 line"),
        ("a.csv", "Survey,\n,\nNo,Review\n1,good\n", ["good"], "title: 2 lines"),
        (
            "a.csv",
            "Survey, May\nNr;Avis;Note\n1;bon, oui;5\n2;non;1\n",
            ["bon, oui", "non"],
            "title",
        ),
        ("a.csv", "Umfrage\nNr,Meinung\n1,gut\n", ["gut"], "title: 1 line"),
        ("a.csv", "1,good one\n2,bad\n", ["good one", "bad"], "no header"),
        ("a.csv", "good one,pos\nnice one,pos\n", ["good one", "nice one"], "no header"),
        ("a.csv", "It is good.\nIt is bad.\n", ["It is good.", "It is bad."], "no header"),
        ("a.csv", "good one\nbad one\n", ["bad one"], 'header, not as data: "good one"'),
        ("a.csv", ",0\n0,good\n1,bad\n", ["good", "bad"], "read as the header"),
        ("a.csv", 'id, text\n1, "a, b"\n', ["a, b"], '"text" is used'),
        ("a.tsv", "id,text\n1,a\n", ["1,a"], "no tabs"),
        ("a.tsv", "Details\t\tValues\nNr\tAvis\tNote\n1\tbon\t5\n", ["bon"], "title: 1 line"),
        ("a.csv", "n,move\n1,e2e4\n", ["e2e4"], '"move" is used'),
        ("a.txt", "id\ttext\n1\tx\n", ["id\ttext", "1\tx"], ".tsv"),
    ],
)
def test_tables_as_people_save_them(name, data, rows, note):
    corpus = read_corpus(data.encode(), name)
    assert list(corpus.rows) == rows
    assert note in " ".join(corpus.notes)


def test_a_spreadsheets_unicode_text_is_a_table():
    text = 'id\tReview\r\n1\t"é\nx"\r\n2\ty\r\n'
    assert read_corpus(text.encode("utf-16"), "a.txt").rows == ("é\nx", "y")
    assert read_corpus(text.encode(), "a.txt", "Review").rows == ("é\nx", "y")


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.csv", b'Title\nid,text\n1,a\n2,\n\n4,"ab\nb"\n'),
        ("a.csv", b"text\na\n\n\nab b\n"),
        ("a.jsonl", b'"a"\n{"text": null}\n\n"ab b"\n'),
        ("a.txt", b"a\n\n\nab b\n"),
    ],
)
def test_empty_rows_do_not_shift_the_numbers(name, data):
    corpus = read_corpus(data, name)
    found = compared(WORDS, LETTERS, corpus.rows, corpus.numbers)
    assert [row.number for row in found.most_different] == [4, 1]
    lines = csv.DictReader(io.StringIO(corpus_csv(found).decode("utf-8-sig"), newline=""))
    assert [line["row"] for line in lines] == ["1", "4"]


@pytest.mark.parametrize(
    "data",
    [
        b"id,word\nalpha-beta-gamma,hi\n",
        b"reviewId,word\nalpha-beta-gamma,hi\n",
        b"n,word\n1000000,hi\n",
        b"key,word\n3f2a9c1e-77b0-4d1c,hi\n",
        b"when,word\n2024-05-01 10:00,hi\n",
    ],
)
def test_the_default_column_is_never_one_of_ids(data):
    assert read_corpus(data, "a.csv").rows == ("hi",)


@pytest.mark.parametrize(
    ("data", "words"),
    [(b"id,text\n1,\n", "No column seems"), (b"id,text\n1," + b"x" * 100_001, "Row 1 has")],
    ids=["empty", "long"],
)
def test_a_file_whose_default_column_is_unusable_tells_its_columns(data, words):
    file = read_corpus_file(data, "a.csv")
    with pytest.raises(TokenizerError, match=f'{words}.*"id" and "text"'):
        file.corpus()
    assert (file.columns, file.corpus("id").rows) == (("id", "text"), ("1",))


def test_a_row_on_which_both_fail_alike_does_not_differ():
    first, second = (WORDS | {"model": WORDS["model"] | {"unk_token": name}} for name in "?!")
    found = compared(first, first, ["a", "z"])
    assert (found.differing, found.most_different, dict(found.verdicts)["both_fail"]) == (0, (), 1)
    assert found.summary == "No difference on 2 rows. Both fail in the same way on 1 of them."
    assert compared(first, second, ["a", "z"]).differing == 1


def test_the_figures():
    found = compared(WORDS, LETTERS, ["a", "ab b", "a zz"])
    assert found.a == CorpusCounts(
        rows=3, characters=9, words=5, tokens=5, unknown=1, round_trips=2
    )
    assert found.b == CorpusCounts(
        rows=3, characters=9, words=5, tokens=7, dropped=2, round_trips=2
    )
    assert (found.a.tokens_per_word, found.a.unknown_rate, found.b.dropped_rate) == (1, 0.2, 2 / 9)
    assert [row.text for row in found.most_different] == ["ab b", "a zz", "a"]
    assert dict(found.verdicts) == {"cuts": 2, "ids": 1}


def test_padding_and_truncation_cannot_pass_for_efficiency():
    extras = {
        "truncation": c.truncation(3),
        "padding": c.padding(5),
        "post_processor": c.template("<s> A"),
    }
    found = compared(WORDS, WORDS | extras, ["a", "a b a b"])
    assert found.b == found.a._replace(special=2, padding=5, truncated=2)


def test_a_row_that_fails_is_counted_apart():
    failing = WORDS | {"model": WORDS["model"] | {"unk_token": "?"}}
    found = compared(WORDS, failing, ["a", "z z"])
    assert (found.b.rows, found.b.failed, found.differing) == (1, 1, 1)
    assert "A: 1 token. B: 1 token. These totals omit 1 row" in found.summary
    assert compared(failing, failing, ["z"]).a.tokens_per_word is None


def test_groups_add_up_and_each_row_yields_progress():
    rows = built_in_corpus().rows
    tokenizer = Tokenizer.from_file(c.SAMPLES / "gpt2-bytelevel.json")
    assert [each.done for each in compare_corpus(tokenizer, tokenizer, rows)] == [*range(len(rows))]
    found = finish(compare_corpus(tokenizer, tokenizer, rows))
    assert (found.differing, found.a.round_trip_rate) == (0, 1)
    assert found.a.tokens == sum(len(tokenizer.encode(row, None, False).ids) for row in rows)
    for groups in (found.by_script, found.by_length):
        assert CorpusCounts.total(group.a for group in groups) == found.a
    assert len(found.by_script) >= 10
    lengths = compared(WORDS, WORDS, ["a" * size for size in (2001, 20, 21)]).by_length
    assert [group.name for group in lengths] == ["up to 20", "21 to 50", "over 2,000"]


def test_scripts():
    texts = ["ok Привет", "東京大学へ", "東京", "12 + 3", "ᏣᎳᎩ"]
    assert list(map(main_script, texts)) == ["Cyrillic", "Japanese", "Han", "No letters", "Other"]


def test_text_stays_text_in_the_csv():
    rows = ["=1+1", " @x", "'a", "\tb", 'a,"b"\nc']
    data = corpus_csv(compared(WORDS, LETTERS, rows))
    lines = list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))
    assert [line["text"] for line in lines] == ["'=1+1", "' @x", "''a", "'\tb", 'a,"b"\nc']
    assert [lines[3][name] for name in ("row", "tokens_a", "dropped_b")] == ["4", "1", "1"]


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.csv", b'id,body\n1,"Images, text, and sound"\n'),
        ("a.tsv", b"id\tbody\n1\tImages, text, and sound\n"),
    ],
)
def test_a_row_that_mentions_a_usual_column_is_not_taken_for_the_heading(name, data):
    assert read_corpus(data, name).rows == ("Images, text, and sound",)


def test_a_very_long_cell_is_named_as_the_cause():
    with pytest.raises(TokenizerError, match="a cell has over 1,000,000 characters"):
        read_corpus(b"text,other\na," + b"b" * 1_000_001, "a.csv")
