"""Restores what a link holds, as far as it can. Nothing in a link is ever taken for a path."""

from tokenloupe.engine import TokenizerError
from tokenloupe.engine.files import File
from tokenloupe.engine.schema import Json, brief_json
from tokenloupe.engine.text import quoted
from tokenloupe.ui.compare.state import OTHER_SLOT, Against, CompareState
from tokenloupe.ui.corpus.state import added_slots
from tokenloupe.ui.navigation import PAGES
from tokenloupe.ui.share import link_format
from tokenloupe.ui.state.edits import read_edits
from tokenloupe.ui.state.opened_file import OpenRequest, Origin, SourceKind
from tokenloupe.ui.state.samples import offered
from tokenloupe.ui.state.session import Session
from tokenloupe.ui.state.slot import TokenizerSlot


def open_link(session: Session, stored: str) -> bool:
    """Restores a link's state, and asks for its tokenizers. Returns whether it could be read."""
    session.link = stored
    try:
        values = link_format.unpack(stored)
        route = values.get("page")
        if not isinstance(route, str) or route not in PAGES:
            raise TokenizerError(f"It is for the page {brief_json(route)}, which does not exist.")
    except TokenizerError as error:
        session.report(f"This link cannot be opened. {error}")
        return False
    for key, index in (("tokenizer", 0), ("other", OTHER_SLOT)):
        if key in values:
            _request(session, session.slot(index), values[key])
    if isinstance(others := values.get("others", []), list):
        for slot, source in zip(added_slots(session), others, strict=False) if others else ():
            _request(session, slot, source)
    else:
        session.report(_invalid("list of tokenizers", others))
    for each in PAGES[route].fields:
        is_given = each.name in values and each.is_shown and each.kind is not File
        if is_given and not each.restore(session, values[each.name]):
            session.report(_invalid(each.name, values[each.name]))
    if route == "compare" and "against" not in values:  # as links without it were made
        has_edits = any(request.edits for request in session.main.pending)
        session.state(CompareState).against = Against.EDITS if has_edits else Against.EXAMPLE
    names = values.get("left_out")
    for name in names[:3] if isinstance(names, list) else []:
        session.report(_not_in_the_link(name))
    return True


def _invalid(name: str, value: Json) -> str:
    return f"The link's {name}, {brief_json(value)}, is invalid, and was skipped."


def _not_in_the_link(name: Json) -> str:
    return f"The file {brief_json(name)} is not in the link. Ask for it, and open it here."


def _request(session: Session, slot: TokenizerSlot, source: Json) -> None:
    if not isinstance(source, dict) or (edits := read_edits(source.get("edits", []))) is None:
        session.report(_invalid("tokenizer", source))
        return
    sample, hub_id = source.get("sample"), source.get("hub")
    waiting = edits if slot is session.main else ()
    if isinstance(hub_id, str) and hub_id.strip():
        slot.request(OpenRequest(Origin(SourceKind.HUB, hub_id.strip()), edits))
    elif isinstance(sample, str) and sample in offered():
        slot.request(OpenRequest(Origin(SourceKind.SAMPLE, sample), edits))
    elif isinstance(sample, str):
        message = f"The link is for the sample {quoted(sample)}, which this server does not offer."
        session.report(message, waiting)
    else:
        slot.kind = SourceKind.UPLOAD
        session.report(_not_in_the_link(source.get("file")), waiting)
