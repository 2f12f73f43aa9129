"""A page with only the app's editor: the baseline for keystroke latency."""

import streamlit as st

from tokenloupe.ui.state.persistent import Draft
from tokenloupe.ui.widgets.basic import editor

ECHO = "export default ({ parentElement, data }) => { parentElement.textContent = data.text; }"

draft = st.session_state.setdefault("draft", Draft())
editor(draft, "text_editor", "Text", "")
st.components.v2.component("echo", js=ECHO)(key="echo", data={"text": draft.text})
