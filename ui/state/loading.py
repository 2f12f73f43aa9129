"""Opens the tokenizer that the visitor picked. If that fails, the last good one stays."""

import hashlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from threading import Condition

from cachetools import LRUCache, cached

from tokenloupe.engine import ModelFolder, TokenizerError
from tokenloupe.engine.errors import Problem
from tokenloupe.engine.folder import (
    TOKENIZER_NAME,
    Files,
    OnDisk,
    OnHub,
    Source,
    locate,
    read_files,
    short_name,
)
from tokenloupe.engine.limits import OUT_OF_MEMORY
from tokenloupe.ui import launch
from tokenloupe.ui.state.downloads import Download
from tokenloupe.ui.state.edits import Edit, Edits
from tokenloupe.ui.state.opened_file import OpenedFile, SourceKind
from tokenloupe.ui.state.samples import SAMPLES, START_TEXT, Sample, offered
from tokenloupe.ui.state.session import Session
from tokenloupe.ui.state.slot import TokenizerSlot

# Counted in the files' bytes. A loaded tokenizer takes about ten times as many.
CACHE_BYTES = 64 * 2**20
MIN_CACHED_BYTES = 2 * 2**20  # a small file's patterns can take as much as a large one's tables


def load_first(session: Session) -> None:
    """Opens the first sample, and then the command line's file if there is one."""
    session.main.sample = next(iter(SAMPLES))
    load(session, session.main, SourceKind.SAMPLE)
    if launch.settings.first:
        session.inputs.text.replace(START_TEXT)
        load_named(session, session.main, launch.settings.first)


def load_named(session: Session, slot: TokenizerSlot, named: launch.Named) -> None:
    """Opens a file of the command line. A local app reads a path again."""
    name, folder = named
    if not launch.settings.is_local or Path(name).is_fifo():
        alone = Edits.none(ModelFolder.open(folder.tokenizer))  # no path, and no other files
        session.open(slot, OpenedFile(short_name(name), None, alone))
    elif isinstance(source := locate(name), OnHub):
        slot.kind, slot.hub_id = SourceKind.HUB, name
        session.open(slot, OpenedFile(name, slot.kind, Edits.none(folder), source))
    else:
        slot.kind, slot.path = SourceKind.PATH, name
        load(session, slot, slot.kind)


def load(session: Session, slot: TokenizerSlot, kind: SourceKind) -> None:
    """Opens what the slot's picker holds for this kind of source."""

    def open_(name: str, read: Callable[[], Files], source: Source | None = None) -> None:
        session.open(slot, OpenedFile(name, kind, Edits.none(_folder(read)), source))

    if kind == SourceKind.SAMPLE and slot.sample:
        sample = offered()[slot.sample]
        session.open(slot, open_sample(sample))
        if slot is session.main:
            session.use_sample_text(sample)
    elif kind == SourceKind.UPLOAD and slot.upload:
        open_(slot.upload.name, partial(Files, {TOKENIZER_NAME: slot.upload.data}))
    elif kind == SourceKind.PASTE:
        pasted = slot.pasted.encode(errors="surrogatepass")
        open_("Pasted JSON", partial(Files, {TOKENIZER_NAME: pasted}))
    elif kind == SourceKind.HUB and (hub_id := (slot.hub_id or "").strip()):
        on_hub = OnHub(hub_id, anonymous=not launch.settings.is_local)
        open_(hub_id, _download(slot, on_hub).result, on_hub)
        slot.download = None
    elif kind == SourceKind.PATH and launch.settings.is_local and (path := _unquoted(slot.path)):
        open_(short_name(path), partial(read_files, OnDisk(path)), OnDisk(path))


def open_sample(sample: Sample, edit: Edit | None = None) -> OpenedFile:
    if sample.tokenizer:
        edits = Edits.none(ModelFolder.open(sample.tokenizer))
    else:
        edits = Edits.none(_folder(partial(Files, {TOKENIZER_NAME: sample.path.read_bytes()})))
    return OpenedFile(sample.title, SourceKind.SAMPLE, edits.with_edits(edit) if edit else edits)


def _download(slot: TokenizerSlot, source: OnHub) -> Download:
    """Returns the download that an interrupted run began, or starts one."""
    if slot.download and slot.download.source != source:
        slot.download.cancel()
        slot.download = None
    slot.download = slot.download or Download(source)
    return slot.download


def _unquoted(path: str) -> str:
    """Strips the quotes that file managers and terminals put round a copied path."""
    path = path.strip()
    return path[1:-1] if len(path) > 1 and path[0] == path[-1] in "\"'" else path


def _folder(read: Callable[[], Files]) -> ModelFolder:
    try:
        files = read()
        folder, _ = _open_shared(files)
    except TokenizerError as error:
        return ModelFolder(problems=error.problems)
    except MemoryError:
        return ModelFolder(problems=[Problem("", OUT_OF_MEMORY)])
    return folder


def _digest(files: Files) -> object:
    digests = [(name, hashlib.sha256(data).digest()) for name, data in files.contents.items()]
    return *digests, *files.unread.items()


# Only a visitor who has the very same bytes gets a cached tokenizer, or waits for it to load.
@cached(
    LRUCache[object, tuple[ModelFolder, int]](CACHE_BYTES, getsizeof=lambda entry: entry[1]),
    key=_digest,
    condition=Condition(),
)
def _open_shared(files: Files) -> tuple[ModelFolder, int]:
    """Returns the folder and its weight in the cache.

    A failure is made too heavy to be cached, as it may have been for want of memory or time.
    """
    folder = ModelFolder.open(files)
    return folder, max(files.size, MIN_CACHED_BYTES) if folder.loaded else CACHE_BYTES + 1
