"""Where the decoded text differs from the input, and which steps made it differ.

The input is divided into units: a character, or the few that some step made into one, or the gap
between two. Each unit has a form after every step. A form that comes back cancels all in between, as
when a space becomes Ġ and then a space again. The steps that are left made the difference.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from tokenloupe.engine.analysis.diagnosis.lineage import Layer, Letter, Maker, layers
from tokenloupe.engine.config.pipeline import Pipeline
from tokenloupe.engine.text.alignment import Span
from tokenloupe.engine.trace.run import Trace
from tokenloupe.engine.trace.steps import ModelStep


class Cause(NamedTuple):
    """One step's part in a difference: it turned `old` into `new`."""

    maker: Maker
    old: str
    new: str
    token_id: int | None


class Difference(NamedTuple):
    span: Span
    old: str
    new: str
    causes: tuple[Cause, ...]


def differences(pipeline: Pipeline, trace: Trace) -> list[Difference]:
    """In order. Put in place of their spans, their new texts turn the input into the decoded text."""
    if trace.decoded is None or trace.decoded == trace.text:
        return []
    history = list(layers(pipeline, trace))
    units = _Units(len(trace.text), history)
    forms = [units.forms(layer.letters) for layer in history]
    found: list[Difference | None] = []  # None for a unit that came through whole
    for span in units.spans():
        old, new = trace.text[slice(*span)], forms[-1].get(span, ("", None))[0]
        if old != new:
            path = _path(old, [form.get(span, ("", None)) for form in forms], history)
            found.append(Difference(span, old, new, _responsible(path)))
        elif old:
            found.append(None)
    runs = (list(filter(None, run)) for _, run in groupby(found, key=lambda each: each is None))
    return [each for run in runs for each in _without_moves(run)]


class _Units:
    def __init__(self, length: int, history: Sequence[Layer]) -> None:
        self._length = length
        reach = list(range(1, length + 2))  # how far the unit that starts here must go
        for letter in {each.span for layer in history for each in layer.letters}:
            reach[letter[0]] = max(reach[letter[0]], letter[1])
        furthest = 0
        for start, end in (letter.span for letter in history[-1].letters):
            if start < furthest:  # letters that changed places belong together
                reach[start] = max(reach[start], furthest)
            furthest = max(furthest, end)
        self._unit_at: list[Span] = []
        while (start := len(self._unit_at)) < length:
            end, at = reach[start], start
            while (at := at + 1) < end:
                end = max(end, reach[at])
            self._unit_at += [(start, end)] * (end - start)

    def spans(self) -> Iterator[Span]:
        for start, end in dict.fromkeys(self._unit_at):
            yield from ((start, start), (start, end))
        yield self._length, self._length

    def forms(self, letters: Sequence[Letter]) -> dict[Span, tuple[str, int | None]]:
        """Each unit's text, and a token that it is in."""
        groups: dict[Span, list[Letter]] = defaultdict(list)
        for letter in letters:
            groups[self._owner(letter.span, groups)].append(letter)
        return {s: ("".join(each.text for each in g), g[0].token_id) for s, g in groups.items()}

    def _owner(self, span: Span, begun: dict[Span, list[Letter]]) -> Span:
        start, end = span
        if start == self._length:
            return span
        unit = self._unit_at[start]
        return span if start == end == unit[0] and unit not in begun else unit


def _path(
    old: str, forms: Sequence[tuple[str, int | None]], history: Sequence[Layer]
) -> list[Cause]:
    path: list[Cause] = []
    latest_id = None
    for (new, token_id), layer in zip(forms, history, strict=True):
        latest_id = latest_id if token_id is None else token_id
        earlier = [cause.old for cause in path]
        if new in earlier:
            del path[earlier.index(new) :]
        elif new != old:
            path.append(Cause(layer.maker, old, new, latest_id))
        old = new
    return path


def _responsible(path: Sequence[Cause]) -> tuple[Cause, ...]:
    """Steps that only respell what another step lost or made up are not to blame."""
    if not path[0].old:
        return (path[0],)
    for cause in path:
        if isinstance(cause.maker, ModelStep) and cause.token_id in cause.maker.unknown_ids:
            return (cause,)
    return tuple(path if path[-1].new else path[-1:])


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
