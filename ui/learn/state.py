"""All that one visitor has entered on the Learn page."""

from dataclasses import dataclass, field
from typing import get_args

from tokenloupe.engine.files import File
from tokenloupe.engine.training import MAX_MERGES, Alphabet
from tokenloupe.render.pipeline.model_work import Pin
from tokenloupe.ui.learn.lessons import LESSONS
from tokenloupe.ui.state.persistent import Draft, PersistentState
from tokenloupe.ui.state.session import Session
from tokenloupe.ui.state.share_field import POSITIONS, ShareField, state_of

TRAINING = "training"  # it comes after the lessons
EXAMPLE_CORPUS = (
    "the light in the lighthouse is the brightest light of the night, "
    "and the lighter the night, the slighter the sight of the light"
)


@dataclass
class LessonState(PersistentState):
    text: Draft = field(default_factory=Draft)
    second: Draft = field(default_factory=Draft)  # the pair, or the IDs
    pin: Pin | None = None
    guess: str | None = None
    is_revealed: bool = False


def _lesson_states() -> dict[str, LessonState]:
    return {
        name: LessonState(f"{name}_", text=Draft(it.text), second=Draft(it.pair or it.ids or ""))
        for name, it in LESSONS.items()
    }


@dataclass
class LearnState(PersistentState):
    prefix: str = "learn_"

    lesson: str = next(iter(LESSONS))
    uses_loaded: bool = False
    lessons: dict[str, LessonState] = field(default_factory=_lesson_states)

    @property
    def current(self) -> LessonState:
        return self.lessons.get(self.lesson) or LessonState()


@dataclass
class TrainerState(PersistentState):
    prefix: str = "train_"

    corpus: Draft = field(default_factory=lambda: Draft(EXAMPLE_CORPUS))
    from_file: bool = False
    file: File | None = None
    alphabet: Alphabet = "characters"
    merges: int = 2000
    step: int = 0


def _lesson(session: Session) -> LessonState:
    return session.state(LearnState).current


_learn, _trainer = state_of(LearnState), state_of(TrainerState)
FIELDS = [
    ShareField("lesson", _learn, "lesson", str, (*LESSONS, TRAINING)),
    ShareField("use_loaded", _learn, "uses_loaded", bool),
    ShareField("text", _lesson, "text", str),
    ShareField("second", _lesson, "second", str),
    ShareField("pin", _lesson, "pin", Pin),
    ShareField("corpus", _trainer, "corpus", str),
    ShareField("alphabet", _trainer, "alphabet", str, get_args(Alphabet)),
    ShareField("merges", _trainer, "merges", int, range(1, MAX_MERGES + 1)),
    ShareField("merges_made", _trainer, "step", int, POSITIONS),
]
