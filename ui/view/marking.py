"""Marks the cells in which two sides differ."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from os.path import commonprefix

from rapidfuzz.distance import Indel

from tokenloupe.engine.analysis.comparison.runs import Run
from tokenloupe.engine.text.alignment import Span
from tokenloupe.ui.view.cells import Cell, Group, cell, lane
from tokenloupe.ui.view.rows import Row, plain_row
from tokenloupe.ui.view.window import WINDOW_CHARACTERS, Window

MARK = "apart"
LEAD = 40  # characters shown before the first that differs


def _mark(each: Cell) -> None:
    each["mark"] = f"{each.get('mark', '')}.{MARK}"  # marks join as CSS classes do


def _cells(rows: Sequence[Row]) -> Iterator[Cell]:
    for row in rows:
        yield from (c for each in row["lanes"] for group in each["groups"] for c in group["cells"])


def mark_tokens_and_text(
    sides: Sequence[Sequence[Row]], spans: Sequence[Span], window: Window
) -> None:
    """What overlaps `spans`, and any inserted token that the other side has less or more often."""
    near = [(s, e) for s, e in spans if e >= window.start and s <= window.end]
    points = {start for start, end in near if start == end}
    inside = {
        at for s, e in near for at in range(max(s, window.start), min(e, window.end + 1))
    } | points
    ours, theirs = (
        Counter((c["span"], c["text"]) for c in _cells(rows) if c["span"][0] > window.total)
        for rows in sides
    )
    for rows in sides:
        in_tables = (line["token"] for row in rows for line in row.get("table", {}).get("rows", ()))
        for each in (*_cells(rows), *in_tables):
            start, end = each["span"]
            if start > window.total:
                key = each["span"], each["text"]
                differs = ours[key] != theirs[key]
            elif start == end:
                differs = start in points
            else:
                differs = not inside.isdisjoint(range(start, min(end, window.end + 1)))
            if differs:
                _mark(each)


def mark_decoded(sides: Sequence[list[Row]], runs: Sequence[Run]) -> bool:
    """Sets each result against the other side's, not the input. Returns whether they differ."""
    results = [rows[-1] for rows in sides if rows and rows[-1]["stage"] == "Result"]
    for row in results:
        row["lanes"], row["summary"] = [row["lanes"][-1] | {"name": ""}], "The decoded text."
        for each in _cells([row]):
            each.pop("mark", None)
            each.pop("note", None)
    if len(results) < len(sides):
        return True
    if runs[0].trace.decoded != runs[1].trace.decoded:
        _mark_unmatched(results)
        return True
    kept = [run.decoded_with_specials or "" for run in runs]
    if kept[0] == kept[1]:
        return False
    start = max(len(commonprefix(kept)) - LEAD, 0)
    extra = [_with_specials(text, start) for text in kept]
    _mark_unmatched(extra)
    for rows, row in zip(sides, extra, strict=True):
        rows.append(row)
    return True


def _with_specials(text: str, start: int) -> Row:
    end = start + WINDOW_CHARACTERS
    shown = "…" * bool(start) + text[start:end] + "…" * (end < len(text))
    nowhere = -2, -1  # these characters are not traced back to the input
    cells = [cell(character, nowhere, mark="unlinked") for character in shown]
    lanes = [lane("text", [Group(cells=cells)] if cells else [])]
    return plain_row("Result", "With special tokens kept", "", lanes)


def _mark_unmatched(rows: Sequence[Row]) -> None:
    ours, theirs = (list(_cells([row])) for row in rows)
    for change in Indel.opcodes(*([each["text"] for each in side] for side in (ours, theirs))):
        if change.tag != "equal":
            for each in ours[change.src_start : change.src_end]:
                _mark(each)
            for each in theirs[change.dest_start : change.dest_end]:
                _mark(each)
