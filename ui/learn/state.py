"""All that one visitor has entered on the Learn page."""

from dataclasses import dataclass, field
from typing import get_args

from tokenloupe.engine.files import File
from tokenloupe.engine.training import Alphabet
from tokenloupe.render.pipeline.model_work import Pin
from tokenloupe.ui.learn.lessons import LESSONS
from tokenloupe.ui.state.persistent import Draft, PersistentState
from tokenloupe.ui.state.saved_field import POSITIONS, Field, state_of
from tokenloupe.ui.state.session import Session

MAX_MERGES = 10_000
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
    def shows_loaded(self) -> bool:
        return self.uses_loaded and self.lesson in LESSONS and LESSONS[self.lesson].takes_loaded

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


def _trains(session: Session) -> bool:
    return session.state(LearnState).lesson == TRAINING


def _has_lesson(session: Session) -> bool:
    return not _trains(session)


def _lesson_fields(name: str) -> list[Field]:
    """Returns the fields that keep one lesson's state while another is shown."""

    def lesson(session: Session) -> LessonState:
        return session.state(LearnState).lessons[name]

    kinds = {"text": str, "second": str, "pin": Pin, "guess": str, "is_revealed": bool}
    return [Field(f"{name}.{key}", lesson, key, kinds[key], is_shown=None) for key in kinds]


_learn, _trainer = state_of(LearnState), state_of(TrainerState)
FIELDS = [
    Field("lesson", _learn, "lesson", str, (*LESSONS, TRAINING)),
    Field("use_loaded", _learn, "uses_loaded", bool),
    Field("text", _lesson, "text", str, is_shown=_has_lesson),
    Field("second", _lesson, "second", str, is_shown=_has_lesson),
    Field("pin", _lesson, "pin", Pin, is_shown=_has_lesson),
    Field(
        "corpus", _trainer, "corpus", str, None, lambda s: _trains(s) and not _trainer(s).from_file
    ),
    Field("from_file", _trainer, "from_file", bool, is_shown=_trains),
    Field("file", _trainer, "file", File, None, lambda s: _trains(s) and _trainer(s).from_file),
    Field("alphabet", _trainer, "alphabet", str, get_args(Alphabet), _trains),
    Field("merges", _trainer, "merges", int, range(1, MAX_MERGES + 1), _trains),
    Field("merges_made", _trainer, "step", int, POSITIONS, _trains),
    *(each for name in LESSONS for each in _lesson_fields(name)),
]
