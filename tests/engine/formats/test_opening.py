"""Other formats open from a path, a folder, uploads and the Hub."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants

from support import formats as f
from tokenloupe.engine import ModelFolder, Tokenizer, TokenizerError
from tokenloupe.engine.folder import Files, OnHub
from tokenloupe.scripts.write_formats import gpt2_metadata, rank_file, ranks_of, write_gguf

VOCAB = b"[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\nthe\nThe\n"
LOWERCASE = b'{"do_lower_case": true}'


@pytest.fixture
def gguf(tmp_path):
    metadata = gpt2_metadata(f.trained_byte_level(), "gpt-2") | {"tokenizer.chat_template": "t"}
    return write_gguf(tmp_path / "m.gguf", metadata, 8 * 2**30)


@pytest.mark.parametrize("name", ["tokenizer.model", "tokenizer.json", "other"])
@pytest.mark.slow
def test_a_format_is_told_by_its_content(name, tmp_path):
    ranks = ranks_of(f.trained_byte_level())
    for kind, data in {
        "SentencePiece": f.trained_sentencepiece(),
        "tiktoken": rank_file(ranks),
        "Tekken": json.dumps(f.tekken(ranks)).encode(),
        "WordPiece": VOCAB,
    }.items():
        (tmp_path / name).write_bytes(data)
        for source in (tmp_path / name, Files.from_uploads([(name, data)]), data):
            assert ModelFolder.open(source).origin.kind.startswith(kind)
        assert Tokenizer.from_file(tmp_path / name).notes


def test_a_vocabulary_file_is_read_with_the_config_beside_it(tmp_path):
    (tmp_path / "vocab.txt").write_bytes(VOCAB)
    assert Tokenizer.from_file(tmp_path).encode("The").ids == [2, 6, 3]
    (tmp_path / "tokenizer_config.json").write_bytes(LOWERCASE)
    uploads = Files.from_uploads([("m/vocab.txt", VOCAB), ("m/tokenizer_config.json", LOWERCASE)])
    later = ModelFolder.open(VOCAB).with_config(LOWERCASE)
    for folder in (*map(ModelFolder.open, (tmp_path, tmp_path / "vocab.txt", uploads)), later):
        assert folder.tokenizer.encode("The").ids == [2, 5, 3]
    assert ModelFolder.open(tmp_path).file_names == ["tokenizer_config.json", "vocab.txt"]


def test_a_gguf_opens_from_its_first_part(gguf):
    with gguf.open("rb") as file:
        start = file.read(2**17)
    uploads = Files.from_uploads([("m.gguf", start), ("README.md", b"")])
    for folder in map(ModelFolder.open, (gguf, gguf.parent, uploads)):
        assert folder.origin.files == ["m.gguf"]
        assert folder.chat_templates["default"].source == "t"
        assert folder.files.size <= len(start)
    with pytest.raises(TokenizerError, match="cut short"):
        ModelFolder.open(start[:5000]).tokenizer.encode("")


def test_a_folder_of_pointers_says_so(tmp_path):
    (tmp_path / "spiece.model").write_bytes(b"version https://git-lfs.github.com/spec/v1\n")
    with pytest.raises(TokenizerError, match="git lfs pull"):
        Tokenizer.from_file(tmp_path)


@pytest.mark.parametrize("takes_ranges", [True, False])
def test_only_a_header_is_asked_of_the_hub(takes_ranges, gguf, monkeypatch):
    with gguf.open("rb") as file:
        data, ranges = file.read(2**20), []

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self, status=200, size=8 * 2**30):
            self.send_response(status if "/api/" in self.path or ".gguf" in self.path else 404)
            for key, value in {"X-Repo-Commit": "c" * 40, "Content-Length": size}.items():
                self.send_header(key, value)
            self.end_headers()

        def do_GET(self):
            siblings = [{"rfilename": name} for name in ("a-mmproj.gguf", "m.gguf")]
            body = json.dumps({"id": "a/b", "sha": "c" * 40, "siblings": siblings}).encode()
            if asked := self.headers["Range"]:
                first, last = map(int, asked.removeprefix("bytes=").split("-"))
                ranges.append(last + 1 - first)
                body = data[first : last + 1] if takes_ranges else data
            self.do_HEAD(206 if asked and takes_ranges else 200, len(body))
            with suppress(ConnectionError):
                self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://127.0.0.1:{hub.server_port}"
        template = address + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr("tokenloupe.engine.formats.gguf_header.FIRST_READ_BYTES", 2**14)
        try:
            for name in ("a/b", "https://huggingface.co/a/b/blob/main/m.gguf"):
                folder = ModelFolder.open(OnHub.parse(name, anonymous=True))
                assert folder.tokenizer.document == Tokenizer.from_file(gguf).document
        finally:
            hub.shutdown()
    assert 0 < sum(ranges) < 2**19
