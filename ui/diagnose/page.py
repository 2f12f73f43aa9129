"""The frame of the Diagnose page: the visitor's text, their edits, and one of two sections."""

from __future__ import annotations

from pathlib import Path

import streamlit as st

from tokenloupe.engine import TokenizerError
from tokenloupe.engine.wording import count
from tokenloupe.ui.diagnose import file_editor, findings
from tokenloupe.ui.state.edits import Edits
from tokenloupe.ui.state.opened_file import Failure, Loaded
from tokenloupe.ui.state.session import Session
from tokenloupe.ui.widgets import text_input
from tokenloupe.ui.widgets.basic import editor, escape_markdown, show_error

MAX_EDITS_LISTED = 20


def show(workspace: Session) -> None:
    if (file := workspace.subject) is None:
        return
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        st.segmented_control(
            "Section",
            ["Findings", "Edit"],
            required=True,
            label_visibility="collapsed",
            **workspace.bound("section"),
        )
        _edit_controls(workspace, file)
    with st.container():
        text = _text(workspace)
    section = findings if workspace.section == "Findings" else file_editor
    section.show(workspace, file, text)


def _text(workspace: Session) -> str:
    if workspace.mode == "Text file" and workspace.text_file:
        st.caption(
            f"Your text is {escape_markdown(workspace.text_file.name)}, from the Pipeline page."
        )
    else:
        workspace.mode = "Text" if workspace.mode == "Text file" else workspace.mode
        editor(workspace.text, "text_editor", "Text", "Type a text to have it checked too")
    try:
        return text_input.first_text(workspace)
    except TokenizerError as error:
        show_error("", error)
        return ""


def _edit_controls(workspace: Session, file: Loaded | Failure) -> None:
    edits = file.edits

    def reset() -> None:
        workspace.put_aside(file)
        workspace.change(edits, Edits.reset)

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
            on_click=workspace.change,
            args=(edits, Edits.undone),
        )
        st.button("Reset", icon=":material/restart_alt:", disabled=not edits.made, on_click=reset)
        st.download_button(
            "Download",
            lambda: edits.current.to_str().encode(),  # only on a click
            f"{Path(file.name).stem}.json" if file.source == "Upload" else "tokenizer.json",
            "application/json",
            on_click="ignore",
            icon=":material/download:",
            disabled=edits.current.document is None,
        )
