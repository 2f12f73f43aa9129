"""The Share button, and what a visitor is told on arriving by a link."""

from operator import methodcaller
from uuid import uuid4

import streamlit as st

from tokenloupe.engine import TokenizerError
from tokenloupe.engine.wording import count, join_quoted
from tokenloupe.ui.share import link_content, link_format, restore
from tokenloupe.ui.state.session import Session, StepFocus
from tokenloupe.ui.widgets.basic import component, escape_markdown, show_error


def follow_link(session: Session) -> None:
    """Opens the link in the address bar, once. It stays there, so a reload brings it back."""
    stored = st.query_params.get("share")
    if stored is None or stored == session.state(restore.OpenedLink).stored:
        return
    with st.spinner("Opening the link…"):
        page = restore.open_link(session, stored)
    merge = st.query_params.get("merge", "")
    if page == "pipeline":
        done = int(merge) if merge.isdecimal() and len(merge) < 6 else None
        session.step = StepFocus(st.query_params.get("step"), done, uuid4().hex)


def link_messages(session: Session) -> None:
    state = session.state(restore.OpenedLink)

    def close() -> None:
        state.messages, state.waiting_edits = [], ()

    def make_edits() -> None:
        if file := session.main.latest:
            session.change(file.edits, methodcaller("with_edits", *state.waiting_edits))

    file = session.main.latest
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


def share_button(session: Session, page: str) -> None:
    """Draws the Share button. The link is built only while its popover is open."""
    popover = st.popover(
        "Share", icon=":material/link:", key="share", on_change="rerun", width="stretch"
    )
    if not popover.open:
        return
    with popover, st.container(width=420):
        values = link_content.content(session, page)
        try:
            query = f"share={link_format.pack(values)}"
        except TokenizerError as error:
            show_error("", error)
            return
        data = {"route": page, "query": query, "has_step": page == "pipeline"}
        component("share", data, "share_link")
        st.caption("The link itself holds your text and edits. Nothing is stored on the server.")
        if names := link_content.files_left_out(values):
            st.warning(
                escape_markdown(f"Not in the link: {join_quoted(names)}. Send that along with it.")
            )
