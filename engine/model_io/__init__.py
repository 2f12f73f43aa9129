"""Tokenization where it meets a model: completions, streamed output, and labelled words."""

from tokenloupe.engine.model_io.completion import Completion, join_completion
from tokenloupe.engine.model_io.streaming import StreamStep, stream
from tokenloupe.engine.model_io.word_labels import IGNORED, align_labels, read_words

__all__ = [
    "IGNORED",
    "Completion",
    "StreamStep",
    "align_labels",
    "join_completion",
    "read_words",
    "stream",
]
