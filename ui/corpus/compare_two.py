"""Opens two of the audited tokenizers on the Compare page."""

from collections.abc import Mapping
from pathlib import Path

import streamlit as st

from tokenloupe.engine.corpus import Audit, built_in_file
from tokenloupe.engine.files import File, expanded, read_file
from tokenloupe.engine.limits import CORPUS_FILE
from tokenloupe.engine.text import printable
from tokenloupe.ui.compare.state import OTHER_SLOT, Against, CompareState, Topic
from tokenloupe.ui.corpus.corpus_input import Chosen
from tokenloupe.ui.navigation import PAGES
from tokenloupe.ui.state.opened_file import OpenedFile
from tokenloupe.ui.state.session import Session
from tokenloupe.ui.state.slot import TokenizerSlot


def show(
    session: Session, slots: Mapping[str, TokenizerSlot], corpus: Chosen, audit: Audit
) -> None:
    with st.popover("Compare two", icon=PAGES["compare"].icon), st.container(width=300):
        names = list(slots)
        a = st.selectbox("A", names, 0, printable)
        b = st.selectbox("B", [name for name in names if name != a], 0, printable)
        if session.main not in (slots[a], slots[b]):
            st.caption("A will change places with the sidebar's tokenizer.")
        if st.button("Open on Compare", type="primary"):
            _take_sides(session, slots[a], slots[b])
            _take_corpus(session.state(CompareState), corpus, audit)
            st.switch_page(PAGES["compare"].script)


def _take_sides(session: Session, a: TokenizerSlot, b: TokenizerSlot) -> None:
    state, main = session.state(CompareState), session.main
    state.against, state.is_swapped = Against.FILE, b is main
    if b is main:
        a, b = b, a
    if a is not main and (first := a.loaded) and (sidebars := main.loaded):
        _put(session, main, first)
        _put(session, a, sidebars)
    if b.loaded:
        _put(session, session.slot(OTHER_SLOT), b.loaded)


def _put(session: Session, slot: TokenizerSlot, file: OpenedFile) -> None:
    slot.show_in_picker(file.origin)
    session.open(slot, file)


def _take_corpus(state: CompareState, corpus: Chosen, audit: Audit) -> None:
    """Hands the corpus over, or if Compare cannot read it, its longest row."""
    source = corpus.source
    size = len(source.data) if isinstance(source, File) else expanded(source).stat().st_size
    state.topic, state.found_text = Topic.CORPUS, None
    if corpus.has_messages or size > CORPUS_FILE.size:
        for _, example in audit.tokenizers[0].longest_rows[:1]:
            state.open_text(f"Row {example.row:,} of the corpus, its longest.", example.text)
    elif source is built_in_file():
        state.is_corpus_uploaded = False
    else:
        if not isinstance(source, File):
            source = File(Path(source).name, read_file(source, CORPUS_FILE))
        state.is_corpus_uploaded, state.corpus_file, state.column = True, source, audit.column
