"""What can be said of two tokenizers on a text at once, before the cause has been looked for."""

from __future__ import annotations

from collections import Counter

from tokenloupe.engine.comparison.pairing import pairing_of
from tokenloupe.engine.comparison.runs import Question, Run, verdict_on
from tokenloupe.engine.comparison.stages import compare_stages
from tokenloupe.engine.comparison.wording import verdict_sentence
from tokenloupe.engine.tokenizer import Tokenizer


class QuickVerdict:
    def __init__(
        self, a: Tokenizer, b: Tokenizer, text: str, pair: str | None, add_special_tokens: bool
    ) -> None:
        question = self.question = Question(text, pair, add_special_tokens)
        first, second = self.runs = Run(a, question), Run(b, question)
        self.related = pairing_of(a, b).entries.are_related
        self.verdict = verdict_on(first, second)
        self.summary = verdict_sentence(self.verdict, first, second)
        self.stages = compare_stages(first, second, one_vocabulary=self.related)
        self.first_parting = next((each for each in self.stages if each.differs), None)
        # Unrelated models give nearly every token another ID, so only their cuts are worth a mark.
        ours, theirs = (Counter(() if self.related else run.cuts) for run in self.runs)
        self.other_cuts = sorted(cut.span for cut in (ours - theirs) + (theirs - ours))
