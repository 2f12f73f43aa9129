"""Padding fills an encoding up to a length, with tokens that the attention mask hides."""

from dataclasses import dataclass
from functools import partial
from typing import Literal, NewType

from tokenloupe.engine.stages.component import Component, TokenId
from tokenloupe.engine.text.visible_text import quoted
from tokenloupe.engine.trace.encoding import (
    Encoding,
    check_size,
    concatenated,
    inserted,
    map_with_overflow,
)

FixedLength = NewType("FixedLength", int)  # `{"Fixed": 128}` in the file


@dataclass(frozen=True)
class Padding(Component):
    strategy: FixedLength | Literal["BatchLongest"]
    direction: Literal["Right", "Left"]
    pad_id: TokenId
    pad_type_id: TokenId
    pad_token: str
    pad_to_multiple_of: int | None = None

    main_field = "pad_token"

    def describe(self) -> str:
        multiple = self.pad_to_multiple_of
        if self.strategy != "BatchLongest":
            length = f"{self._length(0):,} tokens"
        elif multiple:
            length = f"a multiple of {multiple:,} tokens"
        else:
            length = "the longest text of a batch, so a single text is not padded"
        return f"Adds {quoted(self.pad_token)} on the {self.direction.lower()}, up to {length}."

    def pad(self, encoding: Encoding) -> Encoding:
        length = self._length(len(encoding))
        check_size(length, f"Padding to {length:,} would make")
        return map_with_overflow(partial(self._fill, length), encoding)

    def _length(self, batch_longest: int) -> int:
        length = batch_longest if self.strategy == "BatchLongest" else self.strategy
        return length + -length % (self.pad_to_multiple_of or 1)

    def _fill(self, length: int, encoding: Encoding) -> Encoding:
        count = max(length - len(encoding), 0)
        ids, tokens = [self.pad_id] * count, [self.pad_token] * count
        pads = inserted(ids, tokens, self.pad_type_id, "padding")
        return concatenated([encoding, pads] if self.direction == "Right" else [pads, encoding])
