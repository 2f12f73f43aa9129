"""What became of each character of the input, and which step is responsible."""

from array import array
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import repeat
from typing import Literal, NamedTuple, get_args

from tokenloupe.engine.text.alignment import Span
from tokenloupe.engine.text.bulk_lists import pick, put, true_indexes
from tokenloupe.engine.text.changes import ChangeLog
from tokenloupe.engine.text.charset import WHITESPACE_CHARACTERS
from tokenloupe.engine.text.pieces import Pieces
from tokenloupe.engine.trace.steps import ModelStep, Step, TextStep, TokenStep

Fate = Literal["kept", "changed", "separator", "unknown", "dropped", "truncated"]
FATES: tuple[Fate, ...] = get_args(Fate)
KEPT, CHANGED, SEPARATOR, UNKNOWN, DROPPED, TRUNCATED = range(len(FATES))
NO_STEP = -1


class Loss(NamedTuple):
    """The characters that one step dropped, truncated or made unknown."""

    fate: Fate
    step: Step
    total: int
    characters: tuple[str, ...]  # each once, in order of appearance
    first_position: int

    def to_dict(self) -> dict[str, object]:
        cause = {"fate": self.fate, "pointer": self.step.pointer}
        return {**cause, "count": self.total, "characters": list(self.characters)}


class Fates:
    """The fate of each input character. Positions continue through both texts of a pair."""

    def __init__(self, joined_text: str, steps: Sequence[Step]) -> None:
        self._text, self._steps = joined_text, steps
        self._fates = bytearray(len(joined_text))
        self._responsible = array("i", [NO_STEP]) * len(joined_text)
        text_steps = [s for s in steps if isinstance(s, TextStep) and s.stage != "decoder"]
        removes = any("" in log.new_texts for step in text_steps for log in step.logs)
        reach_model = _covered(text_steps[-1].after, len(joined_text)) if removes else bytearray()
        for number, text_step in enumerate(text_steps):
            for log in text_step.logs:
                self._record_changes(number, log, reach_model)
        model = None
        for number, step in enumerate(steps):
            if isinstance(step, ModelStep):
                model = step
                self._record_model(number, step)
            elif isinstance(step, TokenStep) and model:
                self._record_lost_tokens(number, step, model)

    def at(self, position: int) -> tuple[Fate, Step | None]:
        number = self._responsible[position]
        return FATES[self._fates[position]], None if number == NO_STEP else self._steps[number]

    def count(self, fate: Fate) -> int:
        return self._fates.count(FATES.index(fate))

    def positions(self, fate: Fate) -> list[int]:
        return true_indexes(map(FATES.index(fate).__eq__, self._fates))

    @cached_property
    def losses(self) -> list[Loss]:
        if not any(fate in self._fates for fate in (UNKNOWN, DROPPED, TRUNCATED)):
            return []
        characters: dict[tuple[int, int], Counter[str]] = {}
        firsts = {}
        for position in true_indexes(map(UNKNOWN.__le__, self._fates)):
            cause = self._responsible[position], self._fates[position]
            if cause not in firsts:
                firsts[cause], characters[cause] = position, Counter()
            characters[cause][self._text[position]] += 1
        return [
            Loss(FATES[fate], self._steps[number], lost.total(), tuple(lost), firsts[number, fate])
            for (number, fate), lost in sorted(characters.items())
        ]

    def _record_changes(self, number: int, log: ChangeLog, reach_model: bytearray) -> None:
        separates = log.from_cutting or self._steps[number].stage == "piece_normalizer"
        if _is_uniform(log, separates):
            positions = log.alignment.sources(log.starts, log.ends)
            is_left = pick(reach_model, positions) if "" in log.new_texts else repeat(True)
            put(self._fates, positions, map((SEPARATOR, CHANGED).__getitem__, is_left))
            put(self._responsible, positions, repeat(number))
            return
        for start, end, new_text in zip(log.starts, log.ends, log.new_texts, strict=True):
            for at, span in enumerate(log.alignment.spans(start, end), start):
                for position in range(*span):
                    # A partly removed character, such as é without its accent, counts as changed.
                    if new_text or reach_model[position]:
                        fate = CHANGED
                    elif separates and (
                        log.text[at] in WHITESPACE_CHARACTERS
                        or self._text[position] in WHITESPACE_CHARACTERS
                    ):
                        fate = SEPARATOR
                    else:
                        fate = DROPPED
                    self._fates[position], self._responsible[position] = fate, number

    def _record_model(self, number: int, step: ModelStep) -> None:
        words, span = step.tokenizations, step.before.alignment.span
        losses = [*zip(words.unknown, repeat(UNKNOWN)), *zip(words.dropped, repeat(DROPPED))]
        for at, fate in losses:
            self._mark(span(at, at + 1), fate, number)

    def _record_lost_tokens(self, number: int, step: TokenStep, model: ModelStep) -> None:
        kept = [part.origins for part in step.after]
        if step.stage == "padding" or all(part.origins in kept for part in step.before):
            return
        lost = {origin for part in step.before for origin in part.origins}
        lost.difference_update(*kept)
        fate = TRUNCATED if step.stage == "truncation" else DROPPED
        for origin in lost:
            if origin is not None:
                self._mark(model.span_of(origin), fate, number)

    def _mark(self, span: Span, fate: int, number: int) -> None:
        for position in range(*span):
            if self._fates[position] not in (SEPARATOR, DROPPED):  # it was already removed
                self._fates[position], self._responsible[position] = fate, number


def _covered(pieces: Pieces, length: int) -> bytearray:
    covered = bytearray(length)
    put(covered, pieces.alignment.sources(pieces.starts, pieces.ends), repeat(1))
    return covered


def _is_uniform(log: ChangeLog, separates: bool) -> bool:
    """Returns whether the log removes at most separators, so it can be recorded in bulk."""
    if "" not in log.new_texts:
        return True
    if not separates or any(log.new_texts):
        return False
    removed = "".join(map(log.text.__getitem__, map(slice, log.starts, log.ends)))
    return not removed.strip(WHITESPACE_CHARACTERS)
