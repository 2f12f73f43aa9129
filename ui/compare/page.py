"""The Compare page."""

from __future__ import annotations

from typing import get_args

import streamlit as st

from tokenloupe.render import assets
from tokenloupe.ui.compare import on_configs, on_corpus, on_text, sides
from tokenloupe.ui.compare.state import CompareState, Topic
from tokenloupe.ui.state.session import Session
from tokenloupe.ui.widgets import error_guard


def show(workspace: Session, bench: CompareState) -> None:
    if workspace.loaded is None:
        return
    st.html(f"<style>{assets.COMPARE_PAGE_CSS}</style>")
    both = sides.show(workspace, workspace.loaded, bench)
    bar = st.container(
        horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"
    )
    bar.segmented_control(
        "Compare",
        get_args(Topic),
        required=True,
        label_visibility="collapsed",
        **bench.bound("topic"),
    )
    if both is None:
        return
    with st.container(key=f"topic_{get_args(Topic).index(bench.topic)}"):
        if bench.topic == "On a text":
            with bar.container(horizontal=True, width="content"):
                on_text.options(workspace, bench)
            on_text.banner(bench)
            error_guard.guarded_fragment(lambda: on_text.show(workspace, bench, *both))
        elif bench.topic == "On the configs":
            on_configs.show(bench, *both)
        else:
            on_corpus.show(bench, *both)
