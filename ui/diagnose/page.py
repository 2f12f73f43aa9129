"""The frame of the Diagnose page: the visitor's text, their edits, and one of two sections."""

from collections.abc import Callable
from pathlib import Path

import streamlit as st

from tokenloupe.engine import TokenizerError
from tokenloupe.engine.folder import TOKENIZER_NAME
from tokenloupe.engine.wording import count
from tokenloupe.ui.diagnose import drafts, file_editor, findings
from tokenloupe.ui.diagnose.state import DiagnoseState, Section
from tokenloupe.ui.state.edits import Edits
from tokenloupe.ui.state.inputs import InputMode
from tokenloupe.ui.state.opened_file import OpenedFile, SourceKind
from tokenloupe.ui.state.session import Session
from tokenloupe.ui.widgets import job_progress, text_input
from tokenloupe.ui.widgets.basic import choice, editor, escape_markdown, show_error

MAX_EDITS_LISTED = 20


def show(session: Session) -> None:
    if (file := session.main.latest) is None:
        return
    state = session.state(DiagnoseState)
    drafts.follow_edits(file)
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        choice("Section", {each: each.title() for each in Section}, **state.bound("section"))
        _edit_controls(session, file)
    notes = st.container()
    with st.container():
        text = _text(session)
    section = findings if state.section == Section.FINDINGS else file_editor
    section.show(session, file, text)
    with notes:  # last, as the editor finds out whether a draft differs from the file
        drafts.show_notes(file.editor)


def _text(session: Session) -> str:
    if session.inputs.mode == InputMode.FILE and session.inputs.text_file:
        name = escape_markdown(session.inputs.text_file.name)
        st.caption(f"Your text is {name}, from the Pipeline page.")
    else:
        if session.inputs.mode == InputMode.FILE:
            session.inputs.mode = InputMode.TEXT
        editor(session.inputs.text, "text_editor", "Text", "Type a text to have it checked too")
    try:
        return text_input.first_text(session.inputs)
    except TokenizerError as error:
        show_error("", error)
        return ""


def _edit_controls(session: Session, file: OpenedFile) -> None:
    edits = file.edits

    def reset() -> None:
        session.main.put_aside(file)
        drafts.discard_all(file.editor)
        session.change(edits, Edits.reset)

    with st.container(horizontal=True, horizontal_alignment="right", vertical_alignment="center"):
        if edits.made:
            with st.popover(count(len(edits.made), "edit"), type="tertiary"):
                latest = list(enumerate(edits.made, 1))[-MAX_EDITS_LISTED:]
                st.markdown(
                    "\n".join(f"{at}. {escape_markdown(edit.title)}" for at, edit in latest)
                )
        st.button(
            "Undo",
            icon=":material/undo:",
            disabled=not edits.made,
            on_click=session.change,
            args=(edits, Edits.undone),
        )
        st.button("Reset", icon=":material/restart_alt:", disabled=not edits.made, on_click=reset)
        _download(file)


def _download(file: OpenedFile) -> None:
    """Offers the edited tokenizer, or a zip of all the files if there are several."""
    folder = file.folder
    make: Callable[[], str | bytes]
    if len(folder.files.contents.keys() | {TOKENIZER_NAME}) > 1:
        make, name, kind = (
            job_progress.export(folder.to_zip),
            "tokenizer-files.zip",
            "application/zip",
        )
    else:
        is_upload = file.origin.kind == SourceKind.UPLOAD
        name = f"{Path(file.name).stem}.json" if is_upload else TOKENIZER_NAME
        make, kind = job_progress.export(folder.to_str), "application/json"
    st.download_button(
        "Download",
        make,
        name,
        kind,
        on_click="ignore",
        icon=":material/download:",
        disabled=folder.document is None,
    )
