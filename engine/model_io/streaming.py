"""Decodes IDs one at a time, as the library's `DecodeStream` does."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.text.visible_text import quoted
from tokenloupe.engine.tokenizer import Tokenizer


class StreamStep(NamedTuple):
    id: int
    alone: str  # the token decoded by itself
    emitted: str | None  # None if the stream gives nothing yet
    is_held: bool  # the text so far ends in part of a character

    @property
    def loses_space(self) -> bool:
        """Whether decoding the token alone drops a space that the stream has."""
        return self.emitted == " " + self.alone


def stream(
    tokenizer: Tokenizer, ids: Iterable[int], skip_special_tokens: bool = True
) -> Iterator[StreamStep]:
    """Raises where a token changes text that was already emitted, as `DecodeStream` does."""
    decode = partial(tokenizer.decode, skip_special_tokens=skip_special_tokens)
    window: list[int] = []  # the tokens that were last emitted, and those since
    prefix, emitted_count = "", 0
    for number, token_id in enumerate(ids, 1):
        if window and not prefix and not (text := decode(window)).endswith("�"):
            prefix, emitted_count = text, len(window)
        window.append(token_id)
        text, emitted = decode(window), None
        is_held = text.endswith("�")
        if len(text.encode()) > len(prefix.encode()) and not is_held:
            if not text.startswith(prefix):
                raise TokenizerError(
                    f"Streaming fails at token {number:,}, which turns the emitted "
                    f"{quoted(prefix)} into {quoted(text)}."
                )
            emitted, window = text[len(prefix) :], window[emitted_count:]
            prefix, emitted_count = decode(window), len(window)
        yield StreamStep(token_id, decode([token_id]), emitted, is_held)
