"""Each way in which a download fails has its own message. The Hub here is a local stand-in."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants

from tokenloupe.engine import Tokenizer, TokenizerError

ANSWERS = {
    "absent": (404, "RepoNotFound"),
    "gated": (403, "GatedRepo"),
    "old": (404, "EntryNotFound"),
    "branch": (404, "RevisionNotFound"),
    "mirror": (403, None),
}


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        status, code = ANSWERS.get(self.path.split("/")[2], (404, None))
        self.send_response(status)
        if code:
            self.send_header("X-Error-Code", code)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def local_hub(monkeypatch, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        template = address + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        yield
        server.shutdown()


@pytest.mark.parametrize(
    ("repo_id", "words"),
    [
        ("a/absent", "has no repository"),
        ("a/gated", "is gated"),
        ("a/old", "has no tokenizer.json"),
        ("a/branch", "has no branch"),
        ("a/mirror", "status 403 .* Check the spelling"),
        ("a/b/c", "is not a Hub id"),
    ],
)
def test_a_refusal_says_which_it_is(repo_id, words, local_hub):
    with pytest.raises(TokenizerError, match=words):
        Tokenizer.from_pretrained(repo_id)


def test_being_offline_is_named(local_hub, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(TokenizerError, match="Are you offline"):
        Tokenizer.from_pretrained("a/absent")
