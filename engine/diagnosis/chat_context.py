"""What a check of one conversation is given."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import regex

from tokenloupe.engine.chat import Chat
from tokenloupe.engine.diagnosis.finding import Finding, Severity
from tokenloupe.engine.diagnosis.registry import Code
from tokenloupe.engine.folder import ChatTemplate
from tokenloupe.engine.text.alignment import Span

MARKER = regex.compile(r"<[|｜][^<>\s]{1,40}>|</?[\w:▁]{1,30}\|?>|\[/?[A-Z][A-Z_]{2,30}\]")


class Found(NamedTuple):
    cause: object  # findings with one code and one cause are reported once
    finding: Finding


def in_template(
    code: Code, template: ChatTemplate, line: int, message: str, severity: Severity | None = None
) -> Finding:
    finding = code.at(template.pointer, message, file=template.file)
    return replace(finding, line=line or None, severity=severity or code.severity)


class ChatContext:
    def __init__(self, chat: Chat) -> None:
        self.chat, self.text, self.format = chat, chat.text, chat.format
        self.messages = chat.conversation.messages
        self.source_at = chat.rendering.source_at

    def found(
        self,
        code: Code,
        position: int | None,
        message: str,
        cause: object = None,
        severity: Severity | None = None,
    ) -> Found:
        """Returns a finding at the template line that wrote the character at `position`."""
        line = 0 if position is None else self.source_at(position).line
        return Found(cause, in_template(code, self.format.template, line, message, severity))

    @cached_property
    def template_text(self) -> str:
        """The rendered text, with NUL in place of each character from the conversation."""
        return "".join(
            "\0" * (each.end - each.start) if each.is_input else self.text[each.start : each.end]
            for each in self.chat.rendering.sources
        )

    def markers(self, start: int = 0, end: int | None = None) -> list[regex.Match[str]]:
        """Finds what looks like a control token, in the text that the template wrote."""
        return list(MARKER.finditer(self.template_text, start, end, concurrent=False))

    def tokens_in(self, span: Span) -> range:
        spans, first = self.chat.encoding.spans, self.chat.token_from(span[0])
        first -= first > 0 and spans[first - 1][1] > span[0]
        return range(first, self.chat.token_from(span[1]))

    def finished_replies(self) -> Iterator[tuple[int, Span]]:
        """Yields the index and last span of each assistant message that is not being continued."""
        last = len(self.messages) - 1 if self.chat.conversation.continue_final_message else None
        spans = {turn.message: span for turn, span in self.chat.replies}
        yield from ((at, span) for at, span in spans.items() if at is not None and at != last)
