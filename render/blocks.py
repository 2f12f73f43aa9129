"""Builds the blocks that browser/blocks.js draws: headlines, tables and differences."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal

from tokenloupe.engine.comparison import Comparison, Difference, QuickVerdict, Verdict
from tokenloupe.engine.text import printable
from tokenloupe.render.pipeline.rows import STAGE_TITLES

Block = dict[str, Any]
Tone = Literal["same", "slight", "different", "fails"]

MAX_LISTED = 200
MAX_VALUE_LENGTH = 2000

TONES: dict[Verdict, Tone] = {
    "identical": "same",
    "offsets": "slight",
    "decoded": "slight",
    "special_tokens": "slight",
    "ids": "different",
    "cuts": "different",
    "both_fail": "fails",
    "one_fails": "fails",
}


def headline(tone: Tone, sentence: str, aside: str = "") -> Block:
    return {"kind": "headline", "tone": tone, "text": sentence, "aside": aside}


def remark(text: str) -> Block:
    return {"kind": "remark", "text": text}


def table(headings: Sequence[str], rows: Sequence[Sequence[object]], **more: object) -> Block:
    """Builds a table of strings and cells. A heading that starts with `>` is right-aligned."""
    return {"kind": "table", "headings": list(headings), "rows": rows, **more}


def differences(
    title: str, items: Sequence[Difference], *, style: str = "plain", shown: int = 12
) -> Block:
    """Builds a list of differences. Those after the first `shown` are collapsed."""
    return {
        "kind": "differences",
        "title": title,
        "style": style,
        "items": [_item(each) for each in items[:MAX_LISTED]],
        "shown": shown,
        "total": len(items),
    }


def _item(each: Difference) -> dict[str, Any]:
    sides = ((each.pointer_a, each.value_a), (each.pointer_b, each.value_b))
    return {
        "summary": each.summary,
        "pointer": shortened(each.pointer),
        "sides": [None if at is None else [shortened(at), shortened(v or "")] for at, v in sides],
        # Expanded when the summary gives neither value.
        "is_open": each.needs_values and len(each.value_a or "") < 400,
    }


def shortened(text: str, limit: int = MAX_VALUE_LENGTH) -> str:
    return printable(text[:limit]) + ("…" if len(text) > limit else "")


def page_of(row: int, size: int, total: int) -> dict[str, int]:
    """Returns the pager's data for the page that holds `row`."""
    return {"first": max(0, min(row, total - 1)) // size * size, "size": size, "total": total}


def verdict_block(result: QuickVerdict) -> Block:
    first = result.first_difference
    aside = f"First difference: {STAGE_TITLES[first.stage]}" if first else ""
    return headline(TONES[result.verdict], result.summary, aside)


def cause_blocks(comparison: Comparison) -> Iterator[Block]:
    if causes := comparison.explaining:
        title = "Cause" if len(causes) == 1 else f"{len(causes):,} causes"
        yield differences(title, causes, style="cause", shown=4)
    if not comparison.minimal:
        yield remark("Some of these may not be causes. Use a shorter text to narrow them down.")
    if no_effect := comparison.bystanders:
        yield differences("No effect here", no_effect, style="no-effect", shown=2)
    elif not causes and comparison.verdict == "identical":
        yield remark("The two pipelines are also equivalent.")
