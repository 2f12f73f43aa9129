"""Describes the pieces after a stage by input position, so that two sides can be compared."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

from tokenloupe.engine.text.alignment import Span
from tokenloupe.engine.text.pieces import PLAIN, Pieces
from tokenloupe.engine.vocabulary.token_text import TokenSpelling


class FactKey(NamedTuple):
    kind: Literal["text", "inserted", "split", "added", "added_id", "offset"]
    position: int

    @property
    def span(self) -> Span:
        return self.position, self.position + (self.kind in ("text", "added", "added_id"))


Facts = dict[FactKey, object]


def piece_facts(
    pieces: Pieces, source: str, spelling: TokenSpelling | None, *, offsets: bool
) -> Facts:
    """Maps each input position to what it became. With no `spelling`, text is left as stored."""
    result: Facts = {}
    covered = 0  # the end of the input that the pieces so far account for
    for index, (start, end, added_id) in enumerate(pieces.bounds()):
        if added_id != PLAIN:
            span = pieces.span(index)
            result |= {FactKey("added", at): span for at in range(*span)}
            result |= {FactKey("added_id", at): added_id for at in range(*span)}
            covered = span[1]
            continue
        texts: dict[FactKey, str] = {}
        spans = pieces.alignment.spans(start, end)
        for at, (first, stop) in enumerate(spans, start):
            if first == stop > covered and source[first - 1 : first].isspace():
                first -= 1  # inserted in place of a removed space
            place = FactKey("text" if first < stop else "inserted", first)
            texts[place] = texts.get(place, "") + pieces.text[at]
            if offsets:
                result[FactKey("offset", first)] = pieces.alignment.offset(at, at + 1)
            covered = max(covered, stop)
        for place, text in _one_piece(texts, spelling):
            result[place] = f"{result.get(place, '')}{text}"
    return result


def _one_piece(
    texts: dict[FactKey, str], spelling: TokenSpelling | None
) -> Iterator[tuple[FactKey, str]]:
    items = [(p, spelling.text(t, word_spaces=True) if spelling else t) for p, t in texts.items()]
    opens = True
    for (place, text), (_, following) in pairwise([*items, (FactKey("split", 0), "")]):
        # One side may drop the space before a word while the other keeps it in the word.
        is_space = place.kind == "text" and text == " "
        if spelling and is_space and place.position and following.strip():
            opens = True
            continue
        if opens and place.position:
            yield FactKey("split", place.position), ""
        opens = False
        yield place, text


def differing_facts(a: Facts, b: Facts) -> set[FactKey]:
    return {key for key, _ in a.items() ^ b.items()}
