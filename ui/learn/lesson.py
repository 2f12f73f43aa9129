"""What a lesson is made of. It holds no results: the engine works out all that is shown."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tokenloupe.engine import DecodeTrace, Tokenizer, Trace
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

    def run(self, tokenizer: Tokenizer, text: str, pair: str | None = None) -> Trace | DecodeTrace:
        if self.takes_ids:
            return tokenizer.trace_decode(read_ids(text), skip_special_tokens=False)
        return tokenizer.trace(text, pair, self.adds_special_tokens)


class Question(NamedTuple):
    """A question on texts of its own, so that the live view does not give the answer away."""

    prompt: str
    choices: Sequence[str]
    texts: Sequence[str]
    answer: Callable[..., str]  # takes the trace of each text
    why: str
    demo: int = 0
    pair: str | None = None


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
    takes_loaded: bool = False

    def ask(self, tokenizer: Tokenizer) -> tuple[str | None, list[Trace | DecodeTrace]]:
        """Returns the answer (None if this tokenizer fails on the question) and its traces."""
        question = self.question
        demo = self.demos[question.demo]
        results = [demo.run(tokenizer, text, question.pair) for text in question.texts]
        return None if any(each.error for each in results) else question.answer(*results), results
