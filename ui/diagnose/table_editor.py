"""The editor of the vocabulary, the merges and the added tokens."""

from functools import partial
from typing import Any

from tokenloupe.engine import TokenizerError
from tokenloupe.ui.diagnose.file_parts import FilePart
from tokenloupe.ui.diagnose.table_entries import MAX_SHOWN, TableEntries
from tokenloupe.ui.state.edits import Edit
from tokenloupe.ui.state.opened_file import OpenedFile
from tokenloupe.ui.state.session import Session
from tokenloupe.ui.widgets.basic import component

RENUMBERS = "An entry's ID is its position, so removing one renumbers the rest."


def show(session: Session, file: OpenedFile, part: FilePart) -> None:
    edits, editor_state = file.edits, file.editor
    document, tokenizer = (
        edits.current.document,
        edits.current.loaded or edits.original.loaded,
    )
    entries = session.memoize(
        "entries", (edits, part.pointer), lambda: TableEntries(part, document)
    )
    query = editor_state.searches.get(part.pointer, "")
    matches = session.memoize("matches", (entries, query), lambda: entries.search(query))
    has_scores = part.pointer == "/model/vocab" and isinstance(part.value, list)
    key = f"table_{editor_state.key}_{part.title}"
    view = {
        "key": key,
        "stamp": edits.stamp,
        "query": query,
        "matches": len(matches),
        "total": len(entries),
        "rows": entries.rows(
            matches[:MAX_SHOWN], bool(tokenizer and tokenizer.pipeline.byte_level)
        ),
        "template": session.memoize("template", entries, entries.template),
        "has_flags": entries.is_added,
        "numbered_by": "Rank" if entries.is_merges else "ID",
        "caution": RENUMBERS if has_scores else "",
        "refusal": editor_state.error,
    }
    on_request = partial(_on_request, session, file, entries)
    component("table_editor", view, key, on_request)


def _on_request(
    session: Session, file: OpenedFile, entries: TableEntries, request: dict[str, Any]
) -> None:
    file.editor.error = ""
    file.editor.searches[entries.pointer] = str(request.get("query", ""))
    if request.get("stamp") == file.edits.stamp:
        try:
            if edit := _edit(entries, request):
                session.change(file.edits, lambda edits: edits.with_edits(edit))
        except TokenizerError as error:
            file.editor.error = error.problems[0].message


def _edit(entries: TableEntries, request: dict[str, Any]) -> Edit | None:
    match request:
        case {"action": "add", "text": str(text)}:
            return entries.adding(text)
        case {"action": "change", "position": int(at), "text": str(text)} if 0 <= at < len(entries):
            return entries.changing(at, text)
        case {"action": "remove", "position": int(at)} if 0 <= at < len(entries):
            return entries.removing(at)
    return None
