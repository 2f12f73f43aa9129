"""The units that the browser draws. A lane holds groups, and a group holds cells."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import takewhile
from operator import eq
from typing import Literal, NotRequired, TypedDict

from tokenloupe.engine.text import Span, is_script_mark, readable_text, visible_parts

MAX_LABEL_LENGTH = 80
MAX_CELLS = 2000  # in one lane

# In a label, this character encloses each visible substitute, such as the · for a space.
# It cannot occur otherwise: as a control character, it would be substituted itself.
STAND_IN = "\x01"


class Cell(TypedDict):
    """A character or a token. Cells whose spans overlap are highlighted together."""

    text: str
    span: Span
    stored: NotRequired[str]  # the byte-level spelling, if it differs from `text`
    mark: NotRequired[str]  # a class in browser/styles/lanes.css
    note: NotRequired[str]  # shown on hover
    below: NotRequired[str]


class Group(TypedDict):
    cells: list[Cell]
    boxed: NotRequired[bool]
    mark: NotRequired[str]
    span: NotRequired[Span]
    note: NotRequired[str]
    piece: NotRequired[int]  # the pre-token that a click opens


class Lane(TypedDict):
    style: Literal["text", "tokens"]
    groups: list[Group]
    name: str
    cut_short: bool


def label(text: str) -> str:
    if len(text) > MAX_LABEL_LENGTH:
        return _label(text[: MAX_LABEL_LENGTH - 1]) + f"{STAND_IN}…{STAND_IN}"
    return _label(text)


@lru_cache(4096)  # each keystroke draws the same characters and tokens again
def _label(text: str) -> str:
    parts = (f"{STAND_IN}{p}{STAND_IN}" if stands_in else p for p, stands_in in visible_parts(text))
    return "".join(parts) or f"{STAND_IN}⟨empty⟩{STAND_IN}"


def cell(text: str, span: Span = (0, 0), *, mark: str = "", note: str = "") -> Cell:
    return _cell(label(text), span, mark, note)


def _cell(text: str, span: Span, mark: str, note: str) -> Cell:
    result: Cell = {"text": text, "span": span}
    if mark:
        result["mark"] = mark
    if note:
        result["note"] = note
    return result


def token_cell(token: str, span: Span, byte_level: bool, *, mark: str = "", note: str = "") -> Cell:
    text = readable_text(token) if byte_level else token
    result = cell(text, span, mark=mark, note=note)
    return result if text == token else result | {"stored": label(token)}


def character_cell(
    character: str, previous: str, span: Span, *, mark: str = "", note: str = ""
) -> Cell:
    text, is_mark = _character(character)
    # A combining mark stays on its letter, to keep the word readable.
    stays = is_mark and previous and not previous.isspace() and mark in ("", "changed")
    return _cell(character if stays else text, span, mark, note)


@lru_cache(4096)
def _character(character: str) -> tuple[str, bool]:
    return label(character), is_script_mark(character)


def lane(style: Literal["text", "tokens"], groups: Iterable[Group], name: str = "") -> Lane:
    kept: list[Group] = []
    room = MAX_CELLS
    for group in groups:
        if len(group["cells"]) > room:
            kept.append(group | {"cells": group["cells"][:room]})
            return Lane(style=style, groups=kept, name=name, cut_short=True)
        kept.append(group)
        room -= len(group["cells"])
    return Lane(style=style, groups=kept, name=name, cut_short=False)


def lane_per_text(
    style: Literal["text", "tokens"], groups: Sequence[Group], second_text_at: int | None
) -> list[Lane]:
    """Splits the groups into one lane per text. `second_text_at` is None without a pair."""
    if second_text_at is None:
        return [lane(style, groups)]
    sides: tuple[list[Group], list[Group]] = [], []
    for group in groups:
        sides[group["cells"][0]["span"][0] >= second_text_at].append(group)
    lanes = [lane(style, side, name) for name, side in zip("AB", sides, strict=True) if side]
    return lanes or [lane(style, [])]


def first_difference(a: Sequence[object], b: Sequence[object]) -> int | None:
    return None if a == b else len(list(takewhile(bool, map(eq, a, b))))
