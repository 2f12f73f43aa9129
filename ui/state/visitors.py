"""Follows who is connected. A visitor's work stops when they leave, and their memory is freed."""

import gc
import time
from asyncio import Future
from dataclasses import dataclass
from threading import Lock, Thread
from typing import cast
from weakref import ref

import streamlit as st
from streamlit.runtime import Runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from tokenloupe.engine.jobs import shared_pool
from tokenloupe.ui.state import folder_cache
from tokenloupe.ui.state.session import Session

POLL_SECONDS = 1
AWAY_SECONDS = 4  # a connection that returns sooner loses no work
CLOSING_MARGIN_SECONDS = 5  # once a session has expired, Streamlit can no longer close it
MIN_SECONDS_BETWEEN_COLLECTIONS = 30  # each one pauses all visitors


@dataclass
class _Visitor:
    runtime: Runtime
    session: ref[Session]
    last_seen: float


_visitors: dict[str, _Visitor] = {}
_is_watching = Lock()


def enter(session: Session) -> None:
    if (run := get_script_run_ctx()) and Runtime.exists():
        _visitors[run.session_id] = _Visitor(Runtime.instance(), ref(session), time.monotonic())
        if _is_watching.acquire(blocking=False):
            Thread(target=_watch, name="visitors", daemon=True).start()


def sessions() -> list[Session]:
    """Returns every visitor's session, including those who may still reconnect."""
    return [session for each in _visitors.copy().values() if (session := each.session())]


def _watch() -> None:
    has_garbage, next_collection = False, 0.0
    while True:
        time.sleep(POLL_SECONDS)
        if has_garbage and time.monotonic() > next_collection:
            _free_memory()
            has_garbage = False
            next_collection = time.monotonic() + MIN_SECONDS_BETWEEN_COLLECTIONS
        has_garbage |= check_all(time.monotonic())


def check_all(now: float) -> bool:
    """Stops the work of those who are away. Returns whether any of them was closed for good."""
    lifetime = st.get_option("server.disconnectedSessionTTL") - CLOSING_MARGIN_SECONDS
    has_closed = False
    for session_id, visitor in _visitors.copy().items():
        runtime = visitor.runtime
        if runtime.is_active_session(session_id):
            visitor.last_seen = now
        if now - visitor.last_seen > AWAY_SECONDS and (session := visitor.session()):
            session.stop_work()
        if now - visitor.last_seen > max(lifetime, AWAY_SECONDS):
            # Streamlit itself frees an expired session only when another one disconnects.
            loop = cast("Future[None]", runtime.stopped).get_loop()
            loop.call_soon_threadsafe(runtime.close_session, session_id)
            del _visitors[session_id]
            has_closed = True
    return has_closed


def _free_memory() -> None:
    if not _visitors:
        folder_cache.clear()
    gc.collect()
    shared_pool().stop_idle(60 if _visitors else 0)
