"""`tokenizers` 1.0.0, the oracle for layout 2.0. It cannot share an environment with 0.23.3."""

import atexit
import json
import subprocess
import sys
from functools import cache
from itertools import count
from pathlib import Path

import pytest

PYTHON = Path(sys.prefix) / "tokenizers-1.0" / "bin" / "python"
WORKER = Path(__file__).with_name("new_library_worker.py")

_handles = count()
_forgotten = []


class LibraryError(Exception):
    """The library refused."""


class PanicException(BaseException):
    """Named, and outside `Exception`, as the library's own is."""


@cache
def _worker():
    if not PYTHON.exists():
        pytest.skip("tokenizers 1.0.0 is not set up; `make test` does that")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    worker = subprocess.Popen([PYTHON, "-I", WORKER], text=True, **pipes)
    atexit.register(worker.communicate)
    assert json.loads(worker.stdout.readline()) == ["result", "1.0.0"]
    return worker


def _ask(*request):
    worker, forgotten = _worker(), [_forgotten.pop() for _ in range(len(_forgotten))]
    print(json.dumps([forgotten, *request]), file=worker.stdin, flush=True)
    outcome, value = json.loads(worker.stdout.readline())
    if outcome != "result":
        raise (LibraryError if outcome == "error" else PanicException)(value)
    return value


def _text(config):
    return config if isinstance(config, str) else json.dumps(config)


def saved_as_layout_2(config):
    """The JSON text that 1.0.0 writes for a file of either layout."""
    return _ask("saved", _text(config))


class NewTokenizer:
    def __init__(self, config):
        self._handle = next(_handles)
        _ask("load", self._handle, _text(config))

    def __del__(self):
        _forgotten.append(self._handle)

    def encode(self, text, pair=None, add_special_tokens=True):
        """A dict of `ids`, `type_ids` and `attention_mask`: this release reports nothing else."""
        return _ask("encode", self._handle, text, pair, add_special_tokens)

    def decode(self, ids, skip_special_tokens=True):
        return self._call("decode", ids, skip_special_tokens)

    def id_to_token(self, token_id):
        return self._call("id_to_token", token_id)

    def get_vocab(self):
        return self._call("get_vocab")

    def _call(self, method, *arguments):
        return _ask("call", self._handle, method, *arguments)
