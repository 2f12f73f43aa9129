"""Restores what a link holds, as far as it can. Nothing in a link is ever taken for a path."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from tokenloupe.engine import TokenizerError
from tokenloupe.engine.schema import Json, brief_json
from tokenloupe.engine.text import quoted
from tokenloupe.engine.wording import count
from tokenloupe.ui.compare.state import OTHER_SLOT
from tokenloupe.ui.navigation import PAGES
from tokenloupe.ui.share import link_format
from tokenloupe.ui.state import loading
from tokenloupe.ui.state.edits import Edit
from tokenloupe.ui.state.opened_file import SourceKind
from tokenloupe.ui.state.persistent import PersistentState
from tokenloupe.ui.state.samples import offered
from tokenloupe.ui.state.session import Session
from tokenloupe.ui.state.slot import TokenizerSlot


@dataclass
class OpenedLink(PersistentState):
    """The outcome of opening the latest link."""

    stored: str | None = None
    messages: list[str] = field(default_factory=list)
    waiting_edits: Sequence[Edit] = ()  # for a file that the link does not hold


def open_link(session: Session, stored: str) -> str | None:
    """Restores a link. Returns its page, or None if it cannot be read."""
    link = session.state(OpenedLink)
    link.waiting_edits = ()
    try:
        values = link_format.unpack(stored)
        page = values.get("page")
        if not isinstance(page, str) or page not in PAGES:
            raise TokenizerError(f"It is for the page {brief_json(page)}, which does not exist.")
    except TokenizerError as error:
        link.stored, link.messages = stored, [f"This link cannot be opened. {error}"]
        return None
    messages: list[str] = []
    for key, index in (("tokenizer", 0), ("other", OTHER_SLOT)):
        if key in values:
            messages += _load(
                session, session.slot(index), values[key], OpenedLink() if index else link
            )
    for each in PAGES[page].share_fields:
        if each.name in values and not each.restore(session, values[each.name]):
            messages.append(
                f"The link's {each.name}, {brief_json(values[each.name])}, is invalid, "
                f"and was skipped."
            )
    names = values.get("left_out")
    messages += map(_not_in_the_link, names[:3] if isinstance(names, list) else [])
    link.stored, link.messages = stored, messages  # last, for a click may interrupt all this
    return page


def _not_in_the_link(name: Json) -> str:
    return f"The file {brief_json(name)} is not in the link. Ask for it, and open it here."


def _load(session: Session, slot: TokenizerSlot, source: Json, link: OpenedLink) -> Iterator[str]:
    if not isinstance(source, dict) or (edits := _edits(source.get("edits", []))) is None:
        yield f"The link's tokenizer, {brief_json(source)}, is invalid, and was skipped."
        return
    sample, hub_id = source.get("sample"), source.get("hub")
    link.waiting_edits = edits
    if isinstance(hub_id, str) and hub_id.strip():
        slot.kind, slot.hub_id = SourceKind.HUB, hub_id
        loading.load(session, slot, SourceKind.HUB)
    elif isinstance(sample, str) and sample in offered():
        slot.kind, slot.sample = SourceKind.SAMPLE, sample
        loading.load(session, slot, SourceKind.SAMPLE)
    elif isinstance(sample, str):
        yield f"The link is for the sample {quoted(sample)}, which this server does not offer."
        return
    else:
        slot.kind = SourceKind.UPLOAD
        yield _not_in_the_link(source.get("file"))
        return
    if slot.failed and not slot.failed.was_read:
        yield f"The link's tokenizer could not be fetched. {slot.failed.error}"
    elif edits and (file := slot.latest):
        try:
            session.open(slot, file.with_edits(file.edits.with_edits(*edits)))
            link.waiting_edits = ()
        except TokenizerError as error:
            yield f"The link's {count(len(edits), 'edit')} could not be made. {error}"


def _edits(listed: Json) -> list[Edit] | None:
    def is_edit(each: Json) -> bool:
        kinds = {"title": str, "patch": list}
        return type(each) is dict and all(type(each.get(key)) is kinds[key] for key in kinds)

    if type(listed) is not list or not all(map(is_edit, listed)):
        return None
    return [Edit(each["title"], each["patch"]) for each in listed]
