"""The components that behave differently in `tokenizers` 1.0 (layout 2.0) than in 0.23."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from tokenloupe.engine.stages import (
    decoders,
    models,
    piece_normalizers,
    post_processors,
    pre_tokenizers,
    truncation,
)
from tokenloupe.engine.text import byte_alphabet
from tokenloupe.engine.text.changes import TextEdit
from tokenloupe.engine.text.charset import WHITESPACE_CHARACTERS
from tokenloupe.engine.text.pieces import AnyPieces
from tokenloupe.engine.trace.encoding import Encoding
from tokenloupe.engine.trace.tokens import Token


class Replace(decoders.Replace):
    """An empty string matches nowhere, where in 0.23 it matches everywhere."""

    @property
    def _is_empty(self) -> bool:
        return not self.pattern.source and not self.pattern.is_regex

    def describe(self) -> str:
        return "Does nothing, since its string is empty." if self._is_empty else super().describe()

    def normalize(self, pieces: AnyPieces) -> AnyPieces:
        return pieces if self._is_empty else super().normalize(pieces)


class MetaspaceKeepingEmpty(piece_normalizers.Metaspace):
    """Keeps the pieces that it empties: with no pre-tokenizer, they reach a WordLevel model."""

    def normalize(self, pieces: AnyPieces) -> AnyPieces:
        if self.whitespace_match == "only_space":
            return super().normalize(pieces)

        def is_blank(text: str) -> bool:
            return not text.strip(WHITESPACE_CHARACTERS)

        def edits(is_first: bool, text: str) -> Iterable[TextEdit]:
            return () if is_blank(text) else self._edits(is_first, text)

        return pieces.rewrite_by(self._are_first(pieces), edits).hollowed(is_blank)


class FixedLength(pre_tokenizers.FixedLength):
    def describe(self) -> str:
        return super().describe() if self.length else "Does not split, since its length is 0."

    def pre_tokenize(self, pieces: AnyPieces) -> AnyPieces:
        return super().pre_tokenize(pieces) if self.length else pieces


@dataclass(frozen=True)
class ByteSpelling(pre_tokenizers.PreTokenizer):
    """Maps text to bytes. A model with `byte_level` does this itself; we show it as a step."""

    spells_bytes = True

    def describe(self) -> str:
        return "Maps each UTF-8 byte to one character for the model: a space becomes Ġ."

    def pre_tokenize(self, pieces: AnyPieces) -> AnyPieces:
        return pieces.rewrite_each(byte_alphabet.RESPELLED, byte_alphabet.to_byte_alphabet)


@dataclass(frozen=True)
class BPE(models.BPE):
    byte_level: bool = False

    def for_bytes(self) -> BPE:
        """Returns a copy for text in the byte alphabet, which needs no byte fallback."""
        prefix, suffix = self.subword_prefix, self.word_suffix
        return replace(
            self,
            vocab=self.vocab.in_byte_alphabet if prefix or suffix else self.vocab,
            byte_level=True,
            byte_fallback=False,
            continuing_subword_prefix=byte_alphabet.ensure_byte_alphabet(prefix),
            end_of_word_suffix=byte_alphabet.ensure_byte_alphabet(suffix),
        )

    def _whole(self, text: str) -> Token | None:
        """Looks up a whole pre-token. An entry outside the byte alphabet stands for its UTF-8."""
        has_affix = any(self.affixes.values())
        if self.byte_level and (self.ignore_merges or (len(text) == 1 and not has_affix)):
            token_id = self.vocab.in_byte_alphabet.ids.get(text)
            return None if token_id is None or self.dropout else Token(token_id, text, 0, len(text))
        return super()._whole(text)


@dataclass(frozen=True)
class WordPiece(models.WordPiece):
    max_input_chars_per_word: int | None  # type: ignore[assignment]


@dataclass(frozen=True)
class NoOpProcessor(post_processors.PostProcessor):
    """A no-op: ByteLevel, which has no offsets to trim here, or a template of only the texts."""

    def describe(self) -> str:
        return "Adds no tokens, and changes nothing."

    def special_count(self, is_pair: bool) -> int:
        return 0

    def process(self, parts: Sequence[Encoding], add_special_tokens: bool) -> list[Encoding]:
        return list(parts)


class Truncation(truncation.Truncation):
    """Keeps no overflow, so `stride` has no effect."""

    def truncate(self, texts: Sequence[Encoding], special_tokens: int) -> list[Encoding]:
        return super().truncate(texts, min(special_tokens, self.max_length))

    def _cut(self, text: Encoding, share: int) -> Encoding:
        return self._window(text, 0, share)
