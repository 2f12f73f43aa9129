"""Reading a corpus as a stream, in every format."""

import csv
import gzip
import io
import json
import os
import tracemalloc
from collections import Counter

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from support.texts import mixed_cases
from tokenloupe.engine import TokenizerError
from tokenloupe.engine.corpus import ReadOptions, built_in_corpus, read_columns, read_corpus, tables
from tokenloupe.engine.corpus import rows as rows_module
from tokenloupe.engine.corpus.rows import open_rows
from tokenloupe.engine.corpus.tables import LOOKAHEAD
from tokenloupe.engine.files import File
from tokenloupe.engine.jobs import finish
from tokenloupe.engine.text.script_detection import _count_letters, main_script

RECORDS = [
    {"id": 1, "text": 'Où, "ça"\n?', "lang": "fr"},
    {"id": 2, "text": None, "lang": "fr"},
    {"id": 3, "text": " 雨\u2028", "lang": None},
]
ROWS = [(1, 'Où, "ça"\n?', "fr"), (3, " 雨\u2028", "(none)")]


def written(suffix, records=RECORDS):
    if suffix.endswith(".gz"):
        return gzip.compress(written(suffix.removesuffix(".gz"), records))
    if suffix == ".parquet":
        pq.write_table(pa.Table.from_pylist(records), buffer := io.BytesIO())
        return buffer.getvalue()
    if suffix in (".jsonl", ".json"):
        return "".join(json.dumps(each) + "\n" for each in records).encode()
    text = io.StringIO()
    writer = csv.DictWriter(text, records[0], delimiter="," if suffix == ".csv" else "\t")
    writer.writeheader()
    writer.writerows(records)
    return text.getvalue().encode()


def read(source, **options):
    with open_rows(source, ReadOptions(**options)) as reader:
        size = options.get("sample")
        batches = finish(reader.sample(size)) if size else reader.batches()
        return [row for batch in batches for row in zip(*batch, strict=True)], reader.notes


@pytest.mark.parametrize("suffix", ".csv .tsv .jsonl .parquet .csv.gz .jsonl.gz .json.gz".split())
def test_every_format_gives_the_same_rows_from_a_path_an_upload_and_to_compare(tmp_path, suffix):
    path, data = tmp_path / f"a{suffix}", written(suffix)
    path.write_bytes(data)
    for source in (path, File(path.name, data)):
        rows, notes = read(source, group_by="lang")
        assert rows == ROWS
        assert notes[-1] == "Left out: 1 row with no text in that column."
    assert [row[2] for row in read(path, group_by="id")[0]] == ["1", "3"]
    corpus = read_corpus(data, path.name)
    assert list(zip(corpus.numbers, corpus.rows, strict=True)) == [row[:2] for row in ROWS]


def test_a_pipe_is_read_once():
    reading, writing = os.pipe()
    os.write(writing, written(".jsonl.gz"))
    os.close(writing)
    assert read(f"/dev/fd/{reading}", column="text", group_by="lang")[0] == ROWS
    os.close(reading)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_a_character_that_the_lookahead_cuts_does_not_change_the_encoding(encoding):
    for start in ("ab", "abc"):
        lines = [start, *["😀" * 100_000] * 3]
        rows, _ = read(File("a.txt", "\r\n".join(lines).encode(encoding)))
        assert [text for _, text, _ in rows] == lines


def test_an_invalid_byte_after_the_lookahead_is_located():
    lines = LOOKAHEAD // 100 + 500
    file = File("a.txt", (b"x" * 99 + b"\n") * lines + b"caf\xe9\n")
    with pytest.raises(TokenizerError, match=f"0xE9 at line {lines + 1:,} "):
        read(file)
    assert read(file, encoding="cp1252")[0][-1] == (lines + 1, "café", "")
    assert read_corpus(file.data, file.name).rows[-1] == "café"


@pytest.mark.parametrize(
    ("cell", "last", "texts"),
    [
        ('"' + "x\n" * 200_000 + '"', '"a ""b"""', ("x\n" * 200_000, 'a "b"')),
        ('6" ' + "x" * 400_000, '"Hi," I said', ('6" ' + "x" * 400_000, '"Hi," I said')),
    ],
    ids=["quoted", "raw"],
)
def test_a_long_tsv_is_read_as_its_start_is_written(cell, last, texts):
    data = "text\tid\n" + f"{cell}\t1\n" * 3 + f"{last}\t2\n"
    rows, _ = read(File("a.tsv", data.encode()))
    assert [text for _, text, _ in rows[-2:]] == list(texts)


