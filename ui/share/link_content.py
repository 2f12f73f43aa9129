"""Puts what a visitor sees into a link's content."""

from tokenloupe.engine.files import File
from tokenloupe.engine.schema import Json
from tokenloupe.ui.compare.state import OTHER_SLOT, Against, CompareState, Topic
from tokenloupe.ui.corpus.state import added_slots
from tokenloupe.ui.learn.state import LearnState
from tokenloupe.ui.navigation import PAGES
from tokenloupe.ui.state.opened_file import OpenedFile, SourceKind
from tokenloupe.ui.state.persistent import Draft
from tokenloupe.ui.state.session import Session


def content(session: Session, route: str) -> dict[str, Json]:
    """Returns a link's content. `left_out` names the text files and corpora that it cannot hold."""
    shown = (each for each in PAGES[route].fields if each.is_shown and each.is_shown(session))
    values = {each.name: each.read(session) for each in shown}
    file = session.main.latest if route == "diagnose" else session.main.loaded
    if route == "pipeline" and (example := session.example) and example.text:
        file = session.traced
        values |= _substitute(example.text, example.pair, is_ids=example.is_ids)
        if not example.adds_specials:
            values |= {"add_special_tokens": False, "skip_special_tokens": False}
    elif route == "chat" and values["against"] == "model":
        other = session.slot(OTHER_SLOT).loaded
        values["other"] = other and _tokenizer(other)
    elif route == "compare":
        state = session.state(CompareState)
        values["against"] = against = state.chosen(session)
        if against == Against.FILE and (other := session.slot(OTHER_SLOT).loaded):
            values["other"] = _tokenizer(other)
        if (found := state.found_text) and state.topic == Topic.TEXT:
            values |= _substitute(found.text, found.pair)
    elif route == "corpus":
        values["others"] = [_tokenizer(it.loaded) for it in added_slots(session) if it.loaded]
    elif route == "learn" and not session.state(LearnState).shows_loaded:
        file = None
    left_out = [values.pop(name).name for name in list(values) if isinstance(values[name], File)]
    values |= {"page": route, "tokenizer": file and _tokenizer(file), "left_out": left_out or None}
    return {name: value for name, value in values.items() if value is not None}


def files_left_out(values: dict[str, Json]) -> list[str]:
    tokenizers = [
        *(values.get(key, {}) for key in ("tokenizer", "other")),
        *values.get("others", []),
    ]
    return [*(each["file"] for each in tokenizers if "file" in each), *values.get("left_out", [])]


def _substitute(text: Draft, pair: Draft | None, *, is_ids: bool = False) -> dict[str, Json]:
    """Returns the fields for a text that is drawn in place of the visitor's own."""
    name = "ids" if is_ids else "text"
    return dict.fromkeys(["text", "ids", "ids_row", "text_file"]) | {
        "input": name,
        name: text.text,
        "pair": pair and pair.text,
        "has_pair": pair is not None,
        "escapes": False,
        "add_special_tokens": True,
        "skip_special_tokens": not is_ids,
    }


def _tokenizer(file: OpenedFile) -> dict[str, Json]:
    kind, name, _ = file.origin
    is_public = kind in (SourceKind.SAMPLE, SourceKind.HUB)
    result: dict[str, Json] = {kind.value: name} if is_public else {"file": file.name}  # no path
    edits = [edit.to_dict() for edit in file.edits.made]
    return result | {"edits": edits} if edits else result
