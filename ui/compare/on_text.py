"""Two tokenizers on one text: the verdict, its cause, and the pipelines side by side."""

from __future__ import annotations

from functools import partial

import streamlit as st

from tokenloupe.engine.comparison import QuickVerdict, find_causes_job
from tokenloupe.render.blocks import cause_blocks, verdict_block
from tokenloupe.render.compare.side_by_side import side_by_side_view
from tokenloupe.ui.compare import drawing
from tokenloupe.ui.compare.sides import Side
from tokenloupe.ui.compare.state import Borrowed, CompareState
from tokenloupe.ui.state.session import Session
from tokenloupe.ui.widgets import job_progress, text_input
from tokenloupe.ui.widgets.basic import editor, escape_markdown


def options(workspace: Session, bench: CompareState) -> None:
    if bench.borrowed:
        return
    key = "compare_from_file"
    st.session_state[key] = workspace.mode == "Text file"

    def switch() -> None:
        workspace.mode = "Text file" if st.session_state[key] else "Text"

    st.toggle("Text file", key=key, on_change=switch)
    text_input.encoding_options(workspace)


def show(workspace: Session, bench: CompareState, a: Side, b: Side) -> None:
    with st.container():
        if borrowed := bench.borrowed:
            _borrowed_input(borrowed)
            question = borrowed.text.text, borrowed.pair.text if borrowed.pair else None, True
        else:
            text_input.enter_texts(workspace)
            if workspace.mode == "Text file" and workspace.text_file is None:
                st.caption(text_input.CHOOSE_A_FILE)
                return
            question = *text_input.texts(workspace), workspace.add_special_tokens
        inputs = a.tokenizer, b.tokenizer, *question
        place = workspace.position, workspace.pin
        with st.spinner("Comparing…", show_time=True):
            glance = bench.memoize("glance", inputs, lambda: QuickVerdict(*inputs))
            view = bench.memoize("view", (inputs, place), lambda: side_by_side_view(glance, *place))
    drawing.blocks("verdict", [verdict_block(glance)])
    causes = st.container(key="causes")
    drawing.side_by_side(view, workspace.follow)
    with causes:  # last, so that the lanes never wait for it
        job = partial(find_causes_job, glance)
        if comparison := job_progress.result("cause", inputs, job, "Looking for the cause"):
            drawing.blocks("cause", cause_blocks(comparison))


def banner(bench: CompareState) -> None:
    if not (borrowed := bench.borrowed):
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(
            f"**{escape_markdown(borrowed.title)}** :gray[Your own text is kept.]", width="stretch"
        )
        st.button(
            f"Back to {borrowed.topic.removeprefix('On ').replace('a ', 'the ')}",
            on_click=lambda: setattr(bench, "topic", borrowed.topic),
        )
        st.button("Back to my text", on_click=lambda: setattr(bench, "borrowed", None))


def _borrowed_input(borrowed: Borrowed) -> None:
    editor(borrowed.text, "borrowed_editor", "Text", "Type a text")
    if borrowed.pair:
        editor(borrowed.pair, "borrowed_pair_editor", "Second text", "Type the second text")
