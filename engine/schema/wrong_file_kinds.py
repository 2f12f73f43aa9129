"""Recognizes files that are often mistaken for a tokenizer.json, and says what they are."""

import re

from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.schema.document import Json

_FROM_SAME_FOLDER = "Open the tokenizer.json from the same model."
_AS_FILE = "Open it as a file, which `Tokenizer.from_file` does in Python."
_WITH_VOCAB = "Open it together with the vocab.json of the same model."
_IN_FOLDER = "Open the model's folder, or upload its files together."
_OPEN_TOKENIZER = "Open a model's tokenizer.json."
HEAD_BYTES = 4096

_OWN_KEYS = {"added_tokens", "normalizer", "pre_tokenizer", "post_processor", "vocab", "merges"}
_SHARED_KEYS = {"version", "model", "truncation", "padding", "decoder"}  # other files use them too

# What the file is, what to do instead, and a pattern for its first bytes.
_BY_START = [
    (
        "a Git LFS pointer, which only says where the real file is kept",
        "Run `git lfs pull`, or download the file from the Hub.",
        rb"version https://git-lfs\.",
    ),
    (
        "a web page",
        'Use the page\'s "download" or "raw" link to get the file itself.',
        rb"(?is)\s*<(!doctype html|html|head|body)\b",
    ),
    ("a GGUF model", _AS_FILE, rb"GGUF"),
    (
        "an archive",
        "Unpack it, and open the tokenizer.json inside.",
        rb"(?s)PK\x03\x04|\x1f\x8b|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|\x28\xb5\x2f\xfd|.{257}ustar",
    ),
    ("a SentencePiece model", _AS_FILE, rb"(?s)\n.\n.{2,40}\x15.{4}\x18"),
    ("a tiktoken file", _AS_FILE, rb"([A-Za-z0-9+/]+=* \d+\r?\n){3}"),
    ("a merges.txt, which has only BPE's merges", _WITH_VOCAB, rb"#version:"),
]


def is_binary(data: bytes) -> bool:
    """Returns whether a file starts with control bytes, and has none of a tokenizer's keys."""
    head = data[:HEAD_BYTES]
    as_ascii = head.replace(b"\0", b"").decode("latin-1")  # UTF-16 has NULs between the letters
    has_keys = any(f'"{key}"' in as_ascii for key in _OWN_KEYS)
    return not has_keys and bool(re.search(rb"[\x01-\x08\x0e-\x1a]|\0{4}|^%PDF-", head))


def refuse_by_start(data: bytes) -> None:
    """Raises if the first bytes of an unparsable file are those of a known file type."""
    head = data[:HEAD_BYTES].removeprefix(b"\xef\xbb\xbf")
    for kind, advice, start in _BY_START:
        if re.match(start, head):
            raise _wrong_kind(kind, advice)
    if is_binary(data):
        raise TokenizerError(f"This is a binary file, not a tokenizer. {_OPEN_TOKENIZER}")
    lines = head.splitlines()[:-1]  # the last may be cut short
    if len(lines) >= 3 and not re.search(rb'(?m)^\s*[{\[]\s*("|$)(?s:.*)":', head):
        if all(len(line.split()) == 1 for line in lines):
            raise _wrong_kind("a vocab.txt, which only lists the tokens", _IN_FOLDER)
        if all(len(line.split()) == 2 for line in lines):
            raise _wrong_kind("a merges.txt, which has only BPE's merges", _WITH_VOCAB)


def refuse_by_keys(document: Json) -> None:
    """Raises if valid JSON is of another known file type, or has nothing of a tokenizer."""
    if isinstance(document, dict) and not isinstance(document.get("model"), dict):
        _refuse_known_json(document)
    has_no_other_key = isinstance(document, dict) and document.keys() <= _SHARED_KEYS
    if not has_no_other_key and not _has_own_key(document, depth=2):
        raise TokenizerError(
            f"This JSON is not a tokenizer: it has no vocabulary or pipeline. {_OPEN_TOKENIZER}"
        )


def _has_own_key(value: Json, depth: int) -> bool:
    """Looks into members too, where a misnamed model or a wrapped tokenizer has its keys."""
    if not isinstance(value, dict | list):
        return False
    if isinstance(value, dict) and not _OWN_KEYS.isdisjoint(value):
        return True
    members = value.values() if isinstance(value, dict) else value
    return depth > 0 and any(_has_own_key(each, depth - 1) for each in members)


def _refuse_known_json(document: Json) -> None:
    has_only_numbers = document and all(type(value) is int for value in document.values())
    if has_only_numbers and "model_max_length" not in document:
        raise _wrong_kind("a vocab.json, which only maps tokens to IDs", _IN_FOLDER)
    if document.get("class_name") == "Tokenizer" or {"word_index", "word_counts"} <= set(document):
        raise _wrong_kind(
            "a Keras tokenizer, whose format has nothing to do with Hugging Face's",
            "Tokenloupe reads only files saved by the tokenizers or transformers library.",
        )
    if "miditok_version" in document:
        raise _wrong_kind("MidiTok's settings, not a tokenizer of text", _OPEN_TOKENIZER)
    config_keys = {"tokenizer_class", "added_tokens_decoder", "model_max_length", "do_lower_case"}
    if config_keys & set(document):
        raise _wrong_kind("a tokenizer_config.json, which has only settings", _FROM_SAME_FOLDER)
    if {"architectures", "model_type"} & set(document):
        raise _wrong_kind("a model's config.json", _FROM_SAME_FOLDER)


def _wrong_kind(kind: str, advice: str) -> TokenizerError:
    return TokenizerError(f"This looks like {kind}. {advice}")
