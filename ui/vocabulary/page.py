"""The Vocabulary page: a search, one entry in full, the merges, and charts."""

from collections.abc import Sequence
from functools import partial
from typing import Any, get_args

import streamlit as st

from tokenloupe.engine import Tokenizer, TokenizerError
from tokenloupe.engine.text import pick, quoted
from tokenloupe.engine.vocabulary import VocabularyIndex, token_details
from tokenloupe.render import vocabulary as view
from tokenloupe.render.blocks import remark
from tokenloupe.ui.navigation import PAGES
from tokenloupe.ui.state.persistent import Draft
from tokenloupe.ui.state.session import Example, Session
from tokenloupe.ui.vocabulary.state import Section, VocabularyState
from tokenloupe.ui.widgets import job_progress
from tokenloupe.ui.widgets.basic import choice, editor, show_error, trace_blocks

SEARCHES = {
    "text": ("Text", "Search, as for: ing"),
    "pattern": ("Pattern", r"A regular expression, such as ^ ?\d{3,}$"),
    "id": ("ID", "IDs or ranges, such as 13, 100-120"),
}


def show(session: Session) -> None:
    if session.main.loaded is None:
        return
    tokenizer, state = session.main.loaded.tokenizer, session.state(VocabularyState)
    revision, text = state.searched
    if revision == state.query.revision and text != state.query.text:
        state.entry = None  # a new search opens its own best match
    state.searched = state.query.revision, state.query.text
    _controls(state)
    with st.container(), st.spinner("Listing the entries…"):
        index = VocabularyIndex.of(tokenizer)
    if state.section == "overview":
        _overview(state, view.VocabularyDrawer(tokenizer, index, state.stored, None))
        return
    search = index, state.query.text, state.search_by, state.stored
    find = partial(index.search, state.query.text, state.search_by, stored=state.stored)
    with st.container():
        try:
            found = state.memoize("found", search, find)
        except TokenizerError as error:
            show_error("", error)
            return
    first = state.paging.first_of((state.section, *search[1:]))
    on_request = partial(_on_request, state, index)
    chosen = state.memoize("chosen", (search, state.entry), partial(_chosen, state, index, found))
    drawer = view.VocabularyDrawer(tokenizer, index, state.stored, chosen)
    if state.section == "tokens":
        left, right = st.columns(2, gap="large")
        with left:
            trace_blocks("entries", [drawer.listing(found, first)], on_request)
        if chosen is not None:
            with right:
                _details(session, state, tokenizer, drawer, chosen, on_request)
    elif merges := index.merges:
        rows = state.memoize("merges", search, lambda: merges.making(pick(index.ids, found)))
        trace_blocks("merges", [drawer.merges(rows, first)], on_request)
    else:
        model = tokenizer.pipeline.model.label.type
        trace_blocks("merges", [remark(f"Only a BPE has merges, and this is a {model} model.")])


def _controls(state: VocabularyState) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        choice("Section", {s: s.title() for s in get_args(Section)}, **state.bound("section"))
        st.space("stretch")
        if state.section != "overview":
            labels = {by: label for by, (label, _) in SEARCHES.items()}
            choice("Search by", labels, **state.bound("search_by"))
        st.toggle(
            "Stored spelling", help="As in the file: Ġ or ▁ for a space.", **state.bound("stored")
        )
    if state.section != "overview":
        editor(
            state.query, "vocabulary_query", "Search", SEARCHES[state.search_by][1], style="line"
        )


def _chosen(state: VocabularyState, index: VocabularyIndex, found: Sequence[int]) -> int | None:
    """Returns the entry that was clicked, the best match, or with no search a whole word."""
    if state.entry in index.stored:
        return index.stored.index(state.entry)
    if state.query.text:
        return found[0] if found else None
    words = (
        at for at in found[:3000] if len(word := index.readable[at].strip()) > 3 and word.isalpha()
    )
    return next(words, found[0] if found else None)


def _on_request(state: VocabularyState, index: VocabularyIndex, request: dict[str, Any]) -> None:
    if isinstance(first := request.get("first"), int):
        state.paging.first = first
    if isinstance(place := request.get("pick"), int) and 0 <= place < len(index.stored):
        state.entry, state.section = index.stored[place], "tokens"


def _details(
    session: Session,
    state: VocabularyState,
    tokenizer: Tokenizer,
    drawer: view.VocabularyDrawer,
    place: int,
    on_request: Any,
) -> None:
    entry = drawer.index.stored[place]
    about = state.memoize("details", (tokenizer, entry), partial(token_details, tokenizer, entry))
    trace_blocks(
        "details",
        state.memoize("drawn", drawer, lambda: list(drawer.details(place, about))),
        on_request,
    )
    if about.own_text and st.button("Open on Pipeline", icon=PAGES["pipeline"].icon):
        message = f"The text of the entry {quoted(entry)}, ID {about.id}."
        session.show_example(Example(message, "/model", Draft(about.own_text.text), "vocabulary"))
        st.switch_page(PAGES["pipeline"].script)


def _overview(state: VocabularyState, drawer: view.VocabularyDrawer) -> None:
    index = drawer.index
    with st.container():
        # Counting takes less time than a worker would need to build the index.
        stats = job_progress.result(
            "stats", index, index.stats, "Counting the entries", in_thread=True
        )
    if stats:
        left, right = st.columns(2, gap="large")
        left.markdown("**Entries by length**")
        left.altair_chart(view.length_chart(stats))
        right.markdown("**Entries by script**")
        right.altair_chart(view.script_chart(stats))
        trace_blocks("longest", [drawer.longest(stats)], partial(_on_request, state, index))
