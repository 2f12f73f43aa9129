"""Puts into words what steps did to a text."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tokenloupe.engine.diagnosis.differences import Cause, Difference
from tokenloupe.engine.text.visible_text import quoted, visible
from tokenloupe.engine.trace.traces import Trace
from tokenloupe.engine.wording import listed

MAX_DEEDS = 4
MAX_TEXTS = 3

_NAMES = {"pre_tokenizer": "The {} pre-tokenizer", "decoder": "The {} decoder"}
_OBVIOUS = {"pattern", "precompiled_charsmap", "prepend", "content", "replacement", "single"}
_BLANKS = {" ": "a space", "\n": "a newline", "\t": "a tab", "\r": "a carriage return"}


class Sighting(NamedTuple):
    pointer: str  # of the field at fault
    difference: Difference
    cause: Cause
    trace: Trace


def deeds(sightings: Iterable[Sighting]) -> str:
    """A sentence for each field, as in `Lowercase turns "H" into "h".`"""
    by_pointer: dict[str, list[Sighting]] = defaultdict(list)
    for each in sightings:
        by_pointer[each.pointer].append(each)
    sentences = list(dict.fromkeys(map(_deed, by_pointer.values())))
    more = len(sentences) - MAX_DEEDS
    return " ".join(sentences[:MAX_DEEDS]) + f" And {more:,} more." * (more > 0)


def _deed(group: Sequence[Sighting]) -> str:
    pointer, step = group[0].pointer, group[0].cause.maker
    field = pointer.rpartition("/")[2]
    if isinstance(step, str):
        who = f"An added token's {field}" if field.endswith("strip") else "Looking up its ID"
    elif step.type == "No decoder":
        return "With no decoder, a space goes between every two tokens."
    else:
        who = _NAMES.get(step.stage, "{}").format(step.type)
        who += f" ({field})" if pointer != step.pointer and field not in _OBVIOUS else ""
    changes = list(map(_change, group))
    old, new = changes[0]
    if not old:
        return f"{who} puts in {_shown(new for old, new in changes if not old)}."
    if not new:
        return f"{who} removes {_shown(old for old, new in changes if not new)}."
    typed = "a typed " * (old == group[0].difference.old == "▁")
    return f"{who} turns {typed}{_shown([old])} into {_shown([new])}."


def _change(sighting: Sighting) -> tuple[str, str]:
    """A step that acted alone is told in the user's terms: a space, rather than its marker."""
    _, difference, cause, _ = sighting
    acted_alone = len(difference.causes) == 1
    return (difference.old, difference.new) if acted_alone else (cause.old, cause.new)


def _shown(texts: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(texts))[:MAX_TEXTS]
    return listed([_BLANKS.get(text) or quoted(_with_marks_apart(text), 24) for text in distinct])


def _with_marks_apart(text: str) -> str:
    """Or else é and e with an accent would look the same."""
    return "".join(each if each.isspace() else visible(each) for each in text[:25])
