"""The Share button, and the link in the address bar."""

from uuid import uuid4

import streamlit as st

from tokenloupe.engine import TokenizerError
from tokenloupe.engine.wording import join_quoted
from tokenloupe.ui.share import link_content, link_format, restore
from tokenloupe.ui.state.session import Session, StepFocus
from tokenloupe.ui.widgets.basic import component, escape_markdown, show_error

VIEW_OPTIONS = ("stored", "hide", "show")  # the browser adds them, with the step and the merge


def follow_link(session: Session) -> None:
    """Opens the link in the address bar, once."""
    query = st.query_params
    stored = query.get("share")
    if stored is not None and stored != session.link and restore.open_link(session, stored):
        merge = query.get("merge", "")
        done = int(merge) if merge.isdecimal() and len(merge) < 6 else None
        options = {name: query.get(name, "") for name in VIEW_OPTIONS}
        session.step = StepFocus(query.get("step"), done, options, uuid4().hex)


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
        data = {"route": page, "query": query}
        component("share", data, "share_link")
        st.caption("The link itself holds your text and edits. Nothing is stored on the server.")
        if names := link_content.files_left_out(values):
            st.warning(
                escape_markdown(f"Not in the link: {join_quoted(names)}. Send that along with it.")
            )
