"""Hub URLs, wherever a Hub id goes."""

import pytest

from tokenloupe.engine import ModelFolder, TokenizerError
from tokenloupe.engine.folder import OnHub, locate, short_name

PATHS = {
    "a/b": OnHub("a/b"),
    "a/b/": OnHub("a/b"),
    "a/b.git": OnHub("a/b"),
    "a/b?library=transformers#use": OnHub("a/b"),
    "a/b/discussions/3": OnHub("a/b"),
    "a/b/tree/main": OnHub("a/b"),
    "a/tree": OnHub("a/tree"),
    "gpt2": OnHub("gpt2"),
    "gpt2/resolve/main/tokenizer.json?download=true": OnHub("gpt2"),
    "a/b/tree/v2/c/d%20e": OnHub("a/b", "v2", "c/d e"),
    "a/b/tree/refs%2Fpr%2F1": OnHub("a/b", "refs/pr/1"),
    "a/b/blob/refs/pr/1/c/tokenizer.json": OnHub("a/b", "refs/pr/1", "c"),
    "a/b/blob/main/c/tokenizer_config.json": OnHub("a/b", None, "c"),
    "a/b/resolve/main/model.safetensors": OnHub("a/b"),
    "a/b/blob/main/c/other.json": OnHub("a/b", None, "c", file_name="other.json"),
}


@pytest.mark.parametrize("host", ["https://huggingface.co", "http://www.huggingface.co", "hf.co"])
@pytest.mark.parametrize(("path", "source"), PATHS.items())
def test_a_url_is_read_and_written_back(host, path, source):
    assert locate(f"{host}/{path}") == OnHub.parse(f" {host}/{path}\n") == source
    assert OnHub.parse(source.to_text()) == source
    assert short_name(f"{host}/{path}") == source.repo_id.split("/")[-1]


def test_an_id_stays_an_id():
    source = OnHub.parse("hf.co/a/b/tree/main", anonymous=True)
    assert (source.to_text(), source.anonymous) == ("a/b", True)


@pytest.mark.parametrize(
    ("url", "words"),
    [
        ("https://huggingface.co", "not the address of a model"),
        ("https://huggingface.co/datasets/a/b", "not the address of a model"),
        ("https://example.org/a/tokenizer.json", "not on the Hugging Face Hub"),
        ("https://hf.co.example.org/a/b", "not on the Hugging Face Hub"),
        ("hf.co/a/b/tree/main/%2E%2E/c", "cannot contain"),
    ],
)
def test_another_url_is_refused_with_no_request(url, words, hub):
    with pytest.raises(TokenizerError, match=words):
        ModelFolder.open(url)
    assert hub.requests == []


def test_a_url_opens(hub):
    folder = ModelFolder.open("https://huggingface.co/a/public/blob/v2/inner/tokenizer.json")
    assert folder.tokenizer.encode("e2").tokens == ["<s>", "e2"]
    assert folder.config == {"model_max_length": 8}
    assert ("GET", "/a/public/resolve/v2/inner/tokenizer.json") in [r[:2] for r in hub.requests]
