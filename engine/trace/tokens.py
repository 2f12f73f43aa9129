"""A model's tokens for one pre-token. Positions are character indexes in that pre-token."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from tokenloupe.engine.text.alignment import Span

# Where a token came from. It is recorded when the token is made, never inferred from its text.
Kind = Literal["vocabulary", "byte", "unknown", "added", "special", "padding"]


class Token(NamedTuple):
    id: int
    text: str
    start: int
    end: int
    kind: Kind = "vocabulary"


class StrayBytes(NamedTuple):
    """A byte range past the end of its pre-token, which the library reports as an offset."""

    start: int
    end: int


class Tokenization(NamedTuple):
    tokens: Sequence[Token]
    unknown: Sequence[int] = ()  # the characters that went into an unknown token
    dropped: Sequence[int] = ()  # the characters that went into no token at all
    reported: Sequence[Span] | None = None  # the library's ranges, where they are not the true ones
