"""All that one visitor has entered on the Learn page."""

from __future__ import annotations

from dataclasses import dataclass, field

from tokenloupe.render.pipeline.model_work import Pin
from tokenloupe.ui.learn.lessons import LESSONS
from tokenloupe.ui.state.opened_file import Draft
from tokenloupe.ui.state.persistent import PersistentState

TRAINING = "training"  # it comes after the lessons


@dataclass
class LessonState(PersistentState):
    """For one lesson."""

    text: Draft = field(default_factory=Draft)
    second: Draft = field(default_factory=Draft)  # the pair, or the IDs
    pin: Pin | None = None
    guess: str | None = None
    is_revealed: bool = False


def _sheets() -> dict[str, LessonState]:
    return {
        name: LessonState(
            f"{name}_", text=Draft(each.text), second=Draft(each.pair or each.ids or "")
        )
        for name, each in LESSONS.items()
    }


@dataclass
class LearnState(PersistentState):
    prefix: str = "learn_"

    lesson: str = next(iter(LESSONS))
    uses_loaded: bool = False
    sheets: dict[str, LessonState] = field(default_factory=_sheets)

    def __post_init__(self) -> None:
        for sheet in self.sheets.values():
            sheet._just_set = self._just_set

    @property
    def sheet(self) -> LessonState:
        return self.sheets.get(self.lesson) or LessonState()
