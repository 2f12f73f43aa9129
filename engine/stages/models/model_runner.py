"""Runs a model over all the pre-tokens, and gathers its tokens into one encoding per text."""

from array import array
from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate, repeat
from operator import eq

from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.limits import check_model_size
from tokenloupe.engine.stages.models.bpe import BPE
from tokenloupe.engine.stages.models.model import Model
from tokenloupe.engine.stages.models.unigram import Unigram
from tokenloupe.engine.text.alignment import Span
from tokenloupe.engine.text.bulk_lists import column_at, flattened, pick, plus, put, true_indexes
from tokenloupe.engine.text.pieces import PLAIN, Pieces
from tokenloupe.engine.trace.encoding import Encoding
from tokenloupe.engine.trace.steps import Label, ModelStep
from tokenloupe.engine.trace.tokens import StrayBytes, Token, Tokenization
from tokenloupe.engine.trace.traces import StepError
from tokenloupe.engine.trace.word_results import Words

LONG_PRE_TOKEN = 32  # characters on average; shorter ones are words already


def run_model(label: Label, model: Model, pieces: Pieces, texts: Sequence[str]) -> ModelStep:
    words = _tokenize_all(model, pieces)
    first_tokens = array("i", pick(words.first_tokens, words.firsts))
    second = bisect_left(range(len(pieces)), 1, key=pieces.sequence)
    indexes = range(second), range(second, len(pieces))
    encodings = tuple(_gather(words, indexes[n], text, n) for n, text in enumerate(texts))
    reasons = model.why_unknown(), model.why_dropped()
    return ModelStep(label, pieces, words, first_tokens, encodings, *reasons)


def _tokenize_all(model: Model, pieces: Pieces) -> Words:
    """Tokenizes each distinct word once. The cache lasts one run, so no text is retained."""
    is_long = len(pieces.text) > LONG_PRE_TOKEN * len(pieces)
    if is_long and (pattern := model.word_pattern([pieces.text])):
        words = _tokenize_words(model, pieces, pieces.keep_matches(pattern))
        if not words.dropped:  # a dropped character shifts all the offsets after it
            return words
    return _tokenize_words(model, pieces, pieces)


def _tokenize_words(model: Model, pieces: Pieces, words: Pieces) -> Words:
    check_model_size(len(words), "The model would be given", "words")
    firsts: Sequence[int] = range(len(pieces) + 1)
    if words is not pieces:
        firsts = [*map(bisect_left, repeat(words.starts), pieces.starts), len(words)]
    texts = list(words)

    made = 0

    def tokenize(text: str) -> Tokenization:
        nonlocal made
        if isinstance(model, BPE | Unigram):  # these keep records for each symbol
            symbols = len(text.encode()) if model.has_byte_fallback else len(text)
            check_model_size(symbols, "The model would be given a word of", "symbols")
        try:
            result = model.tokenize(text)
        except TokenizerError as error:
            word = next(
                at for at in true_indexes(map(text.__eq__, texts)) if words.added_ids[at] == PLAIN
            )
            raise StepError(error, pieces.span(bisect_left(firsts, word + 1) - 1)) from None
        check_model_size(made := made + len(result.tokens), "The model would make", "tokens")
        return result

    def added(index: int) -> Tokenization:
        text = texts[index]
        return Tokenization([Token(words.added_ids[index], text, 0, len(text), "added")])

    results = words.once_each(texts, tokenize, added)
    first_tokens = array("q", list(accumulate(map(len, column_at(results, 0)), initial=0)))
    check_model_size(first_tokens[-1], "The model would make", "tokens")
    return Words(words, results, firsts, first_tokens)


def _gather(words: Words, pre_tokens: range, text: str, sequence: int) -> Encoding:
    pieces, first, stop = words.pieces, *pick(words.firsts, (pre_tokens.start, pre_tokens.stop))
    results = words.results[first:stop]
    tokens, owners = flattened(column_at(results, 0))
    bases = pick(pieces.starts[first:stop], owners)
    starts, ends = plus(column_at(tokens, 2), bases), plus(column_at(tokens, 3), bases)

    alignment = pieces.alignment
    if any(map(eq, starts, ends)):  # an empty piece, in layout 2.0, which has no offsets of its own
        ranges = zip(starts, ends, plus(owners, first), strict=True)
        spans = [alignment.span(a, b) if a < b else pieces.span(at) for a, b, at in ranges]
        offsets = list(spans)
    else:
        offsets, spans = alignment.offsets_and_spans(starts, ends)
    drifting = true_indexes(column_at(results, 3))
    for word in drifting:
        at = words.first_tokens[first + word] - words.first_tokens[first]
        reported = results[word].reported or ()
        base = pieces.starts[first + word]
        offsets[at : at + len(reported)] = [
            each if isinstance(each, StrayBytes) else alignment.offset(*plus(each, base))
            for each in reported
        ]
    if drifting and StrayBytes in set(map(type, offsets)):
        byte_owners = array("i", (at for at, each in enumerate(text) for _ in each.encode()))
        strays = true_indexes(map(isinstance, offsets, repeat(StrayBytes)))
        put(offsets, strays, (_as_characters(each, byte_owners) for each in pick(offsets, strays)))
    if shift := sequence * pieces.second_text_at:
        spans = [(start - shift, end - shift) for start, end in spans]

    word_ids: Sequence[int | None] = owners
    if len(pre_tokens) < stop - first:
        edges = words.firsts[pre_tokens.start : pre_tokens.stop + 1]
        word_ids = pick(flattened(list(map(range, edges, edges[1:])))[1], owners)
    return Encoding(
        ids=column_at(tokens, 0),
        tokens=column_at(tokens, 1),
        offsets=offsets,
        spans=spans,
        type_ids=[sequence] * len(tokens),
        word_ids=list(word_ids),
        attention_mask=[1] * len(tokens),
        special_tokens_mask=[0] * len(tokens),
        kinds=column_at(tokens, 4),
        origins=list(range(words.first_tokens[first], words.first_tokens[stop])),
    )


def _as_characters(stray: Span, byte_owners: Sequence[int]) -> Span:
    """Converts a byte range that does not match the input to characters, as the library does."""
    start, end = stray
    if start >= len(byte_owners):
        return start, end
    if end < len(byte_owners):
        return byte_owners[start], byte_owners[end]
    last = byte_owners[-1] if end == len(byte_owners) else byte_owners[start] + 1
    return byte_owners[start], last + 1
