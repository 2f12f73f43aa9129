"""The editor: a list of the file's parts, the chosen one, and what comes of the visitor's text."""

from __future__ import annotations

from functools import partial
from typing import Any

import streamlit as st

from tokenloupe.engine import TokenizerError
from tokenloupe.engine.diagnosis.finding import Patch
from tokenloupe.engine.files import decode_file
from tokenloupe.engine.folder.model_folder import Candidate
from tokenloupe.engine.schema.parsing import parse_text
from tokenloupe.render import assets
from tokenloupe.render.diagnose.before_after import before_after
from tokenloupe.ui.diagnose import table_editor
from tokenloupe.ui.diagnose.file_parts import FilePart, part_holding, parts, search_for
from tokenloupe.ui.diagnose.json_text import JsonText
from tokenloupe.ui.state.edits import Edit, Edits
from tokenloupe.ui.state.opened_file import Draft, Opened
from tokenloupe.ui.state.session import Session
from tokenloupe.ui.widgets.basic import component, editor, escape_markdown, show_error

LARGEST_AS_TEXT = 300_000  # bytes, of a file that is not JSON


def open_at(workspace: Session, file: Opened, pointer: str) -> None:
    document = file.edits.current.document
    part = part_holding(document, pointer)
    workspace.section, workspace.part = "Edit", part.pointer
    if part.kind == "table":
        file.desk.searches[part.pointer] = search_for(document, part, pointer)


def show(workspace: Session, file: Opened, text: str) -> None:
    document = file.edits.current.document
    result = st.container()
    if isinstance(document, dict):
        part = part_holding(document, workspace.part)
        left, right = st.columns([1, 3], gap="medium")
        with left:
            _choices(workspace, parts(document), part)
        with right:
            typed = _part(workspace, file, part)
    else:
        typed = _whole_file(workspace, file)
    edits = file.edits
    versions = {"Original": edits.original} | ({"Edited": edits.current} if edits.made else {})
    if typed:
        versions = {"Now": edits.current, "As typed": typed}
    view = workspace.memoize("result", (text, versions), lambda: dict(before_after(text, versions)))
    with result:
        component("contrast", assets.CONTRAST_JS, assets.DIAGNOSE_CSS, view, "contrast")


def _choices(workspace: Session, choices: list[FilePart], chosen: FilePart) -> None:
    def choose(request: dict[str, Any]) -> None:
        workspace.part = str(request.get("pointer"))

    listed = [(each.pointer, each.title, each.detail, each.depth) for each in choices]
    view = {"parts": listed, "chosen": chosen.pointer}
    component("parts", assets.PARTS_JS, assets.DIAGNOSE_CSS, view, "parts", choose)


def _part(workspace: Session, file: Opened, part: FilePart) -> Candidate | None:
    """Returns the file as it would be with what is typed, and not yet applied."""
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
                change = partial(Edits.with_edit, edit=Edit(title, patch))
                key = f"{label}_{part.pointer}_{file.edits.stamp}"
                st.button(label, key=key, on_click=workspace.change, args=(file.edits, change))
    if part.kind == "table":
        table_editor.show(workspace, file, part)
        return None
    source = JsonText(part.value, part.pointer)
    draft = _draft(file, part.pointer, source.text)
    try:
        return _applying(workspace, file, draft, source.patch(draft.text), part.pointer)
    except TokenizerError as error:
        return _refusing(draft, error)


def _whole_file(workspace: Session, file: Opened) -> Candidate | None:
    try:
        data = file.data or b""
        text = decode_file(data)[0] if len(data) <= LARGEST_AS_TEXT else None
    except TokenizerError:
        text = None
    if text is None:
        st.caption(f"Only a text of up to {LARGEST_AS_TEXT:,} bytes can be repaired here.")
        return None
    draft = _draft(file, "text", text)
    try:
        patch = [{"op": "replace", "path": "", "value": parse_text(draft.text)[0]}]
        return _applying(workspace, file, draft, patch, "the file's text")
    except TokenizerError as error:
        return _refusing(draft, error)


def _draft(file: Opened, name: str, text: str) -> Draft:
    """What was typed stays until it is applied or discarded, whatever else changes."""
    draft = file.desk.drafts.setdefault(name, Draft())
    if not draft.is_users and draft.text != text:
        draft.replace(text)
    editor(draft, f"json_{file.desk.key}_{name.encode().hex()}", "JSON", "", is_code=True)
    draft.is_users = draft.text != text
    return draft


def _applying(
    workspace: Session, file: Opened, draft: Draft, patch: Patch, name: str
) -> Candidate | None:
    edit = Edit(f"Edit {name or 'the other keys'}", patch)
    inputs = file.edits, name, draft.text
    edits = workspace.memoize(
        "typed", inputs, lambda: file.edits.with_edit(edit) if patch else None
    )
    if _buttons(draft) and edits:
        draft.is_users = False
        workspace.change(file.edits, lambda _: edits)
        st.rerun()
    return edits.current if edits else None


def _refusing(draft: Draft, error: TokenizerError) -> Candidate | None:
    _buttons(draft)
    show_error("", error)
    return None


def _buttons(draft: Draft) -> bool:
    """Whether Apply was clicked. It is never disabled: a click may come with the last keystroke."""
    with st.container(horizontal=True, vertical_alignment="center"):
        is_clicked = st.button("Apply", type="primary" if draft.is_users else "secondary")
        if draft.is_users:
            st.button("Discard what I typed", type="tertiary", on_click=draft.replace, args=("",))
    return is_clicked
