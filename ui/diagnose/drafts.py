"""Keeps JSON that was typed and not yet applied with its part of the file, as the file changes."""

from functools import partial

import streamlit as st

from tokenloupe.engine.schema import Json
from tokenloupe.engine.wording import join_and
from tokenloupe.ui.diagnose.file_parts import FilePart, parts
from tokenloupe.ui.diagnose.json_text import JsonText
from tokenloupe.ui.state.editor_state import EditorState, JsonDraft
from tokenloupe.ui.state.opened_file import OpenedFile
from tokenloupe.ui.widgets.basic import escape_markdown

WHOLE_FILE = "text"  # in place of a pointer, for a file that is not JSON


def follow_edits(file: OpenedFile) -> None:
    """Moves each draft to where its part now is. One whose part has changed is discarded."""
    editor, document = file.editor, file.folder.document
    if editor.document is document:
        return
    before, after = _by_pointer(editor.document), _by_pointer(document)
    drafts = {at: editor.drafts[at] for at in editor.unapplied}
    editor.drafts, editor.document = {}, document
    for pointer, draft in drafts.items():
        if (place := _new_place(pointer, draft, before, after)) is None:
            editor.discarded[pointer] = draft.text
        else:
            editor.drafts[place] = draft


def discard_all(editor: EditorState) -> None:
    editor.discarded |= {at: editor.drafts[at].text for at in editor.unapplied}
    editor.drafts = {}


def show_notes(editor: EditorState) -> None:
    """Says which drafts the download leaves out, and offers the text of discarded ones."""
    if editor.unapplied:
        names = escape_markdown(join_and(list(map(_name, editor.unapplied))))
        st.caption(f":material/edit: Typed and not applied, so not in the download: {names}.")
    for pointer, text in editor.discarded.items():
        title = f"Discarded, as the file changed: what you typed for {_name(pointer)}"
        with st.expander(escape_markdown(title)):
            st.code(text, language=None)
            dismiss = partial(editor.discarded.__delitem__, pointer)
            st.button("Dismiss", f"dismiss_{pointer}", on_click=dismiss)


def _name(pointer: str) -> str:
    return {"": "the other keys", WHOLE_FILE: "the file's text"}.get(pointer, pointer)


def _by_pointer(document: Json) -> dict[str, FilePart]:
    return {part.pointer: part for part in parts(document)} if isinstance(document, dict) else {}


def _new_place(
    pointer: str, draft: JsonDraft, before: dict[str, FilePart], after: dict[str, FilePart]
) -> str | None:
    if pointer in before and before[pointer].kind == "member":
        # A patch keeps the very objects that it leaves alone, which tells equal members apart.
        moved = (part.pointer for part in after.values() if part.value is before[pointer].value)
        if (place := next(moved, None)) or before.keys() != after.keys():
            return place
    is_same = pointer in after and JsonText(after[pointer].value, pointer).text == draft.base
    return pointer if is_same else None
