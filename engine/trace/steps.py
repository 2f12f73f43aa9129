"""One record per component: what went in, and what came out."""

from __future__ import annotations

from abc import ABC, abstractmethod
from array import array
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

from tokenloupe.engine.text.alignment import Span
from tokenloupe.engine.text.changes import ChangeLog
from tokenloupe.engine.text.pieces import PLAIN, Pieces
from tokenloupe.engine.trace.encoding import Encoding
from tokenloupe.engine.trace.word_results import Words

Stage = Literal[
    "added_tokens",
    "normalizer",
    "piece_normalizer",
    "pre_tokenizer",
    "model",
    "truncation",
    "post_processor",
    "padding",
    "decoder",
]


@dataclass(frozen=True)
class Label:
    """Which component a step belongs to."""

    stage: Stage
    pointer: str
    type: str
    summary: str  # one plain sentence on what it does
    config: str = field(repr=False)  # its JSON, with long tables cut short
    spells_bytes: bool = False


class Part(NamedTuple):
    """A piece of text or a token, with its span in the first or second text (`sequence`)."""

    text: str
    span: Span | None  # None for a token that a template or padding put in
    sequence: int | None
    id: int | None = None


@dataclass(frozen=True)
class Step(ABC):
    label: Label

    @property
    def stage(self) -> Stage:
        return self.label.stage

    @property
    def pointer(self) -> str:
        return self.label.pointer

    @property
    def type(self) -> str:
        return self.label.type

    @property
    def summary(self) -> str:
        return self.label.summary

    @property
    @abstractmethod
    def input(self) -> list[Part]: ...

    @property
    @abstractmethod
    def output(self) -> list[Part]: ...

    def to_dict(self) -> dict[str, Any]:
        output = [part._asdict() | {"span": part.span and list(part.span)} for part in self.output]
        names = ("stage", "pointer", "type", "summary")
        return {name: getattr(self, name) for name in names} | {"output": output}


@dataclass(frozen=True)
class TextStep(Step):
    """A step before the model, or a decoder. In a decoder's step, spans count the IDs given."""

    before: Pieces = field(repr=False)
    after: Pieces = field(repr=False)

    @property
    def logs(self) -> tuple[ChangeLog, ...]:
        return self.after.logs[len(self.before.logs) :]

    @property
    def input(self) -> list[Part]:
        return _text_parts(self.before)

    @property
    def output(self) -> list[Part]:
        return _text_parts(self.after)


@dataclass(frozen=True)
class ModelStep(Step):
    before: Pieces = field(repr=False)
    tokenizations: Words = field(repr=False)  # gives one per pre-token
    first_tokens: array[int] = field(repr=False)  # the number of each pre-token's first token
    after: tuple[Encoding, ...] = field(repr=False)  # one per text
    why_unknown: str = field(repr=False)
    why_dropped: str = field(repr=False)

    @property
    def input(self) -> list[Part]:
        return _text_parts(self.before)

    @property
    def output(self) -> list[Part]:
        return _token_parts(self.after, len(self.after[0]))

    @property
    def token_count(self) -> int:
        return sum(map(len, self.after))

    @cached_property
    def unknown_ids(self) -> frozenset[int]:
        results = self.tokenizations.results
        return frozenset(t.id for result in results for t in result.tokens if t.kind == "unknown")

    def pre_token_of(self, origin: int) -> int:
        """Returns the index of the pre-token that the model's token `origin` came from."""
        return bisect_right(self.first_tokens, origin) - 1

    def span_of(self, origin: int) -> Span:
        """Returns a model token's span, with positions that continue through both texts."""
        first_text = self.after[0]
        if origin < len(first_text):
            return first_text.spans[origin]
        start, end = self.after[1].spans[origin - len(first_text)]
        return start + self.before.second_text_at, end + self.before.second_text_at


@dataclass(frozen=True)
class TokenStep(Step):
    """Truncation, a post-processor or padding. The tokens may be in several parts, in order."""

    before: tuple[Encoding, ...] = field(repr=False)
    after: tuple[Encoding, ...] = field(repr=False)
    first_text_tokens: int = field(repr=False)  # how many tokens the model made of the first text

    @property
    def input(self) -> list[Part]:
        return _token_parts(self.before, self.first_text_tokens)

    @property
    def output(self) -> list[Part]:
        return _token_parts(self.after, self.first_text_tokens)

    @property
    def tokens_removed(self) -> int:
        return sum(map(len, self.before)) - sum(map(len, self.after))


def _text_parts(pieces: Pieces) -> list[Part]:
    parts = []
    for index, (text, added_id) in enumerate(zip(pieces, pieces.added_ids, strict=True)):
        start, end = pieces.span(index)
        sequence = int(start >= pieces.second_text_at)
        shift = pieces.second_text_at if sequence else 0
        token_id = None if added_id == PLAIN else added_id
        parts.append(Part(text, (start - shift, end - shift), sequence, token_id))
    return parts


def _token_parts(parts: Sequence[Encoding], first_text_tokens: int) -> list[Part]:
    return [
        Part(token, None, None, token_id)
        if origin is None
        else Part(token, span, int(origin >= first_text_tokens), token_id)
        for part in parts
        for token, span, token_id, origin in zip(
            part.tokens, part.spans, part.ids, part.origins, strict=True
        )
    ]
