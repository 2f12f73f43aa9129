"""Marks the cells in which two sides differ."""

from collections import Counter
from collections.abc import Iterator, Sequence

from rapidfuzz.distance import Indel

from tokenloupe.engine.comparison import Run
from tokenloupe.engine.text import Span
from tokenloupe.render.cells import Cell, Group, cell, first_difference, lane
from tokenloupe.render.pipeline.rows import Row, plain_row
from tokenloupe.render.pipeline.window import WINDOW_CHARACTERS, Window

CONTEXT_CHARACTERS = 40  # characters shown before the first that differs


def _mark(each: Cell) -> None:
    each["mark"] = f"{each.get('mark', '')}.marked"  # marks join as CSS classes do


def _cells(rows: Sequence[Row]) -> Iterator[Cell]:
    for row in rows:
        yield from (c for each in row["lanes"] for group in each["groups"] for c in group["cells"])


def mark_row(row: Row, other: Row, spans: Sequence[Span], window: Window) -> None:
    """Marks the cells that overlap `spans`, and inserted tokens whose count differs in `other`."""
    points = {start for start, end in spans if start == end}
    inside = points.union(
        *(range(max(start, window.start), min(end, window.end)) for start, end in spans)
    )
    ours, theirs = (Counter((c["span"], c["text"]) for c in _cells([r])) for r in (row, other))
    in_table = (line["token"] for line in row.get("table", {}).get("rows", ()))
    for each in (*_cells([row]), *in_table):
        start, end = each["span"]
        if start > window.total:
            key = each["span"], each["text"]
            differs = ours[key] != theirs[key]
        elif start == end:
            differs = start in points
        else:
            differs = not inside.isdisjoint(range(start, min(end, window.end)))
        if differs:
            _mark(each)


def copy_ids(source: Sequence[Row], rows: Sequence[Row]) -> None:
    ids = {(each["span"], each["text"]): each.get("below", "") for each in _cells(source)}
    for each in _cells(rows):
        each["below"] = ids.get((each["span"], each["text"]), "")


def mark_decoded(sides: Sequence[list[Row]], runs: Sequence[Run]) -> bool:
    """Marks the differences between the two decoded texts. Returns whether there are any."""
    results = [rows[-1] for rows in sides if rows and rows[-1]["kind"] == "result"]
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
    if (at := first_difference(*kept)) is None:
        return False
    start = max(at - CONTEXT_CHARACTERS, 0)
    extra = [_with_specials(text, start) for text in kept]
    _mark_unmatched(extra)
    for rows, row in zip(sides, extra, strict=True):
        rows.append(row)
    return True


def _with_specials(text: str, start: int) -> Row:
    end = start + WINDOW_CHARACTERS
    shown = ("…" if start else "") + text[start:end] + ("…" if end < len(text) else "")
    nowhere = -2, -1  # these characters are not traced back to the input
    cells = [cell(character, nowhere, mark="unlinked") for character in shown]
    lanes = [lane("text", [Group(cells=cells)] if cells else [])]
    return plain_row("result", "With special tokens kept", "", lanes)


def _mark_unmatched(rows: Sequence[Row]) -> None:
    ours, theirs = (list(_cells([row])) for row in rows)
    for change in Indel.opcodes(*([each["text"] for each in side] for side in (ours, theirs))):
        if change.tag != "equal":
            removed = ours[change.src_start : change.src_end]
            for each in removed + theirs[change.dest_start : change.dest_end]:
                _mark(each)
