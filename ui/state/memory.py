"""Bounds the memory of a hosted app: each visitor's, and their sum.

Half of the total is for the tokenizers in the server, and half for the worker processes.
"""

from contextlib import AbstractContextManager, nullcontext

from tokenloupe.engine import TokenizerError
from tokenloupe.engine.folder import Files
from tokenloupe.engine.limits import SERVER_IS_FULL, WORKERS, lowered_growth
from tokenloupe.ui import launch
from tokenloupe.ui.state import visitors
from tokenloupe.ui.state.session import Session
from tokenloupe.ui.state.slot import TokenizerSlot

VISITOR_FILE_BYTES = 100 * 2**20  # of the tokenizers that one visitor has open
LOADED_BYTES_PER_FILE_BYTE = 10
WORKER_BYTES = 2 * 2**30
WORKER_NICENESS = 5
MAX_GROWTH = 1_000_000  # characters or tokens, in the server's own process


def limit_workers() -> None:
    if not launch.settings.is_local:
        WORKERS.bytes_in_all = launch.settings.memory_bytes // 2
        WORKERS.bytes_each = min(WORKER_BYTES, launch.settings.memory_bytes // 2)
        WORKERS.niceness = WORKER_NICENESS


def growth_limit() -> AbstractContextManager[None]:
    return nullcontext() if launch.settings.is_local else lowered_growth(MAX_GROWTH)


def admit(session: Session, slot: TokenizerSlot, files: Files, is_loaded: bool) -> None:
    """Refuses files that would take this visitor, or all of them, past their share."""
    if launch.settings.is_local:
        return
    if (size := _open_bytes([session], slot) + files.size) > VISITOR_FILE_BYTES:
        raise TokenizerError.own_limit(
            f"With this one, your open tokenizers would have {size / 2**20:,.0f} MB of files, and "
            f"this server allows each visitor {VISITOR_FILE_BYTES // 2**20} MB. Start afresh to "
            "close the others, or run Tokenloupe on your own machine."
        )
    in_all = _open_bytes([session, *visitors.sessions()], slot) + files.size
    if not is_loaded and in_all * LOADED_BYTES_PER_FILE_BYTE > launch.settings.memory_bytes // 2:
        raise TokenizerError.own_limit(SERVER_IS_FULL)


def _open_bytes(sessions: list[Session], replaced: TokenizerSlot) -> int:
    """Returns the size of the open files. Those that several slots share count once."""
    sizes = {}
    for slot in (slot for session in sessions for slot in session.tokenizers):
        shown = (slot.loaded, slot.failed)
        staying = [each for each in shown if slot is not replaced or (each and each.has_work)]
        for file in filter(None, (*staying, slot.earlier, slot.removed, *slot.set_aside)):
            folder = file.as_read or file.edits.original
            sizes[id(folder)] = folder.files.size
    return sum(sizes.values())
