"""Turns a token into the text that it stands for, however its vocabulary marks spaces and bytes."""

from __future__ import annotations

from dataclasses import dataclass

from tokenloupe.engine.schema.pipeline import Pipeline
from tokenloupe.engine.text import byte_alphabet

USUAL_MARKER = "▁"


@dataclass(frozen=True)
class TokenSpelling:
    """The conventions by which one vocabulary spells text."""

    is_byte_level: bool
    marker: str = USUAL_MARKER  # stands for a space
    prefix: str = ""  # marks a token that continues a word
    suffix: str = ""  # marks a token that ends a word
    has_byte_tokens: bool = False
    has_whole_words: bool = False

    @classmethod
    def of(cls, pipeline: Pipeline) -> TokenSpelling:
        model = pipeline.model.component
        members = (*pipeline.piece_normalizers, *pipeline.pre_tokenizers)
        markers = (each.component.space_marker for each in members)
        return cls(
            is_byte_level=pipeline.byte_level,
            marker=next(filter(None, markers), USUAL_MARKER),
            prefix=model.subword_prefix,
            suffix=model.word_suffix,
            has_byte_tokens=model.has_byte_fallback,
            has_whole_words=model.has_whole_words,
        )

    def text(self, token: str, *, word_spaces: bool = False) -> str:
        """Returns a token's text: `Ġthe` and `▁the` give " the", and `##the` gives "the".

        With `word_spaces`, a word boundary that the token implies is written as a space, so that
        WordPiece's `the` gives " the" too. A partial character stays as surrogate escapes.
        """
        if self.has_byte_tokens and (byte := byte_alphabet.read_byte_token(token)) is not None:
            return bytes([byte]).decode(errors="surrogateescape")
        stem = token.removeprefix(self.prefix) or token
        text = stem.removesuffix(self.suffix)
        continues_word, ends_word = stem != token, text != stem
        if self.is_byte_level:
            text = byte_alphabet.readable_text(text)
        if word_spaces or not self.is_byte_level:
            text = text.replace(self.marker, " ")
        if not word_spaces:
            return text
        if (self.prefix or self.has_whole_words) and not continues_word and text[:1] != " ":
            text = f" {text}"
        return f"{text} " if ends_word else text


def has_partial_character(text: str) -> bool:
    return not text.isascii() and any("\udc80" <= each <= "\udcff" for each in text)
