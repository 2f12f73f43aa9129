"""The head of the Corpus page: which tokenizers are audited."""

from pathlib import Path

import streamlit as st

from tokenloupe.engine.corpus import MAX_TOKENIZERS
from tokenloupe.engine.folder import TOKENIZER_NAME, short_name
from tokenloupe.render.corpus.summary import numbered
from tokenloupe.ui.corpus.state import ADDED_SLOTS, CorpusState, added_slots
from tokenloupe.ui.sidebar import source_picker, transformers_switch
from tokenloupe.ui.state.opened_file import OpenedFile, OpenRequest, Origin, SourceKind
from tokenloupe.ui.state.session import Session
from tokenloupe.ui.state.slot import TokenizerSlot
from tokenloupe.ui.widgets.basic import escape_markdown, show_error

SAMPLES_TO_TRY = ("gpt2-bytelevel", "llama-bytefallback", "bert-wordpiece", "t5-unigram")


def show(session: Session, state: CorpusState) -> dict[str, TokenizerSlot]:
    """Draws the list and its picker. Returns the loaded slots by name, the sidebar's first."""
    line = st.container(
        horizontal=True, vertical_alignment="center", gap="xsmall", key="corpus_tokenizers"
    )
    with st.container():
        for slot in added_slots(session):
            source_picker.open_pending(session, slot)
            transformers_switch.apply(session, slot)
            if failed := slot.failed:
                show_error(f"**{escape_markdown(failed.name)}** could not be opened.", failed.error)
    slots = [slot for slot in (session.main, *added_slots(session)) if slot.loaded]
    names = numbered([_name(slot.loaded) for slot in slots if slot.loaded])
    with line:
        st.markdown(f"**{escape_markdown(names[0])}** :gray[from the sidebar]", width="content")
        for name, slot in zip(names[1:], slots[1:], strict=True):
            st.button(
                escape_markdown(name),
                key=f"{slot.prefix}remove",
                icon=":material/close:",
                icon_position="right",
                help="Remove",
                on_click=_remove,
                args=(session, state, slot, slots.index(slot)),
            )
        _picker(session, slots[-1])
        _undo_button(session, state)
    return dict(zip(names, slots, strict=True))


def _name(file: OpenedFile) -> str:
    if file.origin.kind == SourceKind.HUB:
        return short_name(file.name)
    is_in_folder = file.name == TOKENIZER_NAME and Path(file.origin.name).parent.name
    return is_in_folder or file.name.removesuffix(".json") or file.name


def _free_slots(session: Session) -> list[TokenizerSlot]:
    return [slot for slot in added_slots(session) if not (slot.loaded or slot.pending)]


def _picker(session: Session, last: TokenizerSlot) -> None:
    free = _free_slots(session)
    with st.popover("Add a tokenizer", icon=":material/add:", key="corpus_add"):
        if not free:
            st.caption(f"Up to {MAX_TOKENIZERS} can be audited at once. Remove one first.")
            return
        with st.container(width=360, key="corpus_picker"):
            # Each next picker starts on the source that the one before it was left on.
            free[0].memoize("start", None, lambda: setattr(free[0], "kind", last.kind))
            source_picker.show(free[0])
    if len(free) == len(ADDED_SLOTS) and last.kind == SourceKind.SAMPLE:
        st.button(
            "Try it with the samples", type="tertiary", on_click=_add_samples, args=(session,)
        )


def _add_samples(session: Session) -> None:
    names = (name for name in SAMPLES_TO_TRY if name != session.main.sample)
    for slot, name in zip(added_slots(session), names, strict=False):
        slot.request(OpenRequest(Origin(SourceKind.SAMPLE, name)))


def _remove(session: Session, state: CorpusState, slot: TokenizerSlot, place: int) -> None:
    """Empties a slot and moves it to the end, so that the next tokenizer is added last."""
    if slot in session.tokenizers:
        _forget_removed(session)
        state.removed_from = session.tokenizers.index(slot)
        session.tokenizers.remove(slot)
        session.tokenizers.append(TokenizerSlot(slot.prefix, removed=slot.loaded))
        state.shown -= state.shown >= place


def _undo_button(session: Session, state: CorpusState) -> None:
    file = next((slot.removed for slot in added_slots(session) if slot.removed), None)
    if file and _free_slots(session):
        st.button(
            f"Put back {escape_markdown(_name(file))}",
            key="corpus_put_back",
            type="tertiary",
            icon=":material/undo:",
            on_click=_put_back,
            args=(session, state, file),
        )


def _put_back(session: Session, state: CorpusState, file: OpenedFile) -> None:
    if any(slot.removed for slot in added_slots(session)):  # not on a double click
        _forget_removed(session)
        slot = _free_slots(session)[-1]
        session.tokenizers.remove(slot)
        session.tokenizers.insert(state.removed_from, slot)
        slot.show_in_picker(file.origin)
        session.open(slot, file)
        state.shown += state.shown > state.removed_from - ADDED_SLOTS.start


def _forget_removed(session: Session) -> None:
    for slot in added_slots(session):
        slot.removed = None
