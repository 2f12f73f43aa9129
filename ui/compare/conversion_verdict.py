"""Says whether a conversion is faithful, where one side was imported from another format."""

import streamlit as st

from tokenloupe.engine.conversion import check_conversion
from tokenloupe.ui.compare.sides import Side
from tokenloupe.ui.compare.state import CompareState
from tokenloupe.ui.widgets.basic import escape_markdown


def show(state: CompareState, a: Side, b: Side) -> None:
    if a.file is b.file:
        return
    folders = a.file.folder, b.file.folder
    if result := state.memoize("conversion", folders, lambda: check_conversion(*folders)):
        with st.container(key="conversion", gap=None):
            st.markdown(escape_markdown(result.summary))
            assumed = [
                f"{letter}: {assumption}"
                for letter, folder in zip("AB", folders, strict=True)
                for assumption in (folder.origin.assumptions if folder.origin else ())
            ]
            if remarks := [*result.remarks, *assumed]:
                st.caption(escape_markdown(" ".join(remarks)))
