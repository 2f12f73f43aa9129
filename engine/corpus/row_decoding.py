"""Decodes rows to plain strings, to find those that do not round-trip."""

from collections.abc import Sequence
from functools import cache

from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.schema.pipeline import Pipeline
from tokenloupe.engine.stages.decoders import ByteLevel

FIRST_TOKENS = 8


class RowDecoder:
    """Decodes IDs that the model produced, special tokens included."""

    def __init__(self, pipeline: Pipeline) -> None:
        self._decoders = [each.component for each in pipeline.decoders]
        self._is_token_wise = all(each.is_token_wise for each in self._decoders)
        self._token = cache(lambda n: pipeline.for_decoder(n, pipeline.spelling(n)))
        self._first_and_later = cache(lambda n: self._strings([self._token(n)] * 2))
        self._later = cache(lambda n: self._first_and_later(n)[1])
        self._is_byte_level = list(map(type, self._decoders)) == [ByteLevel]
        self._bytes = cache(lambda n: ByteLevel.bytes_of(self._token(n)))

    def decode(self, ids: Sequence[int]) -> str | None:
        """Returns the text, or None if a decoder fails."""
        if self._is_byte_level:
            return b"".join(map(self._bytes, ids)).decode(errors="replace")
        try:
            if self._is_token_wise and ids:
                return self._first_and_later(ids[0])[0] + "".join(map(self._later, ids[1:]))
            return "".join(self._strings(list(map(self._token, ids))))
        except TokenizerError:
            return None

    def differs(self, ids: Sequence[int], text: str) -> bool:
        """Returns whether the IDs decode to another text. Often their first few show that."""
        if self._is_token_wise and not text.startswith(self.decode(ids[:FIRST_TOKENS]) or ""):
            return True
        return self.decode(ids) != text

    def _strings(self, tokens: Sequence[str]) -> Sequence[str]:
        for decoder in self._decoders:
            tokens = decoder.decode_strings(tokens)
        return tokens
