"""Compares two tokenizers by their files, with no text."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import streamlit as st

from tokenloupe.engine import ModelFolder, TokenizerError
from tokenloupe.engine.comparison import (
    ConfigComparison,
    StandIn,
    compare_configs,
    find_distinguishing_text,
)
from tokenloupe.engine.conversion import comparable_folders
from tokenloupe.engine.folder import CONFIG_NAME
from tokenloupe.engine.text import printable
from tokenloupe.render.blocks import Block, Tone, differences, headline, remark
from tokenloupe.render.compare import difference_tables
from tokenloupe.ui.compare.sides import Side
from tokenloupe.ui.compare.state import CompareState
from tokenloupe.ui.widgets import job_progress, tokenizer_config
from tokenloupe.ui.widgets.basic import blocks, editor, escape_markdown, show_error

TONES: dict[StandIn, Tone] = {
    "yes": "same",
    "same_ids": "slight",
    "new_ids": "slight",
    "no": "different",
}


def show(state: CompareState, a: Side, b: Side) -> None:
    top, uploads, tables = st.container(), st.container(), st.container()
    with uploads:
        folders = _folders(a, b)
    if folders[0] and folders[1]:
        reduce = partial(comparable_folders, folders[0], folders[1])
        folders = state.memoize("folders", folders, reduce)
    inputs = a.tokenizer, b.tokenizer, *folders
    with top:
        job = partial(compare_configs, *inputs)
        result = job_progress.result("configs", inputs, job, "Comparing the files")
        if result is None:
            return
        tone = TONES[result.stand_in]
        blocks("stand_in", [headline(tone, result.stand_in_summary, result.summary)])
        if result.settings or result.added_tokens:
            _distinguishing_text(state, a, b)
        blocks("settings", _settings(result))
        _template_diffs(result)
    with tables:
        _tables(state, result)


def _folders(a: Side, b: Side) -> tuple[ModelFolder | None, ModelFolder | None]:
    """Returns both folders with any uploaded config, or (None, None) if the sides share a file."""
    if a.file.editor is b.file.editor:
        return None, None
    errors = st.container()
    panel = st.expander(f"Each side's {escape_markdown(CONFIG_NAME)}", key="tokenizer_configs")
    folders = []
    for letter, side, column in zip("AB", (a, b), panel.columns(2), strict=True):
        with column:
            about = tokenizer_config.describe(side.file) or "None was given."
            st.caption(f"**{letter}:** {escape_markdown(about)}")
            tokenizer_config.picker(side.file, f"{CONFIG_NAME} of {letter}")
        folders.append(side.file.folder)
        for file, reason in folders[-1].unreadable.items():
            with errors:
                heading = f"The {file} of {letter} was not compared."
                show_error(escape_markdown(heading), TokenizerError(reason))
    return folders[0], folders[1]


def _settings(result: ConfigComparison) -> Iterator[Block]:
    if result.settings:
        yield differences("Settings", result.settings)
    others = [*(result.tokenizer_config or ()), *result.other_files]
    for file in dict.fromkeys(each.file for each in others):
        yield differences(file, [d for d in others if d.file == file], style="wide", shown=6)


def _template_diffs(result: ConfigComparison) -> None:
    for each in result.other_files:
        if each.diff:
            st.caption(escape_markdown(f"{each.summary} Lines of A start with -, and of B with +."))
            lines = map(printable, each.diff.split("\n"))
            st.code("\n".join(lines), language="diff", wrap_lines=True)


def _distinguishing_text(state: CompareState, a: Side, b: Side) -> None:
    both = a.tokenizer, b.tokenizer
    if state.searched != both:
        st.button(
            "Find a text that tells them apart",
            icon=":material/search:",
            on_click=lambda: setattr(state, "searched", both),
        )
        return
    search = job_progress.result(
        "search", both, partial(find_distinguishing_text, *both), "The search"
    )
    if search is None:
        return
    with st.container(horizontal=True, vertical_alignment="center", key="search_result"):
        st.markdown(escape_markdown(search.summary))
        if search.text is not None:
            found = "A text that tells them apart.", search.text, search.pair
            st.button("See it side by side", type="primary", on_click=state.open_text, args=found)


def _tables(state: CompareState, result: ConfigComparison) -> None:
    found = difference_tables.listings(result)
    chosen = state.listing or ""
    if chosen not in found or not found[chosen].rows:
        chosen = difference_tables.default_tab(found)
    listing, query = found[chosen], state.query.text.strip("\n")

    def on_request(request: dict[str, Any]) -> None:
        if isinstance(request.get("tab"), str):
            state.listing = request["tab"]
        if isinstance(request.get("first"), int):
            state.paging.first = request["first"]

    tabs = [difference_tables.tabs_block(found, chosen)]
    if result.vocabulary.respelled:
        tabs.append(remark("Tokens are matched by their text, across Ġ, ▁ and ##."))
    blocks("listings", tabs, on_request)
    editor(
        state.query, "listing_query", "Search", "Search by text, spelling or number", style="line"
    )
    rows = state.memoize(
        "matches", (listing, query), lambda: difference_tables.matches(listing, query)
    )
    page = difference_tables.page_block(listing.kind, rows, state.paging.first_of((chosen, query)))
    blocks("listing", [page], on_request)
