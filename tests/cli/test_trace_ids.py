"""`tokenloupe trace --ids`."""

import json

import pytest

from support.configs import SAMPLES
from tokenloupe.cli import main

TRACE = ["trace", str(SAMPLES / "code-bpe.json"), "--ids"]
BATCH = "{'labels': tensor([[1, 37, 2], [-100, 38, 9999]])}"


def test_a_batch_prints_its_rows(capsys):
    assert main([*TRACE, BATCH]) == 0
    output = " ".join(capsys.readouterr().out.split())
    assert "Row 1 of 2 IDs 1 37 2 Tokens [<s>] [hello] [</s>]" in output
    assert "Row 2 of 2 Left out: 1 label of -100 IDs 38 9999 Tokens [world] (none)" in output
    assert "Result world ! The ID 9999 was skipped" in output


def test_json_has_the_rows_of_a_file(tmp_path, capsys):
    (tmp_path / "log").write_text(BATCH)
    main([*TRACE, "--text-file", str(tmp_path / "log"), "--json", "--no-special-tokens"])
    rows = json.loads(capsys.readouterr().out)["rows"]
    assert [(row["row"], row["ids"], row["decoded"], row["ignored_labels"]) for row in rows] == [
        (1, [1, 37, 2], "hello", 0),
        (2, [38, 9999], "world", 1),
    ]


def test_html_has_the_row_that_was_asked_for(capsys):
    assert main([*TRACE, BATCH, "--html", "--row", "2"]) == 0
    page = capsys.readouterr().out
    assert "Row 2 of 2. Left out: 1 label of -100." in page
    assert '"world"' in page


@pytest.mark.parametrize(
    ("words", "reason"),
    [([BATCH, "--html"], "Add --row"), ([BATCH, "--row", "3"], "no row 3"), (["a"], "not an ID")],
)
def test_unusable_ids_exit_2(words, reason, capsys):
    assert main([*TRACE, *words]) == 2
    assert reason in capsys.readouterr().err
