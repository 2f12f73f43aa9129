"""Two tokenizers on one text."""

from __future__ import annotations

from tokenloupe.engine.comparison import runs
from tokenloupe.engine.comparison.causes import Causes, find_causes, unrelated_models
from tokenloupe.engine.comparison.pairing import check_tokenizers, pairing_of
from tokenloupe.engine.comparison.quick_verdict import QuickVerdict
from tokenloupe.engine.comparison.records import Comparison
from tokenloupe.engine.jobs import Job, Progress, finish
from tokenloupe.engine.tokenizer import Tokenizer


def compare(
    a: Tokenizer, b: Tokenizer, text: str, pair: str | None = None, add_special_tokens: bool = True
) -> Comparison:
    """How two tokenizers differ on a text, and which of their settings make them."""
    return finish(compare_text(a, b, text, pair, add_special_tokens))


def compare_text(
    a: Tokenizer, b: Tokenizer, text: str, pair: str | None = None, add_special_tokens: bool = True
) -> Job[Comparison]:
    check_tokenizers(a, b)
    yield Progress("Running both", 0, 1)
    return (yield from find_causes_job(QuickVerdict(a, b, text, pair, add_special_tokens)))


def find_causes_job(glance: QuickVerdict) -> Job[Comparison]:
    """Adds the causes to what a glance has seen."""
    yield Progress("Matching the settings", 0, 1)
    first, second = glance.runs
    a, b = first.tokenizer, second.tokenizer
    pairing = pairing_of(a, b)
    related, differ = glance.related, runs.differ(first, second)
    if related:
        yield from pairing.matching_merges()
    if not related:
        models = unrelated_models(pairing)
        causes = models if differ else Causes((), models.explaining)
    elif differ:
        causes = yield from find_causes(pairing, glance.question, first, second)
    else:
        causes = Causes((), tuple(pairing.differences.values()))
    return Comparison(
        verdict=glance.verdict,
        summary=glance.summary,
        same_ids=runs.same_ids(first, second),
        first_stage=glance.first_parting.stage if glance.first_parting else None,
        **causes._asdict(),
        related=related,
        offsets_compared=runs.both_have_offsets(a, b),
        stages=glance.stages,
        trace_a=first.trace,
        trace_b=second.trace,
        decoded_with_specials=(first.decoded_with_specials, second.decoded_with_specials),
    )
