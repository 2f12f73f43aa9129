"""The text between two stages, as facts about places in the input that two sides can compare."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal, NamedTuple

from tokenloupe.engine.text import byte_alphabet
from tokenloupe.engine.text.alignment import Span
from tokenloupe.engine.text.pieces import PLAIN, Pieces


class Place(NamedTuple):
    kind: Literal["text", "inserted", "cut", "added"]
    position: int

    @property
    def span(self) -> Span:
        return self.position, self.position + (self.kind in ("text", "added"))


class Reading(NamedTuple):
    """How to see through a side's spelling."""

    in_bytes: bool
    marker: str


Facts = dict[Place, object]


def facts(pieces: Pieces, source: str, reading: Reading | None) -> Facts:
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
        for character, (first, stop) in zip(pieces.text[start:end], spans, strict=True):
            if first == stop > covered and source[first - 1 : first].isspace():
                first -= 1  # it was put in where a space had been taken out, and stands for that
            place = Place("text" if first < stop else "inserted", first)
            texts[place] = texts.get(place, "") + character
            covered = max(covered, stop)
        for place, text in _piece_facts(texts, reading):
            result[place] = f"{result.get(place, '')}{text}"
    return result


def _piece_facts(texts: dict[Place, str], reading: Reading | None) -> Iterator[tuple[Place, str]]:
    if reading:
        texts = {place: _read(text, reading) for place, text in texts.items()}
        first = next(iter(texts), None)
        # One vocabulary drops the space between two words, and another writes it into the second.
        if first and first.kind == "text" and first.position and texts[first] == " ":
            rest = dict(list(texts.items())[1:])
            texts = rest if "".join(rest.values()).strip() else texts
    if start := next((place.position for place in texts), 0):
        yield Place("cut", start), "|"
    yield from texts.items()


def _read(text: str, reading: Reading) -> str:
    return (byte_alphabet.readable(text) if reading.in_bytes else text).replace(reading.marker, " ")


def differing(a: Facts, b: Facts) -> set[Place]:
    return {place for place, _ in a.items() ^ b.items()}
