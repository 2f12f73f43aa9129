"""The project as a stranger gets it: from a wheel, and from a git URL."""

import json
import shutil
import subprocess
import sys
import zipfile

import pytest
from playwright.sync_api import expect

from support.browser import Visitor
from support.configs import ROOT
from tokenloupe.scripts.serving import server

pytestmark = pytest.mark.install

PAGES = {
    "Chat": "assistant",
    "Compare": "An altered copy",
    "Corpus": "Row lengths",
    "Diagnose": "Findings",
    "Vocabulary": "Stored spelling",
    "Learn": "From text to IDs",
}
SHIPPED = (
    "app.py",
    ".streamlit/",
    "cli/",
    "engine/",
    "pages/",
    "render/",
    "sample_configs/",
    "ui/",
)


def run(*words, cwd=None):
    return subprocess.run(words, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


def uv(*words, python=sys.executable):
    """uv installs the dependencies in seconds, where pip takes a minute."""
    return run(sys.executable, "-m", "uv", *words, "--python", python)


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """A repository of the files as they are now, committed or not."""
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    folder = tmp_path_factory.mktemp("clone")
    junk = shutil.ignore_patterns(
        ".git", ".venv*", ".typecheck", ".bench", "build", "__pycache__", ".*cache", "*.egg-info"
    )
    shutil.copytree(ROOT, folder, ignore=junk, dirs_exist_ok=True)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for command in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "All"]):
        run(*git, *command, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def wheel(clone, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    try:
        uv("pip", "install", "--no-cache", "--no-deps", "--target", folder, "jsonpointer")
    except subprocess.CalledProcessError:
        pytest.skip("the package index cannot be reached")
    uv("build", "--wheel", "--out-dir", folder, clone)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    """The installs share it, so that the dependencies are compiled once."""
    folder = tmp_path_factory.mktemp("environment")
    uv("venv", folder)
    return folder


def test_the_wheel_holds_every_file_under_one_name(clone, wheel):
    tracked = run("git", "ls-files", cwd=clone).splitlines()
    packed = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
    assert packed == {f"tokenloupe/{name}" for name in tracked if name.startswith(SHIPPED)}


@pytest.mark.browser
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_works(source, clone, wheel, environment, browser, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)  # it could shadow the installed copy
    python, command = (environment / "bin" / name for name in ("python", "tokenloupe"))
    # --exact removes any package that this source does not require.
    install = "pip", "install", "--exact", "--reinstall-package", "tokenloupe"
    uv(*install, wheel if source == "wheel" else f"git+{clone.as_uri()}", python=python)
    assert "tokenizers" not in uv("pip", "list", python=python).split()
    shutil.copy(ROOT / "sample_configs/code-bpe.json", tmp_path / "mine.json")
    result = json.loads(run(command, "trace", "mine.json", "hello", "--json", cwd=tmp_path))
    assert result["encoding"]["ids"] == [1, 37, 2]

    with server(command, "mine.json", "--no-browser", cwd=tmp_path) as address:
        visitor = Visitor(browser, address)
        expect(visitor.sidebar).to_contain_text("mine.json")
        expect(visitor.view).to_have_css("color", "rgb(29, 37, 48)")  # the app's own theme
        visitor.select("Sample", "Chess")
        expect(visitor.tokens()).to_have_text(["<s>", "e2", "e4", "e7", "e8", "q"])
        for page, words in PAGES.items():
            visitor.go_to(page)
            expect(visitor.main).to_contain_text(words)
