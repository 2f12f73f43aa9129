"""Says whether a conversion is faithful, where one side was imported from another format."""

import streamlit as st

from tokenloupe.engine.conversion import ConversionCheck, check_conversion
from tokenloupe.render.blocks import Block, headline
from tokenloupe.ui.compare.sides import Side
from tokenloupe.ui.compare.state import CompareState
from tokenloupe.ui.navigation import PAGES
from tokenloupe.ui.widgets.basic import blocks, escape_markdown


def show(state: CompareState, a: Side, b: Side) -> None:
    if a.file is b.file:
        return
    folders = a.file.folder, b.file.folder
    if result := state.memoize("conversion", folders, lambda: check_conversion(*folders)):
        with st.container(key="conversion", gap=None):
            blocks("conversion_verdict", [_headline(result)])
            differences = () if result.text is None else result.remarks  # or else in the headline
            assumed = [
                f"{letter}: {assumption}"
                for letter, folder in zip("AB", folders, strict=True)
                for assumption in (folder.origin.assumptions if folder.origin else ())
            ]
            with st.container(horizontal=True, vertical_alignment="center"):
                if remarks := [*differences, *assumed]:
                    st.caption(escape_markdown(" ".join(remarks)), width="stretch")
                if result.text is not None:
                    st.button(
                        "Show that text side by side",
                        type="tertiary",
                        icon=PAGES["compare"].icon,
                        on_click=state.open_text,
                        args=("The shortest test text on which they differ.", result.text),
                    )


def _headline(result: ConversionCheck) -> Block:
    if result.text is not None:
        return headline("different", "The two formats disagree.", result.summary)
    if result.remarks:
        return headline("slight", " ".join(result.remarks), result.summary)
    return headline("same", result.summary)
