"""Finds where a trace cuts up what should be one unit, and the step that made each cut."""

import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import islice, pairwise
from typing import NamedTuple

from tokenloupe.engine.diagnosis.context import Context
from tokenloupe.engine.diagnosis.text_steps import Culprit, find_culprit
from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.text.byte_alphabet import LETTER_OF, to_byte_alphabet
from tokenloupe.engine.text.pieces import PLAIN, Pieces
from tokenloupe.engine.trace.traces import Trace

MAX_CUTS = 20  # per trace; each is followed through every step
MAX_WORD_LENGTH = 24
CONTINUATION_BYTES = {LETTER_OF[byte] for byte in range(0x80, 0xC0)}


class Cut(NamedTuple):
    culprit: Culprit
    unit: str  # as it was typed
    text: str  # the whole input


def cut_characters(context: Context, trace: Trace) -> Iterator[Cut]:
    """Finds characters whose bytes end up in different pre-tokens."""
    if not context.pipeline.byte_level or trace.text.isascii():
        return
    pieces = trace.pre_tokens
    inside = (at for at, _, piece in _plain_pairs(pieces) if piece[:1] in CONTINUATION_BYTES)
    starts = (pieces.span(at)[0] for at in inside)
    for position, culprit in _blamed(context, trace, starts, _is_in_one_piece):
        yield Cut(culprit, trace.text[position], trace.text)


def cut_marks(context: Context, trace: Trace) -> Iterator[Cut]:
    """Finds combining marks that start a pre-token, apart from their letter."""
    text, pieces = trace.text, trace.pre_tokens
    if text.isascii() or not any(map(is_mark, set(text))):
        return
    starts = (pieces.span(at)[0] for at, _, _ in _plain_pairs(pieces))
    marks = (at for at in starts if is_mark(text[at : at + 1]) and text[at - 1 : at].isalpha())
    for position, culprit in _blamed(context, trace, marks, _follows_in_piece):
        yield Cut(culprit, text[position - 1 : position + 1], text)


def cut_spaces(context: Context, trace: Trace, marker: str) -> Iterator[Cut]:
    """Finds spaces that are lost or left behind, where the model would join them to the word."""
    text, pieces = trace.text, trace.pre_tokens
    would_join = cache(partial(_would_join, context, marker))

    def positions() -> Iterator[int]:
        for at, previous, piece in _plain_pairs(pieces):
            if piece[:1] == marker and previous[-1:] != marker:
                continue
            start, word = pieces.span(at)[0], piece.removeprefix(marker)[:MAX_WORD_LENGTH]
            follows_space = text[start - 1 : start] == " " and text[start : start + 1].strip()
            if text[start - 2 : start] == "  ":  # patterns often keep a run of spaces together
                continue
            if follows_space and pieces.span(at - 1)[1] <= start and would_join(word, text[start]):
                yield start

    for position, culprit in _blamed(
        context, trace, positions(), partial(has_space_before, marker)
    ):
        yield Cut(culprit, text[position : position + MAX_WORD_LENGTH].split()[0], text)


def is_mark(character: str) -> bool:
    return bool(character) and unicodedata.category(character).startswith("M")


def has_space_before(marker: str, position: int, pieces: Pieces) -> bool:
    """Returns whether an input character directly follows a space or marker in its piece."""
    index = _piece_at(pieces, position)
    if index == len(pieces):
        return False
    spans = pieces.alignment.spans(pieces.starts[index], pieces.ends[index])
    at = next((at for at, (start, end) in enumerate(spans) if start <= position < end), 0)
    return at > 0 and pieces[index][at - 1] in (" ", marker)


def _would_join(context: Context, marker: str, word: str, typed: str) -> bool:
    """Returns whether the model would put the marker and a word's first character in one token."""
    size = len(to_byte_alphabet(typed)) if context.pipeline.byte_level else 1
    try:
        tokens = context.model.tokenize(marker + word).tokens
    except TokenizerError:
        return False
    return bool(tokens) and tokens[0].kind == "vocabulary" and tokens[0].end > size


def _blamed(
    context: Context,
    trace: Trace,
    positions: Iterator[int],
    is_whole: Callable[[int, Pieces], bool],
) -> Iterator[tuple[int, Culprit]]:
    for position in islice(positions, MAX_CUTS):
        if culprit := find_culprit(context, trace, partial(is_whole, position)):
            yield position, culprit


def _plain_pairs(pieces: Pieces) -> Iterator[tuple[int, str, str]]:
    """Yields the index, predecessor and text of each piece, where neither is an added token."""
    for at, (previous, piece) in enumerate(pairwise(pieces), 1):
        if pieces.added_ids[at - 1] == pieces.added_ids[at] == PLAIN:
            yield at, previous, piece


def _piece_at(pieces: Pieces, position: int) -> int:
    """Returns the index of the first piece that ends after an input position."""
    return bisect_right(range(len(pieces)), position, key=lambda at: pieces.span(at)[1])


def _is_in_one_piece(position: int, pieces: Pieces) -> bool:
    following = _piece_at(pieces, position) + 1
    return following >= len(pieces) or pieces.span(following)[0] > position


def _follows_in_piece(position: int, pieces: Pieces) -> bool:
    index = _piece_at(pieces, position)
    return index < len(pieces) and pieces.span(index)[0] < position
