"""The pipeline, in order. `encode` and `trace` both run this, so they cannot drift apart."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import TypeVar

from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.schema.component_reader import Placed
from tokenloupe.engine.schema.pipeline import Pipeline
from tokenloupe.engine.stages.component import Component
from tokenloupe.engine.stages.models.model_runner import run_model
from tokenloupe.engine.stages.normalizers import Normalizer
from tokenloupe.engine.text.patterns import time_budget
from tokenloupe.engine.text.pieces import Pieces
from tokenloupe.engine.trace.encoding import Encoding, as_sequence, concatenated, with_overflow_too
from tokenloupe.engine.trace.steps import Label, Step, TextStep, TokenStep
from tokenloupe.engine.trace.traces import StepError

C = TypeVar("C", bound=Component)


def encode(
    pipeline: Pipeline, text: str, pair: str | None, add_special_tokens: bool, steps: list[Step]
) -> Encoding:
    """Adds to `steps` as it goes, so that they are there even if a later one fails."""
    texts = [text] if pair is None else [text, pair]
    pieces = Pieces.from_texts(text, pair, has_offsets=pipeline.dialect.reports_offsets)
    for added_tokens in pipeline.raw_added_tokens:
        pieces = _text_step(steps, added_tokens, pieces, lambda it, p: it.cut_out(p))
    for normalizer in pipeline.normalizers:
        pieces = _text_step(steps, normalizer, pieces, _normalize)
    for added_tokens in pipeline.normalized_added_tokens:
        pieces = _text_step(steps, added_tokens, pieces, lambda it, p: it.cut_out(p))
    for normalizer in pipeline.piece_normalizers:
        pieces = _text_step(steps, normalizer, pieces, lambda it, p: it.normalize(p))
    for pre_tokenizer in pipeline.pre_tokenizers:
        pieces = _text_step(steps, pre_tokenizer, pieces, lambda it, p: it.pre_tokenize(p))

    with _blaming(pipeline.model.label):
        model_step = run_model(pipeline.model.label, pipeline.model.component, pieces, texts)
    if not pipeline.dialect.reports_offsets:
        model_step = replace(model_step, after=tuple(_by_id(pipeline, e) for e in model_step.after))
    steps.append(model_step)
    parts = model_step.after

    def token_step(label: Label, work: Callable[[], Iterable[Encoding]]) -> tuple[Encoding, ...]:
        with _blaming(label):
            after = tuple(work())
        steps.append(TokenStep(label, parts, after, len(model_step.after[0])))
        return after

    for truncation in pipeline.truncation:
        counts = (
            each.component.special_count(pair is not None) for each in pipeline.post_processors
        )
        specials = sum(counts) if add_special_tokens else 0
        parts = token_step(
            truncation.label, partial(truncation.component.truncate, parts, specials)
        )
    parts = _numbered(parts, pipeline.has_post_processor)
    for processor in pipeline.post_processors:
        process = partial(processor.component.process, parts, add_special_tokens)
        parts = token_step(processor.label, process)
    with _blaming(steps[-1].label):
        parts = (concatenated(parts),)
    for padding in pipeline.padding:
        parts = token_step(padding.label, partial(map, padding.component.pad, parts))
    return parts[0]


def decode(pipeline: Pipeline, tokens: Pieces, steps: list[Step]) -> str:
    for decoder in pipeline.decoders:
        tokens = _text_step(steps, decoder, tokens, lambda it, p: it.decode(p))
    return tokens.text


def _normalize(normalizer: Normalizer, pieces: Pieces) -> Pieces:
    return normalizer.normalize(pieces).without_empty()


def _by_id(pipeline: Pipeline, encoding: Encoding) -> Encoding:
    """Layout 2.0 yields only IDs. So a token is spelled by its ID, and its offsets are true."""
    tokens = list(map(pipeline.spelling, encoding.ids))
    return replace(encoding, tokens=tokens, offsets=list(encoding.spans))


def _text_step(
    steps: list[Step], placed: Placed[C], before: Pieces, work: Callable[[C, Pieces], Pieces]
) -> Pieces:
    with _blaming(placed.label), time_budget(len(before.text)):
        after = work(placed.component, before)
    steps.append(TextStep(placed.label, before, after))
    return after


def _numbered(texts: Sequence[Encoding], has_post_processor: bool) -> tuple[Encoding, ...]:
    """Gives out sequence IDs. With no post-processor, the library leaves the overflow out."""
    if has_post_processor:
        return tuple(
            with_overflow_too(partial(as_sequence, sequence=n), t) for n, t in enumerate(texts)
        )
    return tuple(texts if len(texts) == 1 else map(as_sequence, texts, (0, 1)))


@contextmanager
def _blaming(label: Label) -> Iterator[None]:
    try:
        yield
    except TokenizerError as error:
        raise StepError(error.under(label.pointer), label=label) from None
    except StepError as failure:
        raise StepError(failure.error.under(label.pointer), failure.span, label) from None
