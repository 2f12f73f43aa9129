"""Makes a tokenizer.json document from each of the other formats that tokenizers come in."""

from tokenloupe.engine.formats.imported import Origin
from tokenloupe.engine.formats.tiktoken import PATTERNS, pattern_patch

__all__ = ["PATTERNS", "Origin", "pattern_patch"]
