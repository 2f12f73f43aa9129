"""Findings on the Pipeline page, each in the row of its step."""

from __future__ import annotations

from collections.abc import Sequence

from tokenloupe.engine import Finding, Trace
from tokenloupe.engine.diagnosis import step_of
from tokenloupe.render.pipeline.rows import STAGE_TITLES, Row
from tokenloupe.render.pipeline.view import View

# What a notice at the top says already, if it is on the same step.
_ANNOUNCED = {"characters-dropped", "text-removed", "characters-unknown", "truncation-saved"}


def with_findings(view: View, trace: Trace, findings: Sequence[Finding]) -> View:
    rows: list[Row] = [row.copy() for row in view["rows"]]
    noticed = {notice["pointer"] for notice in view["notices"]}
    for finding in findings:
        row = rows[row_of(finding.pointer, trace, rows)]
        is_announced = finding.code in _ANNOUNCED and row.get("pointer") in noticed
        if not is_announced and finding.code != "encoding-fails":
            row.setdefault("findings", []).append((finding.severity, finding.message))
    return view | {"rows": rows}


def row_of(pointer: str, trace: Trace, rows: Sequence[Row]) -> int:
    """The last row, which is the result or the failure, if no step that ran holds the pointer."""
    if step := step_of(pointer, trace):
        wanted = STAGE_TITLES[step.stage], step.pointer, step.summary
        for at, row in enumerate(rows):
            if (row["stage"], row.get("pointer"), row["summary"]) == wanted:
                return at
    return len(rows) - 1
