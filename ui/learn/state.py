"""All that one visitor has entered on the Learn page."""

from dataclasses import dataclass, field
from typing import Literal, get_args

from tokenloupe.engine.files import File
from tokenloupe.engine.training import Alphabet, Score
from tokenloupe.render.pipeline.model_work import Pin
from tokenloupe.ui.learn.lessons import LESSONS
from tokenloupe.ui.state.persistent import Draft, PersistentState
from tokenloupe.ui.state.saved_field import POSITIONS, Condition, Field, state_of
from tokenloupe.ui.state.session import Session

TrainerChoice = Literal["bpe", "wordpiece", "unigram", "all"]

MAX_MERGES = 10_000
MAX_ENTRIES = 20_000
TRAINING = "training"  # it comes after the lessons
EXAMPLE_CORPUS = (
    "the light in the lighthouse is the brightest light of the night, "
    "and the lighter the night, the slighter the sight of the light"
)
EXAMPLE_SENTENCE = "the lightest house is the tightest"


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
    trainer: TrainerChoice = "bpe"
    score: Score = "likelihood"
    merges: int = 2000
    vocab_size: int | None = None  # None picks one to suit the corpus
    step: int = 0  # BPE's
    wordpiece_step: int = 0
    unigram_step: int = 0
    sentence: Draft = field(default_factory=lambda: Draft(EXAMPLE_SENTENCE))


def _lesson(session: Session) -> LessonState:
    return session.state(LearnState).current


def _trains(session: Session) -> bool:
    return session.state(LearnState).lesson == TRAINING


def _trains_with(*trainers: TrainerChoice) -> Condition:
    return lambda session: _trains(session) and session.state(TrainerState).trainer in trainers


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
    Field("alphabet", _trainer, "alphabet", str, get_args(Alphabet), _trains_with("bpe")),
    Field(
        "merges",
        _trainer,
        "merges",
        int,
        range(1, MAX_MERGES + 1),
        _trains_with("bpe", "wordpiece"),
    ),
    Field("merges_made", _trainer, "step", int, POSITIONS, _trains_with("bpe")),
    Field("trainer", _trainer, "trainer", str, get_args(TrainerChoice), _trains),
    Field("score", _trainer, "score", str, get_args(Score), _trains_with("wordpiece", "all")),
    Field(
        "vocab_size",
        _trainer,
        "vocab_size",
        int,
        range(1, MAX_ENTRIES + 1),
        _trains_with("unigram", "all"),
    ),
    Field("wordpiece_step", _trainer, "wordpiece_step", int, POSITIONS, _trains_with("wordpiece")),
    Field("unigram_step", _trainer, "unigram_step", int, POSITIONS, _trains_with("unigram")),
    Field("sentence", _trainer, "sentence", str, is_shown=_trains_with("all")),
    *(each for name in LESSONS for each in _lesson_fields(name)),
]
