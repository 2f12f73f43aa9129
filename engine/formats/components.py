"""Builds the parts of a tokenizer.json document that several formats share."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import groupby

from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.schema.document import Json
from tokenloupe.engine.text.visible_text import quoted

MAX_ENTRIES = 2_000_000
MAX_SPLITTING_WORK = 200_000_000  # the tokens' squared lengths; Llama 4's add up to 20,000,000


def document(
    model: Json,
    *,
    added_tokens: Iterable[Json] = (),
    normalizers: Sequence[Json] = (),
    pre_tokenizers: Sequence[Json] = (),
    post_processor: Json = None,
    decoders: Sequence[Json] = (),
) -> Json:
    return {
        "version": "1.0",
        "truncation": None,
        "padding": None,
        "added_tokens": list(added_tokens),
        "normalizer": _sequence("normalizers", normalizers),
        "pre_tokenizer": _sequence("pretokenizers", pre_tokenizers),
        "post_processor": post_processor,
        "decoder": _sequence("decoders", decoders),
        "model": model,
    }


def _sequence(key: str, members: Sequence[Json]) -> Json:
    if len(members) > 1:
        return {"type": "Sequence", key: list(members)}
    return members[0] if members else None


def added_token(token_id: int, content: str, **flags: bool) -> Json:
    plain = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized"], False)
    return {"id": token_id, "content": content, **plain, "special": True, **flags}


def replace(string: str, content: str) -> Json:
    return {"type": "Replace", "pattern": {"String": string}, "content": content}


def replace_regex(pattern: str, content: str) -> Json:
    return {"type": "Replace", "pattern": {"Regex": pattern}, "content": content}


def split(pattern: str, behavior: str = "Isolated", *, invert: bool = False) -> Json:
    return {"type": "Split", "pattern": {"Regex": pattern}, "behavior": behavior, "invert": invert}


def byte_level(*, use_regex: bool = True, add_prefix_space: bool = False) -> Json:
    flags = {"add_prefix_space": add_prefix_space, "trim_offsets": True, "use_regex": use_regex}
    return {"type": "ByteLevel", **flags}


BYTE_LEVEL_DECODER = byte_level(add_prefix_space=True)  # decoding ignores the flags
WORDPIECE_DECODER = {"type": "WordPiece", "prefix": "##", "cleanup": True}


def bpe(vocab: Mapping[str, int], merges: Json, **options: Json) -> Json:
    unset = dict.fromkeys(
        ["dropout", "unk_token", "continuing_subword_prefix", "end_of_word_suffix"]
    )
    off = dict.fromkeys(["fuse_unk", "byte_fallback", "ignore_merges"], False)
    return {"type": "BPE", **unset, **off, **options, "vocab": vocab, "merges": merges}


def wordpiece(vocab: Mapping[str, int], unk_token: str, longest_word: int) -> Json:
    return {
        "type": "WordPiece",
        "unk_token": unk_token,
        "continuing_subword_prefix": "##",
        "max_input_chars_per_word": longest_word,
        "vocab": vocab,
    }


def bert_normalizer(lowercase: Json, strip_accents: Json, chinese: Json = True) -> Json:
    flags = {
        "handle_chinese_chars": chinese,
        "strip_accents": strip_accents,
        "lowercase": lowercase,
    }
    return {"type": "BertNormalizer", "clean_text": True, **flags}


def template(
    first: str | None, last: str | None, ids: Mapping[str, int], *, repeats_first: bool = True
) -> Json:
    """Returns a post-processor that puts `first` before a text and `last` after it."""

    def part(name: str, start: str | None, type_id: int) -> list[Json]:
        items = [("SpecialToken", start), ("Sequence", name), ("SpecialToken", last)]
        return [{kind: {"id": each, "type_id": type_id}} for kind, each in items if each]

    if not first and not last:
        return None
    return {
        "type": "TemplateProcessing",
        "single": part("A", first, 0),
        "pair": part("A", first, 0) + part("B", first if repeats_first else None, 1),
        "special_tokens": {
            token: {"id": token, "ids": [ids[token]], "tokens": [token]}
            for token in filter(None, [first, last])
        },
    }


def any_of(strings: Collection[str]) -> str:
    """Returns a pattern for the longest of the strings. Grouping by first character is faster."""
    branches = []
    for first, group in groupby(sorted(strings, key=lambda s: (s[0], -len(s), s)), lambda s: s[0]):
        rests = [escape(each[1:]) for each in group]
        branches.append(escape(first) + (f"(?:{'|'.join(rests)})" if len(rests) > 1 else rests[0]))
    return "|".join(branches)


def escape(string: str) -> str:
    return re.sub(r"[\\.^$|?*+()\[\]{}]", r"\\\g<0>", string)


def drop_in_decoding(tokens: Collection[str]) -> list[Json]:
    """Returns decoders that remove control tokens which are not added tokens."""
    return [replace_regex(rf"\A(?:{any_of(tokens)})\z", "")] if tokens else []


def check_count(count: int, name: str) -> None:
    if count > MAX_ENTRIES:
        raise TokenizerError(
            f"{name} has {count:,} entries, and Tokenloupe's limit is {MAX_ENTRIES:,}."
        )


def numbered(tokens: Sequence[str], name: str) -> dict[str, int]:
    """Gives each token its position as its ID. Raises if one is listed twice."""
    ids = {token: position for position, token in enumerate(tokens)}
    if len(ids) < len(tokens):
        first, token = next((at, each) for at, each in enumerate(tokens) if ids[each] != at)
        raise TokenizerError(
            f"{name} lists the token {quoted(token)} twice, as {first} and {ids[token]}."
        )
    return ids


def merges_into(results: Collection[str], ids: Mapping[str, int]) -> list[list[str]]:
    """Lists every pair of entries that joins into one of `results`, in the order of `results`.

    tiktoken and SentencePiece rank a pair by the token that it makes, and store no merges.
    """
    if sum(len(token) ** 2 for token in results) > MAX_SPLITTING_WORK:
        raise TokenizerError("The tokens are too many or too long to work out their merges.")
    merges: list[list[str]] = []
    for token in results:
        pairs = [
            [left, right]
            for cut in range(1, len(token))
            if (left := token[:cut]) in ids and (right := token[cut:]) in ids
        ]
        if len(pairs) > 1:  # any order gives the same IDs, and published conversions use this one
            pairs.sort(key=lambda pair: ids[pair[0]])
        merges += pairs
    return merges
