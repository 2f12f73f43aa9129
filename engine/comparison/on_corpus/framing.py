"""What truncation, post-processors and padding do to a text, which depends only on its length."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from typing import NamedTuple

from tokenloupe.engine import runner
from tokenloupe.engine.schema.pipeline import Pipeline
from tokenloupe.engine.text.bulk_lists import pick
from tokenloupe.engine.trace.encoding import inserted
from tokenloupe.engine.trace.steps import Step, TokenStep
from tokenloupe.engine.trace.traces import StepError

MAX_FRAME_TOKENS = 100_000  # a longer encoding may meet limits that only a trace enforces


class Frame(NamedTuple):
    kept: list[int]  # the text's own tokens that are in the encoding, by index
    inserted: list[int]  # the IDs of the special tokens and padding
    order: list[int]  # the encoding, as indexes into the own IDs followed by the inserted ones
    masks: tuple[list[int], list[int]]  # the type IDs and the attention mask
    special: int
    padding: int
    truncated: int

    def around(self, ids: Sequence[int]) -> tuple[int, ...]:
        """Returns the encoding's IDs, given the text's own."""
        return tuple(pick([*ids, *self.inserted], self.order))


def frame_for(pipeline: Pipeline, length: int) -> Frame | None:
    """Returns the frame for this many tokens. None if a step fails, or a template drops them."""
    own = replace(inserted([0] * length, [""] * length, 0, "vocabulary"), origins=[*range(length)])
    steps: list[Step] = []
    try:
        encoding = runner.post_process(pipeline, (own,), True, steps)
    except StepError:
        return None
    kept = [origin for origin in encoding.origins if origin is not None]
    truncated = truncated_tokens(steps)
    if len(set(kept)) + truncated != length or len(encoding) > MAX_FRAME_TOKENS:
        return None
    following = count(length)
    return Frame(
        kept,
        [n for n, origin in zip(encoding.ids, encoding.origins, strict=True) if origin is None],
        [next(following) if origin is None else origin for origin in encoding.origins],
        (encoding.type_ids, encoding.attention_mask),
        encoding.kinds.count("special"),
        encoding.kinds.count("padding"),
        truncated,
    )


def truncated_tokens(steps: Sequence[Step]) -> int:
    truncations = (s for s in steps if isinstance(s, TokenStep) and s.stage == "truncation")
    return sum(step.tokens_removed for step in truncations)
