"""Describes the changes that steps made to a text."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tokenloupe.engine.diagnosis.round_trip.differences import Cause, TextChange
from tokenloupe.engine.stages.component import Component
from tokenloupe.engine.stages.decoders import NoDecoder
from tokenloupe.engine.text.visible_text import quoted, visible
from tokenloupe.engine.trace.traces import Trace
from tokenloupe.engine.wording import join_and

MAX_SENTENCES = 4
MAX_TEXTS = 3

_STAGE_NAMES = {"pre_tokenizer": "The {} pre-tokenizer", "decoder": "The {} decoder"}
_UNNAMED_FIELDS = {"pattern", "precompiled_charsmap", "prepend", "content", "replacement", "single"}
_SPACE_NAMES = {" ": "a space", "\n": "a newline", "\t": "a tab", "\r": "a carriage return"}


class Evidence(NamedTuple):
    pointer: str  # of the responsible field
    difference: TextChange
    cause: Cause
    trace: Trace
    component: Component | None


def describe_changes(all_evidence: Iterable[Evidence]) -> str:
    """Returns one sentence per field, such as `Lowercase turns "H" into "h".`"""
    by_pointer: dict[str, list[Evidence]] = defaultdict(list)
    for each in all_evidence:
        by_pointer[each.pointer].append(each)
    sentences = list(dict.fromkeys(map(_sentence, by_pointer.values())))
    if len(sentences) > MAX_SENTENCES:
        sentences[MAX_SENTENCES:] = [f"And {len(sentences) - MAX_SENTENCES:,} more."]
    return " ".join(sentences)


def _sentence(group: Sequence[Evidence]) -> str:
    pointer, step = group[0].pointer, group[0].cause.step
    field = pointer.rpartition("/")[2]
    if isinstance(step, str):
        actor = f"An added token's {field}" if field.endswith("strip") else "The ID lookup"
    elif isinstance(group[0].component, NoDecoder):
        return step.summary
    else:
        actor = _STAGE_NAMES.get(step.stage, "{}").format(step.type)
        actor += f" ({field})" if pointer != step.pointer and field not in _UNNAMED_FIELDS else ""
    changes = list(map(_change, group))
    old, new = changes[0]
    if not old:
        return f"{actor} inserts {_quote_all(new for old, new in changes if not old)}."
    if not new:
        return f"{actor} removes {_quote_all(old for old, new in changes if not new)}."
    typed = "a literal " if old == group[0].difference.old == "▁" else ""
    return f"{actor} turns {typed}{_quote_all([old])} into {_quote_all([new])}."


def _change(evidence: Evidence) -> tuple[str, str]:
    """Returns old and new text. A lone cause is shown as typed: a space, not its marker."""
    difference, cause = evidence.difference, evidence.cause
    acted_alone = len(difference.causes) == 1
    return (difference.old, difference.new) if acted_alone else (cause.old, cause.new)


def _quote_all(texts: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(texts))[:MAX_TEXTS]
    return join_and([_SPACE_NAMES.get(text) or quoted(escape_marks(text), 24) for text in distinct])


def escape_marks(text: str) -> str:
    """Escapes combining marks, so that é differs visibly from e with an accent."""
    return "".join(each if each.isspace() else visible(each) for each in text[:25])
