"""What a token stands for, whichever way its vocabulary marks spaces and bytes."""

from __future__ import annotations

from dataclasses import dataclass

from tokenloupe.engine.schema.pipeline import Pipeline
from tokenloupe.engine.stages.models import WordLevel
from tokenloupe.engine.text import byte_alphabet

USUAL_MARKER = "▁"


@dataclass(frozen=True)
class TokenSpelling:
    in_bytes: bool
    marker: str  # what stands for a space
    prefix: str  # what marks a token that goes on with a word
    suffix: str  # what marks one that ends a word
    byte_tokens: bool
    whole_words: bool

    @classmethod
    def of(cls, pipeline: Pipeline) -> TokenSpelling:
        model = pipeline.model.component
        members = (*pipeline.piece_normalizers, *pipeline.pre_tokenizers)
        markers = (getattr(each.component, "replacement", None) for each in members)
        return cls(
            in_bytes=pipeline.byte_level,
            marker=next(filter(None, markers), USUAL_MARKER),
            prefix=getattr(model, "continuing_subword_prefix", None) or "",
            suffix=getattr(model, "end_of_word_suffix", None) or "",
            byte_tokens=bool(getattr(model, "byte_fallback", False)),
            whole_words=isinstance(model, WordLevel),
        )

    def read(self, token: str) -> str:
        """`Ġthe`, `▁the` and WordPiece's `the` all read " the", and `##the` reads "the"."""
        if self.byte_tokens and (byte := byte_alphabet.read_byte_token(token)) is not None:
            return bytes([byte]).decode(errors="surrogateescape")
        goes_on = bool(self.prefix) and token.startswith(self.prefix) and token != self.prefix
        ends_word = bool(self.suffix) and token.endswith(self.suffix)
        text = token[len(self.prefix) * goes_on : len(token) - len(self.suffix) * ends_word]
        text = (byte_alphabet.readable(text) if self.in_bytes else text).replace(self.marker, " ")
        starts_word = (self.prefix or self.whole_words) and not goes_on and text[:1] != " "
        return " " * bool(starts_word) + text + " " * ends_word


def has_stray_bytes(text: str) -> bool:
    return not text.isascii() and any("\udc80" <= each <= "\udcff" for each in text)
