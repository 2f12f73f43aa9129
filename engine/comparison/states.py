"""The text between two stages, as facts about places in the input that two sides can compare."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

from tokenloupe.engine.text import byte_alphabet
from tokenloupe.engine.text.alignment import Span
from tokenloupe.engine.text.pieces import PLAIN, Pieces


class Place(NamedTuple):
    kind: Literal["text", "inserted", "cut", "added", "offset"]
    position: int

    @property
    def span(self) -> Span:
        return self.position, self.position + (self.kind in ("text", "added"))


class Reading(NamedTuple):
    """How to see through a side's spelling."""

    in_bytes: bool
    marker: str


Facts = dict[Place, object]


def facts(pieces: Pieces, source: str, reading: Reading | None, *, offsets: bool) -> Facts:
    """With no `reading`, the text counts as it is spelled."""
    result: Facts = {}
    covered = 0  # the input up to here has gone into some character
    for index, (start, end, added_id) in enumerate(pieces.bounds()):
        if added_id != PLAIN:
            span = pieces.span(index)
            result |= {Place("added", at): (span, added_id) for at in range(*span)}
            covered = span[1]
            continue
        texts: dict[Place, str] = {}
        spans = pieces.alignment.spans(start, end)
        for at, (first, stop) in enumerate(spans, start):
            if first == stop > covered and source[first - 1 : first].isspace():
                first -= 1  # it was put in where a space had been taken out, and stands for that
            place = Place("text" if first < stop else "inserted", first)
            texts[place] = texts.get(place, "") + pieces.text[at]
            if offsets:
                result[Place("offset", first)] = pieces.alignment.offset(at, at + 1)
            covered = max(covered, stop)
        for place, text in _piece_facts(texts, reading):
            result[place] = f"{result.get(place, '')}{text}"
    return result


def _piece_facts(texts: dict[Place, str], reading: Reading | None) -> Iterator[tuple[Place, str]]:
    items = [(place, _read(text, reading) if reading else text) for place, text in texts.items()]
    opens = True
    for (place, text), (_, following) in pairwise([*items, (Place("cut", 0), "")]):
        # One side drops the space before a word, and another writes it into the word.
        if (
            reading
            and place.kind == "text"
            and place.position
            and text == " "
            and following.strip()
        ):
            opens = True
            continue
        if opens and place.position:
            yield Place("cut", place.position), ""
        opens = False
        yield place, text


def _read(text: str, reading: Reading) -> str:
    return (byte_alphabet.readable_text(text) if reading.in_bytes else text).replace(
        reading.marker, " "
    )


def differing(a: Facts, b: Facts) -> set[Place]:
    return {place for place, _ in a.items() ^ b.items()}
