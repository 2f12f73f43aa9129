"""The four models. Each turns one pre-token into tokens, and can show its work."""

from tokenloupe.engine.stages.models.bpe import BPE
from tokenloupe.engine.stages.models.model import Model
from tokenloupe.engine.stages.models.unigram import Unigram
from tokenloupe.engine.stages.models.wordlevel import WordLevel
from tokenloupe.engine.stages.models.wordpiece import WordPiece

__all__ = ["BPE", "Model", "Unigram", "WordLevel", "WordPiece"]
