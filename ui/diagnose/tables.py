"""The editor of the vocabulary, the merges and the added tokens."""

from __future__ import annotations

from functools import partial
from typing import Any

from tokenloupe.engine import TokenizerError
from tokenloupe.ui import assets
from tokenloupe.ui.diagnose.entries import MOST_SHOWN, Entries
from tokenloupe.ui.diagnose.parts import Part
from tokenloupe.ui.edits import Edit, Edits
from tokenloupe.ui.opened import Opened
from tokenloupe.ui.widgets import component
from tokenloupe.ui.workspace import Workspace


def show(workspace: Workspace, file: Opened, part: Part) -> None:
    edits, desk = file.edits, file.desk
    document, tokenizer = (
        edits.current.document,
        edits.current.tokenizer or edits.original.tokenizer,
    )
    entries = workspace.kept("entries", (edits, part.pointer), lambda: Entries(part, document))
    query = desk.searches.get(part.pointer, "")
    matches = workspace.kept("matches", (entries, query), lambda: entries.search(query))
    has_scores = part.pointer == "/model/vocab" and isinstance(part.value, list)
    view = {
        "stamp": edits.stamp,
        "query": query,
        "matches": len(matches),
        "total": len(entries),
        "rows": entries.rows(
            matches[:MOST_SHOWN], bool(tokenizer and tokenizer.pipeline.byte_level)
        ),
        "template": workspace.kept("template", entries, entries.template),
        "numbered_by": "Rank" if entries.is_merges else "ID",
        "caution": "An entry's ID is its place, so removing one renumbers the rest." * has_scores,
        "refusal": desk.refusal,
    }
    key = f"table_{desk.key}_{part.title}"
    follow = partial(_follow, workspace, file, entries)
    component("table", assets.TABLE_JS, assets.DIAGNOSE_CSS, view, key, follow)


def _follow(workspace: Workspace, file: Opened, entries: Entries, request: dict[str, Any]) -> None:
    file.desk.refusal = ""
    file.desk.searches[entries.pointer] = str(request.get("query", ""))
    if request.get("stamp") == file.edits.stamp:
        try:
            if edit := _edit(entries, request):
                workspace.change(file.edits, partial(Edits.with_edit, edit=edit))
        except TokenizerError as error:
            file.desk.refusal = error.problems[0].message


def _edit(entries: Entries, request: dict[str, Any]) -> Edit | None:
    match request:
        case {"action": "add", "text": str(text)}:
            return entries.adding(text)
        case {"action": "change", "position": int(at), "text": str(text)} if 0 <= at < len(entries):
            return entries.changing(at, text)
        case {"action": "remove", "position": int(at)} if 0 <= at < len(entries):
            return entries.removing(at)
    return None
