"""The foot of the sidebar: what is loaded, what failed, and which edits are kept."""

from __future__ import annotations

import streamlit as st

from tokenloupe.engine.text.visible import printable
from tokenloupe.engine.wording import count
from tokenloupe.render.overview import overview
from tokenloupe.ui import navigation
from tokenloupe.ui.state.opened_file import Failure, Loaded
from tokenloupe.ui.state.session import MAX_SET_ASIDE, Session
from tokenloupe.ui.widgets.basic import escape_markdown, show_error

MAX_NOTES_SHOWN = 8


def show(workspace: Session) -> None:
    failure, loaded = workspace.failure, workspace.loaded
    if failure:
        _failure(failure)
    if loaded:
        _describe(loaded, is_fallback=failure is not None)
    for number, file in reversed(list(enumerate(workspace.set_aside))):
        _set_aside(workspace, file, number)
    if len(workspace.set_aside) == MAX_SET_ASIDE:
        st.caption(f"{MAX_SET_ASIDE} edited files are kept. One more replaces the oldest.")


def fallback_line(workspace: Session) -> None:
    """For the top of a page, or the last good tokenizer would pass for the file that failed."""
    if (failure := workspace.failure) and (loaded := workspace.loaded):
        shown = (
            "its last version that did"
            if loaded.desk is failure.desk
            else escape_markdown(loaded.name)
        )
        st.caption(
            f":material/info: **{escape_markdown(failure.name)}** does not load, so this page shows {shown}."
        )


def _failure(failure: Failure) -> None:
    edits = len(failure.edits.made)
    outcome = f"does not load after {count(edits, 'edit')}" if edits else "could not be opened"
    show_error(f"**{escape_markdown(failure.name)}** {outcome}.", failure.error)
    if failure.was_read:
        st.page_link(
            navigation.DIAGNOSE, label="Find out why, and fix it", icon=navigation.DIAGNOSE_ICON
        )


def _describe(loaded: Loaded, *, is_fallback: bool) -> None:
    with st.container(border=True, gap="xsmall", key="loaded"):
        st.caption("Still loaded" if is_fallback else "Loaded")
        st.markdown(f"**{escape_markdown(loaded.name)}**")
        st.caption(overview(loaded.tokenizer))
        if edits := len(loaded.edits.made):
            label = f"With {count(edits, 'edit')} of yours"
            st.page_link(navigation.DIAGNOSE, label=label, icon=":material/edit:")
    notes = loaded.tokenizer.notes
    for note in notes[:MAX_NOTES_SHOWN]:
        st.info(escape_markdown(str(note)))
    if rest := notes[MAX_NOTES_SHOWN:]:
        more = st.expander(count(len(rest), "more note"), key="more_notes", on_change="rerun")
        if more.open:
            lines = "\n\n".join(printable(str(note)) for note in rest)
            more.code(lines, language=None, wrap_lines=True, height=300)


def _set_aside(workspace: Session, file: Loaded | Failure, number: int) -> None:
    def go_back() -> None:
        workspace.open(file)
        workspace.sample = None

    def discard() -> None:
        workspace.set_aside = [each for each in workspace.set_aside if each is not file]

    with st.container(border=True, gap="xsmall", key=f"set_aside_{number}"):
        st.caption("Set aside")
        st.markdown(f"**{escape_markdown(file.name)}** with {count(len(file.edits.made), 'edit')}")
        with st.container(horizontal=True):
            key = f"{number}_{file.edits.stamp}"
            st.button("Go back to it", key=f"go_back_{key}", on_click=go_back)
            st.button("Discard", key=f"discard_{key}", on_click=discard, type="tertiary")
