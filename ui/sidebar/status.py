"""Says what is loaded, what failed, which edits are kept, and what could not be restored."""

from operator import methodcaller

import streamlit as st

from tokenloupe.engine.text import printable
from tokenloupe.engine.wording import count
from tokenloupe.render.overview import overview
from tokenloupe.ui.navigation import PAGES
from tokenloupe.ui.state.opened_file import OpenedFile
from tokenloupe.ui.state.session import Session
from tokenloupe.ui.state.slot import MAX_SET_ASIDE
from tokenloupe.ui.widgets.basic import escape_markdown, show_error

MAX_NOTES_SHOWN = 8


def show(session: Session) -> None:
    failure, loaded = session.main.failed, session.main.loaded
    if failure:
        _failure(failure)
    if loaded:
        _describe(loaded, is_fallback=failure is not None)
    for number, file in reversed(list(enumerate(session.main.set_aside))):
        _set_aside(session, file, number)
    if len(session.main.set_aside) == MAX_SET_ASIDE:
        st.caption(f"{MAX_SET_ASIDE} edited files are kept. One more replaces the oldest.")


def fallback_line(session: Session) -> None:
    """Says at the top of a page that it shows the last good tokenizer, not the latest file."""
    slot = session.main
    failed, loaded = slot.failed, slot.loaded
    if loaded and session.as_transformers and loaded.has_config and not loaded.built:
        st.caption(":material/info: transformers has not answered, so this is the file alone.")
    if loaded and slot.pending:
        problem = f"**{escape_markdown(slot.pending[-1].origin.name)}** is downloading"
    elif loaded and failed:
        problem = f"**{escape_markdown(failed.name)}** does not load"
    else:
        return
    shown = f"the earlier file, {escape_markdown(loaded.name)}"
    if failed and loaded.editor is failed.editor:
        shown = "its last version that did"
    st.caption(f":material/info: {problem}, so this page shows {shown}.")


def _failure(failure: OpenedFile) -> None:
    edits = len(failure.edits.made)
    outcome = f"does not load after {count(edits, 'edit')}" if edits else "could not be opened"
    show_error(f"**{escape_markdown(failure.name)}** {outcome}.", failure.error)
    if failure.was_read:
        st.page_link(
            PAGES["diagnose"].script, label="Find out why, and fix it", icon=PAGES["diagnose"].icon
        )


def _describe(loaded: OpenedFile, *, is_fallback: bool) -> None:
    with st.container(border=True, gap="xsmall", key="loaded"):
        st.caption("Still loaded" if is_fallback else "Loaded")
        st.markdown(f"**{escape_markdown(loaded.name)}**")
        st.caption(overview(loaded.tokenizer))
        if loaded_by := loaded.tokenizer.loaded_by:
            st.caption(escape_markdown(f"Built by {loaded_by}"))
        if edits := len(loaded.edits.made):
            label = f"With {count(edits, 'edit')} of yours"
            st.page_link(PAGES["diagnose"].script, label=label, icon=":material/edit:")
    notes = loaded.notable_notes
    for note in notes[:MAX_NOTES_SHOWN]:
        st.info(escape_markdown(str(note)))
    if rest := notes[MAX_NOTES_SHOWN:]:
        more = st.expander(count(len(rest), "more note"), key="more_notes", on_change="rerun")
        if more.open:
            lines = "\n\n".join(printable(str(note)) for note in rest)
            more.code(lines, language=None, wrap_lines=True, height=300)


def _set_aside(session: Session, file: OpenedFile, number: int) -> None:
    def go_back() -> None:
        session.open(session.main, file)
        session.main.sample = None

    def discard() -> None:
        session.main.set_aside = [each for each in session.main.set_aside if each is not file]

    with st.container(border=True, gap="xsmall", key=f"set_aside_{number}"):
        st.caption("Set aside")
        st.markdown(f"**{escape_markdown(file.name)}** with {count(len(file.edits.made), 'edit')}")
        with st.container(horizontal=True):
            key = f"{number}_{file.edits.stamp}"
            st.button("Go back to it", key=f"go_back_{key}", on_click=go_back)
            st.button("Discard", key=f"discard_{key}", on_click=discard, type="tertiary")


def messages(session: Session) -> None:
    """Says what a link or the saved work could not restore, and offers the edits that wait."""

    def close() -> None:
        session.messages, session.waiting_edits = [], ()

    def make_edits() -> None:
        if file := session.main.latest:
            session.change(file.edits, methodcaller("with_edits", *session.waiting_edits))

    file = session.main.latest
    if session.waiting_edits and file and list(file.edits.made) == list(session.waiting_edits):
        close()
    if not session.messages:
        return
    with st.container(horizontal=True, vertical_alignment="center", key="arrival"):
        st.warning("\n\n".join(map(escape_markdown, session.messages)))
        if session.waiting_edits and file:
            edits = count(len(session.waiting_edits), "edit")
            st.button(
                f"Make its {edits}", on_click=make_edits, help=f"To {escape_markdown(file.name)}"
            )
        st.button("Close", type="tertiary", on_click=close, key="close_arrival")
