"""Reads and writes the cache folder that huggingface_hub keeps, in its layout."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tokenloupe.engine.atomic_write import write_atomically


def cache_folder() -> Path:
    from huggingface_hub import constants

    return Path(constants.HF_HUB_CACHE)


@dataclass(frozen=True)
class HubCache:
    """One repository's part of the cache. One that is full or read-only stops nothing."""

    repo_id: str
    is_enabled: bool

    def read(self, path: str, revision: str | None) -> bytes | None:
        with suppress(OSError):
            if isinstance(found := self._find(path, revision), str):
                return Path(found).read_bytes()
        return None

    def is_absent(self, path: str, revision: str | None) -> bool:
        """Tells whether the Hub has said before that there is no such file."""
        return not isinstance(self._find(path, revision), str | None)

    def save(self, path: str, revision: str | None, commit: str, data: bytes) -> None:
        """Saves a plain file, as the library does where there are no symbolic links."""
        if self._find(path, commit) is None:
            self._write(f"snapshots/{commit}/{path}", data)
        if revision != commit:
            self._write(f"refs/{revision or 'main'}", commit.encode())

    def mark_absent(self, commit: str, paths: Iterable[str]) -> None:
        for path in paths:
            if self._find(path, commit) is None:
                self._write(f".no_exist/{commit}/{path}", b"")

    def _find(self, path: str, revision: str | None) -> object:
        from huggingface_hub import try_to_load_from_cache

        if self.is_enabled:
            with suppress(OSError, ValueError):
                return try_to_load_from_cache(self.repo_id, path, revision=revision)
        return None

    def _write(self, path: str, data: bytes) -> None:
        if self.is_enabled:
            file = cache_folder() / f"models--{self.repo_id.replace('/', '--')}" / path
            with suppress(OSError, ValueError):
                file.parent.mkdir(parents=True, exist_ok=True)
                write_atomically(file, data)
