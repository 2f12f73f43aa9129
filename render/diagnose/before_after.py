"""Compares the output of two versions of a file, around their first difference."""

from collections.abc import Sequence
from typing import NamedTuple, TypedDict

from tokenloupe.engine import ModelFolder, TokenizerError, Trace
from tokenloupe.engine.wording import count
from tokenloupe.render.cells import Cell, Group, Lane, cell, character_cell, first_difference, lane
from tokenloupe.render.pipeline.token_rows import TokenDrawer
from tokenloupe.render.pipeline.window import Window

MAX_TEXT_LENGTH = 20_000
MAX_TOKENS, TOKENS_BEFORE = 20, 4
MAX_CHARACTERS, CHARACTERS_BEFORE = 90, 20


class VersionView(TypedDict):
    name: str
    tokens: Lane | None
    decoded: Lane | None  # only if the decoded texts differ
    caption: str
    fails: bool


class BeforeAfter(TypedDict):
    sides: list[VersionView]
    is_same: bool


class _Outcome(NamedTuple):
    trace: Trace | None
    failure: str

    def column(self, name: str) -> Sequence[object]:
        return getattr(self.trace.encoding, name) if self.trace and self.trace.encoding else ()

    @property
    def decoded(self) -> str:
        return (self.trace and self.trace.decoded) or ""


def before_after(text: str, versions: dict[str, ModelFolder]) -> BeforeAfter:
    """Runs the text through one or two versions of a file, keyed by display name."""
    outcomes = [_outcome(each, text[:MAX_TEXT_LENGTH]) for each in versions.values()]
    first, last = outcomes[0], outcomes[-1]
    differences = {
        name: at
        for name in ("ids", "tokens", "offsets", "type_ids")
        if (at := first_difference(first.column(name), last.column(name))) is not None
    }
    shown = next((name for name in differences if name != "tokens"), "ids")
    at = differences.get(shown, differences.get("tokens", 0))
    decoded_at = first_difference(first.decoded, last.decoded)
    sides = []
    for name, each in zip(versions, outcomes, strict=True):
        side = VersionView(name=name, tokens=None, decoded=None, caption=each.failure, fails=True)
        if each.trace and each.trace.encoding is not None:
            side["tokens"] = _tokens(each.trace, at, shown)
            if decoded_at is not None and not (first.failure or last.failure):
                side["decoded"] = text_lane(each.decoded, decoded_at)
        if not each.failure:
            unit = {"offsets": ", with offsets", "type_ids": ", with type IDs"}.get(shown, "")
            side |= {"caption": count(len(each.column("ids")), "token") + unit, "fails": False}
        sides.append(side)
    is_same = not differences and decoded_at is None and first.failure == last.failure
    return BeforeAfter(sides=sides, is_same=is_same)


def text_lane(text: str, around: int = 0) -> Lane:
    shown = _range_around(len(text), around, MAX_CHARACTERS, CHARACTERS_BEFORE)
    cells = [character_cell(text[at], text[at - 1 : at], (at, at + 1)) for at in shown]
    cells = _with_gaps(cells, shown, len(text))
    return lane("text", [Group(cells=cells)] if cells else [])


def _outcome(folder: ModelFolder, text: str) -> _Outcome:
    if folder.loaded is None:
        return _Outcome(None, f"The file does not load. {folder.problems[0]}")
    try:
        trace = folder.loaded.trace(text)
    except TokenizerError as error:
        return _Outcome(None, error.problems[0].message)
    if failure := trace.failure or (trace.decoding and trace.decoding.failure):
        what = "Encoding" if trace.encoding is None else "Decoding"
        return _Outcome(trace, f"{what} fails. {failure.error.problems[0].message}")
    return _Outcome(trace, "")


def _tokens(trace: Trace, around: int, below: str) -> Lane | None:
    if trace.encoding is None or trace.model_step is None:
        return None
    encoding, length = trace.encoding, len(trace.text)
    drawer = TokenDrawer(trace, trace.model_step, Window(0, length, length))
    shown = _range_around(len(encoding), around, MAX_TOKENS, TOKENS_BEFORE)
    cells = [drawer.cell(encoding, at) for at in shown]
    for at, each in zip(shown, cells, strict=True):
        each["below"] = str(getattr(encoding, below)[at])
    return lane("tokens", (Group(cells=[each]) for each in _with_gaps(cells, shown, len(encoding))))


def _range_around(length: int, around: int, limit: int, before: int) -> range:
    start = 0 if around < limit - before else around - before
    return range(min(start, length), min(start + limit, length))


def _with_gaps(cells: list[Cell], shown: range, length: int) -> list[Cell]:
    def gap(number: int, caption: str) -> list[Cell]:
        return [cell("", mark="gap") | {"text": caption}] if number else []

    rest = length - shown.stop
    return [*gap(shown.start, f"{shown.start:,} … "), *cells, *gap(rest, f" … {rest:,} more")]
