"""Downloads from the Hugging Face Hub, and says why if that fails.

`huggingface_hub` is imported late: it takes longer than the whole engine, and few runs need it.
"""

import errno
import sys
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.folder.file_names import TOKENIZER_NAME
from tokenloupe.engine.limits import TOKENIZER_FILE
from tokenloupe.engine.text.visible_text import quoted

OnProgress = Callable[[int, int], None]  # the bytes so far, and in all (0 if that is not known)


@dataclass(frozen=True)
class OnHub:
    repo_id: str
    revision: str | None = None
    subfolder: str | None = None
    # For a visitor: with neither this machine's login nor its cache, which holds what that opened.
    anonymous: bool = False

    def read(self, file_name: str = TOKENIZER_NAME, on_progress: OnProgress | None = None) -> bytes:
        """Without `on_progress`, a bar is drawn on standard error if that is a terminal."""
        from huggingface_hub import hf_hub_download

        try:
            with TemporaryDirectory() if self.anonymous else nullcontext() as cache:
                fetch: Callable[..., Any] = partial(
                    hf_hub_download,
                    self.repo_id,
                    file_name,
                    revision=self.revision,
                    subfolder=self.subfolder,
                    cache_dir=cache,
                    token=False if self.anonymous else None,
                )
                size = fetch(dry_run=True).file_size or 0
                TOKENIZER_FILE.check(size)
                return Path(fetch(tqdm_class=_bar(size, on_progress))).read_bytes()
        except TokenizerError:
            raise
        except Exception as error:  # its HTTP client's errors have no stable base class
            raise TokenizerError(self._explain(error, file_name)) from None

    def _explain(self, error: BaseException, file_name: str) -> str:
        """Never in the error's own words, which hold this machine's paths and addresses."""
        from huggingface_hub import errors

        name = quoted(self.repo_id, 100)
        # For most refusals it says "not in the cache", with the Hub's own answer as the cause.
        was_sought = isinstance(error, errors.LocalEntryNotFoundError)
        match error := (was_sought and error.__cause__) or error:
            case errors.HFValidationError():
                return f"{name} is not a Hub id. One looks like openai-community/gpt2."
            case errors.GatedRepoError() if self.anonymous:
                return (
                    f"{name} is gated, and this server opens only public repositories. Download "
                    f"its {file_name} yourself, and upload it."
                )
            case errors.GatedRepoError():
                return f"{name} is gated. Accept its terms on the Hub, then run: hf auth login"
            case errors.HfHubHTTPError() if not self.anonymous and _is_bad_login(error):
                return "The Hub refused your login. It may have expired, so run: hf auth login"
            # The Hub hides whether a private repository exists, and answers 401 for both.
            case errors.HfHubHTTPError() if (
                isinstance(error, errors.RepositoryNotFoundError)
                or error.response.status_code == 401
            ):
                return f"The Hub has no repository {name}, or it is private. Check the spelling."
            case errors.DisabledRepoError():
                return f"{name} has been disabled on the Hub. Look for another copy of the model."
            case errors.RevisionNotFoundError():
                return f"{name} has no branch, tag or commit {quoted(self.revision or '')}."
            case errors.RemoteEntryNotFoundError():
                older = " It may have only an older format of tokenizer."
                return f"{name} has no {file_name}.{older * (file_name == TOKENIZER_NAME)}"
            case errors.HfHubHTTPError():
                status = error.response.status_code
                advice = f"Check the spelling, and that it has a {file_name}."
                advice = "Try again later." if status == 429 or status >= 500 else advice
                return f"The Hub answered with status {status} for {name}. {advice}"
            case errors.FileMetadataError():
                return f"The answer for {name} did not come from the Hub. Is a proxy in the way?"
            case OSError(errno=errno.ENOSPC | errno.EDQUOT | errno.EACCES | errno.EROFS):
                return f"{name} cannot be saved in the Hub's cache folder: {error.strerror}."
        if not was_sought:
            return f"The download of {name} broke off. Try again."
        if self.anonymous:
            return f"This server cannot reach the Hub. Upload the {file_name} of {name} instead."
        return f"The Hub cannot be reached, and {name} is not in the cache. Are you offline?"


def _is_bad_login(error: Exception) -> bool:
    return "Invalid credentials in Authorization header" in str(error)


def _bar(size: int, on_progress: OnProgress | None) -> type:
    from huggingface_hub import constants
    from huggingface_hub.utils.tqdm import tqdm

    if on_progress or (sys.stderr and sys.stderr.isatty()):
        constants.DOWNLOAD_CHUNK_SIZE = 2**18  # by default most tokenizers come in a single step

    class Bar(tqdm):
        received = 0  # tqdm's own count stands still when it is not drawn

        def __init__(self, **options: Any) -> None:
            hidden = {"disable": True} if on_progress else {}
            super().__init__(**options | hidden)  # type: ignore[no-untyped-call]
            self.update(0)

        def update(self, n: float | None = 1) -> None:
            self.received += int(n or 0)
            TOKENIZER_FILE.check(self.received)  # in case the Hub gave no size, or a wrong one
            if on_progress:
                on_progress(self.received, size)
            super().update(n)

    return Bar
