"""Compares two chat templates by what they render."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from tokenloupe.engine.chat.chat_format import ChatFormat
from tokenloupe.engine.chat.conversation import Conversation
from tokenloupe.engine.chat.process import TemplateError
from tokenloupe.engine.chat.rendering import Rendering
from tokenloupe.engine.chat.shapes import SHAPES
from tokenloupe.engine.chat.turns import shared_length
from tokenloupe.engine.text.visible_text import quoted

_LEAD = 12  # characters that are quoted before a difference


class TemplateDifference(NamedTuple):
    conversation: Conversation
    message: str


def distinguishing_conversation(a: ChatFormat, b: ChatFormat) -> TemplateDifference | None:
    """Returns the first built-in conversation that the two render or mask differently."""
    now = datetime.now()
    for name, conversation in _conversations(sorted({*a.variables, *b.variables})):
        results = [_result(each, conversation, now) for each in (a, b)]
        if (difference := _difference(*results)) is not None:
            return TemplateDifference(conversation, f"On a conversation with {name}, {difference}")
        if isinstance(results[0], TemplateError) and results[0].kind in ("syntax", "limit"):
            break
    return None


def _conversations(variables: list[str]) -> Iterator[tuple[str, Conversation]]:
    for name, conversation, _ in SHAPES:
        yield name, conversation
        if not conversation.add_generation_prompt:
            yield (
                f"{name}, and a generation prompt",
                replace(conversation, add_generation_prompt=True),
            )
    for variable in variables:
        for value in (True, False):
            for name, conversation, _ in (SHAPES[0], *(s for s in SHAPES if s.name == "reasoning")):
                changed = replace(conversation, variables={variable: value})
                yield f"{name}, and {variable}={value}", changed


def _result(
    format: ChatFormat, conversation: Conversation, now: datetime
) -> Rendering | TemplateError:
    try:
        return format.render(conversation, now)
    except TemplateError as error:
        return error


def _difference(a: Rendering | TemplateError, b: Rendering | TemplateError) -> str | None:
    if isinstance(a, TemplateError):
        return None if isinstance(b, TemplateError) else f"only B renders. A: {a}"
    if isinstance(b, TemplateError):
        return f"only A renders. B: {b}"
    if a.text != b.text:
        start = max(shared_length(a.text, b.text) - _LEAD, 0)
        return f"A writes {quoted(a.text[start:])} and B writes {quoted(b.text[start:])}."
    return None if a.marks == b.marks else "the text is the same, but the assistant masks differ."
