"""The editor of the vocabulary, the merges and the added tokens."""

from __future__ import annotations

from functools import partial
from typing import Any

from tokenloupe.engine import TokenizerError
from tokenloupe.render import assets
from tokenloupe.ui.diagnose.file_parts import FilePart
from tokenloupe.ui.diagnose.table_entries import MAX_SHOWN, TableEntries
from tokenloupe.ui.state.edits import Edit, Edits
from tokenloupe.ui.state.opened_file import Opened
from tokenloupe.ui.state.session import Session
from tokenloupe.ui.widgets.basic import component


def show(workspace: Session, file: Opened, part: FilePart) -> None:
    edits, desk = file.edits, file.desk
    document, tokenizer = (
        edits.current.document,
        edits.current.tokenizer or edits.original.tokenizer,
    )
    entries = workspace.memoize(
        "entries", (edits, part.pointer), lambda: TableEntries(part, document)
    )
    query = desk.searches.get(part.pointer, "")
    matches = workspace.memoize("matches", (entries, query), lambda: entries.search(query))
    has_scores = part.pointer == "/model/vocab" and isinstance(part.value, list)
    view = {
        "stamp": edits.stamp,
        "query": query,
        "matches": len(matches),
        "total": len(entries),
        "rows": entries.rows(
            matches[:MAX_SHOWN], bool(tokenizer and tokenizer.pipeline.byte_level)
        ),
        "template": workspace.memoize("template", entries, entries.template),
        "numbered_by": "Rank" if entries.is_merges else "ID",
        "caution": "An entry's ID is its place, so removing one renumbers the rest." * has_scores,
        "refusal": desk.refusal,
    }
    key = f"table_{desk.key}_{part.title}"
    follow = partial(_follow, workspace, file, entries)
    component("table", assets.TABLE_JS, assets.DIAGNOSE_CSS, view, key, follow)


def _follow(
    workspace: Session, file: Opened, entries: TableEntries, request: dict[str, Any]
) -> None:
    file.desk.refusal = ""
    file.desk.searches[entries.pointer] = str(request.get("query", ""))
    if request.get("stamp") == file.edits.stamp:
        try:
            if edit := _edit(entries, request):
                workspace.change(file.edits, partial(Edits.with_edit, edit=edit))
        except TokenizerError as error:
            file.desk.refusal = error.problems[0].message


def _edit(entries: TableEntries, request: dict[str, Any]) -> Edit | None:
    match request:
        case {"action": "add", "text": str(text)}:
            return entries.adding(text)
        case {"action": "change", "position": int(at), "text": str(text)} if 0 <= at < len(entries):
            return entries.changing(at, text)
        case {"action": "remove", "position": int(at)} if 0 <= at < len(entries):
            return entries.removing(at)
    return None
