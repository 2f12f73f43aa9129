"""Keeps one process of transformers for each interpreter, and caches its replies."""

from __future__ import annotations

import atexit
import hashlib
import json
import os
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from enum import Enum, auto
from functools import cached_property
from os import PathLike
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen
from tempfile import TemporaryDirectory
from threading import Event, Lock, Timer
from typing import Any

from cachetools import LRUCache

from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.files import expanded
from tokenloupe.engine.folder.file_names import TOKENIZER_NAME, is_other_file
from tokenloupe.engine.text.visible_text import printable, quoted

Python = str | PathLike[str] | None  # an interpreter or its virtual environment; None: the default

PYTHON_VARIABLE = "TOKENLOUPE_PYTHON"
START_SECONDS = 120.0
REPLY_SECONDS = 60.0
CACHE_BYTES = 64 * 2**20
MAX_ERROR_CHARACTERS = 400

_SCRIPT = Path(__file__).with_name("transformers_worker.py")
_ENVIRONMENT = {
    "HF_HUB_OFFLINE": "1",
    "TRANSFORMERS_OFFLINE": "1",
    "HF_HUB_DISABLE_IMPLICIT_TOKEN": "1",
    "TOKENIZERS_PARALLELISM": "false",
}


class Failure(Enum):
    NOT_INSTALLED = auto()
    CANNOT_RUN = auto()  # the interpreter does not start, the import fails, or the process dies
    TIMED_OUT = auto()
    REFUSED = auto()  # AutoTokenizer raises on this folder: the only one that is the folder's fault
    NO_DOCUMENT = auto()  # it loads, but not as a tokenizer.json that Tokenloupe can run


class TransformersError(TokenizerError):
    failure: Failure

    @classmethod
    def because(cls, failure: Failure, message: str) -> TransformersError:
        error = cls(message)
        error.failure = failure
        return error


class FolderCopy:
    """The files that transformers is given, under the name that it is to load them by."""

    def __init__(self, contents: Mapping[str, bytes], repo_id: str | None) -> None:
        self.contents = {
            name: data
            for name, data in contents.items()
            if name == TOKENIZER_NAME or is_other_file(name)
        }
        is_plain = re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)?", repo_id or "")
        self.name = is_plain[0] if is_plain else "model"

    @cached_property
    def digest(self) -> str:
        parts = sorted((n, hashlib.sha256(data).hexdigest()) for n, data in self.contents.items())
        return hashlib.sha256(json.dumps([self.name, parts]).encode()).hexdigest()

    def write(self, root: Path) -> None:
        for name, data in self.contents.items():
            path = root / self.name / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)


