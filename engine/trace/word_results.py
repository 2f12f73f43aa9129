"""A model's results for all pre-tokens, stored per word."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from tokenloupe.engine.text.bulk_lists import column_at, true_indexes
from tokenloupe.engine.text.pieces import Pieces
from tokenloupe.engine.trace.tokens import Token, Tokenization


@dataclass(frozen=True)
class Words:
    """The tokenization of each word: a pre-token, or a part of a long one that no token crosses.

    Equal words share one result, which makes long texts cheap.
    """

    pieces: Pieces
    results: Sequence[Tokenization]  # one per word
    firsts: Sequence[int]  # each pre-token's first word, and then the number of words
    first_tokens: Sequence[int]  # likewise, the number of each word's first token

    def __getitem__(self, pre_token: int) -> Tokenization:
        """Returns a pre-token's tokenization, with positions relative to its start."""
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
        return Tokenization(tokens, unknown)  # a pre-token with dropped characters is one word

    def __iter__(self) -> Iterator[Tokenization]:
        return map(self.__getitem__, range(len(self.firsts) - 1))

    def surface(self, token_number: int) -> str:
        """Returns the text that this token was made from."""
        word = bisect_right(self.first_tokens, token_number) - 1
        token = self.results[word].tokens[token_number - self.first_tokens[word]]
        return self.pieces[word][token.start : token.end]

    @cached_property
    def unknown(self) -> list[int]:
        """The positions in `pieces.text` of the characters that became unknown tokens."""
        return self._places(column_at(self.results, 1))

    @cached_property
    def dropped(self) -> list[int]:
        return self._places(column_at(self.results, 2))

    def _places(self, per_word: Sequence[Sequence[int]]) -> list[int]:
        return [
            self.pieces.starts[word] + at
            for word in true_indexes(per_word)
            for at in per_word[word]
        ]
