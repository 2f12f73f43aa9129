"""Decodes typed IDs. Of a batch, every row is listed and one is traced."""

from functools import partial

import streamlit as st

from tokenloupe.engine import DecodeTrace, Tokenizer
from tokenloupe.engine.id_lists import IdRow, read_id_rows, read_ignored_labels
from tokenloupe.engine.text import printable
from tokenloupe.engine.wording import count
from tokenloupe.render.pipeline.model_io import View, with_labels
from tokenloupe.ui.state.session import Session
from tokenloupe.ui.widgets import error_guard

PLACEHOLDER = "Type or paste IDs, such as 14 11 18, a printed tensor or a tokenizer's output"
MAX_ROWS_LISTED = 200
MAX_IDS_LISTED = 100  # of each row


def decode(
    session: Session, tokenizer: Tokenizer, typed: str, *, skip_specials: bool
) -> DecodeTrace:
    inputs = session.inputs
    rows = session.memoize("id_rows", typed, partial(read_id_rows, typed))
    inputs.ids_row = min(inputs.ids_row, len(rows) - 1)
    if len(rows) > 1:
        _batch(session, tokenizer, rows, skip_specials=skip_specials)
    row = rows[inputs.ids_row]
    if row.ignored_labels:
        st.caption(f"{count(row.ignored_labels, 'label')} of -100 left out.")
    trace = partial(tokenizer.trace_decode, row.ids, skip_specials)
    return session.memoize("decoding", (tokenizer, row, skip_specials), trace)


def _batch(
    session: Session, tokenizer: Tokenizer, rows: list[IdRow], *, skip_specials: bool
) -> None:
    def title(index: int) -> str:
        ids = rows[index].ids
        text = tokenizer.trace_decode(ids[:MAX_IDS_LISTED], skip_specials).decoded or ""
        return f"Row {index + 1} ({count(len(ids), 'ID')}): {printable(text)}"

    def on_change() -> None:
        binding["on_change"]()
        session.inputs.rewind()
        error_guard.ask_for_page_run()

    binding = session.inputs.bound("ids_row")
    listed = range(min(len(rows), MAX_ROWS_LISTED))
    session.inputs.ids_row = min(session.inputs.ids_row, listed[-1])
    st.code(
        "\n".join(map(title, listed)), language=None, height=140 if len(rows) > 5 else "content"
    )
    st.selectbox(
        f"A batch of {count(len(rows), 'row')}. The one shown below:",
        listed,
        format_func=lambda index: f"Row {index + 1}",
        width=320,
        key=binding["key"],
        on_change=on_change,
    )


def with_typed_labels(session: Session, view: View) -> View:
    typed, row = session.inputs.ids.text, session.inputs.ids_row
    rows = session.memoize("label_rows", typed, partial(read_ignored_labels, typed))
    return with_labels(view, rows[row]) if row < len(rows) else view
