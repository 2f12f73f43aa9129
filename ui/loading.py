"""Loads the tokenizer that the visitor asked for. If that fails, the last good one stays."""

from __future__ import annotations

import hashlib
from collections.abc import Callable
from pathlib import Path
from threading import Condition

from cachetools import LRUCache, cached

from tokenloupe.engine import Tokenizer, TokenizerError
from tokenloupe.engine.config.hub import OnHub
from tokenloupe.engine.config.sources import OnDisk, Origin, locate
from tokenloupe.engine.limits import OUT_OF_MEMORY
from tokenloupe.ui import launch
from tokenloupe.ui.downloads import Download
from tokenloupe.ui.samples import SAMPLES
from tokenloupe.ui.workspace import Failure, Loaded, Source, Workspace

START_TEXT = "Hello, world! Tokenizers aren't always 100% obvious: naïve café 😀"

# Counted in the files' bytes. A loaded tokenizer takes about ten times as many.
CACHE_BYTES = 64 * 2**20
LEAST_CACHED_BYTES = 2 * 2**20  # a small file's patterns can take as much as a large one's tables


def load_first(workspace: Workspace) -> None:
    """The first screen is a worked example, never an empty form."""
    workspace.sample = next(iter(SAMPLES))
    load(workspace, "Sample")
    file, tokenizer = launch.settings.file, launch.settings.tokenizer
    if file is None or tokenizer is None:
        return
    workspace.text.replace(START_TEXT)
    origin = locate(file)
    if launch.settings.is_local and isinstance(origin, OnHub):
        workspace.source, workspace.hub_id = "Hub", file
        workspace.loaded, workspace.sample = Loaded(file, "Hub", tokenizer, origin), None
    elif launch.settings.is_local and not Path(file).is_fifo():
        workspace.source, workspace.path = "Path", file
        load(workspace, "Path")
    else:  # neither where the file is nor what lies beside it is a visitor's business
        workspace.loaded, workspace.sample = Loaded(_short_name(file), None, tokenizer, None), None


def load(workspace: Workspace, source: Source) -> None:
    if source == "Sample" and workspace.sample:
        sample = SAMPLES[workspace.sample]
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
        _open(workspace, _short_name(path), source, on_disk.read, on_disk)


def _download(workspace: Workspace, origin: OnHub) -> Download:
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


def _short_name(path: str) -> str:
    return Path(path).name or path


def _open(
    workspace: Workspace,
    name: str,
    source: Source,
    read: Callable[[], bytes],
    origin: Origin | None = None,
) -> None:
    data = None
    try:
        data = read()
        tokenizer, _ = _parse(data)
    except TokenizerError as error:
        # A copy, for the original's traceback and context hold all that was parsed.
        workspace.failure = Failure(name, source, TokenizerError.of(error.problems), origin, data)
    except MemoryError:
        workspace.failure = Failure(name, source, TokenizerError(OUT_OF_MEMORY), origin, None)
    else:
        workspace.loaded, workspace.failure = Loaded(name, source, tokenizer, origin), None
        if source != "Sample":
            workspace.sample = None


# Only a visitor who has the very same bytes gets a cached tokenizer, or waits for it to load.
@cached(
    LRUCache[bytes, tuple[Tokenizer, int]](CACHE_BYTES, getsizeof=lambda entry: entry[1]),
    key=lambda data: hashlib.sha256(data).digest(),
    condition=Condition(),
)
def _parse(data: bytes) -> tuple[Tokenizer, int]:
    return Tokenizer.from_bytes(data), max(len(data), LEAST_CACHED_BYTES)
