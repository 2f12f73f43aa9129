"""A common interface for probing either release of `tokenizers`."""

import json
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import tokenizers

from tokenloupe.scripts import new_library
from tokenloupe.scripts.new_library import UNK_ONLY_MODEL, Json


class Release(NamedTuple):
    """Each function takes a part of a tokenizer.json, and returns one result per text."""

    normalized: Callable[[Json, Iterable[str]], list[str]]
    piece_counts: Callable[[Json, Iterable[str]], list[int]]
    finds_added_token: Callable[[Json, Iterable[str]], list[bool]]


def _old(**parts: object) -> Any:
    config = {"version": "1.0", "model": UNK_ONLY_MODEL, **parts}
    return tokenizers.Tokenizer.from_str(json.dumps(config))


def _old_normalized(normalizer: Json, texts: Iterable[str]) -> list[str]:
    return list(map(_old(normalizer=normalizer).normalizer.normalize_str, texts))


def _old_piece_counts(pre_tokenizer: Json, texts: Iterable[str]) -> list[int]:
    cut = _old(pre_tokenizer=pre_tokenizer).pre_tokenizer.pre_tokenize_str
    return [len(cut(text)) for text in texts]


def _old_finds(token: Json, texts: Iterable[str]) -> list[bool]:
    encode = _old(added_tokens=[token]).encode
    return [any(encode(text).ids) for text in texts]  # all else is unknown, which has the ID 0


def _new_finds(token: Json, texts: Iterable[str]) -> list[bool]:
    config = {"version": "2.0", "model": UNK_ONLY_MODEL, "added_tokens": [token]}
    return list(map(any, new_library.NewTokenizer(config).ids_of_each(texts)))


OLD = Release(_old_normalized, _old_piece_counts, _old_finds)
NEW = Release(new_library.normalized, new_library.piece_counts, _new_finds)
