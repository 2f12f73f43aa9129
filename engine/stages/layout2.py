"""The components that `tokenizers` 1.0, which runs layout 2.0, treats otherwise than 0.23."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count

from tokenloupe.engine.stages import (
    decoders,
    models,
    piece_normalizers,
    post_processors,
    pre_tokenizers,
    truncation,
)
from tokenloupe.engine.text import byte_alphabet
from tokenloupe.engine.text.charset import WHITESPACE_CHARACTERS
from tokenloupe.engine.text.pieces import Pieces
from tokenloupe.engine.trace.encoding import Encoding
from tokenloupe.engine.trace.tokens import Token


class Replace(decoders.Replace):
    """An empty string matches nowhere, where in 0.23 it matches everywhere."""

    @property
    def _is_idle(self) -> bool:
        return not self.pattern.source and not self.pattern.is_regex

    def describe(self) -> str:
        return "Does nothing, since its string is empty." if self._is_idle else super().describe()

    def normalize(self, pieces: Pieces) -> Pieces:
        return pieces if self._is_idle else super().normalize(pieces)


class HollowMetaspace(piece_normalizers.Metaspace):
    """With no pre-tokenizer, a stretch that it empties still reaches a WordLevel model."""

    def normalize(self, pieces: Pieces) -> Pieces:
        if self.whitespace_match == "only_space":
            return super().normalize(pieces)

        def is_blank(text: str) -> bool:
            return not text.strip(WHITESPACE_CHARACTERS)

        edits = partial(self._edits, pieces)
        marked = pieces.rewrite_by(
            count(), lambda at, text: () if is_blank(text) else edits(at, text)
        )
        return marked.hollowed(index for index, text in enumerate(pieces) if is_blank(text))


class FixedLength(pre_tokenizers.FixedLength):
    def describe(self) -> str:
        return super().describe() if self.length else "Does not cut, since its length is 0."

    def pre_tokenize(self, pieces: Pieces) -> Pieces:
        return super().pre_tokenize(pieces) if self.length else pieces


@dataclass(frozen=True)
class ByteSpelling(pre_tokenizers.PreTokenizer):
    """The first thing that a model with `byte_level` does, shown as a step of its own."""

    spells_bytes = True

    def describe(self) -> str:
        return "The model works on UTF-8 bytes, spelled one letter per byte: a space becomes Ġ."

    def pre_tokenize(self, pieces: Pieces) -> Pieces:
        return pieces.rewrite_each(byte_alphabet.RESPELLED, byte_alphabet.spell_bytes)


@dataclass(frozen=True)
class BPE(models.BPE):
    byte_level: bool = False

    def for_bytes(self) -> BPE:
        """Its settings as they act on text in the byte alphabet, which needs no fallback."""
        prefix, suffix = self.continuing_subword_prefix or "", self.end_of_word_suffix or ""
        return replace(
            self,
            vocab=self.vocab.in_byte_alphabet if prefix or suffix else self.vocab,
            byte_level=True,
            byte_fallback=False,
            continuing_subword_prefix=byte_alphabet.respelled(prefix),
            end_of_word_suffix=byte_alphabet.respelled(suffix),
        )

    def _whole(self, text: str) -> Token | None:
        """An entry outside the byte alphabet stands for its UTF-8, if it is matched whole."""
        has_affix = self.continuing_subword_prefix or self.end_of_word_suffix
        if self.byte_level and (self.ignore_merges or (len(text) == 1 and not has_affix)):
            token_id = self.vocab.in_byte_alphabet.ids.get(text)
            return None if token_id is None or self.dropout else Token(token_id, text, 0, len(text))
        return super()._whole(text)


@dataclass(frozen=True)
class WordPiece(models.WordPiece):
    max_input_chars_per_word: int | None  # type: ignore[assignment]  # null is no limit

    def why_unknown(self) -> str:
        if self.max_input_chars_per_word is None:
            return "WordPiece gives up a whole word if one part of it is not in the vocabulary"
        return super().why_unknown()

    def _too_long(self, text: str) -> bool:
        return self.max_input_chars_per_word is not None and super()._too_long(text)


@dataclass(frozen=True)
class Idle(post_processors.PostProcessor):
    """Stands for ByteLevel, which has no offsets to trim here, or a template of the texts alone."""

    def describe(self) -> str:
        return "Adds no tokens, and changes nothing."

    def special_count(self, is_pair: bool) -> int:
        return 0

    def process(self, parts: Sequence[Encoding], add_special_tokens: bool) -> list[Encoding]:
        return list(parts)


class Truncation(truncation.Truncation):
    """It keeps no overflow, so `stride` means nothing."""

    def truncate(self, texts: Sequence[Encoding], special_tokens: int) -> list[Encoding]:
        return super().truncate(texts, min(special_tokens, self.max_length))

    def _cut(self, text: Encoding, share: int) -> Encoding:
        return self._window(text, 0, share)
