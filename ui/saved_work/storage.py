"""Exchanges a tab's work with its browser (see render/browser/components/saved_work.js)."""

import base64
import hashlib
import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

import streamlit as st

from tokenloupe.engine.limits import TOKENIZER_FILE
from tokenloupe.ui.saved_work import snapshot
from tokenloupe.ui.state.persistent import PersistentState
from tokenloupe.ui.state.session import Session
from tokenloupe.ui.widgets.basic import component

MAX_MESSAGES = 200  # of 3 MB each, in which the browser sends its files back
NOT_KEPT = (
    "This browser could not store your work, so a reload would lose some of it. Its storage may "
    "be full or switched off."
)


@dataclass
class StorageState(PersistentState):
    is_restored: bool = False
    is_afresh: bool = False  # whether the browser is to forget what it has
    messages: int = 0  # received so far
    received: dict[str, bytearray] = field(default_factory=dict)  # compressed, by digest
    digests: dict[bytes, str] = field(default_factory=dict)  # of the latest snapshot's files
    missing: list[str] = field(default_factory=list)  # those that the browser has asked for
    has_failed: bool = False


def restore(session: Session) -> bool:
    """Asks a new session's browser for its work. Returns False until that has arrived."""
    state = session.state(StorageState)

    def receive(request: dict[str, Any]) -> None:
        if state.is_restored or request.get("number") != state.messages:
            return
        state.messages += 1
        if "chunk" in request:
            with suppress(ValueError, TypeError):
                data = base64.b64decode(request["chunk"])
                state.received.setdefault(str(request.get("sha256")), bytearray()).extend(data)
            return
        if isinstance(work := request.get("work"), str):
            snapshot.restore(session, work, _unpacked(state.received))
        state.is_restored, state.received = True, {}

    if state.is_restored or st.context.url is None:  # a script test has no browser
        return True
    if state.messages:
        st.caption("Restoring your work…")
    view = {
        "action": "forget" if state.is_afresh else "restore",
        "session": session.key,
        "number": state.messages,
        "is_last": state.messages >= MAX_MESSAGES,
    }
    component("saved_work", view, "saved_work_restore", receive)
    return False


def save(session: Session, *, is_fragment: bool = False) -> None:
    """Sends the work to the browser. This also tells it that the page is up to date."""
    state = session.state(StorageState)
    digests: dict[bytes, str] = {}

    def digest_of(data: bytes) -> str:
        digests[data] = state.digests.get(data) or hashlib.sha256(data).hexdigest()
        return digests[data]

    def on_request(request: dict[str, Any]) -> None:
        if isinstance(missing := request.get("missing"), list):
            state.missing = missing
        if request.get("failed"):
            state.has_failed = True

    work = snapshot.take(session, digest_of)
    state.digests = digests
    view = {
        "action": "save",
        "run": uuid4().hex,
        "work": work,
        "files": {d: _packed(data) if d in state.missing else None for data, d in digests.items()},
        "is_fragment": is_fragment,
    }
    if state.has_failed:
        st.warning(NOT_KEPT)
    component("saved_work", view, f"saved_work_{'fragment' if is_fragment else 'app'}", on_request)
    state.missing = []


def start_afresh() -> None:
    """Forgets all of the visitor's work, here and in the browser."""
    st.session_state["session"].stop_work()
    st.session_state.clear()
    st.query_params.clear()
    st.session_state["session"] = session = Session()
    session.state(StorageState).is_afresh = True


def _packed(data: bytes) -> str:
    return base64.b64encode(zlib.compress(data, 1)).decode()


def _unpacked(received: dict[str, bytearray]) -> dict[str, bytes]:
    files = {}
    for packed in received.values():
        with suppress(zlib.error):
            data = zlib.decompressobj().decompress(packed, TOKENIZER_FILE.size)
            files[hashlib.sha256(data).hexdigest()] = data
    return files
