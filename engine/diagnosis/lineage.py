"""Follows every character from the input to the decoded text, through each step in between."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from tokenloupe.engine import runner
from tokenloupe.engine.schema.pipeline import Pipeline
from tokenloupe.engine.text.alignment import Span
from tokenloupe.engine.text.pieces import Pieces
from tokenloupe.engine.trace.steps import ModelStep, Step, TextStep, TokenStep
from tokenloupe.engine.trace.traces import Trace

# Between the last step of encoding and the first decoder, IDs are looked up and specials skipped.
Maker = Step | Literal["lookup", "skip"]


class Letter(NamedTuple):
    text: str
    span: Span  # in the input; empty for one that a step made up
    token_id: int | None = None


class Layer(NamedTuple):
    """The whole text as one step left it."""

    maker: Maker
    letters: Sequence[Letter]


class _Token(NamedTuple):
    id: int
    letters: Sequence[Letter]


def layers(pipeline: Pipeline, trace: Trace) -> Iterator[Layer]:
    """For the trace of a single text that was decoded."""
    if trace.model_step is None or trace.decoding is None:
        return
    tokens = made = list(_model_tokens(pipeline, trace.model_step))
    for step in trace.steps:
        if isinstance(step, TextStep) and step.stage != "decoder":
            yield Layer(step, list(_letters(step.after)))
        elif isinstance(step, ModelStep | TokenStep):
            tokens = list(_placed(step, made)) if isinstance(step, TokenStep) else made
            yield Layer(step, _joined(tokens))
    pairs = zip(tokens, trace.decoding.tokens, strict=True)
    tokens = [_respelled(token, spelling or "") for token, spelling in pairs]
    yield Layer("lookup", _joined(tokens))
    tokens = [tokens[index] for index in trace.decoding.used]
    yield Layer("skip", _joined(tokens))
    tokens = [_respelled(t, pipeline.for_decoder(t.id, _text(t.letters))) for t in tokens]
    yield from _decoder_layers(pipeline, trace.decoding.steps, tokens)


def _letters(pieces: Pieces) -> Iterator[Letter]:
    for start, end, _ in pieces.bounds():
        yield from map(Letter, pieces.text[start:end], pieces.alignment.spans(start, end))


def _text(letters: Sequence[Letter]) -> str:
    return "".join(letter.text for letter in letters)


def _joined(tokens: Sequence[_Token]) -> list[Letter]:
    return [letter for token in tokens for letter in token.letters]


def _model_tokens(pipeline: Pipeline, step: ModelStep) -> Iterator[_Token]:
    pieces, spellings = step.before, iter(step.after[0].tokens)
    for index, (base, result) in enumerate(zip(pieces.starts, step.tokenizations, strict=True)):
        dropped = set(result.dropped)
        for token in result.tokens:
            sources = [
                Letter(pieces.text[base + at], pieces.alignment.span(base + at, base + at + 1))
                for at in range(token.start, token.end)
                if at not in dropped
            ] or [Letter("", pieces.span(index))]
            spelling = next(spellings)
            if token.kind in ("unknown", "byte"):  # the n of <unk> is not the n of the text
                spelling = pipeline.model.component.vocab.tokens[token.id]
                yield _Token(token.id, _sharing(spelling, _covering(sources), token.id))
            else:
                yield _respelled(_Token(token.id, sources), spelling)


def _respelled(token: _Token, spelling: str) -> _Token:
    """Letters that stay keep their places. An affix is made up, and anything else is shared."""
    old, letters = (
        _text(token.letters),
        [each._replace(token_id=token.id) for each in token.letters],
    )
    if old == spelling or not letters:
        return _Token(token.id, letters if old else _sharing(spelling, (0, 0), token.id))
    start, end = _covering(letters)
    if old and (at := spelling.rfind(old) if spelling.endswith(old) else spelling.find(old)) >= 0:
        before = _sharing(spelling[:at], (start, start), token.id)
        after = _sharing(spelling[at + len(old) :], (end, end), token.id)
        return _Token(token.id, [*before, *letters, *after])
    if old.strip() == spelling.strip() and (at := old.find(spelling)) >= 0:
        return _Token(token.id, letters[at : at + len(spelling)])
    return _Token(token.id, _sharing(spelling, (start, end), token.id))


def _sharing(text: str, span: Span, token_id: int) -> list[Letter]:
    return [Letter(character, span, token_id) for character in text]


def _covering(letters: Sequence[Letter]) -> Span:
    spans = [each.span for each in letters if each.span[0] < each.span[1]] or [letters[0].span]
    return min(start for start, _ in spans), max(end for _, end in spans)


def _placed(step: TokenStep, made: Sequence[_Token]) -> Iterator[_Token]:
    """A token that is not from the text, or is there a second time, counts as made up."""
    position, seen = 0, set()
    for part in step.after:
        for token_id, spelling, origin in zip(part.ids, part.tokens, part.origins, strict=True):
            if origin is None or origin in seen:
                yield _Token(token_id, _sharing(spelling, (position, position), token_id))
            else:
                seen.add(origin)
                position = max([position, *(each.span[1] for each in made[origin].letters)])
                yield made[origin]


def _decoder_layers(
    pipeline: Pipeline, steps: Sequence[TextStep], tokens: Sequence[_Token]
) -> Iterator[Layer]:
    """Decodes again, with spans that count letters where the trace's count tokens."""
    given = _joined(tokens)
    again: list[Step] = []
    runner.decode(pipeline, Pieces.from_parts([_text(token.letters) for token in tokens]), again)

    def in_input(letter: Letter) -> Letter:
        start, end = letter.span
        if start < end:
            return Letter(letter.text, _covering(given[start:end]), given[start].token_id)
        gap = given[start].span[0] if start < len(given) else given[-1].span[1] if given else 0
        return Letter(letter.text, (gap, gap))

    for step, twin in zip(steps, again, strict=True):
        assert isinstance(twin, TextStep)
        yield Layer(step, list(map(in_input, _letters(twin.after))))
