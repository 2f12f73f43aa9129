"""Two tokenizers on one text: the verdict, its cause, and the pipelines side by side."""

from functools import partial

import streamlit as st

from tokenloupe.engine.comparison import QuickVerdict, find_causes_job
from tokenloupe.render.blocks import cause_blocks, verdict_block
from tokenloupe.render.compare.side_by_side import side_by_side_view
from tokenloupe.ui.compare.sides import Side
from tokenloupe.ui.compare.state import CompareState, FoundText
from tokenloupe.ui.state.inputs import InputMode
from tokenloupe.ui.state.session import Session
from tokenloupe.ui.widgets import job_progress, text_input
from tokenloupe.ui.widgets.basic import blocks, component, editor, escape_markdown


def options(session: Session, state: CompareState) -> None:
    if state.found_text:
        return
    key = "compare_from_file"
    st.session_state[key] = session.inputs.mode == InputMode.FILE

    def switch() -> None:
        session.inputs.mode = InputMode.FILE if st.session_state[key] else InputMode.TEXT

    st.toggle("Text file", key=key, on_change=switch)
    text_input.encoding_options(session.inputs)


def show(session: Session, state: CompareState, a: Side, b: Side) -> None:
    with st.container():
        if found := state.found_text:
            _found_input(found)
            arguments = found.text.text, found.pair.text if found.pair else None, True
        else:
            text_input.enter_texts(session.inputs)
            if session.inputs.mode == InputMode.FILE and session.inputs.text_file is None:
                st.caption(text_input.CHOOSE_A_FILE)
                return
            arguments = *text_input.texts(session.inputs), session.inputs.add_special_tokens
        inputs = a.tokenizer, b.tokenizer, *arguments
        place = session.inputs.position, session.inputs.pin
        with st.spinner("Comparing…", show_time=True):
            verdict = state.memoize("verdict", inputs, lambda: QuickVerdict(*inputs))
            view = state.memoize(
                "view", (inputs, place), lambda: side_by_side_view(verdict, *place)
            )
    blocks("verdict", [verdict_block(verdict)])
    causes = st.container(key="causes")
    component("side_by_side", view, "side_by_side", session.inputs.on_request)
    with causes:  # last, so that the lanes never wait for it
        job = partial(find_causes_job, verdict)
        if comparison := job_progress.result("cause", inputs, job, "Looking for the cause"):
            blocks("cause", cause_blocks(comparison))


def banner(state: CompareState) -> None:
    if not (found := state.found_text):
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(
            f"**{escape_markdown(found.title)}** :gray[Your own text is kept.]", width="stretch"
        )
        st.button(
            f"Back to the {found.topic}",
            on_click=lambda: setattr(state, "topic", found.topic),
        )
        st.button("Back to my text", on_click=lambda: setattr(state, "found_text", None))


def _found_input(found: FoundText) -> None:
    editor(found.text, "found_editor", "Text", "Type a text")
    if found.pair:
        editor(found.pair, "found_pair_editor", "Second text", "Type the second text")
