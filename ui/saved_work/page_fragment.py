"""Runs the body of a page as a fragment, so that an input in it reruns nothing else."""

from collections.abc import Callable

import streamlit as st

from tokenloupe.ui.saved_work import storage
from tokenloupe.ui.state.session import current
from tokenloupe.ui.widgets import error_guard

HAS_SAVED = "has_saved"  # tells the frame that this run's work is saved already


@st.fragment
def run(show: Callable[[], None]) -> None:
    if not error_guard.begin_fragment():
        st.session_state[HAS_SAVED] = True
    with st.container(), error_guard.guarded():
        show()
    storage.save(current(), is_fragment=True)
