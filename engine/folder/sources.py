"""Where a model's files come from: the disk, the Hub, or memory."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from glob import glob
from os import PathLike
from pathlib import Path

from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.files import expanded, read_file
from tokenloupe.engine.folder.file_names import (
    OTHER_NAMES,
    PARTNERS,
    SETTINGS_NAMES,
    TEMPLATE_FOLDER,
    TOKENIZER_NAME,
    VOCABULARY_NAMES,
    is_standalone,
    size_limit,
)
from tokenloupe.engine.folder.file_set import Files, MissingFileError
from tokenloupe.engine.folder.hub import OnHub, OnProgress
from tokenloupe.engine.folder.hub_urls import is_hub_url
from tokenloupe.engine.formats.gguf_header import MAGIC, read_header
from tokenloupe.engine.formats.table import is_other_format
from tokenloupe.engine.limits import TOKENIZER_FILE
from tokenloupe.engine.text.visible_text import quoted

TRANSFORMERS_PREFIX = "transformers:"


@dataclass(frozen=True)
class OnDisk:
    """A model folder, or a tokenizer's file of any name."""

    path: str | PathLike[str]

    def read(self, name: str = TOKENIZER_NAME, on_progress: OnProgress | None = None) -> bytes:
        """Reads the tokenizer, or another file of its folder.

        Only a file named tokenizer.json has others: beside a variant, they may be another model's.
        """
        folder = self.folder
        if name == TOKENIZER_NAME and folder != expanded(self.path):
            return _read_start(expanded(self.path))
        if folder is None:
            raise TokenizerError(f"{name} is read only beside a file named {TOKENIZER_NAME}.")
        if not os.path.lexists(folder / name):
            raise MissingFileError(f"The folder {quoted(str(folder), 200)} holds no {name}.")
        if name != TOKENIZER_NAME and not (folder / name).is_file():  # a pipe would never end
            raise TokenizerError(f"{name} is a broken link, or is not a regular file.")
        return read_file(folder / name, size_limit(name))

    def read_others(self, on_progress: OnProgress | None = None) -> Files:
        """Reads the files beside the tokenizer."""
        if (folder := self.folder) is None:
            return Files()
        templates = glob(f"{TEMPLATE_FOLDER}/*.jinja", root_dir=folder)  # noqa: PTH207 (no error)
        names = [*OTHER_NAMES, *(Path(each).as_posix() for each in templates)]
        return Files.gather(names, self.read)

    def read_standalone(self, on_progress: OnProgress | None = None) -> Files:
        """Reads the folder's first GGUF or other such file, if it has one."""
        if (folder := self.folder) is None:
            return Files()
        names = sorted(filter(is_standalone, glob("*.*", root_dir=folder)))  # noqa: PTH207
        paths = [folder / n for n in names if n not in OTHER_NAMES and (folder / n).is_file()]
        return Files({path.name: _read_start(path) for path in paths[:1]})

    @property
    def file_name(self) -> str:
        return TOKENIZER_NAME if self.folder else expanded(self.path).name

    @property
    def folder(self) -> Path | None:
        path = expanded(self.path)
        if os.path.isdir(path):  # noqa: PTH112 (Path's raises for a name that is too long)
            return path
        return path.parent if path.name == TOKENIZER_NAME else None


def _read_start(path: Path) -> bytes:
    """Reads a tokenizer's file: all of it, or of a GGUF only the header."""
    with suppress(OSError):  # `read_file` says what is wrong with the path
        if path.is_file():  # a pipe can be read only once
            with path.open("rb") as file:
                if file.read(len(MAGIC)) == MAGIC:
                    file.seek(0)
                    return read_header(
                        lambda _, length: file.read(length), path.stat().st_size, path.name
                    )
    return read_file(path, TOKENIZER_FILE)


Source = OnDisk | OnHub


def read_files(
    source: Source, on_progress: OnProgress | None = None, *, tokenizer_only: bool = False
) -> Files:
    """Reads the tokenizer and the files beside it. Raises only if no tokenizer can be read.

    With `tokenizer_only`, the files beside a tokenizer.json are left unread.
    """
    try:
        data = source.read(TOKENIZER_NAME, on_progress)
    except MissingFileError:
        files = source.read_others(on_progress)
        if files.contents.keys().isdisjoint(VOCABULARY_NAMES):
            if not (found := source.read_standalone(on_progress).contents):
                raise
            return replace(files, contents={**files.contents, **found})
        return files
    name = source.file_name
    if isinstance(source, OnDisk) and name in PARTNERS:
        beside = OnDisk(expanded(source.path).parent)
        return Files.gather([*PARTNERS[name], *SETTINGS_NAMES], beside.read).with_file(name, data)
    if name != TOKENIZER_NAME and is_other_format(data):
        return Files({name: data})
    others = Files() if tokenizer_only else source.read_others(on_progress)
    if isinstance(source, OnDisk) and not tokenizer_only:  # so that `check` can compare the two
        with suppress(TokenizerError):
            others = replace(
                others, contents={**others.contents, **source.read_standalone().contents}
            )
    return others.with_file(TOKENIZER_NAME, data)


def locate(name: str) -> Source:
    """Tells a path from a Hub id or URL. What looks like a file is never sent to the Hub."""
    if (is_hub_url(name) or re.match("https?://", name)) and not os.path.lexists(name):
        return OnHub.parse(name)
    looks_like_hub_id = re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)?", name, re.ASCII)
    looks_like_file = Path(name).suffix.lower() in (".json", ".txt") or os.path.lexists(name)
    looks_like_file |= is_standalone(name)
    return OnHub(name) if looks_like_hub_id and not looks_like_file else OnDisk(name)


def short_name(name: str) -> str:
    """Returns the last part of a path or Hub id, which is safe to show to other people."""
    if name.startswith(TRANSFORMERS_PREFIX):
        return TRANSFORMERS_PREFIX + short_name(name.removeprefix(TRANSFORMERS_PREFIX))
    if is_hub_url(name):
        with suppress(TokenizerError):
            name = OnHub.parse(name).repo_id
    return Path(name).name or name
