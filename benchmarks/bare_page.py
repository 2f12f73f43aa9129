"""The app's editor and nothing else: the least that a keystroke can cost."""

import streamlit as st

from tokenloupe.ui.state.opened_file import Draft
from tokenloupe.ui.widgets.basic import component, editor

ECHO = "function mount({ parentElement, data }) { parentElement.textContent = data.text; }"

draft = st.session_state.setdefault("draft", Draft())
editor(draft, "text_editor", "Text", "")
component("echo", ECHO, "", {"text": draft.text}, "echo")
