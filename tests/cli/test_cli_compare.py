"""`tokenloupe compare`."""

import json
import re
import shutil

import pytest

from support import configs as c
from tokenloupe.cli import main

FAULT = c.ROOT / "tests" / "faults" / "wrong-split-regex"
A, B = str(FAULT / "broken.json"), str(FAULT / "fixed.json")
PATTERN = "/pre_tokenizer/pretokenizers/0/pattern/Regex"


def run(capsys, *words):
    status = main(["compare", *map(str, words)])
    return status, *capsys.readouterr()


def test_a_text(capsys):
    status, out, _ = run(capsys, A, B, "my petCat")
    assert (status, out.startswith("The text is split differently"), PATTERN in out) == (
        1,
        True,
        True,
    )
    status, out, _ = run(capsys, A, B, "my pet")
    assert (status, out.startswith("Identical"), "no effect on this text" in out) == (0, True, True)
    assert run(capsys, A, B, "")[0] == 0
    assert run(capsys, A, B, "my", "--pair", "petCat", "--no-special-tokens")[0] == 1


def test_json(capsys):
    status, out, _ = run(capsys, A, "--json", B, "my petCat")
    report = json.loads(out)
    assert (status, report["version"], report["differs"], report["same_ids"]) == (1, 1, True, False)
    assert (report["first_stage"], report["causes"]) == ("pre_tokenizer", [PATTERN])


def test_the_files_alone(capsys):
    status, out, _ = run(capsys, A, B)
    assert (status, "tells them apart" in out, "Only tokenizer.json" in out) == (1, True, True)
    status, out, _ = run(capsys, A, A, "--json")
    assert (status, json.loads(out)["configs"]["same"], json.loads(out)["search"]) == (
        0,
        True,
        None,
    )


def test_model_folders_bring_their_tokenizer_config(capsys, tmp_path):
    for name, length in (("a", 8), ("b", 9)):
        (tmp_path / name).mkdir()
        shutil.copy(A, tmp_path / name / "tokenizer.json")
        (tmp_path / name / "tokenizer_config.json").write_text(json.dumps({"max": length}))
    status, out, _ = run(capsys, tmp_path / "a", tmp_path / "b")
    assert (status, "max is 8 in A and 9 in B" in out) == (1, True)
    (tmp_path / "b" / "tokenizer_config.json").write_text("[")
    status, _, err = run(capsys, tmp_path / "a", tmp_path / "b")
    assert (status, "B: tokenizer_config.json was not compared" in err) == (0, True)


def test_a_corpus(capsys, tmp_path):
    (path := tmp_path / "rows.csv").write_text("plain,mixed\nmy pet,my petCat\ncat,cat\n")
    assert run(capsys, A, B, "--corpus", path, "--column", "plain")[0] == 0
    status, out, _ = run(capsys, A, B, "--corpus", path, "--column", "mixed")
    assert (status, "differ on 1 of 2 rows" in out) == (1, True)
    status, out, err = run(capsys, A, B, "cat", "--corpus", path, "--json")
    assert (status, json.loads(out)["verdict"], json.loads(out)["corpus"]["differing"]) == (
        1,
        "identical",
        1,
    )
    assert 'The column "mixed" is used' in err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([A, "absent.json", "x"], "B: There is no file"),
        ([FAULT / "case.json", B], "A: "),
        ([A, B, "--corpus", "absent.txt"], "There is no file"),
        ([A, B, "\udcff"], "surrogate"),
    ],
)
def test_unusable_input(capsys, words, message):
    status, out, err = run(capsys, *words)
    assert (status, out, message in err) == (2, "", True)


@pytest.mark.parametrize("words", [[A], [A, B, "--column", "x"], [A, B, "--pair", "x"]])
def test_bad_usage(capsys, words):
    with pytest.raises(SystemExit, match="2"):
        run(capsys, *words)


def test_control_codes_never_reach_the_terminal(capsys, tmp_path):
    evil = "\x1b[31m\x9b[bold]"
    a = c.config(c.wordlevel("abcd"), post_processor=c.template("A"))
    b = c.config(c.wordlevel([*"abcd", evil]), added_tokens=[c.added(evil + "!")])
    b |= {"post_processor": c.template(f"{evil} A"), "normalizer": c.replace("q" + evil, evil)}
    files = [tmp_path / name for name in ("a.json", "b.json", "rows.txt")]
    for file, content in zip(files, (json.dumps(a), json.dumps(b), evil), strict=True):
        file.write_text(content, encoding="utf-8")
    for words in ([evil], [], ["--corpus", files[2]]):
        status, out, err = run(capsys, *files[:2], *words)
        assert (status, "⟨U+001B⟩[31m" in out, "[bold]" in out) == (1, True, True)
        assert not re.search("[\x1b\x9b]", out + err)


def test_corpus_rows_keep_their_numbers(capsys, tmp_path):
    (path := tmp_path / "rows.csv").write_text("id,text\n1,\n2,my petCat\n")
    _, out, _ = run(capsys, A, B, "--corpus", path, "--json")
    assert [row["number"] for row in json.loads(out)["corpus"]["most_different"]] == [2]
