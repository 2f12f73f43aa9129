"""Opening each other format, beside opening the same tokenizer as a tokenizer.json."""

from __future__ import annotations

import json
import tempfile
import time
from collections.abc import Iterator, Mapping
from importlib.metadata import distribution
from pathlib import Path

from huggingface_hub import hf_hub_download

from tokenloupe.benchmarks.report import Measurement
from tokenloupe.engine import Tokenizer
from tokenloupe.scripts.write_formats import gpt2_metadata, sentencepiece_metadata, write_gguf

GGUF_BYTES = 8 * 2**30
GGUF_ENTRIES = 150_000
ON_THE_HUB = {
    "vocab.txt": ("google-bert/bert-base-multilingual-cased", "vocab.txt"),
    "vocab.json and merges.txt": ("openai-community/gpt2", "merges.txt", "vocab.json"),
    "CTC vocab.json": ("facebook/wav2vec2-base-960h", "vocab.json"),
    "SentencePiece Unigram": ("google-t5/t5-small", "spiece.model"),
}
IN_PACKAGES = {
    "SentencePiece BPE": ("mistral_common", "data/tokenizer.model.v1"),
    "tekken.json": ("mistral_common", "data/tekken_240911.json"),
    "tiktoken": ("llama_models", "llama3/tokenizer.model"),
}


def rows(_: Mapping[str, Path], rounds: int) -> Iterator[Measurement]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        converted = folder / "converted.json"
        for kind, path in _files(folder).items():
            tokenizer = Tokenizer.from_file(path)
            converted.write_text(tokenizer.to_str(), encoding="utf-8")
            note = f"{len(tokenizer.get_vocab()):,} entries"
            turns = [(_seconds(path), _seconds(converted)) for _ in range(rounds)]
            ours, as_json = map(min, zip(*turns, strict=True))
            yield Measurement("Open, to the same as JSON", kind, ours, as_json, "s", 2, note)


def _seconds(path: Path) -> float:
    start = time.process_time()
    Tokenizer.from_file(path).encode("Hello")
    return time.process_time() - start


def _files(folder: Path) -> dict[str, Path]:
    files = {
        kind: [Path(hf_hub_download(repo_id, name)) for name in names][-1]
        for kind, (repo_id, *names) in ON_THE_HUB.items()
    }
    for kind, (package, name) in IN_PACKAGES.items():
        files[kind] = _packaged(package, name)
    # Llama 4's first entries make a vocabulary of their own.
    lines = _packaged("llama_models", "llama4/tokenizer.model").read_bytes().splitlines(True)
    (folder / "ranks").write_bytes(b"".join(lines[:GGUF_ENTRIES]))
    document = json.loads(Tokenizer.from_file(folder / "ranks").to_str())
    for kind, metadata in {
        "gpt2": gpt2_metadata(document, "llama4"),
        "llama": sentencepiece_metadata(files["SentencePiece BPE"].read_bytes()),
        "t5": sentencepiece_metadata(files["SentencePiece Unigram"].read_bytes()),
    }.items():
        files[f"8 GB GGUF, {kind}"] = write_gguf(folder / f"{kind}.gguf", metadata, GGUF_BYTES)
    return files


def _packaged(package: str, name: str) -> Path:
    return Path(str(distribution(package).locate_file(f"{package}/{name}")))
