"""The Compare page."""

import streamlit as st

from tokenloupe.render import assets
from tokenloupe.ui.compare import conversion_verdict, on_configs, on_corpus, on_text, sides
from tokenloupe.ui.compare.state import CompareState, Topic
from tokenloupe.ui.saved_work import page_fragment
from tokenloupe.ui.state.session import Session
from tokenloupe.ui.widgets.basic import choice

TOPICS = {Topic.TEXT: "On a text", Topic.CONFIGS: "On the configs", Topic.CORPUS: "On a corpus"}


def show(session: Session) -> None:
    state = session.state(CompareState)
    if session.main.loaded is None:
        return
    css = assets.read("styles/side_letters.css") + assets.read("styles/compare_page.css")
    st.html(f"<style>{css}</style>")
    both = sides.show(session, session.main.loaded, state)
    with st.container():
        if both:
            conversion_verdict.show(state, *both)
    bar = st.container(
        horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"
    )
    with bar:
        choice("Compare", TOPICS, **state.bound("topic"))
    if both is None:
        return
    with st.container(key=f"topic_{list(Topic).index(state.topic)}"):
        if state.topic == Topic.TEXT:
            with bar.container(horizontal=True, width="content"):
                on_text.options(session, state)
            on_text.banner(state)
            page_fragment.run(lambda: on_text.show(session, state, *both))
        elif state.topic == Topic.CONFIGS:
            on_configs.show(state, *both)
        else:
            on_corpus.show(state, *both)
