"""Follows every character from the input to the decoded text, through each step in between."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from tokenloupe.engine import runner
from tokenloupe.engine.schema.pipeline import Pipeline
from tokenloupe.engine.text.alignment import Span
from tokenloupe.engine.text.pieces import Pieces
from tokenloupe.engine.trace.steps import ModelStep, Step, TextStep, TokenStep
from tokenloupe.engine.trace.traces import Trace

# Between the last step of encoding and the first decoder, IDs are looked up and specials skipped.
Operation = Step | Literal["lookup", "skip"]


@dataclass(slots=True)
class Character:
    text: str
    span: Span  # in the input; empty for one that a step inserted
    token_id: int | None = None


class Snapshot(NamedTuple):
    step: Operation
    chars: Sequence[Character]  # the whole text after it


class _Token(NamedTuple):
    id: int
    chars: Sequence[Character]


def snapshots(pipeline: Pipeline, trace: Trace) -> Iterator[Snapshot]:
    """Yields the text after each step. The trace must be of a single text that was decoded."""
    if trace.model_step is None or trace.decoding is None:
        return
    tokens = source = list(_model_tokens(pipeline, trace.model_step))
    for step in trace.steps:
        if isinstance(step, TextStep) and step.stage != "decoder":
            yield Snapshot(step, list(_characters(step.after)))
        elif isinstance(step, ModelStep | TokenStep):
            tokens = list(_output_tokens(step, source)) if isinstance(step, TokenStep) else source
            yield Snapshot(step, _joined(tokens))
    pairs = zip(tokens, trace.decoding.tokens, strict=True)
    tokens = [_respelled(token, spelling or "") for token, spelling in pairs]
    yield Snapshot("lookup", _joined(tokens))
    tokens = [tokens[index] for index in trace.decoding.used]
    yield Snapshot("skip", _joined(tokens))
    tokens = [_respelled(t, pipeline.for_decoder(t.id, _text(t.chars))) for t in tokens]
    yield from _decoder_snapshots(pipeline, trace.decoding.steps, tokens)


def _characters(pieces: Pieces) -> Iterator[Character]:
    for start, end, _ in pieces.bounds():
        yield from map(Character, pieces.text[start:end], pieces.alignment.spans(start, end))


def _text(chars: Sequence[Character]) -> str:
    return "".join([char.text for char in chars])


def _joined(tokens: Sequence[_Token]) -> list[Character]:
    return [char for token in tokens for char in token.chars]


def _model_tokens(pipeline: Pipeline, step: ModelStep) -> Iterator[_Token]:
    pieces, spellings = step.before, iter(step.after[0].tokens)
    for index, (base, result) in enumerate(zip(pieces.starts, step.tokenizations, strict=True)):
        dropped = set(result.dropped)
        for token in result.tokens:
            sources = [
                Character(pieces.text[base + at], pieces.alignment.span(base + at, base + at + 1))
                for at in range(token.start, token.end)
                if at not in dropped
            ] or [Character("", pieces.span(index))]
            spelling = next(spellings)
            if token.kind in ("unknown", "byte"):  # the n of <unk> is not the n of the text
                spelling = pipeline.model.component.vocab.tokens[token.id]
                yield _Token(token.id, _with_span(spelling, _covering(sources), token.id))
            else:
                yield _respelled(_Token(token.id, sources), spelling)


def _respelled(token: _Token, spelling: str) -> _Token:
    """Respells a token. Kept characters keep their spans, and an affix gets an empty span."""
    old = _text(token.chars)
    chars = token.chars
    if chars and chars[0].token_id is None:
        chars = [Character(each.text, each.span, token.id) for each in chars]
    if old == spelling or not chars:
        return _Token(token.id, chars if old else _with_span(spelling, (0, 0), token.id))
    start, end = _covering(chars)
    if old and (at := spelling.rfind(old) if spelling.endswith(old) else spelling.find(old)) >= 0:
        before = _with_span(spelling[:at], (start, start), token.id)
        after = _with_span(spelling[at + len(old) :], (end, end), token.id)
        return _Token(token.id, [*before, *chars, *after])
    if old.strip() == spelling.strip() and (at := old.find(spelling)) >= 0:
        return _Token(token.id, chars[at : at + len(spelling)])
    return _Token(token.id, _with_span(spelling, (start, end), token.id))


def _with_span(text: str, span: Span, token_id: int) -> list[Character]:
    return [Character(character, span, token_id) for character in text]


def _covering(chars: Sequence[Character]) -> Span:
    if len(chars) == 1:
        return chars[0].span
    spans = [each.span for each in chars if each.span[0] < each.span[1]] or [chars[0].span]
    return min(start for start, _ in spans), max(end for _, end in spans)


def _output_tokens(step: TokenStep, source: Sequence[_Token]) -> Iterator[_Token]:
    """Yields a step's tokens. One that is inserted or repeated gets an empty span."""
    position, seen = 0, set()
    for part in step.after:
        for token_id, spelling, origin in zip(part.ids, part.tokens, part.origins, strict=True):
            if origin is None or origin in seen:
                yield _Token(token_id, _with_span(spelling, (position, position), token_id))
            else:
                seen.add(origin)
                position = max([position, *(each.span[1] for each in source[origin].chars)])
                yield source[origin]


def _decoder_snapshots(
    pipeline: Pipeline, steps: Sequence[TextStep], tokens: Sequence[_Token]
) -> Iterator[Snapshot]:
    """Decodes again to get spans in characters, since the trace's spans count tokens."""
    given = _joined(tokens)
    again: list[Step] = []
    runner.decode(pipeline, Pieces.from_parts([_text(token.chars) for token in tokens]), again)

    def in_input(char: Character) -> Character:
        start, end = char.span
        if start < end:
            return Character(char.text, _covering(given[start:end]), given[start].token_id)
        gap = given[start].span[0] if start < len(given) else given[-1].span[1] if given else 0
        return Character(char.text, (gap, gap))

    for step, rerun in zip(steps, again, strict=True):
        assert isinstance(rerun, TextStep)
        yield Snapshot(step, list(map(in_input, _characters(rerun.after))))
