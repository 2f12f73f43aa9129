"""Where a model's files come from: the disk, the Hub, or memory."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.files import expanded, read_file
from tokenloupe.engine.folder.file_names import CONFIG_NAME, TOKENIZER_NAME
from tokenloupe.engine.folder.hub import OnHub, OnProgress
from tokenloupe.engine.folder.hub_urls import is_hub_url
from tokenloupe.engine.limits import TOKENIZER_FILE
from tokenloupe.engine.text.visible_text import quoted


@dataclass(frozen=True)
class OnDisk:
    """A model folder, or a tokenizer's file of any name."""

    path: str | PathLike[str]

    def read(self, name: str = TOKENIZER_NAME, on_progress: OnProgress | None = None) -> bytes:
        """Reads the tokenizer, or another file of its folder.

        Only a file named tokenizer.json has others: beside a variant, they may be another model's.
        """
        path = expanded(self.path)
        is_folder = os.path.isdir(path)  # noqa: PTH112 (Path's raises for a name that is too long)
        if not is_folder and name == TOKENIZER_NAME:
            return read_file(path, TOKENIZER_FILE)
        if not is_folder and path.name != TOKENIZER_NAME:
            raise TokenizerError(f"{name} is read only beside a file named {TOKENIZER_NAME}.")
        folder = path if is_folder else path.parent
        if not os.path.lexists(folder / name):
            raise TokenizerError(f"The folder {quoted(str(folder), 200)} holds no {name}.")
        return read_file(folder / name, TOKENIZER_FILE)


Source = OnDisk | OnHub


@dataclass(frozen=True)
class Files:
    """A model's files in memory, by name."""

    contents: Mapping[str, bytes] = field(default_factory=dict)
    unread: Mapping[str, str] = field(default_factory=dict)  # why each of the others is absent

    @property
    def size(self) -> int:
        return sum(map(len, self.contents.values()))


def read_files(source: Source, on_progress: OnProgress | None = None) -> Files:
    """Reads the tokenizer and its config. Raises only if the tokenizer cannot be read."""
    contents = {TOKENIZER_NAME: source.read(TOKENIZER_NAME, on_progress)}
    try:
        return Files(contents | {CONFIG_NAME: source.read(CONFIG_NAME, lambda *_: None)})
    except TokenizerError as error:
        return Files(contents, {CONFIG_NAME: str(error)})


def locate(name: str) -> Source:
    """Tells a path from a Hub id or URL. What looks like a file is never sent to the Hub."""
    if (is_hub_url(name) or re.match("https?://", name)) and not os.path.lexists(name):
        return OnHub.parse(name)
    looks_like_hub_id = re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)?", name, re.ASCII)
    looks_like_file = Path(name).suffix.lower() in (".json", ".txt") or os.path.lexists(name)
    return OnHub(name) if looks_like_hub_id and not looks_like_file else OnDisk(name)


def short_name(name: str) -> str:
    """Returns the last part of a path or Hub id, which is safe to show to other people."""
    if is_hub_url(name):
        with suppress(TokenizerError):
            name = OnHub.parse(name).repo_id
    return Path(name).name or name
