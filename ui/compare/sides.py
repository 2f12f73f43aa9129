"""The head of the Compare page: which two tokenizers are compared."""

from contextlib import nullcontext
from functools import partial
from itertools import takewhile
from operator import eq
from pathlib import Path
from typing import NamedTuple

import streamlit as st

from tokenloupe.engine import Tokenizer, TokenizerError
from tokenloupe.engine.folder import TOKENIZER_NAME
from tokenloupe.engine.wording import count
from tokenloupe.render.overview import overview
from tokenloupe.ui import launch
from tokenloupe.ui.compare.altered_copy import alteration
from tokenloupe.ui.compare.state import OTHER_SLOT, Against, CompareState
from tokenloupe.ui.navigation import PAGES
from tokenloupe.ui.sidebar import source_picker, transformers_switch
from tokenloupe.ui.state import loading, recipes
from tokenloupe.ui.state.opened_file import OpenedFile
from tokenloupe.ui.state.samples import START_TEXT
from tokenloupe.ui.state.session import Session
from tokenloupe.ui.state.slot import TokenizerSlot
from tokenloupe.ui.widgets.basic import escape_markdown, show_error

MAX_NOTES_SHOWN = 3
MAX_NAME_LENGTH = 26  # what fits in a card on a narrow screen
NAME_LEAD = 6  # characters that are kept before the first difference


class Side(NamedTuple):
    name: str
    remark: str
    tokenizer: Tokenizer
    file: OpenedFile  # the one that it was made from


def show(session: Session, loaded: OpenedFile, state: CompareState) -> tuple[Side, Side] | None:
    """Draws both cards. Returns A and B, or None if one is missing."""
    cards, remarks = st.container(), st.container()
    with remarks:
        _load(session, state)
        against = state.chosen(session)
        own, other = _sides(session, loaded, state, against)
    letters = "BA" if state.is_swapped else "AB"
    with cards:
        left, middle, right = _columns()
        own_card, other_card = (right, left) if state.is_swapped else (left, right)
        with own_card:
            _card(letters[0], own)
        with middle:
            st.button(
                "Swap",
                icon=":material/swap_horiz:",
                type="tertiary",
                on_click=lambda: setattr(state, "is_swapped", not state.is_swapped),
            )
        with other_card:
            _card(letters[1], other)
            is_asking = other is None and against == Against.FILE
            choices = (
                nullcontext()
                if is_asking
                else st.popover(f"Choose {letters[1]}", key="choose_other")
            )
        if is_asking:
            st.markdown(f"**Choose a second tokenizer, as {letters[1]}.**")
        with choices, st.container(key="chooser"):
            _chooser(session.slot(OTHER_SLOT), state, against, letters[0], loaded)
    with remarks:
        _remarks(session, against, letters[1], is_missing=not (own and other))
    if own is None or other is None:
        return None
    return (other, own) if state.is_swapped else (own, other)


def _columns() -> list[st.delta_generator.DeltaGenerator]:
    row = st.container(horizontal=True, vertical_alignment="center", key="compare_sides")
    return [
        row.container(
            horizontal=True,
            wrap=False,
            vertical_alignment="center",
            border=name != "swap",
            width="content" if name == "swap" else "stretch",
            key=f"side_{name}",
        )
        for name in ("a", "swap", "b")
    ]


def _load(session: Session, state: CompareState) -> None:
    slot = session.slot(OTHER_SLOT)
    if state.against is None and (named := launch.settings.second):
        loading.request_named(slot, named)
        state.against = Against.FILE
    is_picked = any(request.is_picked for request in slot.pending)
    source_picker.open_pending(session, slot)
    transformers_switch.apply(session, slot)
    if is_picked and slot.loaded and not (slot.failed or slot.pending):
        state.against = Against.FILE


def _altered_copy(session: Session, state: CompareState, tokenizer: Tokenizer) -> Tokenizer:
    if state.alteration is None or state.altered not in (None, tokenizer):
        state.alteration = alteration(tokenizer, session.inputs.text.text or START_TEXT)
    state.altered, patch = tokenizer, state.alteration
    try:
        copy = state.memoize("example", (tokenizer, patch), partial(tokenizer.patched, patch))
        return recipes.record(copy, Tokenizer.patched, tokenizer, patch)
    except TokenizerError:
        state.alteration = None  # a link's patch that does not fit is used only once
        raise


