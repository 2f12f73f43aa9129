"""`tokenloupe audit`."""

import json

import pytest

from support.chat import says
from support.configs import SAMPLES
from tokenloupe.cli import main

BERT, GPT2 = (str(SAMPLES / f"{name}.json") for name in ("bert-wordpiece", "gpt2-bytelevel"))
ROWS = [{"text": "the cat sat on it", "lang": "en"}, {"text": "ฝนตก", "lang": "th"}]


@pytest.fixture
def audit(tmp_path, capsys):
    def run(*words, rows=ROWS):
        (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, rows)))
        try:
            status = main(["audit", str(tmp_path / "a.jsonl"), *words])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run


def test_json(audit):
    status, out, _ = audit(BERT, GPT2, "--json", "--group-by", "lang", "--relative-to", "th")
    report = json.loads(out)
    assert (status, report["version"], report["relative_to"], report["faults"]) == (0, 1, "th", [])
    bert, gpt2 = report["tokenizers"]
    assert [(it["name"], it["rows"], it["is_best"]) for it in (bert, gpt2)] == [
        (BERT, 2, False),
        (GPT2, 2, True),
    ]
    assert {(it["character"], it["example"]["row"]) for it in bert["losses"]} == {
        (each, 2) for each in "ฝนตก"
    }
    thai = report["groups"][1]
    cells = [(it["tokens"], it["loses_text"], it["is_best"]) for it in thai["tokenizers"]]
    assert (thai["name"], cells) == ("th", [(1, True, False), (12, False, True)])


def test_the_report_marks_what_is_lost_and_keeps_text_as_text(audit):
    rows = [*ROWS, {"text": "\x1b[2J[red]", "lang": "\x1b[2J[bold]"}]
    _, out, _ = audit(BERT, GPT2, "--group-by", "lang", "--max-length", "8", rows=rows)
    assert out.startswith("gpt2-bytelevel.json needs the fewest tokens without losing text")
    [thai] = (line for line in out.splitlines() if line.startswith("th "))
    assert thai.split()[2:] == [
        "0.250",
        thai.split()[3],
        "100%",
        "lost",
        "3.000",
        thai.split()[7],
        "*",
    ]
    assert "U+0E1D THAI CHARACTER FO FA" in out
    assert "\x1b" not in out
    assert "⟨U+001B⟩[2J[bold]" in out


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("--max-unknown 4 --max-dropped 0", 0, ""),
        ("--max-unknown 3", 1, "4 unknown characters, and --max-unknown is 3."),
        ("--max-unknown 20%", 0, ""),
        ("--max-unknown 19%", 1, "--max-unknown is 19%"),
        ("--max-length 3 --max-over-limit 0", 1, "1 over-long row, and"),
        ("--max-length 3 --max-over-limit 50%", 0, ""),
        ("--max-over-limit 0", 2, "needs --max-length"),
        ("--max-unknown few", 2, "not a count or a share"),
        ("--sample 0", 2, "not a whole number"),
        ("--seed 1", 2, "--seed needs --sample"),
        ("--relative-to Tai", 2, 'The groups are "Latin" and "Thai"'),
        ("--column txt", 2, 'Did you mean "text"'),
    ],
)
def test_exit_statuses(audit, words, status, message):
    actual, _, errors = audit(BERT, *words.split())
    assert actual == status
    assert message in errors


def test_a_sample_says_so(audit):
    assert "A sample of 3 of 10 rows." in audit(GPT2, "--sample", "3", rows=ROWS * 5)[1]


def test_conversations_and_a_row_that_fails(audit):
    rows = [{"messages": says("Hello " * 20, "Yes")}, {"messages": [{"content": "?"}]}]
    status, out, errors = audit(str(SAMPLES / "chat"), "--max-length=9", "--workers=1", rows=rows)
    assert "the whole answer in 1 row." in out
    assert "Rows whose answer is cut off row 1 Row lengths" in " ".join(out.split())
    assert status == 1
    assert '1 row failed. Row 2: Message 1 must be an object with a "role".' in errors
