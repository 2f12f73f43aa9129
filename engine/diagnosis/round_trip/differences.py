"""Finds where the decoded text differs from the input, and which steps caused each difference.

The input is divided into units: a character, several that a step combined, or the gap between two.
Each unit has a form after every step. When an earlier form returns, as when a space becomes Ġ and
then a space again, the steps in between cancel out. The remaining steps are the causes.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from tokenloupe.engine.diagnosis.round_trip.character_history import (
    Character,
    Operation,
    Snapshot,
    snapshots,
)
from tokenloupe.engine.schema.pipeline import Pipeline
from tokenloupe.engine.text.alignment import Span
from tokenloupe.engine.trace.steps import ModelStep
from tokenloupe.engine.trace.traces import Trace


class Cause(NamedTuple):
    """One step's contribution to a difference: it turned `old` into `new`."""

    step: Operation
    old: str
    new: str
    token_ids: tuple[int, ...]  # the tokens involved; those that this step removed come first

    @property
    def makes_unknown(self) -> bool:
        step = self.step
        return isinstance(step, ModelStep) and not step.unknown_ids.isdisjoint(self.token_ids)


class TextChange(NamedTuple):
    span: Span
    old: str
    new: str
    causes: tuple[Cause, ...]


def differences(pipeline: Pipeline, trace: Trace) -> list[TextChange]:
    """Returns the differences in order. Applied to the input, they give the decoded text."""
    if trace.decoded is None or trace.decoded == trace.text:
        return []
    history = list(snapshots(pipeline, trace))
    units = _Units(len(trace.text), history)
    groups = [units.groups(snapshot.chars) for snapshot in history]
    found: list[TextChange | None] = []  # None for a unit that is unchanged
    for span in units.spans():
        old, new = trace.text[slice(*span)], _text(groups[-1].get(span, ()))
        if old != new:
            path = _net_changes(old, [each.get(span, ()) for each in groups], history)
            found.append(TextChange(span, old, new, _responsible(path)))
        elif old:
            found.append(None)
    runs = (list(filter(None, run)) for _, run in groupby(found, key=lambda each: each is None))
    return [each for run in runs for each in _without_moves(run)]


class _Units:
    """Groups positions into units. The gap before character `p` is `2p`; `p` itself is `2p + 1`."""

    def __init__(self, length: int, history: Sequence[Snapshot]) -> None:
        reach = list(range(2 * length + 1))  # the last position in the same unit as each
        for first, last in map(_positions, {char.span for each in history for char in each.chars}):
            reach[first] = max(reach[first], last)
        furthest = 0
        for first, last in (_positions(char.span) for char in history[-1].chars):
            reach[first] = max(reach[first], furthest)  # reordered characters share a unit
            furthest = max(furthest, last)
        self._unit_at: list[Span] = []
        while (first := len(self._unit_at)) < len(reach):
            last, at = reach[first], first
            while (at := at + 1) <= last:
                last = max(last, reach[at])
            self._unit_at += [(first // 2, (last + 1) // 2)] * (last + 1 - first)

    def spans(self) -> Iterable[Span]:
        return dict.fromkeys(self._unit_at)

    def groups(self, chars: Sequence[Character]) -> dict[Span, list[Character]]:
        """Returns the characters of each unit."""
        groups: dict[Span, list[Character]] = defaultdict(list)
        for char in chars:
            start, end = char.span
            groups[self._unit_at[2 * start + (start < end)]].append(char)
        return groups


def _positions(span: Span) -> tuple[int, int]:
    start, end = span
    return (2 * start + 1, 2 * end - 1) if start < end else (2 * start, 2 * start)


def _text(chars: Sequence[Character]) -> str:
    return chars[0].text if len(chars) == 1 else "".join([each.text for each in chars])


def _token_ids(chars: Sequence[Character]) -> dict[int, None]:
    return dict.fromkeys(each.token_id for each in chars if each.token_id is not None)


def _net_changes(
    text: str, forms: Sequence[Sequence[Character]], history: Sequence[Snapshot]
) -> list[Cause]:
    path: list[Cause] = []
    old = text
    for (before, after), snapshot in zip(pairwise([(), *forms]), history, strict=True):
        new, earlier = _text(after), [cause.old for cause in path]
        if new in earlier:
            del path[earlier.index(new) :]
        elif new != old:
            ids = _token_ids(after)
            gone = [number for number in _token_ids(before) if number not in ids]
            path.append(Cause(snapshot.step, old, new, (*gone, *ids)))
        old = new
    return path


def _responsible(path: Sequence[Cause]) -> tuple[Cause, ...]:
    """Selects the causes, omitting steps that only rewrite what another removed or inserted."""
    first, last = path[0], path[-1]
    if not first.old:
        return (first,)
    if unknown := [cause for cause in path if cause.makes_unknown]:
        return tuple(unknown)
    was_made_blank = last.old.isspace() and not first.old.isspace()
    return tuple(path) if last.new or was_made_blank else (last,)


def _without_moves(run: list[TextChange]) -> list[TextChange]:
    """Drops pairs that cancel out, such as a space that is removed and reinserted nearby."""
    if "".join(each.old for each in run) == "".join(each.new for each in run):
        return []
    result: list[TextChange] = []
    for each in run:
        inverse = _find_inverse(result, each)
        if inverse is None:
            result.append(each)
        else:
            del result[inverse]
    return result


def _find_inverse(earlier: Sequence[TextChange], difference: TextChange) -> int | None:
    for index in reversed(range(max(len(earlier) - 50, 0), len(earlier))):
        other, following = earlier[index], (*earlier[index + 1 : index + 2], difference)[0]
        if other.span[1] != following.span[0]:
            return None
        is_inverse = (other.old, other.new) == (difference.new, difference.old)
        if is_inverse and not (other.old and other.new):
            return index
        if other.new:
            return None
    return None