def _sides(
    session: Session, loaded: OpenedFile, state: CompareState, against: Against
) -> tuple[Side | None, Side | None]:
    edits = count(len(loaded.edits.made), "edit")
    remark = f"with {edits} of yours" if loaded.edits.made else "from the sidebar"
    second = session.slot(OTHER_SLOT).loaded if against == Against.FILE else None
    names = _names(loaded, second or loaded)
    own = Side(names[0], remark, loaded.tokenizer, loaded)
    if against == Against.FILE:
        return own, Side(names[1], "", second.tokenizer, second) if second else None
    if against == Against.TRANSFORMERS:
        alone = Side(own.name, "the file alone", loaded.folder.tokenizer, loaded)
        built = loaded.built or transformers_switch.ask(loaded, session.main.prefix)
        if built is None:
            return alone, None
        return alone, Side(own.name, "as transformers loads it", built.tokenizer, loaded)
    if against == Against.EXAMPLE:
        copy = _altered_copy(session, state, own.tokenizer)
        return own, Side("An altered copy", "as an example", copy, loaded)
    original = loaded.edits.original.loaded
    opened = Side(own.name, "as it was opened", original, loaded) if original else None
    edited = own._replace(tokenizer=loaded.folder.tokenizer)
    return opened, edited if loaded.edits.made else None


def _names(first: OpenedFile, second: OpenedFile) -> tuple[str, str]:
    """Returns the files' names, shortened round the first place where they differ."""
    names = [
        str(Path(*Path(each.origin.name).parts[-2:])) if each.name == TOKENIZER_NAME else each.name
        for each in (first, second)
    ]
    shared = len(list(takewhile(bool, map(eq, *names))))
    start = max(0, min(shared - NAME_LEAD, max(map(len, names)) - MAX_NAME_LENGTH))
    if start > 1 and names[0] != names[1]:
        names = [f"…{name[start:]}" for name in names]
    return names[0], names[1]


def _card(letter: str, side: Side | None) -> None:
    st.html(f'<span class="side-letter side-{letter}">{letter}</span>', width="content")
    with st.container(gap=None):
        if side is None:
            st.markdown("Nothing yet")
            return
        remark = f" :gray[{side.remark}]" if side.remark else ""
        st.markdown(f"**{escape_markdown(side.name)}**{remark}")
        st.caption(overview(side.tokenizer))


def _chooser(
    slot: TokenizerSlot, state: CompareState, against: Against, own_letter: str, own: OpenedFile
) -> None:
    def choose(wanted: Against) -> None:
        state.against = wanted
        slot.dismiss_failure()

    with st.container(width=360, key="other_picker"):
        source_picker.show(slot)
        st.caption("Or compare with")
        others: dict[Against, str] = {
            Against.EDITS: f"{own_letter} as I edited it",
            Against.EXAMPLE: "An altered copy",
        }
        if own.has_config:
            others[Against.TRANSFORMERS] = f"{own_letter} as transformers loads it"
        if slot.loaded:
            others[Against.FILE] = escape_markdown(slot.loaded.name)
        with st.container(horizontal=True):
            for kind, title in others.items():
                is_chosen = kind == against
                icon = ":material/check:" if is_chosen else None
                st.button(title, key=f"against_{kind}", icon=icon, on_click=choose, args=(kind,))


def _remarks(session: Session, against: Against, letter: str, *, is_missing: bool) -> None:
    slot = session.slot(OTHER_SLOT)
    if failure := slot.failed:
        show_error(
            f"**{escape_markdown(failure.name)}** could not be opened as {letter}.", failure.error
        )
    if against == Against.FILE and slot.loaded:
        notes = slot.loaded.notable_notes
        lines = [f"{letter}: {escape_markdown(str(note))}" for note in notes[:MAX_NOTES_SHOWN]]
        if more := len(notes) - len(lines):
            lines.append(f"And {count(more, 'more note')}. Open it in the sidebar to read all.")
        if lines:
            st.caption("  \n".join(f":material/info: {line}" for line in lines))
    if against == Against.EDITS and is_missing:
        if session.main.loaded and session.main.loaded.edits.made:
            st.info("The file did not load before your edits, so there is nothing to compare with.")
        else:
            st.info("You have not edited this file yet.")
            st.page_link(PAGES["diagnose"].script, label="Edit it", icon=PAGES["diagnose"].icon)
