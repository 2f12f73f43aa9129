"""Where the decoded text differs from the input, and which steps made it differ.

The input is divided into units: a character, or the few that some step made into one, or the gap
between two. Each unit has a form after every step. A form that comes back cancels all in between,
as when a space becomes Ġ and then a space again. The steps that are left made the difference.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from tokenloupe.engine.diagnosis.lineage import Layer, Letter, Maker, layers
from tokenloupe.engine.schema.pipeline import Pipeline
from tokenloupe.engine.text.alignment import Span
from tokenloupe.engine.trace.steps import ModelStep
from tokenloupe.engine.trace.traces import Trace


class Cause(NamedTuple):
    """One step's part in a difference: it turned `old` into `new`."""

    maker: Maker
    old: str
    new: str
    token_ids: tuple[int, ...]  # the tokens that it is in, with any that this step took away first

    @property
    def makes_unknown(self) -> bool:
        step = self.maker
        return isinstance(step, ModelStep) and not step.unknown_ids.isdisjoint(self.token_ids)


class _Form(NamedTuple):
    text: str = ""
    token_ids: tuple[int, ...] = ()


class Difference(NamedTuple):
    span: Span
    old: str
    new: str
    causes: tuple[Cause, ...]


def differences(pipeline: Pipeline, trace: Trace) -> list[Difference]:
    """In order. Applied to the input, they give the decoded text."""
    if trace.decoded is None or trace.decoded == trace.text:
        return []
    history = list(layers(pipeline, trace))
    units = _Units(len(trace.text), history)
    forms = [units.forms(layer.letters) for layer in history]
    found: list[Difference | None] = []  # None for a unit that came through whole
    for span in units.spans():
        old, new = trace.text[slice(*span)], forms[-1].get(span, _Form()).text
        if old != new:
            path = _path(old, [form.get(span, _Form()) for form in forms], history)
            found.append(Difference(span, old, new, _responsible(path)))
        elif old:
            found.append(None)
    runs = (list(filter(None, run)) for _, run in groupby(found, key=lambda each: each is None))
    return [each for run in runs for each in _without_moves(run)]


class _Units:
    """Places are counted twice over: the gap before character `p` is `2p`, and it is `2p + 1`."""

    def __init__(self, length: int, history: Sequence[Layer]) -> None:
        reach = list(range(2 * length + 1))  # the last place that each must share a unit with
        for first, last in map(_places, {each.span for layer in history for each in layer.letters}):
            reach[first] = max(reach[first], last)
        furthest = 0
        for first, last in (_places(letter.span) for letter in history[-1].letters):
            reach[first] = max(reach[first], furthest)  # letters that changed places go together
            furthest = max(furthest, last)
        self._unit_at: list[Span] = []
        while (first := len(self._unit_at)) < len(reach):
            last, at = reach[first], first
            while (at := at + 1) <= last:
                last = max(last, reach[at])
            self._unit_at += [(first // 2, (last + 1) // 2)] * (last + 1 - first)

    def spans(self) -> Iterable[Span]:
        return dict.fromkeys(self._unit_at)

    def forms(self, letters: Sequence[Letter]) -> dict[Span, _Form]:
        groups: dict[Span, list[Letter]] = defaultdict(list)
        for letter in letters:
            groups[self._unit_at[_places(letter.span)[0]]].append(letter)
        return {span: _form(group) for span, group in groups.items()}


def _places(span: Span) -> tuple[int, int]:
    start, end = span
    return (2 * start + 1, 2 * end - 1) if start < end else (2 * start, 2 * start)


def _form(letters: Sequence[Letter]) -> _Form:
    ids = dict.fromkeys(each.token_id for each in letters if each.token_id is not None)
    return _Form("".join(each.text for each in letters), tuple(ids))


def _path(text: str, forms: Sequence[_Form], history: Sequence[Layer]) -> list[Cause]:
    path: list[Cause] = []
    for (old, new), layer in zip(pairwise([_Form(text), *forms]), history, strict=True):
        earlier = [cause.old for cause in path]
        if new.text in earlier:
            del path[earlier.index(new.text) :]
        elif new.text != old.text:
            gone = [number for number in old.token_ids if number not in new.token_ids]
            path.append(Cause(layer.maker, old.text, new.text, (*gone, *new.token_ids)))
    return path


def _responsible(path: Sequence[Cause]) -> tuple[Cause, ...]:
    """Steps that only respell what another step lost or made up are not to blame."""
    first, last = path[0], path[-1]
    if not first.old:
        return (first,)
    if unknown := [cause for cause in path if cause.makes_unknown]:
        return tuple(unknown)
    was_made_blank = last.old.isspace() and not first.old.isspace()
    return tuple(path) if last.new or was_made_blank else (last,)


def _without_moves(run: list[Difference]) -> list[Difference]:
    """A space that one step removes and another puts back beside it is no difference."""
    if "".join(each.old for each in run) == "".join(each.new for each in run):
        return []
    result: list[Difference] = []
    for each in run:
        partner = _partner(result, each)
        if partner is None:
            result.append(each)
        else:
            del result[partner]
    return result


def _partner(earlier: Sequence[Difference], difference: Difference) -> int | None:
    for index in reversed(range(max(len(earlier) - 50, 0), len(earlier))):
        other, following = earlier[index], (*earlier[index + 1 : index + 2], difference)[0]
        if other.span[1] != following.span[0]:
            return None
        is_mirror = (other.old, other.new) == (difference.new, difference.old)
        if is_mirror and not (other.old and other.new):
            return index
        if other.new:
            return None
    return None
