"""The units that the browser draws. A lane holds groups, and a group holds cells."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Literal, NotRequired, TypedDict

from tokenloupe.engine.text import Span, is_script_mark, readable_text, visible_parts

LONGEST_LABEL = 80
MAX_CELLS = 2000  # in one lane

# A label is a string in which this character encloses each stand-in, such as the · for a space.
# It cannot occur otherwise, since as a control character it would get a stand-in itself.
STAND_IN = "\x01"


class Cell(TypedDict):
    """A character or a token. Cells whose spans overlap light up together."""

    text: str
    span: Span
    stored: NotRequired[str]  # the byte-level spelling, where it is not `text`
    mark: NotRequired[str]  # the name of a style in trace.css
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
    if len(text) > LONGEST_LABEL:
        return _label(text[: LONGEST_LABEL - 1]) + f"{STAND_IN}…{STAND_IN}"
    return _label(text)


@lru_cache(4096)  # each keystroke draws the same characters and tokens again
def _label(text: str) -> str:
    parts = (f"{STAND_IN}{p}{STAND_IN}" if stands_in else p for p, stands_in in visible_parts(text))
    return "".join(parts) or f"{STAND_IN}⟨empty⟩{STAND_IN}"


def cell(text: str, span: Span, *, stored: str = "", mark: str = "", note: str = "") -> Cell:
    result: Cell = {"text": label(text), "span": span}
    if stored and stored != text:
        result["stored"] = label(stored)
    if mark:
        result["mark"] = mark
    if note:
        result["note"] = note
    return result


def token_cell(token: str, span: Span, byte_level: bool, *, mark: str = "", note: str = "") -> Cell:
    text = readable_text(token) if byte_level else token
    return cell(text, span, stored=token, mark=mark, note=note)


def character_cell(
    character: str, previous: str, span: Span, *, mark: str = "", note: str = ""
) -> Cell:
    text, is_mark = _character(character)
    # A mark stays on its letter, or the word could not be read.
    stays = is_mark and previous and not previous.isspace() and mark in ("", "changed")
    result: Cell = {"text": character if stays else text, "span": span}
    if mark:
        result["mark"] = mark
    if note:
        result["note"] = note
    return result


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
    """`second_text_at` is None unless there is a pair."""
    if second_text_at is None:
        return [lane(style, groups)]
    sides: tuple[list[Group], list[Group]] = [], []
    for group in groups:
        sides[group["cells"][0]["span"][0] >= second_text_at].append(group)
    lanes = [lane(style, side, name) for name, side in zip("AB", sides, strict=True) if side]
    return lanes or [lane(style, [])]
