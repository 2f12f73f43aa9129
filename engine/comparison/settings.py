"""The components of one slot on two sides: how they differ, and A's with some of B's settings."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import Any

from tokenloupe.engine.comparison.describing import Key, Side, changed_value, difference
from tokenloupe.engine.comparison.meaning import differing_fields, meaning, members
from tokenloupe.engine.comparison.records import Change, Difference
from tokenloupe.engine.schema.component_reader import Placed
from tokenloupe.engine.schema.document import child
from tokenloupe.engine.stages.decoders import NoDecoder
from tokenloupe.engine.text.dialect import LAYOUT_2
from tokenloupe.engine.text.visible_text import quoted

SLOTS = (
    *("normalizers", "piece_normalizers", "pre_tokenizers", "model"),
    *("truncation", "post_processors", "padding", "decoders"),
)

# What a layout 2.0 file does not state, or states in vain.
_FROM_THE_VOCABULARY = [("post_processors", "special_tokens"), ("padding", "pad_token")]

MAX_PAIRS = 10_000  # to align takes cubic time at worst, so longer Sequences go by position

Member = Placed[Any]
Row = tuple[Member | None, Member | None]


class Slot:
    def __init__(self, name: str, a: Side, b: Side) -> None:
        self._name, self._a, self._b = name, a, b
        self._rows = list(_aligned(members(a.pipeline, name), members(b.pipeline, name)))
        self._is_new = a.pipeline.dialect is LAYOUT_2 and b.pipeline.dialect is LAYOUT_2
        self.differences: dict[Key, Difference] = {}
        for number, (ours, theirs) in enumerate(self._rows):
            if ours and theirs and type(ours.component) is type(theirs.component):
                self.differences |= self._fields((name, number), ours, theirs)
            else:
                self.differences[name, number] = self._whole(ours, theirs)

    def _whole(self, ours: Member | None, theirs: Member | None) -> Difference:
        [stage] = {each.label.stage for each in (ours, theirs) if each}
        name_a, name_b = _name(ours), _name(theirs)
        summary = f"A has {name_a} where B has {name_b}."
        if not (name_a and name_b):
            summary = f"Only {'A' if name_a else 'B'} has {name_a or name_b}."
        # A slot that is null is still a place in the file.
        a, b = (
            side.at(member.label.pointer) if member else null if _is_null(null) else None
            for side, member in ((self._a, ours), (self._b, theirs))
            for null in [side.at(f"/{stage}")]
        )
        if not ours and theirs and theirs.label.pointer != f"/{stage}":
            a = None  # B's own pointer says which member of its Sequence this is
        change: Change = "changed" if name_a and name_b else "only_a" if name_a else "only_b"
        return difference(stage, a, b, summary, change)

    def _fields(self, key: Key, ours: Member, theirs: Member) -> Iterator[tuple[Key, Difference]]:
        for name in differing_fields(ours.component, theirs.component):
            if self._is_new and (self._name, name) in _FROM_THE_VOCABULARY:
                continue
            if name != "special_tokens":
                yield (*key, name), self._field(ours, theirs, name, f"/{name}")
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

    def carrying(self, keys: Set[Key]) -> list[Member]:
        result, fields = [], defaultdict(list)
        for each in keys:
            fields[each[:2]].append(each[2:])
        for number, (ours, theirs) in enumerate(self._rows):
            key = self._name, number
            if key in keys:
                ours = theirs
            elif ours and theirs and (paths := fields.get(key)):
                ours = Placed(ours.label, self._mixed(ours.component, theirs.component, paths))
            if ours:
                result.append(ours)
        return result

    def _mixed(self, ours: Any, theirs: Any, paths: Sequence[Key]) -> Any:
        values = {str(path[0]): getattr(theirs, str(path[0])) for path in paths}
        if hasattr(ours, "special_tokens"):
            names = {path[1] for path in paths if path[1:]}
            kept = {n: token for n, token in ours.special_tokens.items() if n not in names}
            taken = {n: t for n, t in theirs.special_tokens.items() if n in names or self._is_new}
            values["special_tokens"] = kept | taken
        return replace(ours, **values)


def _is_null(stated: Any) -> bool:
    return stated is not None and stated.value is None


def _name(member: Member | None) -> str:
    if member is None or isinstance(member.component, NoDecoder):
        return ""
    stage = member.label.stage
    if stage in ("truncation", "padding"):
        return stage
    return f"the {member.label.type} {stage.replace('piece_', 'piece ').replace('_', '-')}"


def _aligned(a: Sequence[Member], b: Sequence[Member], *, by_type: bool = False) -> Iterator[Row]:
    """Pairs the members that are equal, then those of one type, then whatever is left between."""

    def sign(member: Member) -> object:
        return type(member.component), by_type or repr(meaning(member.component))

    same_types = [type(m.component) for m in a] == [type(m.component) for m in b]
    if same_types or len(a) * len(b) > MAX_PAIRS:
        yield from zip_longest(a, b)
        return
    matcher = SequenceMatcher(None, list(map(sign, a)), list(map(sign, b)), autojunk=False)
    for kind, start_a, end_a, start_b, end_b in matcher.get_opcodes():
        ours, theirs = a[start_a:end_a], b[start_b:end_b]
        if kind == "replace" and not by_type:
            yield from _aligned(ours, theirs, by_type=True)
        else:
            yield from zip_longest(ours, theirs)
