"""What a model made of each pre-token, kept word by word."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from tokenloupe.engine.text.columns import field, where
from tokenloupe.engine.text.pieces import Pieces
from tokenloupe.engine.trace.tokens import Token, Tokenization


@dataclass(frozen=True)
class Words:
    """A word is a pre-token, or a part of a long one that no token can reach out of.

    Equal words share one result, which is what makes a long text cheap.
    """

    pieces: Pieces
    results: Sequence[Tokenization]  # one per word
    firsts: Sequence[int]  # each pre-token's first word, and then the number of words
    first_tokens: Sequence[int]  # likewise, the number of each word's first token

    def __getitem__(self, pre_token: int) -> Tokenization:
        """Its tokens and its losses, counted from its own start."""
        index = range(len(self.firsts) - 1)[pre_token]
        words = range(self.firsts[index], self.firsts[index + 1])
        if len(words) == 1:
            return self.results[words[0]]
        tokens: list[Token] = []
        unknown: list[int] = []
        for word in words:
            result = self.results[word]
            shift = self.pieces.starts[word] - self.pieces.starts[words[0]]
            tokens += (
                Token(t.id, t.text, t.start + shift, t.end + shift, t.kind) for t in result.tokens
            )
            unknown += (at + shift for at in result.unknown)
        return Tokenization(tokens, unknown)  # one that drops a character is never cut up

    def __iter__(self) -> Iterator[Tokenization]:
        return map(self.__getitem__, range(len(self.firsts) - 1))

    def surface(self, token_number: int) -> str:
        """The characters that the model made this token of."""
        word = bisect_right(self.first_tokens, token_number) - 1
        token = self.results[word].tokens[token_number - self.first_tokens[word]]
        return self.pieces[word][token.start : token.end]

    @cached_property
    def unknown(self) -> list[int]:
        """The places in the pre-tokens' text of the characters that became unknown."""
        return self._places(field(self.results, 1))

    @cached_property
    def dropped(self) -> list[int]:
        return self._places(field(self.results, 2))

    def _places(self, per_word: Sequence[Sequence[int]]) -> list[int]:
        return [self.pieces.starts[word] + at for word in where(per_word) for at in per_word[word]]
