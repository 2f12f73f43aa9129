"""The foot of the Pipeline page: results to copy or download."""

from collections.abc import Callable
from functools import partial
from typing import Literal

import streamlit as st

from tokenloupe.engine import DecodeTrace, Trace
from tokenloupe.engine.wording import count
from tokenloupe.render.html_export import as_html
from tokenloupe.render.overview import overview
from tokenloupe.render.pipeline.token_table import as_csv, as_json, token_table, with_visible_text
from tokenloupe.ui.state.opened_file import OpenedFile

MAX_COPIED_CHARACTERS = 40_000  # a longer result is offered as a file


def show(result: Trace | DecodeTrace, file: OpenedFile) -> None:
    """Draws the buttons. A run that failed can be exported too, for a bug report."""
    st.markdown("**Copy or download**")
    trace = result if isinstance(result, Trace) and result.encoding is not None else None
    if decoding := result.decoding if isinstance(result, Trace) else result:
        _decoded_text(decoding)
    with st.container(horizontal=True):
        _download("Trace as HTML", "trace.html", "text/html", partial(_as_html, result, file))
        if trace:
            table = partial(token_table, trace)
            _download("Table as CSV", "tokens.csv", "text/csv", lambda: as_csv(table()))
            _download("Table as JSON", "tokens.json", "application/json", lambda: as_json(table()))
    if trace:
        whole = st.expander("Sort and search the whole table", key="whole_table", on_change="rerun")
        if whole.open:
            whole.dataframe(with_visible_text(token_table(trace)), hide_index=True)


def _as_html(result: Trace | DecodeTrace, file: OpenedFile) -> bytes:
    edits = f", with {count(len(file.edits.made), 'edit')}" if file.edits.made else ""
    return as_html(result, file.name + edits, overview(file.tokenizer)).encode()


def _decoded_text(decoding: DecodeTrace) -> None:
    text = decoding.decoded or ""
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
