"""A row is one step on the page."""

from __future__ import annotations

from collections import Counter
from typing import Any, NotRequired, TypedDict

from tokenloupe.engine.trace import Label, Stage, StepError
from tokenloupe.render.cells import Lane

STAGE_TITLES: dict[Stage, str] = {
    "added_tokens": "Added tokens",
    "normalizer": "Normalize",
    "piece_normalizer": "Normalize pieces",
    "pre_tokenizer": "Pre-tokenize",
    "model": "Model",
    "truncation": "Truncate",
    "post_processor": "Post-process",
    "padding": "Pad",
    "decoder": "Decode",
}
_IDS = {"Input": "input", "IDs": "ids", "Decode": "lookup", "Result": "result"}


class Row(TypedDict):
    stage: str
    name: str
    summary: str
    effect: str  # what it changed, over the whole text
    changed: bool
    lanes: list[Lane]
    id: NotRequired[str]  # by which a share link names it
    pointer: NotRequired[str]
    config: NotRequired[str]
    examples: NotRequired[list[tuple[str, str]]]
    work: NotRequired[dict[str, Any] | None]
    table: NotRequired[dict[str, Any]]
    findings: NotRequired[list[tuple[str, str]]]  # the severity and the message
    error: NotRequired[str]


def step_row(label: Label, lanes: list[Lane], effects: list[str]) -> Row:
    return Row(
        stage=STAGE_TITLES[label.stage],
        name="" if label.stage == "added_tokens" else label.type,
        summary=label.summary,
        effect=", ".join(effects) or "No change",
        changed=bool(effects),
        lanes=lanes,
        pointer=label.pointer,
        config=label.config,
    )


def plain_row(stage: str, name: str, summary: str, lanes: list[Lane], effect: str = "") -> Row:
    """A row that stands for no component."""
    return Row(stage=stage, name=name, summary=summary, effect=effect, changed=True, lanes=lanes)


def with_ids(rows: list[Row]) -> list[Row]:
    """A component's row goes by its pointer, and a second row for it by that and `#2`."""
    seen: Counter[str] = Counter()
    for row in rows:
        name = row.get("pointer") or _IDS[row["stage"]]
        seen[name] += 1
        row["id"] = name if seen[name] == 1 else f"{name}#{seen[name]}"
    return rows


def failure_row(failure: StepError, lanes: list[Lane]) -> Row:
    if failure.label:
        row = step_row(failure.label, lanes, ["Failed"])
    else:
        row = plain_row("Decode", "", "", lanes, "Failed")
    return row | {"error": str(failure.error)}
