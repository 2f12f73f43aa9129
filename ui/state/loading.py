"""Opens the tokenizers that a visitor asks for. If one fails, the last good one stays."""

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
    TRANSFORMERS_PREFIX,
    Files,
    OnDisk,
    OnHub,
    locate,
    read_files,
    short_name,
)
from tokenloupe.engine.limits import OUT_OF_MEMORY
from tokenloupe.engine.wording import count
from tokenloupe.ui import launch
from tokenloupe.ui.state.edits import Edit, Edits
from tokenloupe.ui.state.opened_file import OpenedFile, OpenRequest, Origin, SourceKind
from tokenloupe.ui.state.samples import offered
from tokenloupe.ui.state.session import Session
from tokenloupe.ui.state.slot import TokenizerSlot

# Counted in the files' bytes. A loaded tokenizer takes about ten times as many.
CACHE_BYTES = 64 * 2**20
MIN_CACHED_BYTES = 2 * 2**20  # a small file's patterns can take as much as a large one's tables


def request_named(slot: TokenizerSlot, named: launch.Named) -> None:
    """Asks for a file of the command line. A local app reads it again."""
    if launch.settings.is_local and not Path(named.name).is_fifo():
        kind = (
            SourceKind.HUB if isinstance(locate(bare_name(named.name)), OnHub) else SourceKind.PATH
        )
        slot.request(OpenRequest(Origin(kind, named.name)))
    else:  # as a sample, so that a visitor sees neither its path nor the files beside it
        name = next(n for n, it in offered().items() if it.tokenizer is named.folder.tokenizer)
        slot.request(OpenRequest(Origin(SourceKind.SAMPLE, name)))


def open_request(
    session: Session, slot: TokenizerSlot, request: OpenRequest, read: Callable[[], Files] | None
) -> None:
    """Opens a file and makes its edits. `read` gives the files of a finished download."""
    origin, edits = request.origin, request.edits
    original = _folder(read) if read else _open(origin)
    if origin.name.startswith(TRANSFORMERS_PREFIX) and origin.kind != SourceKind.UPLOAD:
        original = _through_transformers(original)
    file = OpenedFile(_display_name(origin), origin, Edits.none(original), request.editor)
    file = file.with_config(file.editor.uploaded_config)
    digest = hashlib.sha256(original.files.contents.get(TOKENIZER_NAME, b"")).hexdigest()
    has_changed = file.editor.original_sha256 not in ("", digest)
    file.editor.original_sha256 = digest
    session.open(slot, file)
    if request.is_picked:
        if origin.kind == SourceKind.SAMPLE and slot is session.main:
            session.use_sample_text(offered()[origin.name])
    elif not file.was_read:
        session.report(f"{file.name} could not be opened. {file.error}", edits)
    elif edits and has_changed:  # they name entries by position, and may be in the file already
        session.report(f"{file.name} has changed, so your edits were not made again.", edits)
    elif edits:
        try:
            slot.update(file.with_edits(file.edits.with_edits(*edits)))
        except TokenizerError as error:
            message = f"The {count(len(edits), 'edit')} to {file.name} could not be made. {error}"
            session.report(message, edits)


def open_sample(name: str, *edits: Edit) -> OpenedFile:
    origin = Origin(SourceKind.SAMPLE, name)
    none = Edits.none(_open(origin))
    return OpenedFile(_display_name(origin), origin, none.with_edits(*edits) if edits else none)


def bare_name(name: str) -> str:
    return name.removeprefix(TRANSFORMERS_PREFIX)


def _through_transformers(folder: ModelFolder) -> ModelFolder:
    try:
        is_asked = folder.files.contents and not (folder.loaded and folder.loaded.loaded_by)
        return folder.through_transformers() if is_asked else folder
    except TokenizerError as error:
        return ModelFolder(problems=error.problems)


def _display_name(origin: Origin) -> str:
    if origin.kind == SourceKind.SAMPLE and origin.name in offered():
        return offered()[origin.name].title
    if origin.kind != SourceKind.PATH:
        return origin.name
    path = bare_name(origin.name)
    return origin.name.removesuffix(path) + short_name(path)


def _open(origin: Origin) -> ModelFolder:
    sample = offered().get(origin.name) if origin.kind == SourceKind.SAMPLE else None
    if sample and sample.tokenizer:
        return ModelFolder.open(sample.tokenizer)
    if sample and sample.path.name == TOKENIZER_NAME:
        return _folder(partial(read_files, OnDisk(sample.path)))
    if sample:
        return _folder(partial(Files, {TOKENIZER_NAME: sample.path.read_bytes()}))
    if origin.files:
        return _folder(partial(Files.from_uploads, origin.files))
    if origin.kind == SourceKind.PATH and launch.settings.is_local:
        return _folder(partial(read_files, OnDisk(bare_name(origin.name))))
    return ModelFolder(problems=[Problem("", "This server does not offer it.")])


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
    return *digests, *files.unread.items(), files.repo_id, files.is_listed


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
