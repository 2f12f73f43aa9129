"""The editor: a list of the file's parts, the chosen one, and its effect on the text."""

from functools import partial
from operator import methodcaller
from typing import Any

import streamlit as st

from tokenloupe.engine import ModelFolder, TokenizerError
from tokenloupe.engine.diagnosis import Patch, discarded_edits
from tokenloupe.engine.files import decode_file
from tokenloupe.engine.folder import CONFIG_NAME, TOKENIZER_NAME
from tokenloupe.engine.jobs import in_one_step
from tokenloupe.engine.schema import parse_text
from tokenloupe.engine.wording import join_and
from tokenloupe.render.diagnose.before_after import before_after
from tokenloupe.ui.diagnose import drafts, table_editor
from tokenloupe.ui.diagnose.file_parts import FilePart, part_holding, parts, search_for
from tokenloupe.ui.diagnose.json_text import JsonText
from tokenloupe.ui.diagnose.state import DiagnoseState, Section
from tokenloupe.ui.state.editor_state import JsonDraft
from tokenloupe.ui.state.edits import Edit
from tokenloupe.ui.state.opened_file import OpenedFile
from tokenloupe.ui.state.persistent import Draft
from tokenloupe.ui.state.session import Session
from tokenloupe.ui.widgets import job_progress
from tokenloupe.ui.widgets.basic import component, editor, escape_markdown, show_error

MAX_TEXT_BYTES = 300_000  # of a file that is not JSON


def open_at(session: Session, file: OpenedFile, pointer: str) -> None:
    document = file.edits.current.document
    part = part_holding(document, pointer)
    state = session.state(DiagnoseState)
    state.section, state.part = Section.EDIT, part.pointer
    if part.kind == "table":
        file.editor.searches[part.pointer] = search_for(document, part, pointer)


def show(session: Session, file: OpenedFile, text: str) -> None:
    document = file.edits.current.document
    result = st.container()
    with st.container():
        if session.as_transformers and file.has_config:
            st.caption("This preview runs the file alone, without transformers.")
        _warn_of_discarded_edits(file)
    if isinstance(document, dict):
        part = part_holding(document, session.state(DiagnoseState).part)
        left, right = st.columns([1, 3], gap="medium")
        with right:
            typed = _part(session, file, part)
        with left:
            _choices(session, parts(document), part, file.editor.unapplied)
    else:
        typed = _whole_file(session, file)
    edits = file.edits
    versions = {"Original": edits.original} | ({"Edited": edits.current} if edits.made else {})
    if typed:
        versions = {"Now": edits.current, "As typed": typed}
    view = session.memoize("result", (text, versions), lambda: dict(before_after(text, versions)))
    with result:
        component("before_after", view, "contrast")


def _warn_of_discarded_edits(file: OpenedFile) -> None:
    edits = file.edits
    if edits.made and file.has_config:
        ask = partial(discarded_edits, edits.original, edits.current)
        start = partial(in_one_step, ask)
        if pointers := job_progress.result("discarded_edits", edits, start, None):
            places = escape_markdown(join_and(pointers))
            st.warning(
                f"transformers discards your edit to {places}. It takes that from its class or "
                f"from {escape_markdown(CONFIG_NAME)}."
            )


def _choices(session: Session, choices: list[FilePart], chosen: FilePart, typed: list[str]) -> None:
    def choose(request: dict[str, Any]) -> None:
        session.state(DiagnoseState).part = str(request.get("pointer"))

    listed = [
        (
            each.pointer,
            each.title,
            "not applied" if each.pointer in typed else each.detail,
            each.depth,
        )
        for each in choices
    ]
    view = {"parts": listed, "chosen": chosen.pointer}
    component("file_parts", view, "parts", choose)


def _part(session: Session, file: OpenedFile, part: FilePart) -> ModelFolder | None:
    """Draws one part. Returns the file as it would be if the typed JSON were applied."""
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(
            f"**{escape_markdown(part.title)}** &ensp;:gray[{escape_markdown(part.pointer)}]",
            width="stretch",
        )
        original = file.edits.original.document
        for label, patch, title in (
            ("Restore the original", part.restoring(original), f"Restore {part.pointer}"),
            ("Switch off", part.switching_off(), f"Switch off {part.pointer}"),
        ):
            if patch:
                change = methodcaller("with_edits", Edit(title, patch))
                key = f"{label}_{part.pointer}_{file.edits.stamp}"
                st.button(label, key=key, on_click=session.change, args=(file.edits, change))
    if part.kind == "table":
        table_editor.show(session, file, part)
        return None
    source = JsonText(part.value, part.pointer)
    draft = _draft(file, part.pointer, source.text)
    try:
        return _offer_apply(session, file, draft, source.patch(draft.text), part.pointer)
    except TokenizerError as error:
        return _show_invalid(draft, error)


def _whole_file(session: Session, file: OpenedFile) -> ModelFolder | None:
    try:
        data = file.folder.files.contents.get(TOKENIZER_NAME, b"")
        text = decode_file(data)[0] if len(data) <= MAX_TEXT_BYTES else None
    except TokenizerError:
        text = None
    if text is None:
        st.caption(f"Only a text of up to {MAX_TEXT_BYTES:,} bytes can be repaired here.")
        return None
    draft = _draft(file, drafts.WHOLE_FILE, text)
    try:
        patch = [{"op": "replace", "path": "", "value": parse_text(draft.text)[0]}]
        return _offer_apply(session, file, draft, patch, "the file's text")
    except TokenizerError as error:
        return _show_invalid(draft, error)


def _draft(file: OpenedFile, name: str, text: str) -> Draft:
    """Draws an editor. What was typed in it stays until it is applied or discarded."""
    draft = file.editor.drafts.setdefault(name, JsonDraft())
    if not draft.is_users and draft.text != text:
        draft.replace(text)
    draft.base = text
    editor(draft, f"json_{draft.key}", "JSON", "", style="code")
    draft.is_users = draft.text != text
    return draft


def _offer_apply(
    session: Session, file: OpenedFile, draft: Draft, patch: Patch, name: str
) -> ModelFolder | None:
    edit = Edit(f"Edit {name or 'the other keys'}", patch)
    inputs = file.edits, name, draft.text
    edits = session.memoize("typed", inputs, lambda: file.edits.with_edits(edit) if patch else None)
    if _buttons(draft) and edits:
        draft.is_users = False
        session.change(file.edits, lambda _: edits)
        st.rerun()
    return edits.current if edits else None


def _show_invalid(draft: Draft, error: TokenizerError) -> ModelFolder | None:
    _buttons(draft)
    show_error("", error)
    return None


def _buttons(draft: Draft) -> bool:
    """Returns whether Apply was clicked. It stays enabled: a click may bring the last key."""
    with st.container(horizontal=True, vertical_alignment="center"):
        is_clicked = st.button("Apply", type="primary" if draft.is_users else "secondary")
        if draft.is_users:
            st.button("Discard what I typed", type="tertiary", on_click=draft.replace, args=("",))
    return is_clicked
