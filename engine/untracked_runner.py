"""Runs the components up to the model on `UntrackedPieces`, for counting and for long texts."""

from collections.abc import Sequence
from itertools import accumulate, chain, repeat
from operator import add, mul

from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.schema.pipeline import Pipeline
from tokenloupe.engine.text.bulk_lists import column_at, plus, true_indexes
from tokenloupe.engine.text.patterns import time_budget
from tokenloupe.engine.text.untracked.gathering import gather, gather_offsets
from tokenloupe.engine.text.untracked.pieces import UntrackedPieces
from tokenloupe.engine.trace.encoding import Encoding
from tokenloupe.engine.trace.tokens import StrayBytes, Token, Tokenization


def normalize(pipeline: Pipeline, texts: Sequence[str]) -> UntrackedPieces:
    pieces = UntrackedPieces(texts)
    for added_tokens in pipeline.raw_added_tokens:
        added_tokens.component.cut_out(pieces)
    with time_budget(sum(map(len, texts))):
        for normalizer in pipeline.normalizers:
            normalizer.component.normalize(pieces)
    return pieces


def pre_tokenize(pipeline: Pipeline, pieces: UntrackedPieces) -> None:
    for added_tokens in pipeline.normalized_added_tokens:
        added_tokens.component.cut_out(pieces)
    with time_budget(sum(map(len, pieces.texts))):
        for normalizer in pipeline.piece_normalizers:
            normalizer.component.normalize(pieces)
        for pre_tokenizer in pipeline.pre_tokenizers:
            pre_tokenizer.component.pre_tokenize(pieces)


def split_words(pipeline: Pipeline, pieces: UntrackedPieces) -> None:
    """Splits the pre-tokens where no token can cross, since words repeat and sentences do not."""
    if pattern := pipeline.model.component.word_pattern(pieces.texts):
        pieces.keep_matches(pattern)


def run_to_model(pipeline: Pipeline, text: str) -> Encoding | None:
    """Returns the model's tokens, with offsets in place of spans. None if it needs `Pieces`."""
    try:
        pieces = normalize(pipeline, [text])
        pre_tokenize(pipeline, pieces)
        depth = len(pieces.history)
        split_words(pipeline, pieces)
        if any(pieces.irregular.values()):
            return None
        tokenize = pipeline.model.component.tokenize
        results = [tokenize(word) if word else Tokenization(()) for word in pieces.texts]
        by_pre_token = gather(pieces.history[depth:], column_at(results, 0), _added)
        [tokens] = gather(pieces.history[:depth], by_pre_token, _added)
    except TokenizerError:
        return None
    if any(column_at(results, 2)) or not (offsets := _offsets(pieces, results)):
        return None
    counts = [[len(each)] if each else [] for each in by_pre_token]
    [sizes] = gather(pieces.history[:depth], counts, lambda *_: [1])
    return Encoding(
        ids=column_at(tokens, 0),
        tokens=column_at(tokens, 1),
        offsets=offsets,
        spans=offsets,
        type_ids=[0] * len(tokens),
        word_ids=list(chain.from_iterable(map(mul, zip(range(len(sizes))), sizes))),
        attention_mask=[1] * len(tokens),
        special_tokens_mask=[0] * len(tokens),
        kinds=column_at(tokens, 4),
        origins=list(range(len(tokens))),
    )


def _added(token_id: int, text: str) -> list[Token]:
    return [Token(token_id, text, 0, len(text), "added")]


def _offsets(pieces: UntrackedPieces, results: Sequence[Tokenization]) -> list[tuple[int, int]]:
    groups = column_at(results, 0)
    counts = list(map(len, groups))
    tokens = list(chain.from_iterable(groups))
    starts, ends = column_at(tokens, 2), column_at(tokens, 3)
    first_tokens = list(accumulate(counts, initial=0))
    for word in true_indexes(column_at(results, 3)):
        reported = results[word].reported or ()
        if StrayBytes in map(type, reported):
            return []
        places = slice(first_tokens[word], first_tokens[word + 1])
        starts[places], ends[places] = zip(*reported, strict=True)
    places_of_words = zip(accumulate(map(len, pieces.texts), initial=0))
    bases = list(chain.from_iterable(map(mul, places_of_words, counts)))
    firsts, lasts = plus(starts, bases), plus(map(add, ends, repeat(-1)), bases)
    first_offsets, last_offsets = gather_offsets(pieces.history, counts, firsts, lasts)
    return list(zip(first_offsets, plus(last_offsets, 1), strict=True))
