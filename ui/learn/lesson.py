"""What a lesson is made of. It holds no results: the engine works out all that is shown."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from tokenloupe.engine import DecodeTrace, Tokenizer, Trace
from tokenloupe.render.blocks import Block
from tokenloupe.render.pipeline.rows import RowKind
from tokenloupe.render.trace_blocks import StagePart
from tokenloupe.ui.state.edits import Edit
from tokenloupe.ui.widgets.parse_input import read_ids


@dataclass(frozen=True)
class Demo:
    """One sample at work on the lesson's text."""

    sample: str
    stages: Sequence[StagePart] = ()  # with none, each line of the text is tokenized by itself
    pointer: str = ""  # the step that the Pipeline page opens on
    edit: Edit | None = None
    stored: bool = False  # spelled as in the file
    takes_ids: bool = False
    adds_special_tokens: bool = True
    if_changed: Sequence[RowKind] = ()  # more stages, shown only where they change the text
    has_bars: bool = False  # for the number of tokens in each line

    def run(self, tokenizer: Tokenizer, text: str, pair: str | None = None) -> Trace | DecodeTrace:
        if self.takes_ids:
            return tokenizer.trace_decode(read_ids(text), skip_special_tokens=False)
        return tokenizer.trace(text, pair, self.adds_special_tokens)


@dataclass(frozen=True)
class Exercise:
    """Something other than encoding, done to the lesson's text."""

    subject: str  # what the text is
    run: Callable[[str], Any]
    views: Mapping[str, Callable[[Any], list[Block]]]  # of the result, by their titles


class Question(NamedTuple):
    """A question on texts of its own, so that the live view does not give the answer away."""

    prompt: str
    choices: Sequence[str]
    texts: Sequence[str]
    answer: Callable[..., str]  # takes the result for each text
    why: str | Callable[..., str]  # Markdown; a function takes the tokenizer and those results
    demo: int = 0  # which demo, or which of the exercise's views, shows the evidence
    pair: str | None = None


class Answer(NamedTuple):
    choice: str | None  # None if the tokenizer fails on the question
    why: str
    results: list[Any]


@dataclass(frozen=True)
class Lesson:
    name: str  # share links hold it
    label: str
    title: str
    body: str  # Markdown
    text: str
    tries: Sequence[str]
    demos: Sequence[Demo]
    question: Question
    pair: str | None = None
    ids: str | None = None
    takes_loaded: bool = False  # then the body has to hold for any tokenizer
    observe: Callable[[Tokenizer], str] | None = None  # what holds for this one, in Markdown
    exercise: Exercise | None = None  # in place of demos

    @property
    def texts(self) -> list[str]:
        return [self.text, *self.tries]

    def ask(self, tokenizer: Tokenizer | None) -> Answer:
        """Runs the question. A lesson with an exercise takes no tokenizer."""
        question = self.question
        if self.exercise:
            results = list(map(self.exercise.run, question.texts))
        else:
            assert tokenizer is not None
            demo = self.demos[question.demo]
            results = [demo.run(tokenizer, text, question.pair) for text in question.texts]
            if any(each.error for each in results):
                return Answer(None, "", results)
        why = question.why if isinstance(question.why, str) else question.why(tokenizer, *results)
        return Answer(question.answer(*results), why, results)
