"""The top of the Pipeline page: the text, a text file or IDs, and the options."""

from __future__ import annotations

from typing import get_args

import streamlit as st

from tokenloupe.engine.files import check_text_file_size, decode_file
from tokenloupe.engine.limits import MAX_TEXT_FILE_BYTES
from tokenloupe.ui.state.opened_file import Draft, File
from tokenloupe.ui.state.session import Mode, Session
from tokenloupe.ui.widgets.basic import editor, escape_markdown, file_picker
from tokenloupe.ui.widgets.parse_input import unescape

CHOOSE_A_FILE = "Choose a text file of up to a million characters. Its line ends are kept."


def show(workspace: Session) -> None:
    is_text = workspace.mode != "IDs"
    with st.container(
        horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"
    ):
        st.segmented_control(
            "Input",
            get_args(Mode),
            required=True,
            label_visibility="collapsed",
            **workspace.bound("mode"),
        )
        with st.container(horizontal=True, width="content"):  # so that they wrap together
            if is_text:
                encoding_options(workspace)
            st.toggle("Skip specials when decoding", **workspace.bound("skip_special_tokens"))
    if is_text:
        enter_texts(workspace)
    else:
        editor(
            workspace.ids,
            "ids_editor",
            "IDs",
            "Type or paste IDs, such as 14 11 18 or [14, 11, 18]",
        )


def encoding_options(workspace: Session) -> None:
    st.toggle("Second text", **workspace.bound("has_pair"))
    escapes_help = r"Read `\n`, `\r`, `\u200d` and the like in what you type."
    st.toggle("Escapes", help=escapes_help, **workspace.bound("escapes"))
    st.toggle("Add special tokens", **workspace.bound("add_special_tokens"))


def enter_texts(workspace: Session) -> None:
    if workspace.mode == "Text file":
        _text_file(workspace)
    else:
        editor(workspace.text, "text_editor", "Text", "Type a text")
    if workspace.has_pair:
        editor(workspace.pair, "pair_editor", "Second text", "Type the second text of the pair")


def _text_file(workspace: Session) -> None:
    def take(file: File | None) -> None:
        workspace.text_file = file
        workspace.rewind()

    is_listed = file_picker("A text file", "text_file", take, MAX_TEXT_FILE_BYTES)
    if workspace.text_file and not is_listed:
        st.caption(f"Showing {escape_markdown(workspace.text_file.name)}.")


def texts(workspace: Session) -> tuple[str, str | None]:
    """The text and its pair."""
    pair = _typed(workspace, workspace.pair) if workspace.has_pair else None
    return first_text(workspace), pair


def first_text(workspace: Session) -> str:
    """A file is taken exactly as it is, whatever the escapes switch says."""
    if workspace.mode != "Text file":
        return _typed(workspace, workspace.text)
    data = workspace.text_file.data if workspace.text_file else b""
    check_text_file_size(len(data))
    text, how_read = workspace.memoize("text_file", data, lambda: decode_file(data))
    if how_read:
        st.info(escape_markdown(how_read))
    return text


def _typed(workspace: Session, draft: Draft) -> str:
    return unescape(draft.text) if workspace.escapes else draft.text
