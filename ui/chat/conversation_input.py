"""The Chat page's inputs besides the templates: the conversation, its switches and variables."""

import json
from contextlib import suppress
from functools import partial

import streamlit as st

from tokenloupe.engine import TokenizerError
from tokenloupe.engine.chat import (
    CONVERSATION_FILE,
    Conversation,
    conversation_at,
    read_rows,
    read_variable,
)
from tokenloupe.engine.files import File
from tokenloupe.engine.wording import count
from tokenloupe.ui.chat.state import ChatState
from tokenloupe.ui.widgets.basic import editor, escape_markdown, file_picker

MODES = {"turns": "Turns", "json": "JSON", "file": "File"}
MAX_VARIABLES = 40


def switches(state: ChatState) -> None:
    """Draws the two switches, each of which turns the other off."""
    labels = {
        "add_generation_prompt": "Generation prompt",
        "continue_final_message": "Continue last",
    }

    def flip(name: str) -> None:
        is_on = not getattr(state, name)
        for each in labels:
            setattr(state, each, is_on and each == name)

    for name, label in labels.items():
        st.toggle(label, key=state.bound(name)["key"], on_change=flip, args=(name,))


def variable_fields(state: ChatState, names: list[str]) -> None:
    typed = _typed_variables(state)

    def take(name: str, key: str) -> None:
        entered = _typed_variables(state) | {name: st.session_state[key].strip()}
        state.variables = json.dumps({name: text for name, text in entered.items() if text})

    is_set = sum(name in typed for name in names)
    label = f"Variables ({is_set} set)" if is_set else "Variables"
    with st.popover(label, disabled=not names, key="chat_variables"):
        st.caption("The template reads these. Type JSON, such as `false`, or plain text.")
        for name in names[:MAX_VARIABLES]:
            key = f"chat_widget_variable_{name}"
            st.session_state[key] = typed.get(name, "")
            st.text_input(
                name,
                key=key,
                placeholder="not set",
                on_change=take,
                args=(name, key),
            )


def _typed_variables(state: ChatState) -> dict[str, str]:
    with suppress(ValueError, AttributeError, RecursionError):  # a link may hold anything
        return {name: str(text) for name, text in json.loads(state.variables).items()}
    return {}


def row_picker(state: ChatState) -> None:
    """Draws the uploader and the row's number, and loads the row unless it was edited."""

    def take(file: File | None) -> None:
        state.file, state.row = file, 1
        state.row_conversation.replace("")

    def take_row() -> None:
        state.row = st.session_state[key]
        state.row_conversation.replace("")

    left, right = st.columns([3, 1], vertical_alignment="center")
    with left:
        is_listed = file_picker(
            "A JSON or JSON Lines file", "chat_file", take, CONVERSATION_FILE.size
        )
        if state.file and not is_listed:
            st.caption(f"Showing {escape_markdown(state.file.name)}.")
    if state.file is None:
        return
    rows = state.memoize("rows", state.file, partial(read_rows, state.file.data))
    state.row = min(state.row, len(rows))
    key = state.bound("row")["key"]
    right.number_input(f"Row, of {len(rows):,}", 1, len(rows), key=key, on_change=take_row)
    if not state.row_conversation.text:
        row = conversation_at(rows, state.row).to_json()
        state.row_conversation.replace(json.dumps(row, ensure_ascii=False, indent=2))


def conversation_editor(state: ChatState) -> None:
    placeholder = '[{"role": "user", "content": "Hi"}]'
    extension = {"name": "json" if state.mode == "json" else "turns", "title": "Conversation"}
    editor(state.draft, f"chat_{state.mode}_editor", "Conversation", placeholder, "code", extension)


def conversation(state: ChatState) -> Conversation:
    """Returns the conversation. A switch or variable on the page overrides one in its JSON."""
    if state.mode == "file" and not state.draft.text:
        raise TokenizerError("Choose a JSON or JSON Lines file of conversations.")
    rows = read_rows(state.draft.text)
    if len(rows) > 1:
        raise TokenizerError(
            f"The JSON holds {count(len(rows), 'conversation')}. Keep one, or choose File to "
            "go through the rows of a file."
        )
    variables = {name: read_variable(text) for name, text in _typed_variables(state).items()}
    ending = state.add_generation_prompt, state.continue_final_message
    return conversation_at(rows, 1).with_options(*ending, variables)
