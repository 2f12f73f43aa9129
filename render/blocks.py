"""The findings of a comparison, as the blocks that ui/browser/blocks.js draws."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, Literal

from tokenloupe.engine.comparison import Comparison, Difference, QuickVerdict, Verdict
from tokenloupe.engine.text import printable
from tokenloupe.render.pipeline.rows import STAGE_TITLES

Block = dict[str, Any]
Tone = Literal["same", "slight", "different", "fails"]

MAX_LISTED = 200
LONGEST_VALUE = 2000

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
    """A heading that starts with `>` stands over numbers. A value is a string, or a `Cell`."""
    return {"kind": "table", "headings": list(headings), "rows": rows, **more}


def differences(
    title: str, items: Sequence[Difference], *, style: str = "plain", shown: int = 12
) -> Block:
    """Past the first `shown`, they are folded away."""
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
        "pointer": _short(each.pointer),
        "sides": [None if at is None else [_short(at), _short(value or "")] for at, value in sides],
        # The sentence then gives neither value.
        "is_open": each.needs_values and len(each.value_a or "") < 400,
    }


def _short(text: str) -> str:
    return printable(text[:LONGEST_VALUE]) + "…" * (len(text) > LONGEST_VALUE)


def verdict_block(glance: QuickVerdict) -> Block:
    first = glance.first_parting
    aside = f"They first part at {STAGE_TITLES[first.stage]}." if first else ""
    return headline(TONES[glance.verdict], glance.summary, aside)


def cause_blocks(comparison: Comparison) -> Iterator[Block]:
    if causes := comparison.explaining:
        title = "Cause" if len(causes) == 1 else f"{len(causes):,} causes"
        yield differences(title, causes, style="cause", shown=4)
    if not comparison.minimal:
        yield remark("Not all of these may be needed. A shorter text allows more trials.")
    if idle := comparison.bystanders:
        yield differences("Plays no part", idle, style="idle", shown=2)
    elif not causes and comparison.verdict == "identical":
        yield remark("The two files also mean the same.")
