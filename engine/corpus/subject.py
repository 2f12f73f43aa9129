"""`Subject`: a tokenizer to audit, with what its folder says about lengths and conversations."""

from dataclasses import dataclass
from typing import Any

from tokenloupe.engine.corpus.records import Limit
from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.folder import ModelFolder
from tokenloupe.engine.tokenizer import Tokenizer
from tokenloupe.engine.vocabulary.entries import Entries

MAX_TOKENIZERS = 8
MAX_LENGTH = 10**9  # transformers writes 1e30 for "no limit"


@dataclass(frozen=True)
class Subject:
    name: str
    folder: ModelFolder

    @property
    def tokenizer(self) -> Tokenizer:
        return self.folder.tokenizer

    def limit(self, max_length: int | None) -> Limit | None:
        """Returns `max_length`, or else the config's limit, or else the file's own truncation."""
        try:
            config = self.folder.config or {}
        except TokenizerError:
            config = {}
        truncation = self.tokenizer.document.get("truncation")
        truncation = truncation if isinstance(truncation, dict) else {}
        side = config.get("truncation_side") or truncation.get("direction")
        cuts_start = side in ("left", "Left")
        if max_length:
            return Limit(max_length, "max_length", cuts_start)
        if tokens := _length(config.get("model_max_length")):
            return Limit(tokens, "model_max_length", cuts_start)
        if tokens := _length(truncation.get("max_length")):
            return Limit(tokens, "truncation", cuts_start)
        return None

    def special_tokens_per_row(self) -> int:
        encode = Entries(self.tokenizer).unlimited.encode
        try:
            return len(encode("")) - len(encode("", add_special_tokens=False))
        except TokenizerError as error:
            raise TokenizerError(f"{self.name} cannot add its special tokens. {error}") from None


def _length(value: Any) -> int | None:
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    return int(value) if is_number and 1 <= value <= MAX_LENGTH else None
