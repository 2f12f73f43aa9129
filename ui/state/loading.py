"""Loads the tokenizer that the visitor asked for. If that fails, the last good one stays."""

from __future__ import annotations

import hashlib
from collections.abc import Callable
from pathlib import Path
from threading import Condition

from cachetools import LRUCache, cached

from tokenloupe.engine import TokenizerError
from tokenloupe.engine.folder.hub import OnHub
from tokenloupe.engine.folder.model_folder import Candidate
from tokenloupe.engine.folder.sources import OnDisk, Origin, locate, short_name
from tokenloupe.engine.limits import OUT_OF_MEMORY
from tokenloupe.ui import launch
from tokenloupe.ui.state.downloads import Download
from tokenloupe.ui.state.edits import Edit, Edits
from tokenloupe.ui.state.opened_file import Failure, Loaded, Source
from tokenloupe.ui.state.samples import SAMPLES, START_TEXT, offered
from tokenloupe.ui.state.session import Session

# Counted in the files' bytes. A loaded tokenizer takes about ten times as many.
CACHE_BYTES = 64 * 2**20
LEAST_CACHED_BYTES = 2 * 2**20  # a small file's patterns can take as much as a large one's tables


def load_first(workspace: Session) -> None:
    """The first screen is a worked example, never an empty form."""
    workspace.sample = next(iter(SAMPLES))
    load(workspace, "Sample")
    if launch.settings.first:
        workspace.text.replace(START_TEXT)
        load_named(workspace, launch.settings.first)


def load_named(workspace: Session, named: launch.Named) -> None:
    file, tokenizer = named
    origin, edits = locate(file), Edits.none(Candidate.of(tokenizer))
    if launch.settings.is_local and isinstance(origin, OnHub):
        workspace.source, workspace.hub_id = "Hub", file
        workspace.loaded, workspace.sample = Loaded(file, "Hub", origin, edits), None
    elif launch.settings.is_local and not Path(file).is_fifo():
        workspace.source, workspace.path = "Path", file
        load(workspace, "Path")
    else:  # neither where the file is nor what lies beside it is a visitor's business
        workspace.loaded, workspace.sample = Loaded(short_name(file), None, None, edits), None


def load(workspace: Session, source: Source) -> None:
    if source == "Sample" and workspace.sample:
        sample = offered()[workspace.sample]
        if sample.tokenizer:
            edits = Edits.none(Candidate.of(sample.tokenizer))
            workspace.open(Loaded(sample.title, source, None, edits))
        else:
            _open(workspace, sample.title, source, sample.path.read_bytes)
        workspace.use_example(sample)
    elif source == "Upload" and (upload := workspace.upload):
        _open(workspace, upload.name, source, lambda: upload.data)
    elif source == "Hub" and (hub_id := (workspace.hub_id or "").strip()):
        on_hub = OnHub(hub_id, anonymous=not launch.settings.is_local)
        _open(workspace, hub_id, source, _download(workspace, on_hub).result, on_hub)
        workspace.download = None
    elif source == "Paste":
        pasted = workspace.pasted.encode(errors="surrogatepass")
        _open(workspace, "Pasted JSON", source, lambda: pasted)
    elif source == "Path" and launch.settings.is_local and (path := _unquoted(workspace.path)):
        on_disk = OnDisk(path)
        _open(workspace, short_name(path), source, on_disk.read, on_disk)


def _download(workspace: Session, origin: OnHub) -> Download:
    """The one that an interrupted run began, or else a new one."""
    if workspace.download and workspace.download.origin != origin:
        workspace.download.cancel()
        workspace.download = None
    workspace.download = workspace.download or Download(origin)
    return workspace.download


def _unquoted(path: str) -> str:
    """File managers and terminals put quotes round a path that is copied."""
    path = path.strip()
    return path[1:-1] if len(path) > 1 and path[0] == path[-1] in "\"'" else path


def bundled(name: str, edit: Edit | None = None) -> Loaded:
    sample = SAMPLES[name]
    edits = Edits.none(_parse(sample.path.read_bytes())[0])
    return Loaded(sample.title, "Sample", None, edits.with_edit(edit) if edit else edits)


def _open(
    workspace: Session,
    name: str,
    source: Source,
    read: Callable[[], bytes],
    origin: Origin | None = None,
) -> None:
    try:
        data = read()
        candidate, _ = _parse(data)
    except _RefusedError as refused:
        workspace.open(Failure(name, source, origin, Edits.none(refused.candidate), data))
    except TokenizerError as error:
        workspace.open(Failure(name, source, origin, _unread(error)))
    except MemoryError:
        workspace.open(Failure(name, source, origin, _unread(TokenizerError(OUT_OF_MEMORY))))
    else:
        workspace.open(Loaded(name, source, origin, Edits.none(candidate)))
        if source != "Sample":
            workspace.sample = None


def _unread(error: TokenizerError) -> Edits:
    return Edits.none(Candidate(None, None, error.problems, ()))


class _RefusedError(Exception):
    """Keeps a failure out of the cache: it may have been for want of memory or time."""

    def __init__(self, candidate: Candidate) -> None:
        self.candidate = candidate


# Only a visitor who has the very same bytes gets a cached tokenizer, or waits for it to load.
@cached(
    LRUCache[bytes, tuple[Candidate, int]](CACHE_BYTES, getsizeof=lambda entry: entry[1]),
    key=lambda data: hashlib.sha256(data).digest(),
    condition=Condition(),
)
def _parse(data: bytes) -> tuple[Candidate, int]:
    candidate = Candidate.of(data)
    if candidate.tokenizer is None:
        raise _RefusedError(candidate)
    return candidate, max(len(data), LEAST_CACHED_BYTES)
