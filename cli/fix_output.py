"""Writes the result of `check --fix`: one file, or a folder."""

import os
from collections.abc import Iterable
from pathlib import Path

from tokenloupe.cli.output_files import write_file
from tokenloupe.cli.terminal import warn
from tokenloupe.engine import ModelFolder, TokenizerError
from tokenloupe.engine.files import expanded
from tokenloupe.engine.folder import (
    OTHER_NAMES,
    TOKENIZER_NAME,
    TRANSFORMERS_PREFIX,
    OnDisk,
    locate,
)
from tokenloupe.engine.text import quoted


class FixOutput:
    """OUT is a folder if it is one already, or ends in a slash.

    So is a new name with no suffix, if the input is a model folder or on the Hub.
    """

    def __init__(self, file: str, out: str) -> None:
        source = locate(file.removeprefix(TRANSFORMERS_PREFIX))
        given = expanded(source.path) if isinstance(source, OnDisk) else None
        self.path = expanded(out)
        is_model = given is None or _is_folder(given)
        is_new_name = not self.path.suffix and not os.path.lexists(self.path)
        self.is_folder = (
            out.endswith(("/", os.sep)) or _is_folder(self.path) or (is_model and is_new_name)
        )
        if given is not None:
            folder = given if is_model else given.parent
            inputs = [given, folder, given / TOKENIZER_NAME, *(folder / n for n in OTHER_NAMES)]
            if any(_is_same(each, self.path) for each in inputs):
                raise TokenizerError(f"--fix never overwrites its input, {quoted(out, 200)}.")

    def write(self, original: ModelFolder, fixed: ModelFolder) -> list[str]:
        """Returns the names, in the model's folder, of the files that were written."""
        if not self.is_folder:
            write_file(self.path, fixed.to_str().encode())
            before, after = original.files.contents, fixed.files.contents
            changed = (n for n in after if n != TOKENIZER_NAME and after[n] != before.get(n))
            _warn_each(changed, "was fixed too, but not written. Give --fix a folder.")
            return [TOKENIZER_NAME]
        for name, data in fixed.contents.items():
            write_file(self.path / name, data, make_folders=True)
        _warn_each(fixed.files.unread, "could not be read, so it was not copied.")
        stale = set(OnDisk(self.path).read_others().contents) - set(fixed.contents)
        _warn_each(sorted(stale), "was in that folder already, and is not part of the result.")
        return list(fixed.contents)


def _warn_each(names: Iterable[str], words: str) -> None:
    for name in names:
        warn(f"{name} {words}")


def _is_folder(path: Path) -> bool:
    return os.path.isdir(path)  # noqa: PTH112 (Path's raises for a name that is too long)


def _is_same(a: Path, b: Path) -> bool:
    try:
        return a.samefile(b)
    except (OSError, ValueError):
        return False
