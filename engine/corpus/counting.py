"""Counts what one tokenizer makes of a batch of rows."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from heapq import nsmallest
from typing import Literal, NamedTuple

from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.tokenizer import Tokenizer

MAX_COSTLY_WORDS = 50


class LostCharacter(NamedTuple):
    character: str
    fate: Literal["unknown", "dropped"]


class CostlyWord(NamedTuple):
    text: str  # a pre-token, as the model receives it
    tokens: int  # of one occurrence
    occurrences: int
    first_row: int  # an index into the batch


def cost_order(word: CostlyWord) -> tuple[int, str]:
    """Sorts the costliest first. Batches that keep their first few can be merged exactly."""
    return -word.tokens, word.text


@dataclass
class BatchCounts:
    """Counts of the rows' own tokens: without special tokens, truncation or padding.

    Rows are named by their index in the batch. One that fails has length 0, and counts nowhere.
    """

    lengths: list[int] = field(default_factory=list)
    token_counts: Counter[int] = field(default_factory=Counter)  # by ID
    unknown_tokens: dict[int, int] = field(default_factory=dict)  # of the rows that have any
    lost: dict[int, Counter[LostCharacter]] = field(default_factory=dict)  # likewise
    changed: list[int] = field(default_factory=list)  # rows whose tokens decode to another text
    errors: dict[int, str] = field(default_factory=dict)
    costly_words: list[CostlyWord] = field(default_factory=list)  # in `cost_order`


class RowCounter:
    """Counts with one tokenizer. Keep it between batches, since it remembers words."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self.tokenizer = tokenizer

    def ids(self, text: str) -> list[int]:
        """Returns the IDs of the text's own tokens, or raises `TokenizerError`."""
        trace = self.tokenizer.trace(text)
        if trace.model_step is None:
            raise trace.error or TokenizerError("The model did not run.")
        return trace.model_step.after[0].ids

    def count(self, texts: Sequence[str]) -> BatchCounts:
        counts = BatchCounts()
        words: dict[str, CostlyWord] = {}
        for row, text in enumerate(texts):
            trace = self.tokenizer.trace(text)
            if (model := trace.model_step) is None:
                counts.lengths.append(0)
                counts.errors[row] = str(trace.error)
                continue
            own = model.after[0]
            counts.lengths.append(len(own))
            counts.token_counts.update(own.ids)
            if unknown := own.kinds.count("unknown"):
                counts.unknown_tokens[row] = unknown
            fates = ((c, trace.fates.at(at)[0]) for at, c in enumerate(text))
            lost = Counter(
                LostCharacter(c, f) for c, f in fates if f == "unknown" or f == "dropped"
            )
            if lost:
                counts.lost[row] = lost
            if self.tokenizer.trace_decode(own.ids, skip_special_tokens=False).decoded != text:
                counts.changed.append(row)
            for word, result in zip(model.before, model.tokenizations, strict=True):
                seen = words.get(word) or CostlyWord(word, len(result.tokens), 0, row)
                words[word] = seen._replace(occurrences=seen.occurrences + 1)
        counts.costly_words = nsmallest(MAX_COSTLY_WORDS, words.values(), key=cost_order)
        return counts
