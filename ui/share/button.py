"""The Share button, and what a visitor is told on arriving by a link."""

from __future__ import annotations

from functools import partial
from uuid import uuid4

import streamlit as st

from tokenloupe.engine import TokenizerError
from tokenloupe.engine.wording import count, named
from tokenloupe.render import assets
from tokenloupe.ui.share import link_content, link_format, restore
from tokenloupe.ui.state.session import Session, StepFocus
from tokenloupe.ui.widgets.basic import component, escape_markdown, show_error


def follow_link(workspace: Session) -> None:
    """Once for each link. It stays in the address bar, so that a reload brings it back."""
    stored = st.query_params.get("share")
    if stored is None or stored == workspace.part_of(restore.Arrival).stored:
        return
    with st.spinner("Opening the link…"):
        page = restore.open_link(workspace, stored)
    merge = st.query_params.get("merge", "")
    if page == "pipeline":
        done = int(merge) if merge.isdecimal() and len(merge) < 6 else None
        workspace.step = StepFocus(st.query_params.get("step"), done, uuid4().hex)


def arrival(workspace: Session) -> None:
    state = workspace.part_of(restore.Arrival)

    def close() -> None:
        state.messages, state.waiting_edits = [], ()

    def make_edits() -> None:
        if file := workspace.subject:
            workspace.change(file.edits, partial(restore.with_edits, more=state.waiting_edits))

    file = workspace.subject
    if state.waiting_edits and file and list(file.edits.made) == list(state.waiting_edits):
        close()
    if not state.messages:
        return
    with st.container(horizontal=True, vertical_alignment="center", key="arrival"):
        st.warning("\n\n".join(map(escape_markdown, state.messages)))
        if state.waiting_edits and file:
            edits = count(len(state.waiting_edits), "edit")
            st.button(
                f"Make its {edits}", on_click=make_edits, help=f"To {escape_markdown(file.name)}"
            )
        st.button("Close", type="tertiary", on_click=close, key="close_arrival")


def share_button(workspace: Session, page: str) -> None:
    """The link is built only while it is on show, and then on every run."""
    popover = st.popover(
        "Share", icon=":material/link:", key="share", on_change="rerun", width="stretch"
    )
    if not popover.open:
        return
    with popover, st.container(width=420):
        values = link_content.content(workspace, page)
        try:
            query = f"share={link_format.pack(values)}"
        except TokenizerError as error:
            show_error("", error)
            return
        data = {"route": page, "query": query, "has_step": page == "pipeline"}
        component("share", assets.SHARE_JS, assets.SHARE_CSS, data, "share_link")
        st.caption("The link itself holds your text and edits. Nothing is stored on the server.")
        if names := link_content.files_left_out(values):
            st.warning(
                escape_markdown(f"Not in the link: {named(names)}. Send that along with it.")
            )
