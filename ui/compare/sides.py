"""The head of the Compare page: which two tokenizers stand against each other."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

import streamlit as st

from tokenloupe.engine import Tokenizer
from tokenloupe.engine.folder.hub import FILE_NAME
from tokenloupe.engine.folder.sources import OnDisk
from tokenloupe.engine.wording import count
from tokenloupe.render.overview import overview
from tokenloupe.ui import launch, navigation
from tokenloupe.ui.compare.altered_copy import altered
from tokenloupe.ui.compare.state import CompareState, Rival
from tokenloupe.ui.sidebar import source_picker
from tokenloupe.ui.state import loading
from tokenloupe.ui.state.opened_file import Loaded
from tokenloupe.ui.state.samples import START_TEXT
from tokenloupe.ui.state.session import Session
from tokenloupe.ui.widgets.basic import escape_markdown, show_error

MAX_NOTES_SHOWN = 3


class Side(NamedTuple):
    name: str
    remark: str
    tokenizer: Tokenizer
    file: Loaded  # the one that it was made from


def show(workspace: Session, loaded: Loaded, bench: CompareState) -> tuple[Side, Side] | None:
    """Returns A and B, unless one is still missing."""
    cards, remarks = st.container(), st.container()
    with remarks:
        _load(bench)
        rival = bench.rival or ("edits" if loaded.edits.made else "example")
        own, other = _sides(workspace, loaded, bench, rival)
    letters = "BA" if bench.is_swapped else "AB"
    with cards:
        left, middle, right = _columns()
        own_card, other_card = (right, left) if bench.is_swapped else (left, right)
        with own_card:
            _card(letters[0], own)
        with middle:
            st.button(
                "Swap",
                icon=":material/swap_horiz:",
                type="tertiary",
                on_click=lambda: setattr(bench, "is_swapped", not bench.is_swapped),
            )
        with other_card:
            _card(letters[1], other)
            with st.popover(f"Choose {letters[1]}", key="choose_rival"):
                _chooser(bench, rival, letters[0])
    with remarks:
        _remarks(workspace, bench, rival, letters[1], is_missing=not (own and other))
    if own is None or other is None:
        return None
    return (other, own) if bench.is_swapped else (own, other)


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


def _load(bench: CompareState) -> None:
    if bench.rival is None and (named := launch.settings.second):
        loading.load_named(bench, named)
        bench.rival = "file"
    if bench.wanted:
        with st.spinner("Loading…"):
            loading.load(bench, bench.wanted)
        bench.wanted = None
        if not bench.failure and bench.loaded:
            bench.rival = "file"


def _sides(
    workspace: Session, loaded: Loaded, bench: CompareState, rival: Rival
) -> tuple[Side | None, Side | None]:
    edits = count(len(loaded.edits.made), "edit")
    remark = f"with {edits} of yours" if loaded.edits.made else "from the sidebar"
    own = Side(_name(loaded), remark, loaded.tokenizer, loaded)
    if rival == "file":
        second = bench.loaded
        return own, Side(_name(second), "", second.tokenizer, second) if second else None
    if rival == "example":
        text = workspace.text.text or START_TEXT
        copy = bench.memoize("example", own.tokenizer, lambda: altered(own.tokenizer, text))
        return own, Side("An altered copy", "as an example", copy, loaded)
    original = loaded.edits.original.tokenizer
    opened = Side(own.name, "as it was opened", original, loaded) if original else None
    return opened, own if loaded.edits.made else None


def _name(file: Loaded) -> str:
    """Most files are called tokenizer.json, so the folder has to tell two of them apart."""
    if isinstance(file.origin, OnDisk) and file.name == FILE_NAME:
        return str(Path(*Path(file.origin.path).parts[-2:]))
    return file.name


def _card(letter: str, side: Side | None) -> None:
    st.html(f'<span class="side-letter side-{letter}">{letter}</span>', width="content")
    with st.container(gap=None):
        if side is None:
            st.markdown("Nothing yet")
            return
        st.markdown(
            f"**{escape_markdown(side.name)}**" + f" :gray[{side.remark}]" * bool(side.remark)
        )
        st.caption(overview(side.tokenizer))


def _chooser(bench: CompareState, rival: Rival, own_letter: str) -> None:
    def choose(wanted: Rival) -> None:
        bench.rival = wanted
        bench.dismiss_failure()

    with st.container(width=360, key="rival_picker"):
        source_picker.pick_source(bench)
        st.caption("Or compare with")
        others: dict[Rival, str] = {
            "edits": f"{own_letter} as I edited it",
            "example": "An altered copy",
        }
        if bench.loaded:
            others["file"] = escape_markdown(bench.loaded.name)
        with st.container(horizontal=True):
            for kind, title in others.items():
                is_chosen = kind == rival
                icon = ":material/check:" if is_chosen else None
                st.button(title, key=f"rival_{kind}", icon=icon, on_click=choose, args=(kind,))


def _remarks(
    workspace: Session, bench: CompareState, rival: Rival, letter: str, *, is_missing: bool
) -> None:
    if failure := bench.failure:
        show_error(
            f"**{escape_markdown(failure.name)}** could not be opened as {letter}.", failure.error
        )
    if rival == "file" and bench.loaded:
        notes = bench.loaded.tokenizer.notes
        lines = [f"{letter}: {escape_markdown(str(note))}" for note in notes[:MAX_NOTES_SHOWN]]
        if more := len(notes) - len(lines):
            lines.append(f"And {count(more, 'more note')}. Open it in the sidebar to read all.")
        if lines:
            st.caption("  \n".join(f":material/info: {line}" for line in lines))
    if rival == "edits" and is_missing:
        if workspace.loaded and workspace.loaded.edits.made:
            st.info("The file did not load before your edits, so there is nothing to compare with.")
        else:
            st.info("You have not edited this file yet.")
            st.page_link(navigation.DIAGNOSE, label="Edit it", icon=navigation.DIAGNOSE_ICON)
