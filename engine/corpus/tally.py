"""`Tally`: one tokenizer's sums and examples for some rows. Its size does not grow with theirs."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from heapq import nsmallest

from tokenloupe.engine.corpus.counting import (
    MAX_COSTLY_WORDS,
    CostlyWord,
    LostCharacter,
    cost_order,
)
from tokenloupe.engine.corpus.records import Answers, Counts, Example, FailedRow, LongRow

MAX_EXAMPLES = 10


@dataclass
class Tally:
    groups: dict[str, Counts] = field(default_factory=dict)
    group_examples: dict[str, Example] = field(default_factory=dict)
    unknown_tokens: int = 0
    lengths: Counter[int] = field(default_factory=Counter)  # of the rows' own tokens
    longest_rows: list[LongRow] = field(default_factory=list)
    lost: Counter[LostCharacter] = field(default_factory=Counter)
    lost_examples: dict[LostCharacter, Example] = field(default_factory=dict)
    changed_rows: int = 0
    changed: list[Example] = field(default_factory=list)
    failures: list[FailedRow] = field(default_factory=list)
    token_counts: Counter[int] = field(default_factory=Counter)
    words: dict[str, tuple[CostlyWord, Example]] = field(default_factory=dict)
    answers: Answers = field(default_factory=Answers)

    def add(self, later: Tally) -> None:
        """Adds the rows that come next. The result is as if all had been counted at once."""
        for name, counts in later.groups.items():
            so_far = self.groups.get(name, Counts())
            if not so_far.rows or (counts.loses_text and not so_far.loses_text):
                self.group_examples[name] = later.group_examples[name]
            self.groups[name] = so_far.plus(counts)
        self.unknown_tokens += later.unknown_tokens
        self.lengths.update(later.lengths)
        longest = self.longest_rows + later.longest_rows
        self.longest_rows = nsmallest(MAX_EXAMPLES, longest, key=lambda row: -row.length)
        self.lost.update(later.lost)
        self.lost_examples = later.lost_examples | self.lost_examples
        self.changed_rows += later.changed_rows
        self.changed = (self.changed + later.changed)[:MAX_EXAMPLES]
        self.failures = (self.failures + later.failures)[:MAX_EXAMPLES]
        self.token_counts.update(later.token_counts)
        self._add_words(later)
        ours, theirs = self.answers, later.answers
        self.answers = Answers(
            ours.tokens + theirs.tokens,
            ours.tokens_cut + theirs.tokens_cut,
            ours.rows_cut_off + theirs.rows_cut_off,
            ours.rows_without + theirs.rows_without,
            (ours.examples + theirs.examples)[:MAX_EXAMPLES],
        )

    def _add_words(self, later: Tally) -> None:
        for text, (word, example) in later.words.items():
            first, example = self.words.get(text, (word._replace(occurrences=0), example))
            occurrences = first.occurrences + word.occurrences
            self.words[text] = first._replace(occurrences=occurrences), example
        costliest = nsmallest(MAX_COSTLY_WORDS, self.words.values(), lambda it: cost_order(it[0]))
        self.words = {word.text: (word, example) for word, example in costliest}
