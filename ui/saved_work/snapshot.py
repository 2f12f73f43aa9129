"""The stored form of a tab's work: JSON, in which each file is named by its SHA-256.

Browsers hold this form, so every later release must read it. Keys may be added.
"""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from tokenloupe.engine import TokenizerError
from tokenloupe.engine.files import File
from tokenloupe.engine.schema import Json, parse_json, write
from tokenloupe.engine.text import quoted
from tokenloupe.ui.navigation import PAGES
from tokenloupe.ui.state.editor_state import EditorState, JsonDraft
from tokenloupe.ui.state.edits import Edit, read_edits
from tokenloupe.ui.state.opened_file import OpenRequest, Origin, SourceKind
from tokenloupe.ui.state.persistent import Draft
from tokenloupe.ui.state.session import Session
from tokenloupe.ui.state.slot import MAX_SET_ASIDE, TokenizerSlot

VERSION = 1
MAX_SLOTS = 9

# Pages share the fields of the text, which are stored once, under the first page that has them.
_BY_PLACE = {
    (each.holder, each.attribute): (f"{page.route}.{each.name}", each)
    for page in reversed(PAGES.values())
    for each in page.fields
}
FIELDS = dict(_BY_PLACE.values())


def take(session: Session, digest_of: Callable[[bytes], str]) -> str:
    """Returns the session's work. `digest_of` is called with each file that it needs."""

    def file(value: File | None) -> Json:
        return value and {"name": value.name, "sha256": digest_of(value.data)}

    def request(origin: Origin, edits: Sequence[Edit], editor: EditorState) -> Json:
        drafts = {at: editor.drafts[at] for at in editor.unapplied}
        can_change = origin.kind in (SourceKind.PATH, SourceKind.HUB)
        return {
            "kind": origin.kind,
            "name": origin.name,
            "files": list(map(file, origin.files)),
            "edits": _write_edits(edits),
            "config": file(editor.uploaded_config),
            "drafts": {at: [it.text, it.base, it.key] for at, it in drafts.items()},
            "searches": editor.searches,
        } | ({"original_sha256": editor.original_sha256} if can_change else {})

    def slot(each: TokenizerSlot) -> Json:
        pasted = each.pasted.text.encode(errors="replace")
        return {
            "picker": [each.kind, each.sample, each.hub_id, each.path],
            "pasted": file(File("Pasted JSON", pasted) if pasted else None),
            "files": [
                *(request(it.origin, it.edits.made, it.editor) for it in each.files()),
                *(request(it.origin, it.edits, it.editor) for it in each.pending),
            ],
        }

    values = {name: each.read(session) for name, each in FIELDS.items()}
    drafts = {name: each.get(session) for name, each in FIELDS.items()}
    work = {
        "version": VERSION,
        "link": session.link,
        "tokenizers": list(map(slot, session.tokenizers)),
        "fields": {n: file(v) if isinstance(v, File) else v for n, v in values.items()},
        "typed": [name for name, it in drafts.items() if isinstance(it, Draft) and it.is_users],
        "messages": session.messages,
        "waiting_edits": _write_edits(session.waiting_edits),
    }
    return json.dumps(work, ensure_ascii=False)


def restore(session: Session, stored: str, files: Mapping[str, bytes]) -> None:
    """Restores all that it can, and reports the rest. Tokenizers are opened on the next run."""

    def file(value: Json) -> File:
        if value["sha256"] not in files:
            raise TokenizerError(f"This browser no longer has {quoted(value['name'])}.")
        return File(str(value["name"]), files[value["sha256"]])

    def request(value: Json, edits: list[Edit]) -> OpenRequest:
        origin = Origin(
            SourceKind(value["kind"]), str(value["name"]), (*map(file, value["files"]),)
        )
        editor = EditorState(searches={at: str(it) for at, it in value["searches"].items()})
        editor.original_sha256 = str(value.get("original_sha256", ""))
        for at, (text, base, key) in value["drafts"].items():
            editor.drafts[at] = JsonDraft(str(text), is_users=True, base=str(base), key=str(key))
        with _reporting(session, "A tokenizer's config"):
            editor.uploaded_config = value["config"] and file(value["config"])
        return OpenRequest(origin, edits, editor)

    def restore_slot(slot: TokenizerSlot, value: Json) -> None:
        for each in value["files"][-MAX_SET_ASIDE - 3 :]:
            edits = _read_edits(each["edits"])
            with _reporting(session, "A tokenizer", edits):
                slot.request(request(each, edits), replace=False)
        kind, sample, hub_id, path = value["picker"]
        slot.kind, slot.sample = SourceKind(kind), sample and str(sample)
        slot.hub_id, slot.path = str(hub_id), str(path)
        if value["pasted"]:
            slot.pasted.replace(file(value["pasted"]).data.decode())

    with _reporting(session, "Your earlier work"):
        work = json.loads(stored)
        if work["version"] > VERSION:
            raise TokenizerError("It was saved by a later version of Tokenloupe.")
        session.link, session.messages = work["link"], list(map(str, work["messages"]))
        session.waiting_edits = _read_edits(work["waiting_edits"])
        for name, value in work["fields"].items():
            with _reporting(session, f"Your {name.partition('.')[2].replace('_', ' ')} setting"):
                if value is not None and (field := FIELDS.get(name)):
                    value = file(value) if field.kind is File else value
                    if not field.restore(session, value, is_users=name in work["typed"]):
                        raise TokenizerError("Its value is invalid.")
        for index, value in enumerate(work["tokenizers"][:MAX_SLOTS]):
            with _reporting(session, "A tokenizer"):
                restore_slot(session.slot(index), value)


def _write_edits(edits: Sequence[Edit]) -> str:
    """As JSON text of its own, so that every digit of a number is kept."""
    return write([edit.to_dict() for edit in edits])


def _read_edits(stored: str) -> list[Edit]:
    if (edits := read_edits(parse_json(stored))) is None:
        raise TokenizerError("Its edits are damaged.")
    return edits


@contextmanager
def _reporting(session: Session, what: str, edits: Sequence[Edit] = ()) -> Iterator[None]:
    try:
        yield
    except TokenizerError as error:
        session.report(f"{what} could not be restored. {error}", edits)
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
        session.report(f"{what} could not be restored. What the browser kept is damaged.", edits)
