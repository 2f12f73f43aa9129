"""Foresees that `Replace` steps will grow a text past the limit, before they have done so."""

from collections.abc import Sequence
from itertools import takewhile
from typing import Any

from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.limits import MAX_REWRITTEN_CHARACTERS
from tokenloupe.engine.schema.component_reader import Labeled
from tokenloupe.engine.stages.normalizers import Replace
from tokenloupe.engine.text.pieces import Pieces
from tokenloupe.engine.text.rewriting import check_length
from tokenloupe.engine.trace.traces import StepError

MIN_CHARACTERS = 10_000  # steps on a shorter text are quick, and worth seeing in the trace


class GrowthCheck:
    """Tries each run of `Replace` steps on plain strings, which is far faster than on `Pieces`."""

    def __init__(self, steps: Sequence[Labeled[Any]]) -> None:
        self._steps = steps
        self._checked = 0

    def before(self, index: int, pieces: Pieces) -> None:
        """Raises the error of the step, from this one on, that would pass the limit."""
        if index < self._checked or len(pieces.text) < MIN_CHARACTERS:
            return
        following = map(self._steps.__getitem__, range(index, len(self._steps)))
        run = list(takewhile(_replaces_a_string, following))
        self._checked = index + len(run)
        if any(len(step.component.content) > len(step.component.pattern.source) for step in run):
            _try(run, pieces.plain_texts())


def _replaces_a_string(step: Labeled[Any]) -> bool:
    """Leaves out a true regular expression, whose matching costs as much as the step itself."""
    if not isinstance(step.component, Replace):
        return False
    pattern = step.component.pattern
    return pattern.source.isalnum() if pattern.is_regex else bool(pattern.source)


def _try(run: Sequence[Labeled[Replace]], texts: list[str]) -> None:
    written = 0
    for step in run:
        old, new = step.component.pattern.source, step.component.content
        length = sum(len(text) + text.count(old) * (len(new) - len(old)) for text in texts)
        try:
            check_length(length)
        except TokenizerError as error:
            raise StepError(error.under(step.label.pointer), label=step.label) from None
        if (written := written + length) > MAX_REWRITTEN_CHARACTERS:
            return  # the steps themselves will stop at that limit
        texts = [text.replace(old, new) for text in texts]
