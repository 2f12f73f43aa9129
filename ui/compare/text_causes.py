"""Finds why two tokenizers differ on a text. This runs in a worker, so it needs no Streamlit."""

from collections.abc import Callable

from tokenloupe.engine.comparison import QuickVerdict, find_causes_job
from tokenloupe.engine.jobs import Job, Progress
from tokenloupe.render.blocks import Block, cause_blocks


def find_cause_blocks(run_both: Callable[[], QuickVerdict]) -> Job[list[Block]]:
    """Returns only what is drawn: the comparison itself holds both traces and vocabularies."""
    yield Progress("Running both", 0, 1)
    return list(cause_blocks((yield from find_causes_job(run_both()))))
