"""Where a tokenizer.json comes from: a path, a model folder, or the Hugging Face Hub.

Each origin can also read the files beside it: `origin.read("tokenizer_config.json")`.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.folder.hub import FILE_NAME, OnHub
from tokenloupe.engine.schema.parsing import check_file_size
from tokenloupe.engine.text.visible import quoted

CONFIG_NAME = "tokenizer_config.json"
_BLOCK_BYTES = 2**20


@dataclass(frozen=True)
class OnDisk:
    """A tokenizer's file, whatever it is called, or a model folder."""

    path: str | PathLike[str]

    def read(self, file_name: str = FILE_NAME) -> bytes:
        path = expanded(self.path)
        if not os.path.isdir(path):  # noqa: PTH112 (Path's raises for a name that is too long)
            return read_file(path if file_name == FILE_NAME else path.parent / file_name)
        if not os.path.lexists(file := path / file_name):
            raise TokenizerError(f"The folder {quoted(str(self.path), 200)} holds no {file_name}.")
        return read_file(file)


Origin = OnDisk | OnHub


def locate(name: str) -> Origin:
    """For the command line: a path, or else a Hub id. What looks like a file is never sent out."""
    looks_like_hub_id = re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)?", name, re.ASCII)
    looks_like_file = Path(name).suffix.lower() in (".json", ".txt") or os.path.lexists(name)
    return OnHub(name) if looks_like_hub_id and not looks_like_file else OnDisk(name)


def short_name(name: str) -> str:
    """Without the folders, which are no one else's business."""
    return Path(name).name or name


def config_beside(origin: Origin) -> bytes | None:
    """Only beside a model's own tokenizer.json: a folder of variants may hold another's config."""
    if isinstance(origin, OnDisk):
        path = expanded(origin.path)
        if not path.is_dir() and path.name != FILE_NAME:
            return None
    with suppress(TokenizerError):
        return origin.read(CONFIG_NAME)
    return None


def read_file(
    path: str | PathLike[str], check_size: Callable[[int], None] = check_file_size
) -> bytes:
    name, file = quoted(str(path), 200), expanded(path)
    try:
        if file.is_char_device() or file.is_block_device():
            raise TokenizerError(f"{name} is a device, not a file. Check the path.")
        check_size(file.stat().st_size)
        with open(file, "rb", opener=_open_at_once) as stream:
            data = read_stream(stream.read, check_size)
        if not data and file.is_fifo():
            raise TokenizerError(f"{name} is a pipe, and nothing was written to it.")
        return data
    except TokenizerError:
        raise
    except (FileNotFoundError, ValueError):  # the second is for a NUL in the name
        raise TokenizerError(f"There is no file {name}. Check the path.") from None
    except OSError as error:
        raise TokenizerError(f"{name} cannot be read: {error.strerror}.") from None


def read_stream(read: Callable[[int], bytes], check_size: Callable[[int], None]) -> bytes:
    """A pipe does not tell its size, and may never end."""
    blocks, size = [], 0
    while block := read(_BLOCK_BYTES):
        blocks.append(block)
        check_size(size := size + len(block))
    return b"".join(blocks)


def expanded(path: str | PathLike[str]) -> Path:
    try:
        return Path(path).expanduser()
    except (RuntimeError, ValueError):  # there is no such user
        return Path(path)


def _open_at_once(path: str, flags: int) -> int:
    """Opening a pipe would otherwise wait for a writer, perhaps for ever."""
    if os.name != "posix":
        return os.open(path, flags)
    descriptor = os.open(path, flags | os.O_NONBLOCK)
    os.set_blocking(descriptor, True)
    return descriptor
