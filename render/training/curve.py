"""Builds the line chart that browser/curve.js draws. Unlike a Vega chart, it can go on a slide."""

from collections.abc import Mapping, Sequence
from math import ceil, floor, log10

from tokenloupe.render.blocks import Block

MAX_POINTS = 200  # of one line
MAX_TICKS = 5

Point = tuple[float, float]


def curve(
    x_title: str, y_title: str, lines: Mapping[str, Sequence[Point]], now: Point | None = None
) -> Block:
    """Builds a chart of named lines. `now` is marked with a dot."""
    xs, ys = zip(*(point for line in lines.values() for point in line), strict=True)
    return {
        "kind": "curve",
        "x": {"title": x_title, "ticks": _ticks(min(xs), max(xs))},
        "y": {"title": y_title, "ticks": _ticks(min(0, *ys) if max(ys) > 0 else min(ys), max(ys))},
        "lines": [
            (name, [*line[: -1 : len(line) // MAX_POINTS + 1], line[-1]])
            for name, line in lines.items()
        ],
        "now": now,
    }


def _ticks(low: float, high: float) -> list[int]:
    """Returns evenly spaced round numbers that enclose the range."""
    least = max((high - low) / MAX_TICKS, 1)
    unit = 10 ** floor(log10(least))
    step = next(unit * each for each in (1, 2, 5, 10) if unit * each >= least)
    first = floor(low / step)
    return [step * at for at in range(first, max(ceil(high / step), first + 1) + 1)]