def test_a_sample_is_seeded_even_and_keeps_the_row_numbers(monkeypatch):
    monkeypatch.setattr(rows_module, "BATCH_CHARACTERS", 500)
    file = File("a.txt", "".join(f"{2 * n + 1}\n\n" for n in range(2000)).encode())
    rows, _ = read(file, sample=400)
    assert rows == read(file, sample=400)[0] != read(file, sample=400, seed=1)[0]
    assert len(rows) == 400
    assert rows == sorted(rows)
    assert all(str(number) == text for number, text, _ in rows)
    assert all(75 < n < 125 for n in Counter(number // 1000 for number, _, _ in rows).values())
    assert read(file, sample=5000)[0] == read(file)[0]


@pytest.mark.slow
def test_memory_does_not_grow_with_the_rows(tmp_path):
    def peak(rows):
        (tmp_path / "a.csv").write_text("text\n" + f"{'x' * 999}\n" * rows)
        tracemalloc.start()
        with open_rows(tmp_path / "a.csv", ReadOptions()) as reader:
            assert sum(len(batch.texts) for batch in reader.batches()) == rows
        result = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return result

    assert peak(30_000) < 1.2 * peak(3000)


def test_a_column_with_too_many_values_has_a_last_group_for_the_rest():
    file = File("a.jsonl", written(".jsonl", [{"text": "a", "n": n % 300} for n in range(600)]))
    rows, notes = read(file, group_by="n")
    assert Counter(row[2] for row in rows) == {**{str(n): 2 for n in range(200)}, "(others)": 200}
    assert "first 200" in notes[-1]


@pytest.mark.parametrize("suffix", [".jsonl", ".parquet"])
def test_messages_are_the_default_column_and_pictures_are_no_column(suffix):
    record = {"prompt": "Hello there", "messages": [{"role": "user", "content": "Hi"}]}
    picture = {"image": b"\xff"} if suffix == ".parquet" else {}
    columns = read_columns(File(f"a{suffix}", written(suffix, [record | picture])))
    assert columns == (("prompt", "messages"), ("prompt", "messages"), ("messages",), "messages")


@pytest.mark.parametrize(
    ("name", "data", "options", "words"),
    [
        ("a.jsonl.gz", written(".jsonl.gz")[:-9], {}, "gzip file is damaged or cut short"),
        ("a.parquet", written(".parquet")[:-9], {}, "Parquet file cannot be read"),
        ("a.parquet", b"text\na\n", {}, "not a Parquet file"),
        ("a.parquet", b"version https://git-lfs.github.com/spec/v1\n", {}, "Git LFS"),
        ("a.xlsx", b"PK\x03\x04\x14\x00", {}, "workbook"),
        ("a.jsonl.zst", b"\x28\xb5\x2f\xfd\x00", {}, "Zstandard"),
        ("a.txt", b"\n\n", {}, "no text"),
        ("a.csv", b"text,lang\n,en\n", {"group_by": "lang"}, "No column seems"),
        ("a.tsv", written(".csv"), {"group_by": "lang"}, "no column .* has no tabs"),
        ("a.jsonl", b'{"text": "a",}', {}, "Line 1 .*: column 1[34]"),
        ("a.txt", b"a\n", {"group_by": "lang"}, "no columns"),
        ("a.csv", written(".csv"), {"group_by": "lng"}, 'Did you mean "lang"'),
        ("a.jsonl", written(".jsonl"), {"column": "id"}, 'no column "id" with text'),
        ("a.csv", b"id,text\n" + b"1,a\n" * 60 + b"1,a,b\n", {}, "Line 62 .* 3 cells"),
        ("a.csv", b"id,text\n1,a\n1,a,b\n1,a\n", {}, "Line 3 .* 3 cells"),
        ("a.txt", b"a", {"encoding": "utf-9"}, "not a text encoding"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_refusals(name, data, options, words):
    with pytest.raises(TokenizerError, match=words):
        read(File(name, data), **options)


def test_compare_bounds_what_a_compressed_file_unpacks_to():
    with pytest.raises(TokenizerError, match="20 MB"):
        read_corpus(gzip.compress((b"x" * 99_999 + b"\n") * 220, 1), "a.txt.gz")


def test_an_upload_is_bounded_once_unpacked_and_a_file_on_disk_is_not(monkeypatch, tmp_path):
    monkeypatch.setattr(tables, "MAX_UNPACKED_UPLOAD", LOOKAHEAD)
    (tmp_path / "a.gz").write_bytes(data := gzip.compress((b"x" * 99_999 + b"\n") * 30, 1))
    assert len(read(tmp_path / "a.gz")[0]) == 30
    with pytest.raises(TokenizerError, match="unpacks to over 1 MB"):
        read(File("a.gz", data))


def test_parquet_text_may_be_binary_and_a_uuid_column_is_passed_over():
    keys = pa.array([b"\xff" * 16], pa.uuid())
    pq.write_table(pa.table({"key": keys, "text": ["é".encode()]}), buffer := io.BytesIO())
    assert read(File("a.parquet", buffer.getvalue()))[0] == [(1, "é", "")]


def test_the_fast_script_detection_equals_the_plain_one():
    texts = [*built_in_corpus().rows, *(case[0] for case in mixed_cases(1000)), "aб", "бa", "東aの"]
    assert list(map(main_script, texts)) == list(map(_count_letters, texts))
