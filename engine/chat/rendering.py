"""Renders a conversation as transformers 5 does, with the source of each character."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import Any, NamedTuple

from tokenloupe.engine.chat.conversation import REASONING_FIELDS, Conversation, Message
from tokenloupe.engine.chat.process import TemplateError, ask
from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.text.alignment import Span

_CONTINUE_TAG = "CONTINUE_FINAL_MESSAGE_TAG "


class Source(NamedTuple):
    """Where a stretch of the rendered text came from."""

    start: int
    end: int
    line: int  # the template line that wrote it, or 0 if that is not known
    turn: int | None  # the message that the template's loop had reached
    path: tuple[str | int, ...]  # such as ("messages", 1, "content"); () for the template's own
    kind: str  # "literal", "date", "python" for a value written as Python does, or ""

    @property
    def message(self) -> int | None:
        """The message whose text this is. A role counts as part of the template's header."""
        match self.path:
            case ("messages", int(index), *field) if field != ["role"]:
                return index
        return None

    @property
    def is_input(self) -> bool:
        return bool(self.path) and (self.path[0] != "messages" or self.message is not None)


@dataclass(frozen=True)
class Rendering:
    text: str
    sources: list[Source]  # in order, and they cover the text
    marks: list[Span]  # of the `{% generation %}` blocks

    def source_at(self, position: int) -> Source:
        """Returns the source of a character, or of the last one for a position past the end."""
        if not self.sources:
            return Source(0, 0, 0, None, (), "")
        return self.sources[bisect_right(self.sources, max(position, 0), key=lambda s: s.start) - 1]


class TemplateFacts(NamedTuple):
    has_marks: bool
    variables: list[str]  # those that it reads


@lru_cache(32)
def template_facts(template: str) -> TemplateFacts:
    return TemplateFacts(**ask(source=template))


def render(
    template: str, conversation: Conversation, special_tokens: Mapping[str, str], now: datetime
) -> Rendering:
    """Raises a `TemplateError` if the template fails, refuses, or passes a limit."""
    messages = [
        each if conversation.keeps_nulls else _normalized(each) for each in conversation.messages
    ]
    if field := conversation.continue_final_message:
        messages[-1] = deepcopy(messages[-1])
        continued = _tag(messages[-1], field if isinstance(field, str) else "content")
    variables = {"documents": None, **special_tokens, **conversation.variables}
    variables |= {
        "messages": messages,
        "tools": conversation.tools,
        "add_generation_prompt": conversation.add_generation_prompt,
    }
    reply = ask(source=template, variables=variables, now=now.isoformat())
    text = _cut_at_tag(reply["text"], continued) if field else reply["text"]
    sources, start = [], 0
    for length, line, turn, path, kind in reply["runs"]:
        if start < len(text):
            end = min(start + length, len(text))
            sources.append(Source(start, end, line, turn, tuple(path), kind))
        start += length
    return Rendering(text, sources, [(start, end) for start, end in reply["marks"]])


def _normalized(message: Message) -> Message:
    """Drops null fields, and copies the reasoning to the names that templates read it by."""
    message = {key: value for key, value in message.items() if value is not None}
    for name in REASONING_FIELDS:
        if name in message:
            return {"thinking": message[name], **message, "reasoning_content": message[name]}
    return message


def _tag(message: Message, field: str) -> str:
    """Appends the tag to the text that is to be continued, and returns that text."""
    value: Any = message.get(field)
    holder, fields = message, [field]
    if isinstance(value, list):
        parts = (part for part in reversed(value) if isinstance(part, dict) and "text" in part)
        holder, fields = next(parts, {}), ["text"]
        value = holder.get("text")
    elif field in REASONING_FIELDS:
        fields = [name for name in REASONING_FIELDS if message.get(name) == value]
    if not isinstance(value, str):
        raise TokenizerError("The last message has no text to continue.")
    holder.update(dict.fromkeys(fields, value + _CONTINUE_TAG))
    return value


def _cut_at_tag(text: str, continued: str) -> str:
    at = text.rfind(_CONTINUE_TAG.strip())
    if at < 0 or continued.strip() not in text:
        reason = "it changes or drops the last message, so that cannot be continued"
        raise TemplateError.because("error", reason)
    return text[:at] if text.startswith(_CONTINUE_TAG, at) else text[:at].rstrip()
