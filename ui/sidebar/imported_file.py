"""Says what an imported file was and what was assumed, and lets a tiktoken pattern be chosen."""

import streamlit as st

from tokenloupe.engine.formats import PATTERNS, pattern_patch
from tokenloupe.engine.wording import count, join_and
from tokenloupe.ui.state.edits import Edit, Edits
from tokenloupe.ui.state.opened_file import OpenedFile
from tokenloupe.ui.state.session import Session
from tokenloupe.ui.widgets import job_progress
from tokenloupe.ui.widgets.basic import component, escape_markdown

EDIT_TITLE = "Split by "


def show(session: Session) -> None:
    with st.container():
        _card(session)
    component("gguf_upload", {}, "gguf_upload")


def _card(session: Session) -> None:
    file = session.main.loaded
    if file is None or (origin := file.folder.origin) is None:
        return
    with st.container(border=True, gap="xsmall", key="imported"):
        st.caption("Imported from")
        st.markdown(escape_markdown(origin.kind))
        read = join_and(origin.files, len(origin.files))
        st.caption(escape_markdown(f"Read from {read}. The IDs follow {origin.runtime}."))
        for assumption in origin.assumptions:
            st.info(escape_markdown(assumption))
        if origin.pattern:
            _choose_pattern(session, file, origin.pattern)
        if origin.notes:
            with st.expander(count(len(origin.notes), "note")):
                for note in origin.notes:
                    st.caption(escape_markdown(note))
        st.download_button(
            "Download tokenizer.json",
            job_progress.export(file.folder.to_str),
            "tokenizer.json",
            "application/json",
            on_click="ignore",
            type="tertiary",
            icon=":material/download:",
        )


def _choose_pattern(session: Session, file: OpenedFile, first: str) -> None:
    """The choice is an edit, so that it can be undone, shared and restored as any other."""
    titles = [edit.title for edit in file.edits.made if edit.title.startswith(EDIT_TITLE)]
    chosen = titles[-1].removeprefix(EDIT_TITLE) if titles else first
    key = f"pattern_{file.edits.stamp}"

    def choose() -> None:
        pattern = st.session_state[key]

        def edited(edits: Edits) -> Edits:
            return edits.with_edits(Edit(EDIT_TITLE + pattern, pattern_patch(pattern)))

        if pattern:
            session.change(file.edits, edited)

    options = list(dict.fromkeys([*PATTERNS, chosen]))
    st.selectbox(
        "Splitting pattern",
        options,
        options.index(chosen),
        key=key,
        on_change=choose,
        accept_new_options=True,
        help="Choose one, or type a pattern as tiktoken takes it.",
    )
