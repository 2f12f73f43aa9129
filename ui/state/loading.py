"""Opens the tokenizers that a visitor asks for. If one fails, the last good one stays."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from tokenloupe.engine import ModelFolder, Tokenizer, TokenizerError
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
from tokenloupe.engine.jobs import Recipe
from tokenloupe.engine.limits import OUT_OF_MEMORY
from tokenloupe.engine.wording import count
from tokenloupe.ui import launch
from tokenloupe.ui.state import folder_cache, memory, recipes
from tokenloupe.ui.state.edits import Edit, Edits
from tokenloupe.ui.state.opened_file import OpenedFile, OpenRequest, Origin, SourceKind
from tokenloupe.ui.state.samples import offered
from tokenloupe.ui.state.session import Session
from tokenloupe.ui.state.slot import TokenizerSlot

Admit = Callable[[Files, bool], None]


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
    admit = partial(memory.admit, session, slot)
    original = _folder(read, admit) if read else _open(origin, admit)
    if origin.name.startswith(TRANSFORMERS_PREFIX) and origin.kind != SourceKind.UPLOAD:
        original = _through_transformers(original)
    file = OpenedFile(_display_name(origin), origin, Edits.none(original), request.editor)
    file = file.with_config(file.editor.uploaded_config)
    digest = folder_cache.tokenizer_sha256(original)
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
    none = Edits.none(_open(origin, lambda *_: None))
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


def _open(origin: Origin, admit: Admit) -> ModelFolder:
    sample = offered().get(origin.name) if origin.kind == SourceKind.SAMPLE else None
    if sample and sample.tokenizer:
        return _open_hosts(sample.tokenizer)
    if sample and sample.path.name == TOKENIZER_NAME:
        return _folder(partial(read_files, OnDisk(sample.path)), admit)
    if sample:
        return _folder(partial(Files, {TOKENIZER_NAME: sample.path.read_bytes()}), admit)
    if origin.files:
        return _folder(partial(Files.from_uploads, origin.files), admit)
    if origin.kind == SourceKind.PATH and launch.settings.is_local:
        return _folder(partial(read_files, OnDisk(bare_name(origin.name))), admit)
    return ModelFolder(problems=[Problem("", "This server does not offer it.")])


def _open_hosts(tokenizer: Tokenizer) -> ModelFolder:
    """Opens a tokenizer of the command line, without the files beside it."""
    whole = next(it.folder for it in launch.settings.samples if it.folder.loaded is tokenizer)
    if not whole.built_by:
        recipes.record(whole, ModelFolder.open, whole.files)
    alone = Recipe(getattr, whole, "tokenizer")
    return recipes.record(ModelFolder.open(tokenizer), ModelFolder.open, alone)


def _folder(read: Callable[[], Files], admit: Admit) -> ModelFolder:
    try:
        return folder_cache.open_files(read(), admit)
    except TokenizerError as error:
        return ModelFolder(problems=error.problems)
    except MemoryError:
        return ModelFolder(problems=[Problem("", OUT_OF_MEMORY)])
