"""Compares two tokenizers on one text."""

from tokenloupe.engine.comparison.by_files.file_match import match_files
from tokenloupe.engine.comparison.causes.find_causes import find_causes
from tokenloupe.engine.comparison.on_text.differing_stages import compare_stages
from tokenloupe.engine.comparison.on_text.summary import verdict_summary
from tokenloupe.engine.comparison.records import Comparison
from tokenloupe.engine.comparison.verdict import (
    Run,
    TextInput,
    both_have_offsets,
    differing_extents,
    same_ids,
    verdict_on,
)
from tokenloupe.engine.jobs import Job, Progress, finish
from tokenloupe.engine.tokenizer import Tokenizer


class QuickVerdict:
    """The verdict and the differing stages, which are ready before the causes are found."""

    def __init__(
        self, a: Tokenizer, b: Tokenizer, text: str, pair: str | None, add_special_tokens: bool
    ) -> None:
        self.related = match_files(a, b).entries.are_related
        inputs = TextInput(text, pair, add_special_tokens)
        first, second = self.runs = Run(a, inputs), Run(b, inputs)
        self.verdict = verdict_on(first, second)
        self.summary = verdict_summary(self.verdict, first, second)
        self.stages = compare_stages(first, second, one_vocabulary=self.related)
        self.first_difference = next((each for each in self.stages if each.differs), None)
        # Unrelated models give nearly every token another ID, so only boundaries are marked.
        self.differing_spans = [] if self.related else differing_extents(first, second)


def compare(
    a: Tokenizer, b: Tokenizer, text: str, pair: str | None = None, add_special_tokens: bool = True
) -> Comparison:
    """Finds how two tokenizers differ on a text, and which of their settings cause it."""
    return finish(compare_text(a, b, text, pair, add_special_tokens))


def compare_text(
    a: Tokenizer, b: Tokenizer, text: str, pair: str | None = None, add_special_tokens: bool = True
) -> Job[Comparison]:
    yield Progress("Running both", 0, 1)
    return (yield from find_causes_job(QuickVerdict(a, b, text, pair, add_special_tokens)))


def find_causes_job(quick: QuickVerdict) -> Job[Comparison]:
    """Completes a quick verdict by finding its causes."""
    yield Progress("Matching the settings", 0, 1)
    a, b = quick.runs
    causes = yield from find_causes(a, b)
    return Comparison(
        verdict=quick.verdict,
        summary=quick.summary,
        same_ids=same_ids(a, b),
        first_stage=quick.first_difference.stage if quick.first_difference else None,
        **causes._asdict(),
        related=quick.related,
        offsets_compared=both_have_offsets(a, b),
        stages=quick.stages,
        trace_a=a.trace,
        trace_b=b.trace,
        decoded_with_specials=(a.decoded_with_specials, b.decoded_with_specials),
    )
