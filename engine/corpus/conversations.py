"""Renders the rows of a `messages` column, and counts the tokens that carry loss."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

from tokenloupe.engine.chat import Chat, ChatFormat, Conversation
from tokenloupe.engine.chat.conversation import parse_values
from tokenloupe.engine.chat.rendering import template_facts
from tokenloupe.engine.corpus.records import Answers, Example, Limit
from tokenloupe.engine.corpus.subject import Subject
from tokenloupe.engine.errors import TokenizerError


class Templates(NamedTuple):
    plain: ChatFormat
    with_tools: ChatFormat
    now: datetime  # one for all rows, since a template may write the date

    @classmethod
    def of(cls, subject: Subject) -> Templates:
        if not (subject.folder.chat_templates or subject.folder.unreadable):
            raise TokenizerError(
                f"The rows are conversations, and {subject.name} has no chat template. Open the "
                "folder of a chat model, or choose a column of plain text."
            )
        try:
            formats = [ChatFormat.of(subject.folder, has_tools=each) for each in (False, True)]
            template_facts(formats[0].template.source)
        except TokenizerError as error:
            raise TokenizerError(
                f"The rows are conversations, which {subject.name} cannot render. {error}"
            ) from None
        return cls(formats[0], formats[1], datetime.now())

    def render(self, row: dict[str, Any]) -> tuple[str, list[int]]:
        """Returns a row's text and its assistant mask."""
        conversation = Conversation.from_json(row | {"messages": _messages(row)})
        format = self.plain if conversation.tools is None else self.with_tools
        chat = Chat.of(format, conversation, self.now)
        return chat.text, chat.assistant_mask


def _messages(row: dict[str, Any]) -> Any:
    messages = row["messages"]
    return next(iter(parse_values(messages)), None) if isinstance(messages, str) else messages


def content_of(row: dict[str, Any]) -> str:
    """Returns the text of a row's messages, which is the same under every template."""
    try:
        messages = _messages(row)
    except TokenizerError:
        return ""
    texts = []
    for message in messages if isinstance(messages, list) else ():
        content = message.get("content") if isinstance(message, dict) else None
        for part in content if isinstance(content, list) else [content]:
            texts.append(part.get("text") if isinstance(part, dict) else part)
    return "".join(text for text in texts if isinstance(text, str))


def count_answers(masks: Sequence[tuple[list[int], Example]], limit: Limit | None) -> Answers:
    tokens = kept = without = 0
    cut_off = []
    for mask, example in masks:
        within = mask
        if limit:
            within = mask[-limit.tokens :] if limit.cuts_start else mask[: limit.tokens]
        tokens, kept = tokens + sum(mask), kept + sum(within)
        if not any(mask):
            without += 1
        elif not any(within):
            cut_off.append(example)
    return Answers(tokens, tokens - kept, len(cut_off), without, tuple(cut_off))
