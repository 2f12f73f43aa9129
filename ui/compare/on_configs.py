"""Two files by meaning, whatever the text."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

import streamlit as st

from tokenloupe.engine.comparison import ConfigComparison, compare_configs, find_distinguishing_text
from tokenloupe.engine.comparison.records import StandIn
from tokenloupe.render.blocks import Block, Tone, differences, headline, remark
from tokenloupe.render.compare import difference_tables
from tokenloupe.ui.compare import drawing, tokenizer_configs
from tokenloupe.ui.compare.sides import Side
from tokenloupe.ui.compare.state import CompareState
from tokenloupe.ui.widgets import job_progress
from tokenloupe.ui.widgets.basic import editor, escape_markdown

TONES: dict[StandIn, Tone] = {
    "yes": "same",
    "same_ids": "slight",
    "new_ids": "slight",
    "no": "different",
}


def show(bench: CompareState, a: Side, b: Side) -> None:
    top, uploads, tables = st.container(), st.container(), st.container()
    with uploads:
        configs = tokenizer_configs.tokenizer_configs(bench, a, b)
    inputs = a.tokenizer, b.tokenizer, *configs
    with top:
        job = partial(compare_configs, *inputs)
        result = job_progress.result("configs", inputs, job, "Comparing the files")
        if result is None:
            return
        tone = TONES[result.stand_in]
        drawing.blocks("stand_in", [headline(tone, result.stand_in_summary, result.summary)])
        if result.settings or result.added_tokens:
            _telling_text(bench, a, b)
        drawing.blocks("settings", _settings(result))
    with tables:
        _tables(bench, result)


def _settings(result: ConfigComparison) -> Iterator[Block]:
    if result.settings:
        yield differences("Settings", result.settings)
    if result.tokenizer_config:
        yield differences("tokenizer_config.json", result.tokenizer_config, style="wide", shown=6)


def _telling_text(bench: CompareState, a: Side, b: Side) -> None:
    both = a.tokenizer, b.tokenizer
    if bench.searched != both:
        st.button(
            "Find a text that tells them apart",
            icon=":material/search:",
            on_click=lambda: setattr(bench, "searched", both),
        )
        return
    search = job_progress.result(
        "telling", both, partial(find_distinguishing_text, *both), "The search"
    )
    if search is None:
        return
    with st.container(horizontal=True, vertical_alignment="center", key="telling"):
        st.markdown(escape_markdown(search.summary))
        if search.text is not None:
            found = "A text that tells them apart.", search.text, search.pair
            st.button("See it side by side", type="primary", on_click=bench.borrow, args=found)


def _tables(bench: CompareState, result: ConfigComparison) -> None:
    found = difference_tables.listings(result)
    chosen = bench.listing or ""
    if chosen not in found or not found[chosen].rows:
        chosen = difference_tables.first_of_interest(found)
    listing, query = found[chosen], bench.query.text.strip("\n")

    def follow(request: dict[str, Any]) -> None:
        if isinstance(request.get("tab"), str):
            bench.listing = request["tab"]
        if isinstance(request.get("first"), int):
            bench.first_row = (chosen, query), request["first"]

    tabs = [difference_tables.tabs_block(found, chosen)]
    if result.vocabulary.respelled:
        tabs.append(remark("Tokens are matched by what they stand for, across Ġ, ▁ and ##."))
    drawing.blocks("listings", tabs, follow)
    editor(
        bench.query, "listing_query", "Search", "Search by text, spelling or number", is_line=True
    )
    rows = bench.memoize(
        "matches", (listing, query), lambda: difference_tables.matches(listing, query)
    )
    paged, first = bench.first_row
    page = difference_tables.page_block(
        listing.kind, rows, first if paged == (chosen, query) else 0
    )
    drawing.blocks("listing", [page], follow)
