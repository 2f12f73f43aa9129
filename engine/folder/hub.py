"""Downloads from the Hugging Face Hub.

`hf_hub_download` retries for minutes and cannot be stopped, so each request is made here, once,
with that library's client, login and cache folder. The library is imported late: it takes longer
than the whole engine, and few runs need it.
"""

from __future__ import annotations

import re
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from tokenloupe.engine.atomic_write import write_atomically
from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.folder import hub_errors
from tokenloupe.engine.folder.file_names import TOKENIZER_NAME
from tokenloupe.engine.folder.hub_urls import SITE, is_hub_url, parse_url
from tokenloupe.engine.limits import TOKENIZER_FILE
from tokenloupe.engine.text.visible_text import quoted

# The bytes so far, and in all (0 if that is not known). Raising `Cancelled` stops the transfer.
OnProgress = Callable[[int, int], None]

TIMEOUT_SECONDS = 15.0  # without a byte; a slow transfer goes on


class Cancelled(Exception):  # noqa: N818
    pass


@dataclass(frozen=True)
class OnHub:
    repo_id: str
    revision: str | None = None
    subfolder: str | None = None
    # For a visitor: with neither this machine's login nor its cache, which holds what that opened.
    anonymous: bool = False
    file_name: str = TOKENIZER_NAME  # of the tokenizer

    @classmethod
    def parse(cls, text: str, *, anonymous: bool = False) -> OnHub:
        """Reads a Hub id, or the URL of a repository or of a folder or file in it."""
        text = text.strip()
        if is_hub_url(text):
            repo_id, revision, subfolder, file_name = parse_url(text)
            return cls(repo_id, revision, subfolder, anonymous, file_name)
        if "://" in text:
            raise TokenizerError(
                f"{quoted(text, 200)} is not on the Hugging Face Hub. Download the file first."
            )
        return cls(text, anonymous=anonymous)

    def to_text(self) -> str:
        """Returns what `parse` reads as this source: the Hub id if that is enough, else a URL."""
        if self == OnHub(self.repo_id, anonymous=self.anonymous):
            return self.repo_id
        view, name = ("tree", "") if self.file_name == TOKENIZER_NAME else ("blob", self.file_name)
        revision = quote(self.revision or "main", safe="")
        return f"{SITE}/{self.repo_id}/{view}/{revision}/{quote(self._path(name))}".rstrip("/")

    def read(self, name: str = TOKENIZER_NAME, on_progress: OnProgress | None = None) -> bytes:
        """Returns the tokenizer, or another file of its folder.

        Without `on_progress`, a bar is drawn on standard error if that is a terminal.
        """
        from huggingface_hub import errors

        if name == TOKENIZER_NAME:
            name = self.file_name
        elif self.file_name != TOKENIZER_NAME:
            raise TokenizerError(f"{name} is read only beside a file named {TOKENIZER_NAME}.")
        if ".." in re.split(r"[/\\]", f"{self.revision}/{self._path(name)}"):
            raise TokenizerError('A revision or a subfolder on the Hub cannot contain "..".')
        try:
            return self._read(name, on_progress)
        except (TokenizerError, Cancelled):
            raise
        except Exception as error:  # the HTTP client's errors have no common base class
            is_final = isinstance(error, errors.RevisionNotFoundError | errors.HFValidationError)
            if not is_final and not hub_errors.is_missing_file(error):
                cached = self._cached(name, self.revision)
                if cached is not None:
                    return cached
            raise TokenizerError(hub_errors.explain(error, self, name, TIMEOUT_SECONDS)) from None

    def _read(self, name: str, on_progress: OnProgress | None) -> bytes:
        from huggingface_hub import errors, get_hf_file_metadata

        about = get_hf_file_metadata(self._url(name), self._token, TIMEOUT_SECONDS)
        if not re.fullmatch("[0-9a-f]{40}", commit := about.commit_hash or ""):
            raise errors.FileMetadataError
        TOKENIZER_FILE.check(about.size or 0)
        data = self._cached(name, commit)
        if data is None:
            data = self._download(name, about.size or 0, on_progress)
        self._save(name, commit, data)
        return data

    def _download(self, name: str, size: int, on_progress: OnProgress | None) -> bytes:
        from huggingface_hub import get_session, hf_raise_for_status
        from huggingface_hub.utils import build_hf_headers, tqdm  # type: ignore[attr-defined]

        headers = build_hf_headers(token=self._token)
        is_hidden = bool(on_progress) or not (sys.stderr and sys.stderr.isatty())
        data = bytearray()
        with (
            get_session().stream(
                "GET", self._url(name), headers=headers, timeout=TIMEOUT_SECONDS
            ) as response,
            tqdm(desc=name, total=size, unit="B", unit_scale=True, disable=is_hidden) as bar,  # type: ignore[no-untyped-call]
        ):
            hf_raise_for_status(response)
            for chunk in response.iter_bytes():
                data += chunk
                TOKENIZER_FILE.check(len(data))  # in case the Hub gave no size, or a wrong one
                bar.update(len(chunk))
                if on_progress:
                    on_progress(len(data), size)
        if size and len(data) != size:
            raise EOFError
        return bytes(data)

    def _cached(self, name: str, revision: str | None) -> bytes | None:
        from huggingface_hub import try_to_load_from_cache

        if not self.anonymous:
            with suppress(OSError, ValueError):
                path = try_to_load_from_cache(self.repo_id, self._path(name), revision=revision)
                if isinstance(path, str):
                    return Path(path).read_bytes()
        return None

    def _save(self, name: str, commit: str, data: bytes) -> None:
        """Adds a file to the cache, as the library does where there are no symbolic links."""
        if self.anonymous:
            return
        folder = cache_folder() / f"models--{self.repo_id.replace('/', '--')}"
        file = folder / "snapshots" / commit / self._path(name).lstrip("/")
        ref = folder / "refs" / (self.revision or "main").lstrip("/")
        with suppress(OSError, ValueError):  # a full or read-only cache does not stop the work
            if not file.exists():
                file.parent.mkdir(parents=True, exist_ok=True)
                write_atomically(file, data)
            if self.revision != commit:
                ref.parent.mkdir(parents=True, exist_ok=True)
                write_atomically(ref, commit.encode())

    def _path(self, name: str) -> str:
        return f"{self.subfolder}/{name}" if self.subfolder else name

    def _url(self, name: str) -> str:
        from huggingface_hub import hf_hub_url

        return hf_hub_url(self.repo_id, self._path(name), revision=self.revision)

    @property
    def _token(self) -> bool | None:
        return False if self.anonymous else None


def cache_folder() -> Path:
    from huggingface_hub import constants

    return Path(constants.HF_HUB_CACHE)
