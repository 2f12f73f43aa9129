"""Runs the pipeline's components in order. Both `encode` and `trace` use it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, partial
from typing import TypeVar

from tokenloupe.engine import untracked_runner
from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.growth import GrowthCheck
from tokenloupe.engine.limits import is_growth_lowered
from tokenloupe.engine.schema.component_reader import Labeled
from tokenloupe.engine.schema.pipeline import Pipeline
from tokenloupe.engine.stages.component import Component
from tokenloupe.engine.stages.models.model_runner import run_model
from tokenloupe.engine.stages.normalizers import Normalizer
from tokenloupe.engine.text.alignment import Span
from tokenloupe.engine.text.patterns import time_budget
from tokenloupe.engine.text.pieces import Pieces
from tokenloupe.engine.trace.encoding import (
    Encoding,
    as_sequence,
    concatenated,
    map_with_overflow,
    with_lazy_spans,
    with_type,
)
from tokenloupe.engine.trace.steps import Label, Step, TextStep, TokenStep
from tokenloupe.engine.trace.traces import StepError

C = TypeVar("C", bound=Component)


def encode(
    pipeline: Pipeline, text: str, pair: str | None, add_special_tokens: bool, steps: list[Step]
) -> Encoding:
    """Encodes a text or pair, appending to `steps` so that they are kept if a step fails."""
    parts = run_to_model(pipeline, text, pair, steps)
    return post_process(pipeline, parts, add_special_tokens, steps)


def encode_untracked(pipeline: Pipeline, text: str, add_special_tokens: bool) -> Encoding | None:
    """Encodes with no logs, leaving the spans until they are read. None if that cannot be done."""
    if pipeline.truncation or not pipeline.dialect.reports_offsets:  # both need the spans
        return None
    if is_growth_lowered() or (part := untracked_runner.run_to_model(pipeline, text)) is None:
        return None

    def spans() -> list[Span]:
        try:
            return encode(pipeline, text, None, add_special_tokens, []).spans
        except StepError as failure:
            raise failure.error from None

    return with_lazy_spans(post_process(pipeline, (part,), add_special_tokens, []), spans)


def encode_words(
    pipeline: Pipeline, texts: Sequence[Sequence[str]], add_special_tokens: bool
) -> Encoding:
    """Runs each word to the model by itself, so that its offsets count from its own start."""
    steps: list[Step] = []
    run = cache(lambda word: run_to_model(pipeline, word, None, [])[0])
    [nothing], parts, first = run_to_model(pipeline, "", None, steps), [], 0
    for number, words in enumerate(texts):
        each = (replace(run(w), word_ids=[at] * len(run(w))) for at, w in enumerate(words))
        part = with_type(concatenated([nothing, *each]), number)
        parts.append(replace(part, origins=[*range(first, first + len(part))]))
        first += len(part)
    return post_process(pipeline, tuple(parts), add_special_tokens, steps)


def run_to_model(
    pipeline: Pipeline, text: str, pair: str | None, steps: list[Step]
) -> tuple[Encoding, ...]:
    texts = [text] if pair is None else [text, pair]
    pieces = Pieces.from_texts(text, pair, has_offsets=pipeline.dialect.reports_offsets)
    for added_tokens in pipeline.raw_added_tokens:
        pieces = _text_step(steps, added_tokens, pieces, lambda it, p: it.cut_out(p))
    growth = GrowthCheck(pipeline.normalizers)
    for index, normalizer in enumerate(pipeline.normalizers):
        growth.before(index, pieces)
        pieces = _text_step(steps, normalizer, pieces, _normalize)
    for added_tokens in pipeline.normalized_added_tokens:
        pieces = _text_step(steps, added_tokens, pieces, lambda it, p: it.cut_out(p))
    for normalizer in pipeline.piece_normalizers:
        pieces = _text_step(steps, normalizer, pieces, lambda it, p: it.normalize(p))
    for pre_tokenizer in pipeline.pre_tokenizers:
        pieces = _text_step(steps, pre_tokenizer, pieces, lambda it, p: it.pre_tokenize(p))

    with _errors_from(pipeline.model.label):
        model_step = run_model(pipeline.model.label, pipeline.model.component, pieces, texts)
    if not pipeline.dialect.reports_offsets:
        model_step = replace(
            model_step, after=tuple(_tokens_from_ids(pipeline, e) for e in model_step.after)
        )
    steps.append(model_step)
    return model_step.after


def post_process(
    pipeline: Pipeline, parts: tuple[Encoding, ...], add_special_tokens: bool, steps: list[Step]
) -> Encoding:
    first_count, is_pair = len(parts[0]), len(parts) > 1

    def token_step(label: Label, work: Callable[[], Iterable[Encoding]]) -> tuple[Encoding, ...]:
        with _errors_from(label):
            after = tuple(work())
        steps.append(TokenStep(label, parts, after, first_count))
        return after

    for truncation in pipeline.truncation:
        processors = pipeline.post_processors if add_special_tokens else ()
        specials = sum(each.component.special_count(is_pair) for each in processors)
        truncate = partial(truncation.component.truncate, parts, specials)
        parts = token_step(truncation.label, truncate)
    parts = _with_sequence_ids(parts, pipeline.has_post_processor)
    for processor in pipeline.post_processors:
        process = partial(processor.component.process, parts, add_special_tokens)
        parts = token_step(processor.label, process)
    with _errors_from(steps[-1].label if steps else pipeline.model.label):
        parts = (concatenated(parts),)
    for padding in pipeline.padding:
        parts = token_step(padding.label, partial(map, padding.component.pad, parts))
    return parts[0]


def decode(pipeline: Pipeline, tokens: Pieces, steps: list[Step]) -> str:
    growth = GrowthCheck(pipeline.decoders)
    for index, decoder in enumerate(pipeline.decoders):
        growth.before(index, tokens)
        tokens = _text_step(steps, decoder, tokens, lambda it, p: it.decode(p))
    return tokens.text


def _normalize(normalizer: Normalizer, pieces: Pieces) -> Pieces:
    return normalizer.normalize(pieces).without_empty()


def _tokens_from_ids(pipeline: Pipeline, encoding: Encoding) -> Encoding:
    """Looks tokens up by ID and uses spans as offsets, since layout 2.0 yields only IDs."""
    tokens = list(map(pipeline.spelling, encoding.ids))
    return replace(encoding, tokens=tokens, offsets=list(encoding.spans))


def _text_step(
    steps: list[Step], placed: Labeled[C], before: Pieces, work: Callable[[C, Pieces], Pieces]
) -> Pieces:
    with _errors_from(placed.label), time_budget(len(before.text)):
        after = work(placed.component, before)
    steps.append(TextStep(placed.label, before, after))
    return after


def _with_sequence_ids(texts: Sequence[Encoding], has_post_processor: bool) -> tuple[Encoding, ...]:
    """Assigns sequence IDs. With no post-processor, the library skips the overflow."""
    if has_post_processor:
        return tuple(
            map_with_overflow(partial(as_sequence, sequence=n), t) for n, t in enumerate(texts)
        )
    return tuple(texts if len(texts) == 1 else map(as_sequence, texts, (0, 1)))


@contextmanager
def _errors_from(label: Label) -> Iterator[None]:
    try:
        yield
    except TokenizerError as error:
        raise StepError(error.under(label.pointer), label=label) from None
    except StepError as failure:
        raise StepError(failure.error.under(label.pointer), failure.span, label) from None
