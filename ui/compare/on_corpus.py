"""Two tokenizers on many texts."""

from functools import partial
from typing import Any

import streamlit as st

from tokenloupe.engine.comparison import CorpusComparison, compare_corpus, corpus_csv
from tokenloupe.engine.corpus import Corpus, built_in_corpus, read_corpus_file
from tokenloupe.engine.files import File
from tokenloupe.engine.limits import CORPUS_FILE
from tokenloupe.engine.text import printable
from tokenloupe.engine.wording import count
from tokenloupe.render.compare import corpus as view
from tokenloupe.ui.compare.sides import Side
from tokenloupe.ui.compare.state import CompareState
from tokenloupe.ui.widgets import job_progress
from tokenloupe.ui.widgets.basic import blocks, choice, escape_markdown, file_picker


def show(state: CompareState, a: Side, b: Side) -> None:
    with st.container():
        corpus = _corpus(state)
    if corpus is None:
        return
    inputs = a.tokenizer, b.tokenizer, corpus.rows, corpus.numbers
    title = f"The comparison of {count(len(corpus.rows), 'row')}"
    if result := job_progress.result("corpus", inputs, partial(compare_corpus, *inputs), title):
        blocks("corpus_figures", view.figure_blocks(result))
        _charts(state, result)
        _rows(state, result)


def _corpus(state: CompareState) -> Corpus | None:
    def take(file: File | None) -> None:
        state.corpus_file, state.column = file, None

    line = st.container(horizontal=True, vertical_alignment="center")
    with line:
        sources = {False: "Built-in", True: "Upload"}
        choice("Corpus", sources, **state.bound("is_corpus_uploaded"))
    if not state.is_corpus_uploaded:
        line.caption("Model-written sentences in a dozen languages, with some code and numbers.")
        return built_in_corpus()
    is_listed = file_picker("A corpus", "corpus_file", take, CORPUS_FILE.size)
    if (file := state.corpus_file) is None:
        line.caption(
            "A file with one text on each line, or a CSV, TSV, JSON Lines or Parquet table."
        )
        return None
    with st.spinner("Reading…"):
        table = state.memoize("corpus", file, lambda: read_corpus_file(file.data, file.name))
    column = state.column if state.column in table.columns else table.default_column
    if len(table.columns) > 1 or (table.columns and table.default_column is None):
        column = state.column = line.selectbox(
            "Column",
            table.columns,
            index=None if column is None else table.columns.index(column),
            format_func=lambda name: f"Column: {printable(name)}",
            placeholder="Choose a column",
            label_visibility="collapsed",
            width=260,
            key=f"compare_column_{hash(file)}",  # so that no choice outlives its file
        )
    chosen = None if column == table.default_column else column
    corpus = state.memoize("column", (table, chosen), partial(table.corpus, chosen))
    named = "" if is_listed else f"{file.name}: "
    line.caption(
        escape_markdown(" ".join([f"{named}{count(len(corpus.rows), 'row')}.", *corpus.notes]))
    )
    return corpus


def _charts(state: CompareState, result: CorpusComparison) -> None:
    # The pills vanish while a corpus is compared, and `default` brings their value back.
    rate = st.pills(
        "Chart",
        view.RATES,
        format_func=lambda name: view.RATES[name].title,
        required=True,
        label_visibility="collapsed",
        default=state.rate,
        key="compare_rate",
    )
    state.rate = rate or state.rate
    charts = ("script", result.by_script), ("length in characters", result.by_length)
    for column, (title, groups) in zip(st.columns(2, gap="medium"), charts, strict=True):
        cut = f", the {view.MAX_GROUPS} largest" if len(groups) > view.MAX_GROUPS else ""
        column.markdown(f"**By {title}**{cut} :gray[(rows)]")
        column.altair_chart(view.chart(groups, state.rate))


def _rows(state: CompareState, result: CorpusComparison) -> None:
    def open_row(request: dict[str, Any]) -> None:
        for row in result.most_different:
            if row.number == request.get("open"):
                state.open_text(f"Row {row.number:,} of the corpus.", row.text)

    if result.most_different:
        blocks("corpus_rows", [view.most_different_block(result)], open_row)
    st.download_button(
        "Every row as CSV",
        partial(corpus_csv, result),
        "comparison.csv",
        "text/csv",
        on_click="ignore",
        icon=":material/download:",
    )
