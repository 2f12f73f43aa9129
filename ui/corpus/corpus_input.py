"""Picks the corpus, its columns, the limit and the sample."""

from functools import partial
from typing import Any, NamedTuple

import streamlit as st

from tokenloupe.engine import TokenizerError
from tokenloupe.engine.corpus import (
    BY_SCRIPT,
    MAX_LENGTH,
    Columns,
    CorpusSource,
    ReadOptions,
    built_in_file,
    read_columns,
)
from tokenloupe.engine.files import File, expanded
from tokenloupe.engine.text import printable, quoted
from tokenloupe.render.corpus.summary import language_column
from tokenloupe.ui import launch
from tokenloupe.ui.corpus.state import CorpusKind, CorpusState
from tokenloupe.ui.sidebar.source_picker import unquoted
from tokenloupe.ui.widgets.basic import choice, file_picker

MAX_UPLOAD_BYTES = 100 * 2**20
FORMATS = "Lines of text, CSV, TSV or JSON Lines, gzipped or not, or Parquet."


class Chosen(NamedTuple):
    source: CorpusSource
    version: object  # changes when a file on disk does
    options: ReadOptions
    has_messages: bool
    remark: str


def show(state: CorpusState) -> Chosen | None:
    kinds = {CorpusKind.BUILT_IN: "Built-in", CorpusKind.UPLOAD: "Upload"}
    if launch.settings.is_local:
        kinds[CorpusKind.PATH] = "Path"
    state.kind = state.kind if state.kind in kinds else CorpusKind.UPLOAD
    line = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
    with line:
        choice("Corpus", kinds, **state.bound("kind"))
    source, version, remark = _source(state)
    if source is None:
        st.caption(FORMATS)
        return None
    columns = state.memoize("columns", (source, version), partial(read_columns, source))
    with line:
        column, group_by = _pick_columns(state, columns)
        _number(state, "max_length", "Limit in tokens", ":material/content_cut:")
        _number(state, "sample", "Sample of rows", ":material/shuffle:")
    options = ReadOptions(column, group_by, state.sample)
    return Chosen(source, version, options, column in columns.with_messages, remark)


def _source(state: CorpusState) -> tuple[CorpusSource | None, object, str]:
    """Returns the corpus, its version, and a remark on it."""

    def take(file: File | None) -> None:
        state.file = file

    if state.kind == CorpusKind.BUILT_IN:
        return built_in_file(), None, "Model-written sentences, with some code and numbers."
    if state.kind == CorpusKind.UPLOAD:
        is_listed = file_picker("A corpus", "corpus_upload", take, MAX_UPLOAD_BYTES)
        return state.file, None, f"From {state.file.name}." if state.file and not is_listed else ""
    hint = "The path of a corpus of any size"
    st.text_input(
        "Corpus path", placeholder=hint, label_visibility="collapsed", **state.bound("path")
    )
    if not (name := unquoted(state.path)):
        return None, None, ""
    try:
        status, is_file = expanded(name).stat(), expanded(name).is_file()
    except (OSError, ValueError):
        is_file = False
    if not is_file:
        raise TokenizerError(f"There is no file {quoted(name, 200)}. Check the path.")
    return name, (status.st_mtime_ns, status.st_size), ""


def _pick_columns(state: CorpusState, columns: Columns) -> tuple[str | None, str | None]:
    column = state.column if state.column in columns.with_text else columns.default
    if len(columns.with_text) > 1 or (columns.with_text and column is None):
        _select(state, "column", "Text", columns.with_text, column)
    others = [name for name in columns.names if name not in (column, BY_SCRIPT)]
    groupings = [BY_SCRIPT, *others]
    usual = language_column(others) or BY_SCRIPT
    group_by = state.group_by if state.group_by in groupings else usual
    if others:
        _select(state, "group_by", "Group", groupings, group_by)
    return column, group_by


def _select(state: CorpusState, field: str, label: str, names: Any, chosen: str | None) -> None:
    key = f"corpus_{field}_{hash((*names, chosen))}"  # so that no choice outlives its file
    st.selectbox(
        label,
        names,
        index=None if chosen is None else names.index(chosen),
        format_func=lambda name: f"{label}: {printable(name)}",
        placeholder="Choose the text column",
        label_visibility="collapsed",
        width=165,
        key=key,
        on_change=lambda: setattr(state, field, st.session_state[key]),
    )


def _number(state: CorpusState, field: str, label: str, icon: str) -> None:
    st.number_input(
        label,
        min_value=1,
        max_value=MAX_LENGTH,
        value=None,
        placeholder=label,
        icon=icon,
        label_visibility="collapsed",
        width=150,
        **state.bound(field),
    )
