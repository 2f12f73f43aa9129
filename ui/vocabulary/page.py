"""The Vocabulary page: a search, one entry in full, the merges, and charts."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any, get_args

import streamlit as st

from tokenloupe.engine import Tokenizer, TokenizerError
from tokenloupe.engine.text.columns import pick
from tokenloupe.engine.text.visible import quoted
from tokenloupe.engine.vocabulary.details import token_details
from tokenloupe.engine.vocabulary.index import VocabularyIndex
from tokenloupe.render import vocabulary as view
from tokenloupe.render.blocks import remark
from tokenloupe.ui import navigation
from tokenloupe.ui.state.opened_file import Draft
from tokenloupe.ui.state.session import Session, Showing
from tokenloupe.ui.vocabulary.state import Section, VocabularyState
from tokenloupe.ui.widgets import job_progress
from tokenloupe.ui.widgets.basic import editor, exhibits, show_error

SEARCHES = {
    "text": ("Text", "Search, as for: ing"),
    "pattern": ("Pattern", r"A regular expression, such as ^ ?\d{3,}$"),
    "id": ("ID", "IDs or ranges, such as 13, 100-120"),
}


def show(workspace: Session) -> None:
    if workspace.loaded is None:
        return
    tokenizer, state = workspace.loaded.tokenizer, workspace.part_of(VocabularyState)
    revision, text = state.searched
    if revision == state.query.revision and text != state.query.text:
        state.entry = None  # a new search opens its own best match
    state.searched = state.query.revision, state.query.text
    _controls(state)
    with st.container(), st.spinner("Listing the entries…"):
        catalogue = VocabularyIndex.of(tokenizer)
    if state.section == "overview":
        _overview(state, view.Drawer(tokenizer, catalogue, state.stored, None))
        return
    search = catalogue, state.query.text, state.search_by, state.stored
    find = partial(catalogue.search, state.query.text, state.search_by, stored=state.stored)
    with st.container():
        try:
            found = state.memoize("found", search, find)
        except TokenizerError as error:
            show_error("", error)
            return
    listing = state.section, *search[1:]
    first = state.first_row[1] if state.first_row[0] == listing else 0
    follow = partial(_follow, state, catalogue, listing)
    chosen = state.memoize(
        "chosen", (search, state.entry), partial(_chosen, state, catalogue, found)
    )
    drawer = view.Drawer(tokenizer, catalogue, state.stored, chosen)
    if state.section == "tokens":
        left, right = st.columns(2, gap="large")
        with left:
            exhibits("entries", [drawer.listing(found, first)], follow)
        if chosen is not None:
            with right:
                _portrait(workspace, state, tokenizer, drawer, chosen, follow)
    elif merges := catalogue.merges:
        rows = state.memoize("merges", search, lambda: merges.making(pick(catalogue.ids, found)))
        exhibits("merges", [drawer.merges(rows, first)], follow)
    else:
        model = tokenizer.pipeline.model.label.type
        exhibits("merges", [remark(f"Only a BPE has merges, and this is a {model} model.")])


def _controls(state: VocabularyState) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        choose = partial(st.segmented_control, required=True, label_visibility="collapsed")
        choose("Section", get_args(Section), format_func=str.title, **state.bound("section"))
        st.space("stretch")
        if state.section != "overview":
            choose(
                "Search by",
                SEARCHES,
                format_func=lambda by: SEARCHES[by][0],
                **state.bound("search_by"),
            )
        st.toggle(
            "Stored spelling", help="As in the file: Ġ or ▁ for a space.", **state.bound("stored")
        )
    if state.section != "overview":
        editor(
            state.query, "vocabulary_query", "Search", SEARCHES[state.search_by][1], is_line=True
        )


def _chosen(state: VocabularyState, catalogue: VocabularyIndex, found: Sequence[int]) -> int | None:
    """The entry that was clicked, or else the best match. With no search, a telling one."""
    if state.entry in catalogue.stored:
        return catalogue.stored.index(state.entry)
    if state.query.text:
        return found[0] if found else None
    words = (
        at
        for at in found[:3000]
        if len(word := catalogue.readable[at].strip()) > 3 and word.isalpha()
    )
    return next(words, found[0] if found else None)


def _follow(
    state: VocabularyState, catalogue: VocabularyIndex, listing: object, request: dict[str, Any]
) -> None:
    if isinstance(first := request.get("first"), int):
        state.first_row = listing, first
    if isinstance(place := request.get("pick"), int) and 0 <= place < len(catalogue.stored):
        state.entry, state.section = catalogue.stored[place], "tokens"


def _portrait(
    workspace: Session,
    state: VocabularyState,
    tokenizer: Tokenizer,
    drawer: view.Drawer,
    place: int,
    follow: Any,
) -> None:
    entry = drawer.catalogue.stored[place]
    about = state.memoize("portrait", (tokenizer, entry), partial(token_details, tokenizer, entry))
    exhibits(
        "portrait",
        state.memoize("drawn", drawer, lambda: list(drawer.portrait(place, about))),
        follow,
    )
    if about.own_text and st.button(
        "See its text on the Pipeline page", icon=navigation.PIPELINE_ICON
    ):
        message = f"The text of the entry {quoted(entry)}, ID {about.id}."
        workspace.show(Showing(message, "/model", Draft(about.own_text.text), back="vocabulary"))
        st.switch_page(navigation.PIPELINE)


def _overview(state: VocabularyState, drawer: view.Drawer) -> None:
    catalogue = drawer.catalogue
    with st.container():
        census = job_progress.result("census", catalogue, catalogue.census, "Counting the entries")
    if census:
        left, right = st.columns(2, gap="large")
        left.markdown("**Entries by length**")
        left.altair_chart(view.length_chart(census))
        right.markdown("**Entries by script**")
        right.altair_chart(view.script_chart(census))
        exhibits("longest", [drawer.longest(census)], partial(_follow, state, catalogue, None))
