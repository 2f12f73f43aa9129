"""The `--json` output that was released stays as it is. Wording may change, and keys may be added.

Each line of released_json.jsonl is a command, its exit status, and its output without the wording.
Change a line only to correct a wrong result.
"""

import json
from pathlib import Path

import pytest

from support.configs import ROOT
from tokenloupe.cli import main

LINES = Path(__file__).with_name("released_json.jsonl").read_text(encoding="utf-8").splitlines()
RECORDED = [json.loads(line) for line in LINES]
WORDING = "<wording>"


def with_recorded_keys(value, recorded):
    """Drops the keys that were added since, and masks the strings that are wording."""
    if isinstance(value, dict) and isinstance(recorded, dict):
        return {k: with_recorded_keys(v, recorded[k]) for k, v in value.items() if k in recorded}
    if isinstance(value, list) and isinstance(recorded, list) and len(value) == len(recorded):
        return list(map(with_recorded_keys, value, recorded))
    return WORDING if recorded == WORDING and isinstance(value, str) and value else value


@pytest.mark.parametrize("case", RECORDED, ids=lambda case: " ".join(case["command"][:3]))
@pytest.mark.mostly_slow
def test_the_output_is_as_released(case, capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(ROOT)
    words = [str(tmp_path / "out.json") if word == "OUT" else word for word in case["command"]]
    status = main([*words, "--json"])
    output = json.loads(capsys.readouterr().out or "null")
    assert (status, with_recorded_keys(output, case["output"])) == (case["status"], case["output"])
