"""A model's files in memory."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.folder.file_names import (
    MAX_TEMPLATES,
    OTHER_NAMES,
    TOKENIZER_NAME,
    is_other_file,
    is_standalone,
    size_limit,
)
from tokenloupe.engine.formats.table import is_other_format
from tokenloupe.engine.wording import join_quoted

MAX_PARALLEL_READS = 8


class MissingFileError(TokenizerError):
    """The folder is there, and the file is not."""


@dataclass(frozen=True)
class Files:
    """A model's files by name. One that is neither in `contents` nor in `unread` is absent."""

    contents: Mapping[str, bytes] = field(default_factory=dict)
    unread: Mapping[str, str] = field(default_factory=dict)  # why each could not be read
    repo_id: str | None = None  # if they are from the Hub
    is_listed: bool = True  # if not, additional chat templates may have been missed

    @property
    def size(self) -> int:
        return sum(map(len, self.contents.values()))

    def with_file(self, name: str, data: bytes | None) -> Files:
        """Returns a copy with the file replaced or added, or with None, removed."""
        contents = {**self.contents, name: data or b""}
        if data is None:
            del contents[name]
        unread = {each: why for each, why in self.unread.items() if each != name}
        return replace(self, contents=contents, unread=unread)

    @classmethod
    def gather(cls, names: Iterable[str], read: Callable[[str], bytes]) -> Files:
        """Reads, in parallel, those of the names that belong beside a tokenizer."""
        wanted = set(filter(is_other_file, names))
        templates = sorted(wanted - set(OTHER_NAMES))
        ordered = [name for name in OTHER_NAMES if name in wanted] + templates[:MAX_TEMPLATES]
        with ThreadPoolExecutor(MAX_PARALLEL_READS) as pool:
            reads = {name: pool.submit(read, name) for name in ordered}
        contents, unread = {}, {}
        for name, each in reads.items():
            try:
                contents[name] = each.result()
            except MissingFileError:
                continue
            except TokenizerError as error:
                unread[name] = str(error)
        too_many = f"Only the first {MAX_TEMPLATES} additional chat templates are read."
        return cls(contents, unread | dict.fromkeys(templates[MAX_TEMPLATES:], too_many))

    @classmethod
    def from_uploads(cls, uploads: Iterable[tuple[str, bytes]]) -> Files:
        """Picks a model's files from uploaded ones, whose names may start with folders.

        The tokenizer is the only file, or the outermost tokenizer.json, or else a file with a name
        such as `tokenizer (1).json`. The others are those beside it.
        """
        by_path = {PurePosixPath(name.replace("\\", "/")): data for name, data in uploads}
        if len(by_path) == 1:
            [(path, data)] = by_path.items()
            return cls({path.name if is_other_format(data) else TOKENIZER_NAME: data})
        known = [path for path in by_path if path.name in OTHER_NAMES or is_standalone(path.name)]
        tokenizers = _outermost(path for path in by_path if path.name == TOKENIZER_NAME)
        tokenizers = tokenizers or _outermost(filter(_is_renamed_tokenizer, by_path))
        if len(tokenizers) > 1:
            names = join_quoted([str(path) for path in tokenizers])
            raise TokenizerError(f"There are several tokenizers: {names}. Upload one at a time.")
        root = next(iter(tokenizers or _outermost(known)), PurePosixPath()).parent
        inside = {
            str(path.relative_to(root)): data
            for path, data in by_path.items()
            if path.is_relative_to(root)
        }

        def read(name: str) -> bytes:
            size_limit(name).check(len(inside[name]))
            return inside[name]

        files = cls.gather(inside, read)
        for name in sorted(filter(is_standalone, inside.keys() - set(OTHER_NAMES)))[:1]:
            files = files.with_file(name, inside[name])
        return files.with_file(TOKENIZER_NAME, by_path[tokenizers[0]]) if tokenizers else files


def _outermost(paths: Iterable[PurePosixPath]) -> list[PurePosixPath]:
    paths = list(paths)
    depth = min((len(path.parts) for path in paths), default=0)
    return [path for path in paths if len(path.parts) == depth]


def _is_renamed_tokenizer(path: PurePosixPath) -> bool:
    return path.suffix == ".json" and "tokenizer" in path.stem and "config" not in path.stem
