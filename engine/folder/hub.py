"""Downloads from the Hugging Face Hub.

`hf_hub_download` retries for minutes and cannot be stopped, so each request is made here, once,
with that library's client, login and cache folder. The library is imported late: it takes longer
than the whole engine, and few runs need it.
"""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import partial
from urllib.parse import quote

from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.folder import hub_errors
from tokenloupe.engine.folder.file_names import (
    OTHER_NAMES,
    TOKENIZER_NAME,
    is_standalone,
    size_limit,
)
from tokenloupe.engine.folder.file_set import Files, MissingFileError
from tokenloupe.engine.folder.hub_cache import HubCache
from tokenloupe.engine.folder.hub_urls import SITE, is_hub_url, parse_url
from tokenloupe.engine.formats.gguf_header import read_header
from tokenloupe.engine.text.visible_text import quoted

# The bytes so far and in all, each 0 if not known. Raising `Cancelled` stops the transfer.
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
            return self._recover(name, error, self.revision)

    def read_others(self, on_progress: OnProgress | None = None) -> Files:
        """Reads the files beside the tokenizer: one request to list them, and one for each."""
        if self.file_name != TOKENIZER_NAME:
            return Files(repo_id=self.repo_id)
        names: Collection[str] = OTHER_NAMES
        commit = outage = None
        try:
            commit, names = self._listing()
        except Exception as error:
            # A mirror may serve files and no listing. Then each name is tried.
            outage = error if hub_errors.is_outage(error) else None

        def check_cancelled(*_: int) -> None:
            if on_progress:
                on_progress(0, 0)

        def read(name: str) -> bytes:
            if outage:
                return self._recover(name, outage, self.revision)
            check_cancelled()
            try:
                return self._read(name, check_cancelled, commit)
            except (TokenizerError, Cancelled):
                raise
            except Exception as error:
                return self._recover(name, error, commit or self.revision)

        files = Files.gather(names, read)
        if commit:
            self._cache.mark_absent(commit, [self._path(n) for n in OTHER_NAMES if n not in names])
        return replace(files, repo_id=self.repo_id, is_listed=commit is not None)

    def read_standalone(self, on_progress: OnProgress | None = None) -> Files:
        """Reads the repository's first GGUF or other such file, if it has one."""
        try:
            names = sorted(filter(is_standalone, self._listing()[1]))
        except Exception:  # a mirror may serve no listing
            names = []
        return Files(
            {n: replace(self, file_name=n).read(on_progress=on_progress) for n in names[:1]}
        )

    def _listing(self) -> tuple[str, set[str]]:
        """Returns the commit, and the names of the files in the subfolder."""
        from huggingface_hub import HfApi

        info = HfApi().model_info(
            self.repo_id, revision=self.revision, timeout=TIMEOUT_SECONDS, token=self._token
        )
        paths, prefix = [each.rfilename for each in info.siblings or ()], self._path("")
        if not paths:
            raise ValueError
        return _checked(info.sha), {p.removeprefix(prefix) for p in paths if p.startswith(prefix)}

    def _recover(self, name: str, error: Exception, revision: str | None) -> bytes:
        """After a failed request, returns the cached file, or raises the reason."""
        from huggingface_hub import errors

        message = hub_errors.explain(error, self, name, TIMEOUT_SECONDS)
        if hub_errors.is_missing_file(error):
            raise MissingFileError(message) from None
        if not isinstance(error, errors.RevisionNotFoundError | errors.HFValidationError):
            if (data := self._cache.read(self._path(name), revision)) is not None:
                return data
            if name != self.file_name and self._cache.is_absent(self._path(name), revision):
                raise MissingFileError(message) from None
        raise TokenizerError(message) from None

    def _read(self, name: str, on_progress: OnProgress | None, commit: str | None = None) -> bytes:
        from huggingface_hub import get_hf_file_metadata

        size = 0
        if commit is None:
            about = get_hf_file_metadata(self._url(name), self._token, TIMEOUT_SECONDS)
            commit, size = _checked(about.commit_hash), about.size or 0
            if name.endswith(".gguf"):  # a part of a file must not go into the cache
                return read_header(partial(self._read_range, name, on_progress), size, name)
            size_limit(name).check(size)
        data = self._cache.read(self._path(name), commit)
        if data is None:
            data = self._download(name, size, on_progress)
        size_limit(name).check(len(data))
        self._cache.save(self._path(name), self.revision, commit, data)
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
                size_limit(name).check(len(data))  # in case the Hub gave no size, or a wrong one
                bar.update(len(chunk))
                if on_progress:
                    on_progress(len(data), size)
        if size and len(data) != size:
            raise EOFError
        return bytes(data)

    def _read_range(
        self, name: str, on_progress: OnProgress | None, start: int, length: int
    ) -> bytes:
        from huggingface_hub import get_session, hf_raise_for_status
        from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

        headers = build_hf_headers(token=self._token)
        headers |= {"Range": f"bytes={start}-{start + length - 1}", "Accept-Encoding": "identity"}
        data, url = bytearray(), self._url(name)
        with get_session().stream("GET", url, headers=headers, timeout=TIMEOUT_SECONDS) as response:
            hf_raise_for_status(response)
            skipped = 0 if response.status_code == 206 else start  # a mirror may send it all
            for chunk in response.iter_bytes():
                data += chunk
                if on_progress:
                    on_progress(start - skipped + len(data), 0)
                if len(data) >= skipped + length:
                    return bytes(data[skipped : skipped + length])
        raise EOFError

    def _path(self, name: str) -> str:
        return f"{self.subfolder}/{name}" if self.subfolder else name

    def _url(self, name: str) -> str:
        from huggingface_hub import hf_hub_url

        return hf_hub_url(self.repo_id, self._path(name), revision=self.revision)

    @property
    def _cache(self) -> HubCache:
        return HubCache(self.repo_id, is_enabled=not self.anonymous)

    @property
    def _token(self) -> bool | None:
        return False if self.anonymous else None


def _checked(commit: str | None) -> str:
    from huggingface_hub import errors

    if commit is None or not re.fullmatch("[0-9a-f]{40}", commit):
        raise errors.FileMetadataError
    return commit
