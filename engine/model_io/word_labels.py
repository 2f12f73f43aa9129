"""Reads a list of words, and aligns their labels with their tokens."""

import ast
from collections.abc import Sequence
from typing import TypeVar

from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.trace.encoding import Encoding

T = TypeVar("T")

IGNORED = -100  # the label that the loss skips


def read_words(text: str, noun: str) -> list[str]:
    """Reads a list as Python or JSON writes it, or else splits at whitespace."""
    if not (text.lstrip().startswith("[") and text.rstrip().endswith("]")):
        return text.split()
    try:
        items = ast.literal_eval(text.strip())
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        if not any(mark in text for mark in ",\"'"):
            return text.split()  # such as [CLS] hello [SEP]
        items = None
    if not isinstance(items, list) or not all(isinstance(item, str | int) for item in items):
        raise TokenizerError(f'The {noun} must be one list, such as ["a", "b"], or plain words.')
    # JSON writes an emoji as two escapes, which Python does not join.
    return [
        str(each).encode("utf-16", "surrogatepass").decode("utf-16", "replace") for each in items
    ]


def align_labels(
    encoding: Encoding, labels: Sequence[T], *, every_token: bool = False
) -> list[T | int]:
    """Gives each word's label to its first token, or to all of them, and -100 to the rest."""
    words = encoding.word_ids
    return [
        IGNORED if word is None or (word == previous and not every_token) else labels[word]
        for previous, word in zip([None, *words], words, strict=False)
    ]
