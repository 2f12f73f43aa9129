"""What the four models have in common."""

from __future__ import annotations

import re
from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.stages.component import Component, Rewrite
from tokenloupe.engine.stages.models.vocabulary import MergeTable, Vocabulary
from tokenloupe.engine.text.visible_text import quoted
from tokenloupe.engine.trace.model_work import ModelWork
from tokenloupe.engine.trace.tokens import Token, Tokenization

IdFinder = Callable[[str], Sequence[int] | None]


@dataclass(frozen=True)
class Model(Component):
    vocab: Vocabulary

    has_whole_words: ClassVar[bool] = False  # whether each entry is a whole pre-token
    expects_words: ClassVar[bool] = False  # whether it treats each pre-token as one word

    if TYPE_CHECKING:  # a field of most models, which a real property would hide

        @property
        def unk_token(self) -> str | None: ...

    @property
    def affixes(self) -> dict[str, str]:
        """Its prefix and suffix settings, by field name. One that is unset is empty."""
        return {}

    @property
    def subword_prefix(self) -> str:
        """The marker of a token that continues a word, such as `##`, or an empty string."""
        return self.affixes.get("continuing_subword_prefix", "")

    @property
    def word_suffix(self) -> str:
        """The marker of a token that ends a word, such as `</w>`, or an empty string."""
        return self.affixes.get("end_of_word_suffix", "")

    @property
    def has_byte_fallback(self) -> bool:
        return False

    @property
    def merge_table(self) -> MergeTable | None:
        return None

    @property
    def scores(self) -> Sequence[float] | None:
        """Each entry's score by ID, for a model whose `vocab` is a list of scored entries."""
        return None

    @abstractmethod
    def tokenize(self, text: str) -> Tokenization: ...

    def id_finder(self) -> IdFinder:
        """Returns a quick way to a word's IDs, which may remember text for as long as it is kept.

        It gives None unless all of the word is spelled by entries, with no unknown or byte token.
        """
        return lambda _: None

    def word_pattern(self, texts: Sequence[str]) -> re.Pattern[str] | None:
        """Matches parts of these pre-tokens that no token crosses, if it knows of any."""
        return None

    @abstractmethod
    def explain(self, text: str, start: int, end: int) -> ModelWork:
        """Returns the steps that produce the tokens between two token boundaries."""

    @abstractmethod
    def why_unknown(self) -> str:
        """Completes "These characters became unknown: …"."""

    def why_dropped(self) -> str:
        return ""

    def unknown(self, unk_token: str, text: str, start: int, end: int) -> Token:
        """Returns the unknown token. Like the library, raises only now if it is not an entry."""
        if unk_token not in self.vocab.ids:
            raise TokenizerError(
                f"{quoted(text[start:end])} needs the unknown token, but {quoted(unk_token)} is "
                "not in the model's vocabulary. Add it there, or set unk_token to an entry.",
                "/unk_token",
            )
        return Token(self.vocab.ids[unk_token], unk_token, start, end, "unknown")

    def fields_causing(self, change: Rewrite) -> list[str]:
        if change.is_unknown:
            return ["vocab"]
        if not change.new:
            return ["unk_token", "vocab"]
        if change.new.startswith("<0x"):
            return ["byte_fallback"]
        affixes = (field for field, affix in self.affixes.items() if affix and affix in change.new)
        return [next(affixes, "vocab")]
