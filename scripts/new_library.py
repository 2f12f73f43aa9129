"""Runs `tokenizers` 1.0.0 in a subprocess, since it cannot share an environment with 0.23.3.

That release runs only whole tokenizers and reports only IDs, so `normalized` and `piece_counts`
infer one stage's output from the IDs of a trivial model.
"""

import atexit
import json
import subprocess
import sys
from collections.abc import Iterable, Mapping
from functools import cache
from itertools import count, islice
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import Any

PYTHON = Path(sys.prefix) / "tokenizers-1.0" / "bin" / "python"
WORKER = Path(__file__).with_name("new_library_worker.py")
TEXTS_PER_REQUEST = 50_000

Json = Mapping[str, Any]

# With no merges and no other entry, each ID is one UTF-8 byte of what reached the model.
BYTES_MODEL: Json = {
    "type": "BPE",
    "vocab": {f"<0x{byte:02X}>": byte for byte in range(256)},
    "merges": [],
    "byte_fallback": True,
}
UNK_ONLY_MODEL: Json = {"type": "WordLevel", "vocab": {"<unk>": 0}, "unk_token": "<unk>"}

_handles = count()
_released: list[int] = []


class LibraryError(Exception):
    """An error that the library raised."""


class PanicException(BaseException):
    """A Rust panic. Like the library's own class, it does not derive from `Exception`."""


class NewTokenizer:
    def __init__(self, config: Json | str) -> None:
        self._handle = next(_handles)
        _request("load", self._handle, _text(config))

    def __del__(self) -> None:
        _released.append(self._handle)

    def encode(self, text: str, pair: str | None = None, add_special_tokens: bool = True) -> Any:
        """Returns `ids`, `type_ids` and `attention_mask`: this release reports nothing else."""
        return _request("encode", self._handle, text, pair, add_special_tokens)

    def ids_of_each(self, texts: Iterable[str]) -> list[list[int]]:
        """Encodes each text separately, without special tokens."""
        results: list[list[int]] = []
        remaining = iter(texts)
        while batch := list(islice(remaining, TEXTS_PER_REQUEST)):
            results += _request("ids_of_each", self._handle, batch)
        return results

    def decode(self, ids: list[int], skip_special_tokens: bool = True) -> Any:
        return _request("call", self._handle, "decode", ids, skip_special_tokens)

    def id_to_token(self, token_id: int) -> Any:
        return _request("call", self._handle, "id_to_token", token_id)

    def get_vocab(self) -> Any:
        return _request("call", self._handle, "get_vocab")


def saved_as_layout_2(config: Json | str) -> str:
    """Returns the JSON that 1.0.0 saves for a file of either layout."""
    return str(_request("saved", _text(config)))


def normalized(normalizer: Json, texts: Iterable[str]) -> list[str]:
    """Applies a layout 2.0 normalizer to each text."""
    tokenizer = NewTokenizer({"version": "2.0", "normalizer": normalizer, "model": BYTES_MODEL})
    return [bytes(ids).decode() for ids in tokenizer.ids_of_each(texts)]


def piece_counts(pre_tokenizer: Json, texts: Iterable[str]) -> list[int]:
    """Counts the pieces that a layout 2.0 pre-tokenizer makes of each text."""
    config = {"version": "2.0", "pre_tokenizer": pre_tokenizer, "model": UNK_ONLY_MODEL}
    return list(map(len, NewTokenizer(config).ids_of_each(texts)))


@cache
def _worker() -> subprocess.Popen[str]:
    if not PYTHON.exists():
        raise FileNotFoundError(f"{PYTHON} is missing; `make test` sets up tokenizers 1.0.0 there")
    command = [str(PYTHON), "-I", str(WORKER)]
    worker = subprocess.Popen(command, text=True, stdin=PIPE, stdout=PIPE, stderr=DEVNULL)
    atexit.register(worker.communicate)
    if (version := _read_response(worker)) != "1.0.0":
        raise RuntimeError(f"{PYTHON} has tokenizers {version}, not 1.0.0")
    return worker


def _request(*request: object) -> Any:
    worker, released = _worker(), [_released.pop() for _ in range(len(_released))]
    print(json.dumps([released, *request]), file=worker.stdin, flush=True)
    return _read_response(worker)


def _read_response(worker: subprocess.Popen[str]) -> Any:
    assert worker.stdout
    outcome, value = json.loads(worker.stdout.readline())
    if outcome != "result":
        raise (LibraryError if outcome == "error" else PanicException)(value)
    return value


def _text(config: Json | str) -> str:
    return config if isinstance(config, str) else json.dumps(config)
