"""`Chat`: what a conversation becomes, as text, tokens, turns and a mask."""

from __future__ import annotations

import json
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

from tokenloupe.engine.chat.chat_format import ChatFormat
from tokenloupe.engine.chat.conversation import Conversation
from tokenloupe.engine.chat.rendering import Rendering, render
from tokenloupe.engine.chat.turns import Headers, Stretch, assistant_spans, find_turns
from tokenloupe.engine.text.alignment import Span
from tokenloupe.engine.trace.encoding import Encoding

if TYPE_CHECKING:
    from tokenloupe.engine.diagnosis import Finding


@dataclass(frozen=True)
class Turn:
    message: int | None  # None for what the template writes before or after the messages
    role: str  # or "preamble", or "generation prompt"
    span: Span  # of characters
    tokens: Span


@dataclass(frozen=True, eq=False)
class Chat:
    format: ChatFormat = field(repr=False)
    conversation: Conversation
    rendering: Rendering = field(repr=False)
    now: datetime = field(repr=False)  # what `strftime_now` formats

    @classmethod
    def of(
        cls, format: ChatFormat, conversation: Conversation, now: datetime | None = None
    ) -> Chat:
        now = now or datetime.now()
        return cls(format, conversation, format.render(conversation, now), now)

    def up_to(self, length: int, add_generation_prompt: bool = False) -> Chat:
        """Renders the first messages alone, as of the same moment."""
        start = self.conversation.up_to(length, add_generation_prompt)
        return self if start == self.conversation else Chat.of(self.format, start, self.now)

    @property
    def text(self) -> str:
        return self.rendering.text

    @cached_property
    def encoding(self) -> Encoding:
        return self.format.tokenizer.encode(self.text, add_special_tokens=False)

    @property
    def mask_is_inferred(self) -> bool:
        return not self.format.has_marks

    @cached_property
    def assistant_mask(self) -> list[int]:
        if self.mask_is_inferred:
            return _overlapping(self.encoding.spans, [span for _, span in self.replies])
        return _overlapping(self.encoding.offsets, self.rendering.marks)

    @cached_property
    def turns(self) -> list[Turn]:
        starts = [*(self.token_from(each.start) for each in self.stretches), len(self.encoding)]
        return [
            Turn(each.message, each.role, (each.start, each.end), (starts[at], starts[at + 1]))
            for at, each in enumerate(self.stretches)
        ]

    @cached_property
    def findings(self) -> list[Finding]:
        from tokenloupe.engine.diagnosis import chat_findings  # late: it imports this module

        return chat_findings(self)

    @cached_property
    def headers(self) -> Headers:
        settings = json.dumps([dict(self.format.special_tokens), self.conversation.variables])
        return _headers(self.format.template.source, settings)

    @cached_property
    def stretches(self) -> list[Stretch]:
        return find_turns(self.rendering, self.conversation, self.headers)

    @cached_property
    def replies(self) -> list[tuple[Stretch, Span]]:
        """Each assistant turn, with the span of it that a model would generate."""
        return [*assistant_spans(self.text, self.stretches, self.headers, self.format.stop_tokens)]

    def token_from(self, position: int) -> int:
        """Returns the index of the first token that starts at or after a character."""
        return bisect_left(self.encoding.spans, position, key=lambda span: span[0])

    def to_dict(self) -> dict[str, Any]:
        return {
            "text": self.text,
            "ids": list(self.encoding.ids),
            "tokens": list(self.encoding.tokens),
            "assistant_mask": self.assistant_mask,
            "mask_is_inferred": self.mask_is_inferred,
            "turns": [vars(turn) for turn in self.turns],
        }


@lru_cache(64)
def _headers(template: str, settings: str) -> Headers:
    special_tokens, variables = json.loads(settings)
    now = datetime.now()
    return Headers.probe(
        lambda probe: render(template, replace(probe, variables=variables), special_tokens, now)
    )


def _overlapping(tokens: Sequence[Span], spans: Sequence[Span]) -> list[int]:
    """Marks each token that overlaps a span. Both lists are in order."""
    mask, at = [], 0
    for start, end in tokens:
        while at < len(spans) and start >= spans[at][1]:
            at += 1
        mask.append(int(at < len(spans) and end > spans[at][0]))
    return mask
