"""Matches the components of one slot, such as the normalizers, and mixes A's with B's."""

from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import Any

from tokenloupe.engine.comparison.by_files.differences import (
    FileSide,
    Located,
    changed_value,
    difference,
)
from tokenloupe.engine.comparison.by_files.settings import differing_fields, members, settings_of
from tokenloupe.engine.comparison.keys import Key
from tokenloupe.engine.comparison.records import Change, Difference
from tokenloupe.engine.schema.component_reader import Labeled
from tokenloupe.engine.schema.document import child
from tokenloupe.engine.stages.decoders import NoDecoder
from tokenloupe.engine.stages.post_processors import SpecialSlot, TemplateProcessing, TextSlot
from tokenloupe.engine.text.dialect import LAYOUT_2
from tokenloupe.engine.text.visible_text import quoted

SLOTS = (
    *("normalizers", "piece_normalizers", "pre_tokenizers", "model"),
    *("truncation", "post_processors", "padding", "decoders"),
)

# In layout 2.0 these come from the vocabulary, whatever the file says.
_FROM_THE_VOCABULARY = [("post_processors", "special_tokens"), ("padding", "pad_token")]

MAX_PAIRS = 10_000  # aligning can take cubic time, so longer Sequences are paired by position

Member = Labeled[Any]
Row = tuple[Member | None, Member | None]


class SlotMatch:
    def __init__(self, name: str, a: FileSide, b: FileSide) -> None:
        self._name, self._a, self._b = name, a, b
        self._rows = list(_aligned(members(a.pipeline, name), members(b.pipeline, name)))
        self._is_layout_2 = a.pipeline.dialect is LAYOUT_2 and b.pipeline.dialect is LAYOUT_2
        self.differences: dict[Key, Difference] = {}
        for number, (ours, theirs) in enumerate(self._rows):
            if ours and theirs and type(ours.component) is type(theirs.component):
                self.differences |= self._fields((name, number), ours, theirs)
            else:
                self.differences[name, number] = self._component_difference(ours, theirs)

    def _component_difference(self, ours: Member | None, theirs: Member | None) -> Difference:
        [stage] = {each.label.stage for each in (ours, theirs) if each}
        name_a, name_b = _name(ours), _name(theirs)
        if not (name_a or name_b):  # having no decoder joins tokens with spaces, so it matters
            name_a, name_b = (
                "no decoder" if each else "an empty Sequence" for each in (ours, theirs)
            )
        summary = f"A has {name_a} where B has {name_b}."
        if not (name_a and name_b):
            summary = f"Only {'A' if name_a else 'B'} has {name_a or name_b}."
        a, b = _located(self._a, ours, stage), _located(self._b, theirs, stage)
        if not ours and theirs and theirs.label.pointer != f"/{stage}":
            a = None  # B's own pointer says which member of its Sequence this is
        change: Change = "changed" if name_a and name_b else "only_a" if name_a else "only_b"
        return replace(difference(stage, a, b, summary), change=change)

    def _fields(self, key: Key, ours: Member, theirs: Member) -> Iterator[tuple[Key, Difference]]:
        for name in differing_fields(ours.component, theirs.component):
            if self._is_layout_2 and (self._name, name) in _FROM_THE_VOCABULARY:
                continue
            if name != "special_tokens":
                found = self._field(ours, theirs, name, f"/{name}")
                if type_ids := _type_id_changes(ours.component, theirs.component, name):
                    summary = f"{ours.label.type}: in the {name} template, {type_ids}."
                    found = replace(found, summary=summary, needs_values=False)
                yield (*key, name), found
                continue
            tokens_a, tokens_b = ours.component.special_tokens, theirs.component.special_tokens
            for token in tokens_a | tokens_b:
                if tokens_a.get(token) != tokens_b.get(token):
                    subject, path = f"special token {quoted(token)}", child(f"/{name}", token)
                    yield (*key, name, token), self._field(ours, theirs, subject, path)

    def _field(self, ours: Member, theirs: Member, subject: str, path: str) -> Difference:
        stage, subject = ours.label.stage, f"{ours.label.type}: {subject}"
        a, b = self._a.at(ours.label.pointer + path), self._b.at(theirs.label.pointer + path)
        if ours.label.type == theirs.label.type and (a or b):
            return changed_value(stage, subject, a, b)
        # One of them was converted from an older component, whose fields have other names.
        a, b = a or self._a.at(ours.label.pointer), b or self._b.at(theirs.label.pointer)
        return replace(difference(stage, a, b, f"{subject} differs."), needs_values=True)

    def mix(self, keys: Set[Key]) -> list[Member]:
        """Returns A's components, with the settings in `keys` taken from B."""
        result, fields = [], defaultdict(list)
        for each in keys:
            fields[each[:2]].append(each[2:])
        for number, (ours, theirs) in enumerate(self._rows):
            key = self._name, number
            if key in keys:
                ours = theirs
            elif ours and theirs and (paths := fields.get(key)):
                ours = Labeled(
                    ours.label, self._mix_fields(ours.component, theirs.component, paths)
                )
            if ours:
                result.append(ours)
        return result

    def _mix_fields(self, ours: Any, theirs: Any, paths: Sequence[Key]) -> Any:
        values = {str(path[0]): getattr(theirs, str(path[0])) for path in paths}
        if hasattr(ours, "special_tokens"):
            names = {path[1] for path in paths if path[1:]}
            kept = {n: token for n, token in ours.special_tokens.items() if n not in names}
            taken = {
                n: t for n, t in theirs.special_tokens.items() if n in names or self._is_layout_2
            }
            values["special_tokens"] = kept | taken
        return replace(ours, **values)


