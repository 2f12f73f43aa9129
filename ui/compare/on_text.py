"""Two tokenizers on one text: the verdict, its cause, and the pipelines side by side."""

from functools import partial

import streamlit as st

from tokenloupe.engine.comparison import QuickVerdict
from tokenloupe.engine.jobs import Computed
from tokenloupe.engine.text import printable
from tokenloupe.render.compare.side_by_side import side_by_side_view
from tokenloupe.render.pipeline.result import results_view
from tokenloupe.ui.compare.sides import Side
from tokenloupe.ui.compare.state import CompareState, FoundText, Topic
from tokenloupe.ui.compare.text_causes import find_cause_blocks
from tokenloupe.ui.state.inputs import InputMode
from tokenloupe.ui.state.session import Session
from tokenloupe.ui.widgets import error_guard, job_progress, text_input
from tokenloupe.ui.widgets.basic import component, editor, escape_markdown
from tokenloupe.ui.widgets.component_data import encoded_view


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
        if not state.found_text:
            text_input.text_file_picker(session.inputs)
    verdicts: list[Computed[QuickVerdict]] = []
    error_guard.guarded_fragment(partial(_input_and_result, session, state, a, b, verdicts))
    if not verdicts:
        return
    verdict, place = verdicts.pop(), (session.inputs.position, session.inputs.pin)
    causes = st.container(key="causes")
    make_view = partial(verdict.apply, side_by_side_view, *place)
    view = state.memoize("view", (verdict, place), make_view)
    view = view | {"names": [printable(a.name), printable(b.name)]}
    if session.step:
        view = view | {"focus": session.step._asdict()}
    component("side_by_side", view, "side_by_side", session.inputs.on_request)
    with causes:  # last, so that the lanes never wait for it
        job = partial(find_cause_blocks, verdict.compute)
        if found := job_progress.result("cause", verdict, job, "Looking for the cause"):
            component("cause", {"blocks": found}, "cause")


def _input_and_result(
    session: Session, state: CompareState, a: Side, b: Side, verdicts: list[Computed[QuickVerdict]]
) -> None:
    """Draws all that a keystroke reruns at once. A fragment cannot return, hence `verdicts`."""
    verdicts.clear()
    with st.container():
        if found := state.found_text:
            _found_input(found)
            text, pair, add = found.text.text, found.pair.text if found.pair else None, True
        elif texts := text_input.enter_texts(session.inputs):
            (text, pair), add = texts, session.inputs.add_special_tokens
        else:
            return
        inputs = a.tokenizer, b.tokenizer, text, pair, add
        compute = partial(session.computed, partial(QuickVerdict, *inputs), text, pair)
        with text_input.spinner("Comparing…", text):
            verdict = state.memoize("verdict", inputs, compute)
            make_view = partial(verdict.apply, encoded_view, results_view)
            view = state.memoize("result", verdict, make_view)
    component("result", view, "results")
    verdicts.append(verdict)


def banner(state: CompareState) -> None:
    if not (found := state.found_text):
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(
            f"**{escape_markdown(found.title)}** :gray[Your own text is kept.]", width="stretch"
        )
        if found.topic != Topic.TEXT:
            back = partial(setattr, state, "topic", found.topic)
            st.button(f"Back to the {found.topic}", on_click=back)
        st.button("Back to my text", on_click=lambda: setattr(state, "found_text", None))


def _found_input(found: FoundText) -> None:
    editor(found.text, "found_editor", "Text", "Type a text")
    if found.pair:
        editor(found.pair, "found_pair_editor", "Second text", "Type the second text")
