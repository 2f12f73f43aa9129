"""Says whether a conversion is faithful, where one side was imported from another format."""

from collections.abc import Iterator

import streamlit as st

from tokenloupe.engine import ModelFolder
from tokenloupe.engine.conversion import ConversionCheck, check_conversion, comparable_folders
from tokenloupe.engine.text import quoted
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
            differences = [*result.remarks, *_special_tokens(*folders)]
            blocks("conversion_verdict", [_headline(result, bool(differences))])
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


def _special_tokens(a: ModelFolder, b: ModelFolder) -> Iterator[str]:
    """Names the special tokens that differ. No test text shows those."""
    ours, theirs = (each.config or {} for each in comparable_folders(a, b))
    for key in ("bos_token", "eos_token"):
        first, second = ours.get(key), theirs.get(key)
        if isinstance(first, str) and isinstance(second, str) and first != second:
            yield f"{key} is {quoted(first)} in A and {quoted(second)} in B."


def _headline(result: ConversionCheck, has_other_differences: bool) -> Block:
    if result.text is not None:
        return headline("different", "The two formats disagree.", result.summary)
    return headline("slight" if has_other_differences else "same", result.summary)
