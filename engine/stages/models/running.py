"""Runs a model over all the pre-tokens, and gathers its tokens into one encoding per text."""

from __future__ import annotations

from array import array
from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate

from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.stages.models.model import Model
from tokenloupe.engine.text.alignment import Span
from tokenloupe.engine.text.pieces import PLAIN, Pieces
from tokenloupe.engine.trace.encoding import Encoding, check_size
from tokenloupe.engine.trace.run import StepError
from tokenloupe.engine.trace.steps import Label, ModelStep
from tokenloupe.engine.trace.tokens import StrayBytes, Token, Tokenization


def run_model(label: Label, model: Model, pieces: Pieces, texts: Sequence[str]) -> ModelStep:
    results = _tokenize_all(model, pieces)
    first_tokens = array("i", accumulate((len(result.tokens) for result in results), initial=0))
    check_size(first_tokens[-1], "The model would make")
    second = bisect_left(range(len(pieces)), 1, key=pieces.sequence)
    indexes = range(second), range(second, len(pieces))
    encodings = tuple(
        _gather(pieces, results, indexes[sequence], first_tokens, text, sequence)
        for sequence, text in enumerate(texts)
    )
    reasons = model.why_unknown(), model.why_dropped()
    return ModelStep(label, pieces, results, first_tokens, encodings, *reasons)


def _tokenize_all(model: Model, pieces: Pieces) -> list[Tokenization]:
    results: list[Tokenization] = []
    known: dict[str, Tokenization] = {}  # per run, so that nothing of a text outlives it
    for text, added_id in zip(pieces, pieces.added_ids, strict=True):
        if added_id != PLAIN:
            results.append(Tokenization([Token(added_id, text, 0, len(text), "added")]))
            continue
        if text not in known:
            try:
                known[text] = model.tokenize(text)
            except TokenizerError as error:
                raise StepError(error, pieces.span(len(results))) from None
        results.append(known[text])
    return results


def _gather(
    pieces: Pieces,
    results: Sequence[Tokenization],
    indexes: range,
    first_tokens: Sequence[int],
    text: str,
    sequence: int,
) -> Encoding:
    offset, span = pieces.alignment.offset, pieces.alignment.span
    tokens: list[Token] = []
    offsets: list[Span] = []
    spans: list[Span] = []
    word_ids: list[int | None] = []
    strays: list[int] = []
    for word, index in enumerate(indexes):
        base, result = pieces.starts[index], results[index]
        tokens += result.tokens
        for number, (_, _, start, end, _) in enumerate(result.tokens):
            spans.append(span(base + start, base + end) if start < end else pieces.span(index))
            word_ids.append(word)
            reported = result.reported[number] if result.reported else (start, end)
            if isinstance(reported, StrayBytes):
                strays.append(len(offsets))
                offsets.append(reported)
            else:
                offsets.append(offset(base + reported[0], base + reported[1]))
    if strays:
        byte_owners = array("i", (at for at, each in enumerate(text) for _ in each.encode()))
        for index in strays:
            offsets[index] = _as_characters(offsets[index], byte_owners)
    if shift := sequence * pieces.second_text_at:
        spans = [(start - shift, end - shift) for start, end in spans]
    return Encoding(
        ids=[token.id for token in tokens],
        tokens=[token.text for token in tokens],
        offsets=offsets,
        spans=spans,
        type_ids=[sequence] * len(tokens),
        word_ids=word_ids,
        attention_mask=[1] * len(tokens),
        special_tokens_mask=[0] * len(tokens),
        kinds=[token.kind for token in tokens],
        origins=list(range(first_tokens[indexes.start], first_tokens[indexes.stop])),
    )


def _as_characters(stray: Span, byte_owners: Sequence[int]) -> Span:
    """What the library makes of a byte range that has nothing to do with the input."""
    start, end = stray
    if start >= len(byte_owners):
        return start, end
    if end < len(byte_owners):
        return byte_owners[start], byte_owners[end]
    last = byte_owners[-1] if end == len(byte_owners) else byte_owners[start] + 1
    return byte_owners[start], last + 1
