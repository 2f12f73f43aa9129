"""The record of a whole run: of encoding a text, or of decoding IDs."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from itertools import accumulate
from typing import Any, Protocol

from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.limits import check_listed
from tokenloupe.engine.text.alignment import Span
from tokenloupe.engine.text.pieces import PLAIN, Pieces
from tokenloupe.engine.trace.encoding import Encoding
from tokenloupe.engine.trace.fates import Fate, Fates
from tokenloupe.engine.trace.model_work import AddedTokenWork, ModelWork
from tokenloupe.engine.trace.steps import Label, ModelStep, Step, TextStep, TokenStep
from tokenloupe.engine.trace.tokens import Token, Tokenization

JSON_VERSION = 1
EXCERPT_CHARACTERS = 36


class Explainer(Protocol):
    def tokenize(self, text: str) -> Tokenization: ...

    def explain(self, text: str, start: int, end: int) -> ModelWork: ...


class StepError(Exception):
    """A `TokenizerError` raised during a run, with the component that raised it."""

    def __init__(
        self, error: TokenizerError, span: Span | None = None, label: Label | None = None
    ) -> None:
        super().__init__(error, span, label)  # pickle calls the class with these
        self.error, self.label = error, label
        self.span = span  # of the pre-token that the model failed on


@dataclass(frozen=True)
class DecodeTrace:
    ids: Sequence[int]
    skip_special_tokens: bool
    steps: tuple[TextStep, ...]
    decoded: str | None
    failure: StepError | None = field(repr=False)
    tokens: Sequence[str | None] = field(repr=False)  # None for an unknown ID
    used: Sequence[int] = field(repr=False)  # the indexes of the tokens that reach the decoder
    byte_level: bool = field(repr=False)

    @property
    def error(self) -> TokenizerError | None:
        return self.failure.error if self.failure else None

    def to_dict(self) -> dict[str, Any]:
        return {
            "version": JSON_VERSION,
            "ids": list(self.ids),
            "tokens": list(self.tokens),
            "skip_special_tokens": self.skip_special_tokens,
            "steps": [step.to_dict() for step in self.steps],
            "decoded": self.decoded,
            "error": error_dict(self.error),
        }


@dataclass(frozen=True)
class Trace:
    text: str
    pair: str | None
    add_special_tokens: bool
    steps: tuple[Step, ...]
    encoding: Encoding | None
    decoding: DecodeTrace | None = field(repr=False)
    failure: StepError | None = field(repr=False)
    model: Explainer = field(repr=False)
    byte_level: bool = field(repr=False)

    @property
    def error(self) -> TokenizerError | None:
        return self.failure.error if self.failure else None

    @property
    def decoded(self) -> str | None:
        return self.decoding.decoded if self.decoding else None

    @cached_property
    def joined_text(self) -> str:
        """Both texts joined by a newline, so that the spans in `Pieces` index it."""
        return self.text if self.pair is None else f"{self.text}\n{self.pair}"

    @cached_property
    def model_step(self) -> ModelStep | None:
        return next((step for step in self.steps if isinstance(step, ModelStep)), None)

    @cached_property
    def pre_tokens(self) -> Pieces:
        """The model's input, or the last step's output if an earlier step failed."""
        if self.model_step:
            return self.model_step.before
        if self.steps and isinstance(self.steps[-1], TextStep):
            return self.steps[-1].after
        return Pieces.from_texts(self.text, self.pair)

    @cached_property
    def fates(self) -> Fates:
        return Fates(self.joined_text, self.steps)

    def fate(self, position: int, sequence: int = 0) -> tuple[Fate, Step | None]:
        """Returns what became of one input character, and the step responsible."""
        text = (self.pair or "") if sequence else self.text
        if not 0 <= position < len(text):
            raise TokenizerError(f"There is no character {position}: the text has {len(text):,}.")
        return self.fates.at(position + len(self.text) + 1 if sequence else position)

    def explain(self, index: int, *, near: int | None = None) -> ModelWork:
        """Returns how the model tokenized a pre-token. Indexes continue through both texts.

        `near` limits it to a few tokens around that character of the pre-token. That keeps it
        cheap for a tokenizer with no pre-tokenizer, where the whole text is one pre-token.
        """
        count = len(self.pre_tokens)
        if not -count <= index < count:
            raise TokenizerError(f"There is no pre-token {index}: this text has {count:,}.")
        text, added_id = self.pre_tokens[index], self.pre_tokens.added_ids[index]
        if added_id != PLAIN:
            token = Token(added_id, text, 0, len(text), "added")
            return AddedTokenWork(text, 0, len(text), (token,))
        try:
            start, end = 0, len(text)
            if near is not None and len(text) > EXCERPT_CHARACTERS:
                start, end = _excerpt(self._cuts(index), near)
            return self.model.explain(text, start, end)
        except TokenizerError as error:
            raise error.under("/model") from None

    def _cuts(self, index: int) -> list[int]:
        """Returns the positions in a pre-token that no token crosses. They are worked out once."""
        if index not in self._known_cuts:
            text, done = self.pre_tokens[index], self.model_step
            tokens = (done.tokenizations[index] if done else self.model.tokenize(text)).tokens
            ends = accumulate((token.end for token in tokens), max, initial=0)
            starts = [*accumulate((t.start for t in reversed(tokens)), min, initial=len(text))]
            between = (start for end, start in zip(ends, starts[::-1], strict=True) if end <= start)
            self._known_cuts[index] = [0, *between, len(text)]
        return self._known_cuts[index]

    @cached_property
    def _known_cuts(self) -> dict[int, list[int]]:
        return {}

    def to_dict(self, *, explain: bool = False) -> dict[str, Any]:
        check_listed(sum(map(_output_size, self.steps)) + len(self.encoding or ()))
        result = {
            "version": JSON_VERSION,
            "text": self.text,
            "pair": self.pair,
            "add_special_tokens": self.add_special_tokens,
            "steps": [step.to_dict() for step in self.steps],
            "encoding": None if self.encoding is None else self.encoding.to_dict(),
            "decoded": self.decoded,
            "losses": [loss.to_dict() for loss in self.fates.losses],
            "error": error_dict(self.decoding.error if self.decoding else self.error),
        }
        if explain:
            count = len(self.pre_tokens) if self.model_step else 0
            result["work"] = [self.explain(index).to_dict() for index in range(count)]
        return result


def _output_size(step: Step) -> int:
    if isinstance(step, ModelStep | TokenStep):
        return sum(map(len, step.after))
    return len(step.after) if isinstance(step, TextStep) else 0


def error_dict(error: TokenizerError | None) -> dict[str, str] | None:
    return asdict(error.problems[0]) if error else None


def _excerpt(cuts: Sequence[int], near: int) -> Span:
    """Returns a short range around `near` that starts and ends at one of the ascending `cuts`."""
    near = max(0, min(near, cuts[-1] - 1))
    target = max(0, min(near - EXCERPT_CHARACTERS // 2, cuts[-1] - EXCERPT_CHARACTERS))
    after = bisect_right(cuts, near)
    inner_start, inner_end = cuts[after - 1], cuts[after]
    nearby = cuts[bisect_left(cuts, target) : bisect_right(cuts, target + EXCERPT_CHARACTERS)]
    return min(inner_start, *nearby, near), max(inner_end, *nearby, near)
