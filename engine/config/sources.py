"""Where a tokenizer.json comes from: a path, a model folder, or the Hugging Face Hub."""

from __future__ import annotations

import errno
import os
import re
from os import PathLike
from pathlib import Path

from tokenloupe.engine.config.parsing import check_file_size
from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.text.visible import quoted

FILE_NAME = "tokenizer.json"


def read_path(path: str | PathLike[str]) -> bytes:
    name = quoted(str(path), 200)
    try:
        file = Path(path).expanduser()
        if file.is_dir():
            file /= FILE_NAME
            if not file.exists():
                raise TokenizerError(f"The folder {name} holds no {FILE_NAME}.")
        check_file_size(file.stat().st_size)
        return file.read_bytes()
    except FileNotFoundError:
        raise TokenizerError(f"There is no file {name}. Check the path.") from None
    except OSError as error:
        raise TokenizerError(f"{name} cannot be read: {error.strerror}.") from None


def download(repo_id: str, revision: str | None = None, subfolder: str | None = None) -> bytes:
    # Imported here because it takes longer than the whole engine, and most runs never need it.
    from huggingface_hub import hf_hub_download

    try:
        path = hf_hub_download(repo_id, FILE_NAME, revision=revision, subfolder=subfolder)
    except Exception as error:  # its HTTP client's errors have no stable base class
        raise TokenizerError(_hub_message(error, quoted(repo_id, 100), revision)) from None
    return read_path(path)


def _hub_message(error: BaseException, name: str, revision: str | None) -> str:
    from huggingface_hub import errors

    # For most refusals it says "not in the cache", with the Hub's own answer as the cause.
    if isinstance(error, errors.LocalEntryNotFoundError) and error.__cause__:
        error = error.__cause__
    match error:
        case errors.HFValidationError():
            return f"{name} is not a Hub id. One looks like openai-community/gpt2."
        case errors.GatedRepoError():
            return f"{name} is gated. Accept its terms on the Hub, then run: hf auth login"
        case errors.RepositoryNotFoundError():
            return f"The Hub has no repository {name}, or it is private. Check the spelling."
        case errors.RevisionNotFoundError():
            return f"{name} has no branch, tag or commit {quoted(revision or '')}."
        case errors.RemoteEntryNotFoundError():
            return f"{name} has no {FILE_NAME}. It may have only an older format of tokenizer."
        case errors.HfHubHTTPError():
            status = error.response.status_code
            advice = f"Check the spelling, and that it has a {FILE_NAME}."
            advice = "Try again later." if status == 429 or status >= 500 else advice
            return f"The Hub answered with status {status} for {name}. {advice}"
        case OSError(errno=errno.ENOSPC | errno.EACCES | errno.EROFS):
            return f"{name} cannot be saved in the Hub's cache folder: {error.strerror}."
    return f"The Hub cannot be reached, and {name} is not in the cache. Are you offline?"


def read_any(name: str) -> bytes:
    """For the command line: a path, or else a Hub id. What looks like a file is never sent out."""
    path = Path(name)
    looks_like_hub_id = re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)?", name, re.ASCII)
    looks_like_file = path.suffix.lower() in (".json", ".txt") or os.path.lexists(path)
    return download(name) if looks_like_hub_id and not looks_like_file else read_path(name)