def _located(side: FileSide, member: Member | None, stage: str) -> Located | None:
    """Returns the member, or else its slot if that is null in the file."""
    found = side.at(member.label.pointer if member else f"/{stage}")
    return found if member or (found and found.value is None) else None


def _type_id_changes(a: object, b: object, name: str) -> str:
    """Describes two templates that differ in nothing but type IDs. Otherwise returns ""."""
    if not isinstance(a, TemplateProcessing):
        return ""
    ours, theirs = getattr(a, name), getattr(b, name)
    if [slot[0] for slot in ours] != [slot[0] for slot in theirs]:
        return ""
    return "; ".join(
        f"the type ID of {_slot_name(x)} (item {at}) is {x.type_id} in A and {y.type_id} in B"
        for at, (x, y) in enumerate(zip(ours, theirs, strict=True), 1)
        if x != y
    )


def _slot_name(slot: TextSlot | SpecialSlot) -> str:
    return f"${'AB'[slot.sequence]}" if isinstance(slot, TextSlot) else quoted(slot.name)


def _name(member: Member | None) -> str:
    if member is None or isinstance(member.component, NoDecoder):
        return ""
    stage = member.label.stage
    if stage in ("truncation", "padding"):
        return stage
    return f"the {member.label.type} {stage.replace('piece_', 'piece ').replace('_', '-')}"


def _aligned(a: Sequence[Member], b: Sequence[Member], *, by_type: bool = False) -> Iterator[Row]:
    """Pairs equal members first, then members of the same type, then the rest by position."""

    def signature(member: Member) -> object:
        return type(member.component), by_type or repr(settings_of(member.component))

    types_a, types_b = ([str(type(each.component)) for each in side] for side in (a, b))
    if types_a == types_b or len(a) * len(b) > MAX_PAIRS:
        yield from zip_longest(a, b)
        return
    if types_a > types_b:  # SequenceMatcher is not symmetric, and a swap must give the same pairs
        yield from ((ours, theirs) for theirs, ours in _aligned(b, a, by_type=by_type))
        return
    matcher = SequenceMatcher(
        None, list(map(signature, a)), list(map(signature, b)), autojunk=False
    )
    for kind, start_a, end_a, start_b, end_b in matcher.get_opcodes():
        ours, theirs = a[start_a:end_a], b[start_b:end_b]
        if kind == "replace" and not by_type:
            yield from _aligned(ours, theirs, by_type=True)
        else:
            yield from zip_longest(ours, theirs)
