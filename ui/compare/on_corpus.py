"""Two tokenizers on many texts."""

from __future__ import annotations

from functools import partial
from typing import Any, get_args

import streamlit as st

from tokenloupe.engine.comparison import (
    MAX_CORPUS_BYTES,
    Corpus,
    CorpusComparison,
    built_in_corpus,
    compare_corpus,
    corpus_csv,
    read_corpus,
)
from tokenloupe.engine.text.visible import printable
from tokenloupe.engine.wording import count
from tokenloupe.render.compare import corpus as view
from tokenloupe.ui.compare import drawing
from tokenloupe.ui.compare.sides import Side
from tokenloupe.ui.compare.state import CompareState, CorpusSource
from tokenloupe.ui.state.opened_file import File
from tokenloupe.ui.widgets import job_progress
from tokenloupe.ui.widgets.basic import escape_markdown, file_picker


def show(bench: CompareState, a: Side, b: Side) -> None:
    with st.container():
        corpus = _corpus(bench)
    if corpus is None:
        return
    inputs = a.tokenizer, b.tokenizer, corpus.rows
    title = f"The comparison of {count(len(corpus.rows), 'row')}"
    if result := job_progress.result("corpus", inputs, partial(compare_corpus, *inputs), title):
        drawing.blocks("corpus_figures", view.figure_blocks(result))
        _charts(bench, result)
        _rows(bench, result)


def _corpus(bench: CompareState) -> Corpus | None:
    def take(file: File | None) -> None:
        bench.corpus_file, bench.column = file, None

    line = st.container(horizontal=True, vertical_alignment="center")
    line.segmented_control(
        "Corpus",
        get_args(CorpusSource),
        required=True,
        label_visibility="collapsed",
        **bench.bound("corpus_source"),
    )
    if bench.corpus_source == "Built-in sentences":
        line.caption("Model-written sentences in a dozen languages, with some code and numbers.")
        return built_in_corpus()
    is_listed = file_picker("A corpus", "corpus_file", take, MAX_CORPUS_BYTES)
    if (file := bench.corpus_file) is None:
        line.caption("A file with one text on each line, or a .csv, .tsv or .jsonl table.")
        return None
    with st.spinner("Reading…"):
        corpus = bench.memoize("corpus", file, lambda: read_corpus(file.data, file.name))
        if len(corpus.columns) > 1:
            likeliest, column = corpus.column, bench.column or corpus.column
            bench.column = column
            line.selectbox(
                "Column",
                corpus.columns,
                format_func=lambda name: f"Column: {printable(name)}",
                label_visibility="collapsed",
                width=260,
                **bench.bound("column"),
            )
            if column != likeliest:
                read = partial(read_corpus, file.data, file.name, column)
                corpus = bench.memoize("column", (file, column), read)
    named = "" if is_listed else f"{file.name}: "
    line.caption(
        escape_markdown(" ".join([f"{named}{count(len(corpus.rows), 'row')}.", *corpus.notes]))
    )
    return corpus


def _charts(bench: CompareState, result: CorpusComparison) -> None:
    st.pills(
        "Chart",
        view.RATES,
        format_func=lambda name: view.RATES[name].title,
        required=True,
        label_visibility="collapsed",
        **bench.bound("rate"),
    )
    charts = ("script", result.by_script), ("length in characters", result.by_length)
    for column, (title, groups) in zip(st.columns(2, gap="medium"), charts, strict=True):
        cut = f", the {view.MAX_GROUPS} largest" * (len(groups) > view.MAX_GROUPS)
        column.markdown(f"**By {title}**{cut} :gray[(rows)]")
        column.altair_chart(view.chart(groups, bench.rate))


def _rows(bench: CompareState, result: CorpusComparison) -> None:
    def open_row(request: dict[str, Any]) -> None:
        for row in result.most_different:
            if row.number == request.get("open"):
                bench.borrow(f"Row {row.number:,} of the corpus.", row.text)

    if result.most_different:
        drawing.blocks("corpus_rows", [view.most_different_block(result)], open_row)
    st.download_button(
        "Every row as CSV",
        partial(corpus_csv, result),
        "comparison.csv",
        "text/csv",
        on_click="ignore",
        icon=":material/download:",
    )
