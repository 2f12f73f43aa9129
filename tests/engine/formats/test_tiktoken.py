"""Rank files give the IDs of `tiktoken`, and tekken.json those of `mistral-common`."""

import hashlib
import json
from importlib import import_module

import pytest
import tiktoken
from tiktoken_ext import openai_public

from support import formats as f
from tokenloupe.engine import TokenizerError
from tokenloupe.engine.formats.table import import_files
from tokenloupe.engine.formats.tiktoken import KNOWN, PATTERNS
from tokenloupe.engine.text.patterns import published as patterns
from tokenloupe.scripts.write_formats import rank_file, ranks_of

OPENAI = ["r50k_base", "p50k_base", "cl100k_base", "o200k_base"]


@pytest.fixture
def published(monkeypatch):
    """tiktoken's own definition of an encoding, with its file's hash in place of its ranks."""
    monkeypatch.setattr(openai_public, "load_tiktoken_bpe", lambda _, expected_hash: expected_hash)
    return lambda name: getattr(openai_public, name)()


@pytest.fixture(scope="module")
def small():
    return ranks_of(f.trained_byte_level())


def assert_same(converted, ranks, pattern, special_tokens=None):
    special_tokens = special_tokens or {}
    native = tiktoken.Encoding(
        "", pat_str=pattern, mergeable_ranks=ranks, special_tokens=special_tokens
    )
    samples = f.texts(special_tokens)
    converted.assert_same(lambda text: native.encode(text, allowed_special="all"), samples)
    for ids in map(converted.ids, samples):
        assert converted.ours.decode(ids, False) == native.decode(ids)


@pytest.mark.parametrize("name", OPENAI)
@pytest.mark.mostly_slow
def test_the_table_of_openai_encodings(name, published, small):
    expected = published(name)
    assert KNOWN[expected["mergeable_ranks"][:16]] == (name, expected["special_tokens"])
    assert_same(f.Converted({"m": rank_file(small)}, name), small, expected["pat_str"])


@pytest.mark.parametrize(
    "pattern", [patterns.CL100K, patterns.QWEN2, r"\pL+|\d{1,2}+", r"^\w+|\S$|[$^ ]|[^\s]{2}+"]
)
@pytest.mark.mostly_slow
def test_a_typed_pattern_is_read_as_tiktoken_reads_it(pattern, small):
    converted = f.Converted({"m": rank_file(small)}, pattern)
    assert_same(converted, small, pattern)
    assert not converted.origin.assumptions


def test_an_unknown_file_says_which_pattern_was_assumed(small):
    converted = f.Converted({"tokenizer.model": rank_file(small)})
    assert "that of cl100k_base was assumed" in converted.origin.assumptions[0]
    assert_same(converted, small, PATTERNS["cl100k_base"])


def rebuilt(name):
    """r50k_base is GPT-2's vocabulary, p50k_base adds spaces, and Llama 3 extends cl100k."""
    if name == "cl100k_base":
        path = f.packaged("llama_models", "llama3/tokenizer.model")
        ranks = import_module("llama_models.tokenizer_utils").load_bpe_file(path)
        return {token: rank for token, rank in ranks.items() if rank < 100256}
    spaces = {b" " * n: 50255 + n for n in range(2, 26)} if name == "p50k_base" else {}
    return ranks_of(f.hub_document("openai-community/gpt2")) | spaces


@pytest.mark.hub
@pytest.mark.parametrize("name", OPENAI[:3] if f.IS_LONG else ["p50k_base"])
def test_openai_files_are_recognised(name, published):
    expected, ranks = published(name), rebuilt(name)
    assert hashlib.sha256(rank_file(ranks)).hexdigest() == expected["mergeable_ranks"]
    converted = f.Converted({"m": rank_file(ranks).replace(b"\n", b"\r\n")})
    assert (converted.origin.pattern, converted.origin.assumptions) == (name, [])
    assert_same(converted, ranks, expected["pat_str"], expected["special_tokens"])


@pytest.mark.slow
@pytest.mark.parametrize("name", ["llama3", "llama4"])
def test_llama_files_are_recognised(name):
    path = f.packaged("llama_models", f"{name}/tokenizer.model")
    native = import_module(f"llama_models.{name}.tokenizer").Tokenizer(path)
    assert KNOWN[hashlib.sha256(path.read_bytes()).hexdigest()[:16]] == (
        name,
        native.special_tokens,
    )
    assert PATTERNS[name] == native.model._pat_str
    if name == "llama3" or f.IS_LONG:
        f.Converted({"tokenizer.model": path.read_bytes()}).assert_same(
            lambda text: native.encode(text, bos=False, eos=False, allowed_special="all"),
            f.texts(list(native.special_tokens)[:20]),
        )


def assert_same_tekken(path):
    f.packaged("mistral_common", "")
    native = import_module("mistral_common.tokens.tokenizers.tekken").Tekkenizer.from_file(path)
    converted = f.Converted({"any name": path.read_bytes()})
    samples = f.texts(["<s>", "[INST]", "[OWN]", "<SPECIAL_25>"])
    converted.assert_same(lambda text: native.encode(text, bos=False, eos=False), samples)
    for token_id in range(native.num_special_tokens):
        assert converted.ours.id_to_token(token_id) == native.id_to_piece(token_id)
    for ids in ([1, *converted.ids(text), 25] for text in samples):
        assert converted.ours.decode(ids) == native.decode(ids)


@pytest.mark.parametrize("own", [None, ["<unk>", "<s>", "</s>", "[OWN]"]])
@pytest.mark.slow
def test_a_small_tekken_file(own, small, tmp_path):
    listed = own and [{"rank": n, "token_str": t, "is_control": True} for n, t in enumerate(own)]
    (tmp_path / "tekken.json").write_text(json.dumps(f.tekken(small, special_tokens=listed)))
    assert_same_tekken(tmp_path / "tekken.json")


@pytest.mark.slow
def test_the_published_tekken_file():
    assert_same_tekken(f.packaged("mistral_common", "data/tekken_240911.json"))


@pytest.mark.parametrize(
    ("change", "pattern", "message"),
    [
        (lambda data: data[:-8], None, "Line 2,000 of m is .* cut short"),
        (lambda data: data[:-2], None, "two tokens the same rank"),
        (lambda data: data + b"IQ== 2000", None, "Line 2,001 of m repeats"),
        (lambda data: data.partition(b"\n")[2], None, "no token for the byte 0x21"),
        (lambda data: data + b"QUJD" * 9000 + b" 2000", None, "too long"),
        (lambda data: data, "(a", "pattern cannot be used"),
        (lambda data: data, "(ab){1,2}+", "atomic group"),
        (lambda _: f.trained_sentencepiece(), "a", "only for a tiktoken"),
    ],
)
def test_a_bad_rank_file_or_pattern_is_refused(change, pattern, message, small):
    with pytest.raises(TokenizerError, match=message):
        f.Converted({"m": change(rank_file(small))}, pattern)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[:5000], "not valid JSON.*cut short"),
        (lambda text: text.replace("1800", "9000"), "promises 9,000 tokens"),
        (lambda text: text.replace('"rank": 7,', '"rank": 8,'), "Entry 7"),
        (lambda text: text.replace('"pattern"', '"p"'), 'no valid "pattern"'),
    ],
)
def test_a_bad_tekken_file_is_refused(change, message, small):
    with pytest.raises(TokenizerError, match=message):
        import_files({"m": change(json.dumps(f.tekken(small))).encode()})
