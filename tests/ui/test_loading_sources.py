"""What loading keeps, shares and refuses, with no browser."""

import json

from support import configs as c
from tokenloupe.ui import launch
from tokenloupe.ui.state import loading
from tokenloupe.ui.state.opened_file import File
from tokenloupe.ui.state.session import Session


def uploaded(data):
    workspace = Session(upload=File("tokenizer.json", data))
    loading.load(workspace, "Upload")
    return workspace


def test_a_hosted_app_reads_no_path_even_if_it_is_asked_to(monkeypatch):
    workspace = Session(path=str(c.SAMPLES / "code-bpe.json"))
    loading.load(workspace, "Path")
    assert (workspace.loaded, workspace.failure) == (None, None)
    monkeypatch.setattr(launch, "settings", launch.Settings(is_local=True))
    loading.load(workspace, "Path")
    assert workspace.loaded.name == "code-bpe.json"


def test_the_cache_shares_a_tokenizer_until_others_push_it_out():
    data = json.dumps(c.config()).encode()
    first = uploaded(data).loaded.tokenizer
    assert uploaded(data).loaded.tokenizer is first
    for extra in range(3):
        uploaded(data.ljust(loading.CACHE_BYTES // 3 + extra))
    assert uploaded(data).loaded.tokenizer is not first


def test_a_file_larger_than_the_cache_still_opens():
    data = json.dumps(c.config(c.bpe("a"))).encode().ljust(loading.CACHE_BYTES + 1)
    assert uploaded(data).loaded.tokenizer.encode("a").ids == [0]


def test_a_file_that_fails_is_kept():
    assert uploaded(b"{oops").failure.data == b"{oops"
