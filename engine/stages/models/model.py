"""What the four models have in common."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass

from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.stages.component import Component
from tokenloupe.engine.stages.models.vocabulary import Vocabulary
from tokenloupe.engine.text.alignment import Span
from tokenloupe.engine.text.visible import quoted
from tokenloupe.engine.trace.model_work import Work
from tokenloupe.engine.trace.tokens import Token, Tokenization


@dataclass(frozen=True)
class Model(Component):
    vocab: Vocabulary

    @abstractmethod
    def tokenize(self, text: str) -> Tokenization: ...

    @property
    def has_words(self) -> bool:
        return False

    def words(self, text: str) -> Iterable[Span]:
        """Parts that no token reaches out of, so that each can be tokenized by itself."""
        return [(0, len(text))]

    @abstractmethod
    def explain(self, text: str, start: int, end: int) -> Work:
        """How `tokenize` arrives at its tokens from `start` to `end`, two cuts between tokens."""

    @abstractmethod
    def why_unknown(self) -> str:
        """Completes "These characters became unknown: …"."""

    def why_dropped(self) -> str:
        return ""

    def unknown(self, unk_token: str, text: str, start: int, end: int) -> Token:
        """The file may name an unknown token that it lacks. That is an error only now."""
        if unk_token not in self.vocab.ids:
            raise TokenizerError(
                f"{quoted(text[start:end])} needs the unknown token, but {quoted(unk_token)} is "
                "not in the model's vocabulary. Add it there, or set unk_token to an entry.",
                "/unk_token",
            )
        return Token(self.vocab.ids[unk_token], unk_token, start, end, "unknown")
