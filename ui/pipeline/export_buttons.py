"""The foot of the Pipeline page: results to copy or download."""

from collections.abc import Callable
from functools import partial
from typing import Any, Literal

import streamlit as st

from tokenloupe.engine.jobs import Computed
from tokenloupe.engine.wording import count
from tokenloupe.render.pipeline.token_table import as_csv, as_json, with_visible_text
from tokenloupe.ui.pipeline import trace_parts
from tokenloupe.ui.state.opened_file import OpenedFile

MAX_COPIED_CHARACTERS = 40_000  # a longer result is offered as a file


def show(result: Computed[Any], file: OpenedFile) -> None:
    """Draws the buttons for a trace or a decoding.

    A run that failed can be exported too, for a bug report.
    """
    st.markdown("**Copy or download**")
    has_tokens = result.apply(trace_parts.has_tokens)
    _decoded_text(result.apply(trace_parts.decoded_text))
    edits = f", with {count(len(file.edits.made), 'edit')}" if file.edits.made else ""
    html = partial(result.apply, trace_parts.html_file, file.name + edits, file.tokenizer)
    with st.container(horizontal=True):
        _download("Trace as HTML", "trace.html", "text/html", html)
        if has_tokens:
            table = partial(result.apply, trace_parts.token_table_as)
            _download("Table as CSV", "tokens.csv", "text/csv", partial(table, as_csv))
            _download("Table as JSON", "tokens.json", "application/json", partial(table, as_json))
    if has_tokens:
        whole = st.expander("Sort and search the whole table", key="whole_table", on_change="rerun")
        if whole.open:
            whole.dataframe(table(with_visible_text), hide_index=True)


def _decoded_text(text: str) -> None:
    if len(text) > MAX_COPIED_CHARACTERS:
        _download("Decoded text, too long to show", "decoded.txt", "text/plain", text.encode)
    elif text:
        with st.container(gap="xxsmall", key="copy_decoded"):
            st.caption("Decoded text")
            height: int | Literal["content"] = 140 if len(text) > 600 else "content"
            # `st.code` takes one newline off each end, so the text's own are spared.
            st.code(f"\n{text}\n", language=None, wrap_lines=True, height=height)


def _download(label: str, file_name: str, kind: str, make: Callable[[], bytes]) -> None:
    """Draws a button that makes its file only on a click."""
    st.download_button(label, make, file_name, kind, on_click="ignore", icon=":material/download:")