class Worker:
    """Answers one question at a time. After a failure, the next question starts a new process."""

    def __init__(self, python: str) -> None:
        self.python = python
        self._process: Popen[bytes] | None = None
        self._versions: dict[str, str] = {}
        self._lock = Lock()
        self._replies = LRUCache[bytes, bytes](CACHE_BYTES, getsizeof=lambda line: len(line) + 200)
        self._replies_lock = Lock()  # apart, so that a cached reply waits for no question
        atexit.register(self.stop)

    def versions(self) -> Mapping[str, str]:
        """Returns the `version` of transformers, and the `tokenizers_version`."""
        if not self._versions:
            with self._lock:
                self._start()
        return self._versions

    def ask(self, folder: FolderCopy, question: str, **details: Any) -> dict[str, Any]:
        request = {"digest": folder.digest, "question": question, **details}
        key = hashlib.sha256(json.dumps(request).encode()).digest()
        with self._replies_lock:
            line = self._replies.get(key)
        if line is None:
            with self._lock:
                line = self._ask(folder, request)
            with self._replies_lock, suppress(ValueError):  # too large to keep
                self._replies[key] = line
        reply: dict[str, Any] = json.loads(line)
        if "error" in reply:
            raise TransformersError.because(
                Failure.REFUSED,
                f"transformers {self._versions['version']} cannot load this folder. "
                + shortened(reply["error"]),
            )
        return reply

    def stop(self) -> None:
        if process := self._process:
            self._process = None
            process.kill()
            with suppress(OSError), process:  # closes its pipes, and waits for it
                pass

    def _ask(self, folder: FolderCopy, request: Mapping[str, Any]) -> bytes:
        self._start()
        line = self._exchange(request, REPLY_SECONDS)
        if not line.startswith(b'{"needs_files"'):
            return line
        try:
            with TemporaryDirectory() as root:
                folder.write(Path(root))
                line = self._exchange({**request, "root": root, "name": folder.name}, REPLY_SECONDS)
        except OSError as error:
            message = f"The files cannot be copied for transformers: {error.strerror}."
            raise TransformersError.because(Failure.CANNOT_RUN, message) from None
        return line

    def _start(self) -> None:
        if self._process and self._process.poll() is None:
            return
        self.stop()
        try:
            self._process = Popen(
                [self.python, _SCRIPT],
                stdin=PIPE,
                stdout=PIPE,
                stderr=DEVNULL,
                env=os.environ | _ENVIRONMENT,
            )
        except (OSError, ValueError) as error:
            message = f"{self._name} cannot be run: {getattr(error, 'strerror', error)}."
            raise TransformersError.because(Failure.CANNOT_RUN, message) from None
        greeting = json.loads(self._exchange(None, START_SECONDS))
        if "error" in greeting:
            self.stop()
            raise self._import_failure(greeting["error"])
        self._versions = greeting

    def _exchange(self, request: Mapping[str, Any] | None, seconds: float) -> bytes:
        process, timed_out, line = self._process, Event(), b""
        assert process and process.stdin and process.stdout  # noqa: PT018

        def give_up() -> None:
            timed_out.set()
            process.kill()

        timer = Timer(seconds, give_up)
        timer.daemon = True
        timer.start()
        try:
            with suppress(OSError):
                if request:
                    process.stdin.write(json.dumps(request).encode() + b"\n")
                    process.stdin.flush()
                line = process.stdout.readline()
        finally:
            timer.cancel()
            is_reply = line.startswith(b'{"') and line.endswith(b"\n")
            if not is_reply:  # after Ctrl-C too, or the next question would get this one's reply
                self.stop()
        if is_reply:
            return line
        if timed_out.is_set():
            message = f"transformers gave no answer in {seconds:g} seconds, and was stopped."
            raise TransformersError.because(Failure.TIMED_OUT, message)
        message = f"{self._name} gave no answer. Is it Python 3.9 or later?"
        if request:
            message = "The process of transformers ended without an answer. Is memory short?"
        raise TransformersError.because(Failure.CANNOT_RUN, message)

    def _import_failure(self, error: str) -> TransformersError:
        if error != "ModuleNotFoundError: No module named 'transformers'":
            message = f"transformers cannot be imported. {shortened(error)}"
            return TransformersError.because(Failure.CANNOT_RUN, message)
        message = f"transformers is not installed for {self._name}. Install it there."
        if self.python == sys.executable:
            message = (
                'transformers is not installed. Run pip install "tokenloupe[transformers]", or '
                "name an environment that has it with --python PATH."
            )
        return TransformersError.because(Failure.NOT_INSTALLED, message)

    @property
    def _name(self) -> str:
        return quoted(self.python, 200)


_workers: dict[tuple[str, int], Worker] = {}
_workers_lock = Lock()


def interpreter(python: Python) -> str:
    """Returns the program to run. Links are kept, since a virtual environment's Python is one."""
    given = os.fspath(python or os.environ.get(PYTHON_VARIABLE) or sys.executable)
    path = expanded(given)
    if os.path.isdir(path):  # noqa: PTH112 (Path's raises for a name that is too long)
        path /= "Scripts/python.exe" if os.name == "nt" else "bin/python"
    return given if str(path) == given == path.name else str(path.absolute())


def worker(python: Python) -> Worker:
    key = interpreter(python), os.getpid()  # a forked process must not share the pipes
    with _workers_lock:
        if key not in _workers:
            _workers[key] = Worker(key[0])
        return _workers[key]


def transformers_version(python: Python = None) -> str:
    """Returns the version of transformers. Raises a `TransformersError` if it cannot be asked."""
    return worker(python).versions()["version"]


@contextmanager
def default_python(python: Python) -> Iterator[None]:
    """Makes this the interpreter that is asked, in every thread and in child processes."""
    before = os.environ.get(PYTHON_VARIABLE, "")
    os.environ[PYTHON_VARIABLE] = interpreter(python) if python else before
    try:
        yield
    finally:
        os.environ[PYTHON_VARIABLE] = before


def shortened(error: str) -> str:
    text = printable(" ".join(error.split()))
    return text if len(text) <= MAX_ERROR_CHARACTERS else text[:MAX_ERROR_CHARACTERS] + "…"
