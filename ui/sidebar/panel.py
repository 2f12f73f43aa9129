"""Draws the sidebar, after making the loads and edits that callbacks have queued."""

import streamlit as st

from tokenloupe.engine import TokenizerError
from tokenloupe.ui.share import button as share
from tokenloupe.ui.sidebar import source_picker, status
from tokenloupe.ui.state import loading
from tokenloupe.ui.state.opened_file import SourceKind
from tokenloupe.ui.state.samples import offered
from tokenloupe.ui.state.session import Session
from tokenloupe.ui.widgets.basic import show_error


def show(session: Session, route: str) -> None:
    sharing = st.container()  # above all that changes in height, and with room to open below it
    st.subheader("Tokenizer", anchor=False)
    picker, waiting = st.container(), st.container()
    slot = session.main
    with waiting:
        if slot.loaded is None and not slot.pending_load:
            with st.spinner("Loading…"):
                loading.load_first(session)
        source_picker.load_pending(session, slot)
        share.follow_link(session)
        _make_pending_change(session)
    with picker:
        source_picker.show(slot)
        if slot.kind == SourceKind.SAMPLE and slot.sample:
            sample = offered()[slot.sample]
            st.button(
                "Use its example text",
                on_click=lambda: session.use_sample_text(sample, replace_users=True),
                type="tertiary",
                icon=":material/edit_note:",
            )
    status.show(session)
    with sharing:
        share.share_button(session, route)


def _make_pending_change(session: Session) -> None:
    if session.pending_change:
        try:
            with st.spinner("Editing…"):
                session.make_pending_change()
        except TokenizerError as error:
            show_error("The edit was not made.", error)
