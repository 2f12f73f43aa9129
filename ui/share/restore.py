"""Restores what a link holds, as far as it can. Nothing in a link is ever taken for a path."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from tokenloupe.engine import TokenizerError
from tokenloupe.engine.schema.document import Json, found
from tokenloupe.engine.text.visible import quoted
from tokenloupe.engine.wording import count
from tokenloupe.ui.compare.state import current_bench
from tokenloupe.ui.share import link_format
from tokenloupe.ui.share.fields import FIELDS
from tokenloupe.ui.state import loading
from tokenloupe.ui.state.edits import Edit, Edits
from tokenloupe.ui.state.persistent import PersistentState
from tokenloupe.ui.state.samples import offered
from tokenloupe.ui.state.session import Session


@dataclass
class Arrival(PersistentState):
    """What came of the latest link."""

    stored: str | None = None
    messages: list[str] = field(default_factory=list)
    waiting_edits: Sequence[Edit] = ()  # for a file that the link does not hold


def open_link(workspace: Session, stored: str) -> str | None:
    """Returns the link's page, if it can be read at all."""
    arrival = workspace.part_of(Arrival)
    arrival.waiting_edits = ()
    try:
        values = link_format.unpack(stored)
        page = values.get("page")
        if not isinstance(page, str) or page not in FIELDS:
            raise TokenizerError(f"It is for the page {found(page)}, which does not exist.")
    except TokenizerError as error:
        arrival.stored, arrival.messages = stored, [f"This link cannot be opened. {error}"]
        return None
    messages: list[str] = []
    for key, holder in (("tokenizer", workspace), ("other", current_bench())):
        if key in values:
            messages += _load(holder, values[key], arrival if holder is workspace else Arrival())
    for each in FIELDS[page]:
        if each.name in values and not each.restore(workspace, values[each.name]):
            messages.append(f"The link's {each.name}, {found(values[each.name])}, was passed over.")
    names = values.get("left_out")
    messages += map(_not_in_the_link, names[:3] if isinstance(names, list) else [])
    arrival.stored, arrival.messages = stored, messages  # last, for a click may interrupt all this
    return page


def with_edits(edits: Edits, more: Sequence[Edit]) -> Edits:
    """All in one patch, so that a thousand edits build one tokenizer and not a thousand."""
    patch = [operation for edit in more for operation in edit.patch]
    return Edits(edits.original, edits.current.patched(patch), (*edits.made, *more))


def _not_in_the_link(name: Json) -> str:
    return f"The file {found(name)} is not in the link. Ask for it, and open it here."


def _load(holder: Session, source: Json, arrival: Arrival) -> Iterator[str]:
    if not isinstance(source, dict) or (edits := _edits(source.get("edits", []))) is None:
        yield f"The link's tokenizer, {found(source)}, was passed over."
        return
    sample, hub_id = source.get("sample"), source.get("hub")
    arrival.waiting_edits = edits
    if isinstance(hub_id, str) and hub_id.strip():
        holder.source, holder.hub_id = "Hub", hub_id
        loading.load(holder, "Hub")
    elif isinstance(sample, str) and sample in offered():
        holder.source, holder.sample = "Sample", sample
        loading.load(holder, "Sample")
    elif isinstance(sample, str):
        yield f"The link is for the sample {quoted(sample)}, which this server does not offer."
        return
    else:
        holder.source = "Upload"
        yield _not_in_the_link(source.get("file"))
        return
    if holder.failure and not holder.failure.was_read:
        yield f"The link's tokenizer could not be fetched. {holder.failure.error}"
    elif edits and (file := holder.subject):
        try:
            holder.open(file.with_edits(with_edits(file.edits, edits)))
            arrival.waiting_edits = ()
        except TokenizerError as error:
            yield f"The link's {count(len(edits), 'edit')} could not be made. {error}"


def _edits(listed: Json) -> list[Edit] | None:
    def is_edit(each: Json) -> bool:
        kinds = {"title": str, "patch": list}
        return type(each) is dict and all(type(each.get(key)) is kinds[key] for key in kinds)

    if type(listed) is not list or not all(map(is_edit, listed)):
        return None
    return [Edit(each["title"], each["patch"]) for each in listed]
