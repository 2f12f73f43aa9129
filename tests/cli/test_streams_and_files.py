"""Closed and full streams, Ctrl-C, and how `--fix` writes."""

import json
import os
import resource
import subprocess
import sys

import pytest

from support import configs as c
from support import hub
from tokenloupe.cli import main
from tokenloupe.scripts.serving import TOKENLOUPE

BAD = c.ROOT / "tests/faults/unk-token-not-in-vocab/broken.json"
HEALTHY = c.SAMPLES / "gpt2-bytelevel.json"


def run(*words, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    return subprocess.run([TOKENLOUPE, *words], text=True, check=False, **options)


@pytest.fixture
def closed_pipe():
    reading, writing = os.pipe()
    os.close(reading)
    yield writing
    os.close(writing)


@pytest.mark.parametrize(
    ("words", "status"),
    [
        (["check", BAD, "--json"], 1),
        (["check", HEALTHY], 0),
        (["compare", BAD, HEALTHY, "the", "--json"], 1),
        (["trace", HEALTHY, "a", "--html"], 0),
        (["--help"], 0),
    ],
)
@pytest.mark.mostly_slow
def test_a_closed_pipe_leaves_the_status(words, status, closed_pipe):
    result = run(*words, stdout=closed_pipe)
    assert (result.returncode, result.stderr) == (status, "")


@pytest.mark.slow
def test_a_closed_pipe_leaves_the_work(closed_pipe, tmp_path):
    assert run("check", BAD, "--fix", tmp_path / "o.json", stdout=closed_pipe).returncode == 1
    assert main(["check", str(tmp_path / "o.json")]) == 0


@pytest.mark.parametrize(
    ("stream", "words", "status", "errors"),
    [
        (0, ["trace", HEALTHY, "--text-file", "-"], 2, "tokenloupe: Standard input is closed.\n"),
        (1, ["trace", HEALTHY, "a", "--html"], 0, ""),
        (2, ["check", "absent.json", "--json"], 2, ""),
    ],
)
@pytest.mark.slow
def test_a_stream_may_be_closed_from_the_start(stream, words, status, errors):
    result = run(*words, preexec_fn=lambda: os.close(stream))
    assert (result.returncode, result.stdout, result.stderr) == (status, "", errors)


@pytest.mark.slow
def test_a_full_stream_is_an_error_with_no_traceback():
    with open("/dev/full", "w") as full:  # noqa: PTH123
        result = run("check", HEALTHY, stdout=full)
        assert run("check", "absent.json", stderr=full).returncode == 2
    assert result.returncode == 2
    assert result.stderr == "tokenloupe: Cannot write the output: No space left on device.\n"


def test_ctrl_c_during_the_imports_is_quiet():
    script = """
import sys
def interrupt(event, arguments):
    if event == "import" and arguments[0] == "regex":
        raise KeyboardInterrupt
sys.addaudithook(interrupt)
from tokenloupe.cli import main
sys.exit(main(["--help"]))
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, check=False)
    assert (result.returncode, result.stderr) == (130, b"")


@pytest.mark.slow
def test_a_write_that_fails_leaves_the_old_file(tmp_path):
    out = tmp_path / "o.json"
    out.write_text("old")
    result = run(
        *("check", BAD, "--fix", out),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
    )
    assert (result.returncode, "cannot be written" in result.stderr) == (2, True)
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("o.json", "old")]


@pytest.mark.slow
def test_fix_keeps_the_permissions_and_writes_to_a_device(tmp_path):
    (tmp_path / "o.json").touch(0o600)
    main(["check", str(BAD), "--fix", str(tmp_path / "o.json")])
    assert (tmp_path / "o.json").stat().st_mode & 0o777 == 0o600
    assert (tmp_path / "o.json").read_text() in run("check", BAD, "--fix", "/dev/stdout").stdout


@pytest.mark.slow
def test_fix_never_changes_the_hubs_cache(tmp_path):
    with hub.stand_in() as server:
        environment = os.environ | hub.environment(server, tmp_path)
        run("trace", "a/public", "e2", env=environment)
        [cached] = (tmp_path / "cache").rglob("tokenizer.json")
        (tmp_path / "link.json").symlink_to(cached)
        # The Python outside the virtual environment has no transformers to wait for.
        fix = "check", "a/public", "--python", os.path.realpath(sys.executable), "--fix"
        run(*fix, tmp_path / "link.json", env=environment)
        refused = run(*fix, cached, env=environment)
    assert (refused.returncode, "in the Hub's cache" in refused.stderr) == (2, True)
    assert cached.read_bytes() == hub.CHESS
    assert not (tmp_path / "link.json").is_symlink()
    assert json.loads((tmp_path / "link.json").read_text())["model"]["type"] == "WordLevel"
