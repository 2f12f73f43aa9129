"""Two tokenizers on many texts."""

from functools import partial
from typing import Any

import streamlit as st

from tokenloupe.engine.comparison import CorpusComparison, compare_corpus, corpus_csv
from tokenloupe.engine.corpus import Corpus, built_in_corpus, read_corpus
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
    inputs = a.tokenizer, b.tokenizer, corpus.rows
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
        sources = {False: "Built-in sentences", True: "Upload"}
        choice("Corpus", sources, **state.bound("is_corpus_uploaded"))
    if not state.is_corpus_uploaded:
        line.caption("Model-written sentences in a dozen languages, with some code and numbers.")
        return built_in_corpus()
    is_listed = file_picker("A corpus", "corpus_file", take, CORPUS_FILE.size)
    if (file := state.corpus_file) is None:
        line.caption("A file with one text on each line, or a .csv, .tsv or .jsonl table.")
        return None
    with st.spinner("Reading…"):
        corpus = state.memoize("corpus", file, lambda: read_corpus(file.data, file.name))
        if len(corpus.columns) > 1:
            likeliest, column = corpus.column, state.column or corpus.column
            state.column = column
            line.selectbox(
                "Column",
                corpus.columns,
                format_func=lambda name: f"Column: {printable(name)}",
                label_visibility="collapsed",
                width=260,
                **state.bound("column"),
            )
            if column != likeliest:
                read = partial(read_corpus, file.data, file.name, column)
                corpus = state.memoize("column", (file, column), read)
    named = "" if is_listed else f"{file.name}: "
    line.caption(
        escape_markdown(" ".join([f"{named}{count(len(corpus.rows), 'row')}.", *corpus.notes]))
    )
    return corpus


def _charts(state: CompareState, result: CorpusComparison) -> None:
    st.pills(
        "Chart",
        view.RATES,
        format_func=lambda name: view.RATES[name].title,
        required=True,
        label_visibility="collapsed",
        **state.bound("rate"),
    )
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
