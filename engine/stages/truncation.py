"""Truncation limits the number of tokens. The removed tokens become overflow windows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.stages.component import Component
from tokenloupe.engine.trace.encoding import Encoding, window


@dataclass(frozen=True)
class Truncation(Component):
    max_length: int
    stride: int
    strategy: Literal["LongestFirst", "OnlyFirst", "OnlySecond"]
    direction: Literal["Right", "Left"] = "Right"

    main_field = "max_length"

    def describe(self) -> str:
        side = "end" if self.direction == "Right" else "start"
        limit = f"{self.max_length:,} tokens, special ones included"
        of = {"OnlyFirst": " of the first text", "OnlySecond": " of the second text"}
        return f"Truncates the {side}{of.get(self.strategy, '')}, to keep at most {limit}."

    def truncate(self, texts: Sequence[Encoding], special_tokens: int) -> list[Encoding]:
        budget = self.max_length - special_tokens
        lengths = [len(text) for text in texts]
        if budget < 0 or sum(lengths) <= budget:  # the library's subtraction underflows
            return list(texts)
        shares = self._shares(lengths, budget) if budget else [0] * len(texts)
        return list(map(self._cut, texts, shares))

    def _shares(self, lengths: list[int], budget: int) -> list[int]:
        """Returns how many tokens each text keeps."""
        if self.strategy == "LongestFirst":
            if len(lengths) == 1:
                return [budget]
            shorter = min(*lengths, budget // 2)
            shares = [shorter, budget - shorter]
            return shares if lengths[0] <= lengths[1] else shares[::-1]
        target, excess = int(self.strategy == "OnlySecond"), sum(lengths) - budget
        advice = "Use LongestFirst, or raise max_length."
        if target == len(lengths):
            message = "The text is too long, but OnlySecond truncates only the second of a pair."
            raise TokenizerError(f"{message} {advice}", "/strategy")
        if lengths[target] <= excess:
            raise TokenizerError(
                f"{self.strategy} must remove {excess:,} tokens from a text that has "
                f"{lengths[target]:,}, which would leave none. {advice}",
                "/strategy",
            )
        return [length - excess if at == target else length for at, length in enumerate(lengths)]

    def _cut(self, text: Encoding, share: int) -> Encoding:
        if len(text) <= share:
            return text
        if share and self.stride >= share:
            raise TokenizerError(
                f"The stride is {self.stride:,}, but it must be less than the {share:,} tokens "
                "that this text may keep. Lower it, or raise max_length.",
                "/stride",
            )
        overflow = partial(self._overflow, text, share)
        return replace(self._window(text, 0, share), make_overflow=overflow)

    def _overflow(self, text: Encoding, size: int) -> Iterator[Encoding]:
        """Yields the overflow windows. Each repeats `stride` tokens of the one before."""
        if size == 0:
            yield text
            return
        advance = size - self.stride
        for start in range(advance, len(text) - self.stride, advance):
            yield self._window(text, start, size)

    def _window(self, text: Encoding, start: int, size: int) -> Encoding:
        if self.direction == "Right":
            return window(text, start, start + size)
        return window(text, max(len(text) - start - size, 0), len(text) - start)
