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
from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.folder import ModelFolder
from tokenloupe.engine.text.visible_text import quoted

_LEAD = 12  # characters that are quoted before a difference


class TemplateComparison(NamedTuple):
    same: bool
    summary: str
    conversation: Conversation | None = None  # one that tells them apart

    def to_dict(self) -> dict[str, object]:
        return self._asdict() | {"conversation": self.conversation and self.conversation.to_json()}


def compare_templates(
    a: ModelFolder, b: ModelFolder, templates: tuple[str | None, str | None] = (None, None)
) -> TemplateComparison:
    """Finds the first built-in conversation that two folders render or mask differently."""
    sides: list[dict[bool, ChatFormat]] = []
    for letter, folder, template in zip("AB", (a, b), templates, strict=True):
        try:
            sides.append({t: ChatFormat.of(folder, template, has_tools=t) for t in (False, True)})
        except TokenizerError as error:
            return TemplateComparison(False, f"{letter}: {error}")
    variables = {name for side in sides for each in side.values() for name in each.variables}
    now, rendered = datetime.now(), 0
    for name, conversation in _conversations(sorted(variables)):
        first, second = (
            _result(s[conversation.tools is not None], conversation, now) for s in sides
        )
        if (difference := _difference(first, second)) is not None:
            summary = f"On a conversation with {name}, {difference}"
            return TemplateComparison(False, summary, conversation)
        if isinstance(first, TemplateError) and first.kind == "limit":
            return TemplateComparison(False, f"Neither renders. A: {first}", conversation)
        rendered += isinstance(first, Rendering)
    if not rendered:
        return TemplateComparison(False, "Neither renders any built-in conversation.")
    summary = f"They agree on the {rendered} built-in conversations that they render."
    return TemplateComparison(True, summary)


def _conversations(variables: list[str]) -> Iterator[tuple[str, Conversation]]:
    for name, conversation, _ in SHAPES:
        if conversation.keeps_nulls:
            continue  # its JSON would not show the difference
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
