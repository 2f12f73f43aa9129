"""What loading keeps, shares and refuses, with no browser."""

import json

import pytest

from support import configs as c
from tokenloupe.cli import main
from tokenloupe.engine import diagnose
from tokenloupe.engine.files import File
from tokenloupe.ui import launch
from tokenloupe.ui.state import folder_cache, loading
from tokenloupe.ui.state.opened_file import OpenRequest, Origin, SourceKind
from tokenloupe.ui.state.session import Session


def opened(kind, name, *files):
    session = Session()
    loading.open_request(session, session.main, OpenRequest(Origin(kind, name, files)), None)
    return session.main


def uploaded(data):
    return opened(SourceKind.UPLOAD, "tokenizer.json", File("tokenizer.json", data))


def test_a_hosted_app_reads_no_path_even_if_it_is_asked_to(monkeypatch):
    path = str(c.SAMPLES / "code-bpe.json")
    slot = opened(SourceKind.PATH, path)
    assert (slot.loaded, slot.failed.was_read) == (None, False)
    monkeypatch.setattr(launch, "settings", launch.Settings(is_local=True))
    assert opened(SourceKind.PATH, path).loaded.name == "code-bpe.json"


@pytest.mark.parametrize(
    ("name", "is_read"), [("", True), ("tokenizer.json", True), ("mine.json", False)]
)
@pytest.mark.slow
def test_the_app_and_the_command_read_the_same_config(name, is_read, tmp_path, monkeypatch, capsys):
    for each in ("tokenizer.json", "mine.json"):
        (tmp_path / each).write_text(json.dumps(c.config()))
    (tmp_path / "tokenizer_config.json").write_text("{oops")
    monkeypatch.setattr(launch, "settings", launch.Settings(is_local=True))
    folder = opened(SourceKind.PATH, str(tmp_path / name)).loaded.folder
    main(["check", str(tmp_path / name)])
    assert ("config-unreadable" in capsys.readouterr().out) == is_read
    assert ("config-unreadable" in {each.code for each in diagnose(folder)}) == is_read


def test_the_cache_shares_a_tokenizer_until_others_push_it_out():
    data = json.dumps(c.config()).encode()
    first = uploaded(data).loaded.tokenizer
    assert uploaded(data).loaded.tokenizer is first
    for extra in range(3):
        uploaded(data.ljust(folder_cache.CACHE_BYTES // 3 + extra))
    assert uploaded(data).loaded.tokenizer is not first


def test_a_file_larger_than_the_cache_still_opens():
    data = json.dumps(c.config(c.bpe("a"))).encode().ljust(folder_cache.CACHE_BYTES + 1)
    assert uploaded(data).loaded.tokenizer.encode("a").ids == [0]


def test_a_file_that_fails_is_kept():
    assert uploaded(b"{oops").failed.folder.files.contents == {"tokenizer.json": b"{oops"}
