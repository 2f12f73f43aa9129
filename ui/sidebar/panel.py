"""Draws the sidebar, after making the loads and edits that callbacks have queued."""

import streamlit as st

from tokenloupe.engine import TokenizerError
from tokenloupe.ui import launch
from tokenloupe.ui.saved_work import storage
from tokenloupe.ui.share import button as share
from tokenloupe.ui.sidebar import imported_file, source_picker, status, transformers_switch
from tokenloupe.ui.state import loading
from tokenloupe.ui.state.opened_file import OpenRequest, Origin, SourceKind
from tokenloupe.ui.state.samples import SAMPLES, START_TEXT, offered
from tokenloupe.ui.state.session import Session
from tokenloupe.ui.widgets.basic import show_error

FIRST_SAMPLE = next(iter(SAMPLES.values()))


def show(session: Session, route: str) -> None:
    sharing = st.container()  # above all that changes in height, and with room to open below it
    st.subheader("Tokenizer", anchor=False)
    picker, waiting = st.container(), st.container()
    slot = session.main
    with waiting:
        share.follow_link(session)
        if slot.loaded is None and not (slot.pending or slot.failed):
            _request_first(session)
        source_picker.open_pending(session, slot)
        if slot.loaded is None and not slot.pending:  # a link's or a restored file has failed
            slot.loaded = loading.open_sample(FIRST_SAMPLE.name)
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
    with st.container(key="transformers_switch"):
        transformers_switch.show(session)
    status.show(session)
    imported_file.show(session)
    with sharing, st.container(horizontal=True, wrap=False):
        share.share_button(session, route)
        with st.popover("Start afresh", width="stretch"):
            st.caption("Your texts, uploads and edits are kept in this tab. This forgets them all.")
            st.button("Forget my work", on_click=storage.start_afresh, type="primary")


def _request_first(session: Session) -> None:
    """Asks for the command line's file, or else the first sample, with a text to start from."""
    named, slot = launch.settings.first, session.main
    if not session.inputs.text.revision:
        session.inputs.text.replace(START_TEXT if named else FIRST_SAMPLE.text)
    kind = slot.kind
    if named:
        loading.request_named(slot, named)
    else:
        slot.request(OpenRequest(Origin(SourceKind.SAMPLE, FIRST_SAMPLE.name)))
    if kind == SourceKind.UPLOAD:  # for the file that a link or saved work has asked for
        slot.kind = kind


def _make_pending_change(session: Session) -> None:
    if session.pending_change:
        try:
            with st.spinner("Editing…"):
                session.make_pending_change()
        except TokenizerError as error:
            show_error("The edit was not made.", error)
