"""The input widgets: a text, a text file or IDs, and the options."""

from contextlib import AbstractContextManager, nullcontext

import streamlit as st

from tokenloupe.engine.files import File, decode_file
from tokenloupe.engine.limits import TEXT_FILE
from tokenloupe.ui.state.inputs import InputMode, Inputs
from tokenloupe.ui.state.persistent import Draft
from tokenloupe.ui.widgets.basic import choice, editor, escape_markdown, file_picker
from tokenloupe.ui.widgets.parse_input import unescape

MODES = {
    InputMode.TEXT: "Text",
    InputMode.FILE: "Text file",
    InputMode.IDS: "IDs",
    InputMode.COMPLETION: "Completion",
    InputMode.STREAM: "Stream",
    InputMode.WORDS: "Words",
}
MAX_QUICK_CHARACTERS = 10_000
CHOOSE_A_FILE = "Choose a text file of up to a million characters. Its line ends are kept."


def options(inputs: Inputs) -> None:
    is_text = inputs.mode in (InputMode.TEXT, InputMode.FILE)
    with st.container(
        horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"
    ):
        choice("Input", MODES, **inputs.bound("mode"))
        with st.container(horizontal=True, width="content"):  # so that they wrap together
            if is_text:
                encoding_options(inputs)
            if inputs.mode == InputMode.COMPLETION:
                st.toggle("Escapes", **inputs.bound("escapes"))
            elif inputs.mode == InputMode.WORDS:
                st.toggle("Add special tokens", **inputs.bound("add_special_tokens"))
            else:
                st.toggle("Skip specials when decoding", **inputs.bound("skip_special_tokens"))


def encoding_options(inputs: Inputs) -> None:
    st.toggle("Second text", **inputs.bound("has_pair"))
    escapes_help = r"Read `\n`, `\r`, `\u200d` and the like in what you type."
    st.toggle("Escapes", help=escapes_help, **inputs.bound("escapes"))
    st.toggle("Add special tokens", **inputs.bound("add_special_tokens"))


def enter_texts(inputs: Inputs) -> tuple[str, str | None] | None:
    """Draws the editors. Returns the text and its pair, or None if a file is still to be chosen."""
    if inputs.mode != InputMode.FILE:
        editor(inputs.text, "text_editor", "Text", "Type a text")
    if inputs.has_pair:
        editor(inputs.pair, "pair_editor", "Second text", "Type the second text of the pair")
    if inputs.mode == InputMode.FILE and inputs.text_file is None:
        st.caption(CHOOSE_A_FILE)
        return None
    return first_text(inputs), _typed(inputs, inputs.pair) if inputs.has_pair else None


def spinner(title: str, text: str) -> AbstractContextManager[object]:
    """Shows a spinner only for a long text, as each element adds to the cost of a keystroke."""
    return st.spinner(title, show_time=True) if len(text) > MAX_QUICK_CHARACTERS else nullcontext()


def text_file_picker(inputs: Inputs) -> None:
    """Draws the uploader, if a file is the input. In a nested fragment it would lose its file."""
    if inputs.mode != InputMode.FILE:
        return

    def take(file: File | None) -> None:
        inputs.text_file = file
        inputs.rewind()

    is_listed = file_picker("A text file", "text_file", take, TEXT_FILE.size)
    if inputs.text_file and not is_listed:
        st.caption(f"Showing {escape_markdown(inputs.text_file.name)}.")


def first_text(inputs: Inputs) -> str:
    """Returns the typed text, or the text file, in which escapes are never read."""
    if inputs.mode != InputMode.FILE:
        return _typed(inputs, inputs.text)
    data = inputs.text_file.data if inputs.text_file else b""
    TEXT_FILE.check(len(data))
    text, how_read = inputs.memoize("text_file", data, lambda: decode_file(data))
    if how_read:
        st.info(escape_markdown(how_read))
    return text


def _typed(inputs: Inputs, draft: Draft) -> str:
    return unescape(draft.text) if inputs.escapes else draft.text
