"""The row record: one step of the pipeline, as the page draws it."""

from collections import Counter
from typing import Any, Literal, NotRequired, TypedDict

from tokenloupe.engine.trace import Label, Stage, StepError
from tokenloupe.render.cells import Lane

RowKind = Stage | Literal["input", "ids", "result"]

STAGE_TITLES: dict[RowKind, str] = {
    "input": "Input",
    "added_tokens": "Added tokens",
    "normalizer": "Normalize",
    "piece_normalizer": "Normalize pieces",
    "pre_tokenizer": "Pre-tokenize",
    "model": "Model",
    "truncation": "Truncate",
    "post_processor": "Post-process",
    "padding": "Pad",
    "ids": "IDs",
    "decoder": "Decode",
    "result": "Result",
}


class Row(TypedDict):
    kind: RowKind
    title: str  # for display only
    name: str
    summary: str
    effect: str  # what it changed, over the whole text
    changed: bool
    lanes: list[Lane]
    id: NotRequired[str]  # stored in share links
    pointer: NotRequired[str]
    config: NotRequired[str]
    examples: NotRequired[list[tuple[str, str]]]
    work: NotRequired[dict[str, Any] | None]
    table: NotRequired[dict[str, Any]]
    findings: NotRequired[list[tuple[str, str]]]  # the severity and the message
    error: NotRequired[str]


def plain_row(kind: RowKind, name: str, summary: str, lanes: list[Lane], effect: str = "") -> Row:
    """Builds a row that belongs to no component."""
    title = STAGE_TITLES[kind]
    return Row(
        kind=kind, title=title, name=name, summary=summary, effect=effect, changed=True, lanes=lanes
    )


def step_row(label: Label, lanes: list[Lane], effects: list[str]) -> Row:
    name = "" if label.stage == "added_tokens" else label.type
    row = plain_row(label.stage, name, label.summary, lanes, ", ".join(effects) or "No change")
    return row | {"changed": bool(effects), "pointer": label.pointer, "config": label.config}


def with_ids(rows: list[Row]) -> list[Row]:
    """Sets each row's ID: its pointer if it has one, with `#2` appended for a repeat."""
    seen: Counter[str] = Counter()
    for row in rows:
        name = row.get("pointer") or ("lookup" if row["kind"] == "decoder" else row["kind"])
        seen[name] += 1
        row["id"] = name if seen[name] == 1 else f"{name}#{seen[name]}"
    return rows


def failure_row(failure: StepError, lanes: list[Lane]) -> Row:
    if failure.label:
        row = step_row(failure.label, lanes, ["Failed"])
    else:
        row = plain_row("decoder", "", "", lanes, "Failed")
    return row | {"error": str(failure.error)}
