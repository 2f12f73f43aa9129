"""Downloads, and the message for each way in which one fails. The Hub here is a local stand-in."""

from pathlib import Path

import pytest
from huggingface_hub import constants, hf_hub_download, scan_cache_dir

from support.hub import CHESS, SETTINGS, SLOW, TOKEN
from tokenloupe.engine import Tokenizer, TokenizerError
from tokenloupe.engine.folder import hub as hub_module
from tokenloupe.engine.folder.hub import OnHub


@pytest.mark.parametrize(
    ("repo_id", "words"),
    [
        ("a/absent", "has no repository"),
        ("a/private", "has no repository .* or it is private"),
        ("a/gated", "is gated.* hf auth login"),
        ("a/old", "has no tokenizer.json"),
        ("a/branch", "has no branch"),
        ("a/disabled", "has been disabled"),
        ("a/expired", "refused your login"),
        ("a/mirror", "status 404 .* Check the spelling"),
        ("a/forbidden", "status 403 .* access is forbidden. Check that your token"),
        ("a/unpaid", "status 402 .* quota is used up or payment is due"),
        ("a/down", "status 503 .* Try again later"),
        ("a/cut", "broke off"),
        ("a/portal", "did not come from the Hub"),
        ("a/b/c", "is not a Hub id"),
    ],
)
def test_a_refusal_says_which_it_is(repo_id, words, hub):
    with pytest.raises(TokenizerError, match=words):
        Tokenizer.from_pretrained(repo_id)


def test_offline_only_what_is_cached_opens(hub, monkeypatch):
    Tokenizer.from_pretrained("a/public")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert OnHub("a/public").read() == CHESS
    with pytest.raises(TokenizerError, match="Are you offline"):
        Tokenizer.from_pretrained("a/absent")
    with pytest.raises(TokenizerError, match="This server cannot reach the Hub"):
        OnHub("a/public", anonymous=True).read()


@pytest.mark.parametrize("anonymous", [False, True])
def test_a_file_over_the_limit_is_not_downloaded(anonymous, hub):
    with pytest.raises(TokenizerError, match="limit is 200 MB"):
        OnHub("a/huge", anonymous=anonymous).read()
    assert [method for method, path, _ in hub.requests if "huge" in path] == ["HEAD"]


def test_progress_is_reported_in_steps(hub):
    hub.go_on.set()
    reports = []
    assert OnHub("a/slow").read(on_progress=lambda *report: reports.append(report)) == SLOW
    assert any(0 < received <= len(SLOW) // 2 for received, _ in reports)
    assert reports[-1] == (len(SLOW), len(SLOW))


def test_a_file_beside_the_tokenizer_can_be_read(hub):
    assert OnHub("a/public", "v2", "inner").read("tokenizer_config.json") == SETTINGS
    assert hub.requests[-1][1] == "/a/public/resolve/v2/inner/tokenizer_config.json"
    with pytest.raises(TokenizerError, match=r"has no config\.json\.$"):
        OnHub("a/public").read("config.json")


@pytest.mark.parametrize(
    ("repo_id", "words"), [("a/gated", "only public repositories"), ("a/private", "no repository")]
)
def test_a_visitor_gets_neither_the_login_nor_what_it_cached(repo_id, words, hub, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", TOKEN)
    assert OnHub(repo_id).read() == CHESS
    hub.requests.clear()
    with pytest.raises(TokenizerError, match=words) as caught:
        OnHub(repo_id, anonymous=True).read()
    assert "login" not in str(caught.value)
    assert {login for _, _, login in hub.requests} == {None}


def test_a_visitors_download_leaves_nothing_on_disk(hub, tmp_path):
    assert OnHub("a/public", anonymous=True).read() == CHESS
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("form", ["{}", "{}/tokenizer.json", "../model", "./model", "~", "."])
def test_a_path_is_no_hub_id(form, hub, tmp_path):
    (tmp_path / "tokenizer.json").write_bytes(CHESS)
    with pytest.raises(TokenizerError, match="is not a Hub id"):
        OnHub(form.format(tmp_path), anonymous=True).read()
    assert hub.requests == []


def test_a_hub_id_never_means_a_folder(hub, tmp_path, monkeypatch):
    (tmp_path / "a/absent").mkdir(parents=True)
    (tmp_path / "a/absent/tokenizer.json").write_bytes(CHESS)
    monkeypatch.chdir(tmp_path)
    with pytest.raises(TokenizerError, match="has no repository"):
        OnHub("a/absent", anonymous=True).read()


@pytest.mark.parametrize("anonymous", [False, True])
@pytest.mark.parametrize(("name", "methods"), [("busy", ["HEAD"]), ("busy-later", ["HEAD", "GET"])])
def test_too_many_requests_are_not_answered_with_more(name, methods, anonymous, hub):
    with pytest.raises(TokenizerError, match=r"status 429 .* too many requests"):
        OnHub(f"a/{name}", anonymous=anonymous).read()
    assert [method for method, path, _ in hub.requests if name in path] == methods


@pytest.mark.parametrize(("name", "methods"), [("hung", ["HEAD"]), ("slow", ["HEAD", "GET"])])
@pytest.mark.slow
def test_a_silent_hub_is_given_up_whatever_the_variables_say(name, methods, hub, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 10**6)
    monkeypatch.setattr(constants, "HF_HUB_DOWNLOAD_TIMEOUT", 10**6)
    monkeypatch.setattr(hub_module, "TIMEOUT_SECONDS", 1)
    with pytest.raises(TokenizerError, match=r"sent nothing of .* for 1 second"):
        OnHub(f"a/{name}").read()
    assert [method for method, path, _ in hub.requests if name in path] == methods


@pytest.mark.slow
def test_a_slow_download_outlasts_the_timeout(hub, monkeypatch):
    monkeypatch.setattr(hub_module, "TIMEOUT_SECONDS", 1.5)
    assert OnHub("a/trickle").read() == SLOW


def test_the_cache_is_shared_with_the_library(hub):
    OnHub("a/ours").read()
    assert (
        Path(hf_hub_download("a/ours", "tokenizer.json", local_files_only=True)).read_bytes()
        == CHESS
    )
    assert scan_cache_dir(constants.HF_HUB_CACHE).warnings == []
    hf_hub_download("a/theirs", "tokenizer.json")
    hub.requests.clear()
    assert OnHub("a/theirs").read() == OnHub("a/ours").read() == CHESS
    assert [method for method, _, _ in hub.requests] == ["HEAD", "HEAD"]


def test_a_cache_that_cannot_be_written_stops_nothing(hub, tmp_path):
    (tmp_path / "cache").touch()
    assert OnHub("a/public").read() == CHESS
