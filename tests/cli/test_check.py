"""`tokenloupe check`."""

import json
import shutil

import pytest

from support import configs as c
from support.oracle import library_loads
from tokenloupe.cli import main

FAULTS = c.ROOT / "tests" / "faults"
ERROR = FAULTS / "unk-token-not-in-vocab" / "broken.json"
WARNING = FAULTS / "fixed-padding-saved-in-file" / "broken.json"


@pytest.fixture
def check(capsys):
    def run(*words):
        try:
            status = main(["check", *map(str, words)])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run


@pytest.mark.parametrize(
    ("words", "status"),
    [
        ([ERROR], 1),
        ([ERROR, "--ignore", "unknown-token-missing"], 0),
        ([WARNING], 0),
        ([WARNING, "--strict"], 1),
        ([WARNING, "--strict", "--ignore", "id-gap,padding-saved", "--ignore", "id-shared"], 0),
        ([FAULTS / "lfs-pointer-instead-of-file" / "broken.json"], 1),
        (["nowhere.json"], 2),
    ],
)
def test_the_status(check, words, status):
    assert check(*words)[0] == status


def test_a_misspelt_code_is_refused_with_the_nearest(check):
    status, _, errors = check(WARNING, "--ignore", "pading-saved")
    assert status == 2
    assert 'Did you mean "padding-saved"' in errors


def test_json_has_a_version_and_every_field(check):
    report = json.loads(check(ERROR, "--json", "--text", "the fox")[1])
    assert report["version"] == 1
    assert report["findings"][0] | {"message": ""} == {
        "code": "unknown-token-missing",
        "severity": "error",
        "pointer": "/model/unk_token",
        "pointers": ["/model/unk_token"],
        "count": 1,
        "message": "",
        "example": "the e cat",
        "patch": [{"op": "add", "path": "/model/unk_token", "value": "[UNK]"}],
        "fix": 'Make "[UNK]" the unknown token.',
        "changes_ids": False,
        "file": "tokenizer.json",
    }


def test_fix_writes_a_clean_copy_with_one_fault_after_another_fixed(check, tmp_path):
    config = json.loads(WARNING.read_bytes()) | {"normalizer": c.typed("lowercase")}
    config["model"]["kept"] = "WRITTEN"
    file, out = tmp_path / "in.json", tmp_path / "out.json"
    file.write_text(data := "a title\n" + json.dumps(config).replace('"WRITTEN"', "1.50"))
    status, printed, _ = check(file, "--fix", out)
    assert (status, file.read_text()) == (1, data)
    assert "with 3 fixes" in printed
    assert "changes IDs" in " ".join(printed.split())
    assert library_loads(out.read_text())
    assert '"kept": 1.50' in out.read_text()
    assert check(out, "--strict")[0] == 0


@pytest.mark.slow
def test_fix_never_overwrites_its_input(check, tmp_path):
    file = shutil.copy(WARNING, tmp_path / "tokenizer.json")
    (tmp_path / "link.json").symlink_to(file)
    (tmp_path / "tokenizer_config.json").write_text("{}")
    for given in (file, tmp_path):
        for out in ("tokenizer.json", "link.json", "tokenizer_config.json"):
            status, _, errors = check(given, "--fix", tmp_path / out)
            assert (status, "never overwrites" in errors) == (2, True)
    assert file.read_bytes() == WARNING.read_bytes()
    assert "cannot be written" in check(file, "--fix", tmp_path / "no" / "out.json")[2]


@pytest.mark.slow
def test_the_config_in_a_model_folder_is_read(check, tmp_path):
    shutil.copy(WARNING, tmp_path / "tokenizer.json")
    (tmp_path / "tokenizer_config.json").write_text('{"pad_token": "<pad>"}')
    assert "config-special-tokens" in check(tmp_path)[1]


def test_a_token_cannot_drive_the_terminal(check, tmp_path):
    token = "\x1b[2J[bold]x"
    file = tmp_path / "in.json"
    file.write_text(json.dumps(c.config(c.wordlevel("a") | {"vocab": {"<unk>": 0, token: 5}})))
    printed = check(file)[1]
    assert "\x1b" not in printed
    assert "[bold]x" in printed
