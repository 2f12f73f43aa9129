"""Delta debugging: finds a small part of a list that still passes a test."""

from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from tokenloupe.engine.jobs import Job, Progress

T = TypeVar("T")

MAX_SINGLES = 40  # up to this length, each item is first tried alone


class Minimizer(Generic[T]):
    """Runs at most `max_trials` tests, and then keeps the best result so far."""

    def __init__(self, task: str, suffices: Callable[[Sequence[T]], bool], max_trials: int) -> None:
        self._task, self._suffices, self._max_trials = task, suffices, max_trials
        self._known: dict[tuple[T, ...], bool] = {}
        self.ran_out = False

    @property
    def trials(self) -> int:
        return len(self._known)

    def attempt(self, items: Sequence[T]) -> Job[bool]:
        if (key := tuple(items)) not in self._known:
            if self.trials >= self._max_trials:
                self.ran_out = True
                return False
            yield Progress(self._task, self.trials, self._max_trials)
            self._known[key] = self._suffices(items)
        return self._known[key]

    def minimize(self, items: Sequence[T]) -> Job[list[T]]:
        """Returns a sublist from which no single item can be removed. Earlier items go first."""
        kept = list(items)
        for item in reversed(kept) if 1 < len(kept) <= MAX_SINGLES else ():
            if (yield from self.attempt([item])):
                kept = [item]
                break
        size = max(len(kept) // 2, 1)
        while not self.ran_out:
            before, start = len(kept), 0
            while start < len(kept) and not self.ran_out:
                rest = kept[:start] + kept[start + size :]
                if (yield from self.attempt(rest)):
                    kept = rest
                else:
                    start += size
            if size == 1 and len(kept) == before:
                break
            size = max(min(size, len(kept)) // 2, 1)
        return kept
