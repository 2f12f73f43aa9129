"""Writes tokenizers in other formats, for the tests and the benchmark."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import gguf
from sentencepiece import sentencepiece_model_pb2

from tokenloupe.engine.text.byte_alphabet import read_bytes

Metadata = dict[str, Any]  # the keys under `tokenizer.ggml.`, or whole keys if they have a dot


def write_gguf(path: Path, metadata: Mapping[str, Any], size: int = 0) -> Path:
    """Writes a GGUF with no tensors, made up to `size` bytes as a sparse file. None omits a key."""
    writer = gguf.GGUFWriter(path, "llama")
    for name, value in metadata.items():
        key = name if "." in name else f"tokenizer.ggml.{name}"
        if isinstance(value, bytes | list):
            writer.add_array(key, value)
        elif type(value) is int:
            writer.add_uint32(key, value)
        elif value is not None:
            writer.add_key_value(key, value, gguf.GGUFValueType.get_type(value))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.close()
    with path.open("r+b") as file:
        file.truncate(max(size, path.stat().st_size + 32))
    return path


def _tokens_and_types(document: Any) -> Metadata:
    added = {each["content"]: each for each in document["added_tokens"]}
    ids = document["model"]["vocab"] | {token: each["id"] for token, each in added.items()}
    tokens = sorted(ids, key=ids.__getitem__)
    kinds = {True: gguf.TokenType.CONTROL, False: gguf.TokenType.USER_DEFINED}
    types = [kinds[added[t]["special"]] if t in added else gguf.TokenType.NORMAL for t in tokens]
    return {"tokens": tokens, "token_type": list(map(int, types))}


def gpt2_metadata(document: Any, pre: str | None) -> Metadata:
    merges = [m if isinstance(m, str) else " ".join(m) for m in document["model"]["merges"]]
    return {"model": "gpt2", "pre": pre, "merges": merges, **_tokens_and_types(document)}


def bert_metadata(document: Any) -> Metadata:
    def respelled(token: str) -> str:
        if token.startswith("[") and token.endswith("]"):
            return token
        return token[2:] if token.startswith("##") else f"▁{token}"

    metadata = _tokens_and_types(document)
    return {"model": "bert", **metadata, "tokens": list(map(respelled, metadata["tokens"]))}


def sentencepiece_metadata(data: bytes) -> Metadata:
    """A Unigram model becomes a `t5` vocabulary, and a BPE model a `llama` one."""
    proto = sentencepiece_model_pb2.ModelProto.FromString(data)  # type: ignore[attr-defined]
    trainer, normalizer = proto.trainer_spec, proto.normalizer_spec
    metadata = {
        "model": "llama",
        "tokens": [each.piece for each in proto.pieces],
        "scores": [each.score for each in proto.pieces],
        "token_type": [each.type for each in proto.pieces],
        "add_space_prefix": normalizer.add_dummy_prefix,
        "eos_token_id": trainer.eos_id,
        "unknown_token_id": trainer.unk_id,
    }
    if trainer.model_type == trainer.UNIGRAM:
        metadata["model"] = "t5"
        metadata["remove_extra_whitespaces"] = normalizer.remove_extra_whitespaces
        metadata["precompiled_charsmap"] = normalizer.precompiled_charsmap or None
    return metadata


def rank_file(ranks: Mapping[bytes, int]) -> bytes:
    return b"".join(b"%s %d\n" % (b64encode(token), rank) for token, rank in ranks.items())


def ranks_of(document: Any) -> dict[bytes, int]:
    """Returns a byte-level BPE's ordinary tokens, ranked by their IDs."""
    added = {each["content"] for each in document["added_tokens"]}
    ids = document["model"]["vocab"]
    tokens = sorted(ids.keys() - added, key=ids.__getitem__)
    return {read_bytes(token) or b"": rank for rank, token in enumerate(tokens)}
