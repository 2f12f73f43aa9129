"""Attaches each finding to the row of its step on the Pipeline page."""

from collections.abc import Sequence

from tokenloupe.engine import Finding, Trace
from tokenloupe.engine.diagnosis import step_of
from tokenloupe.render.pipeline.notices import all_notices
from tokenloupe.render.pipeline.rows import Row
from tokenloupe.render.pipeline.view import View

# Findings that repeat a notice, if that notice is on the same step.
_ANNOUNCED = {"characters-dropped", "text-removed", "characters-unknown", "truncation-saved"}


def with_findings(view: View, trace: Trace, findings: Sequence[Finding]) -> View:
    rows: list[Row] = [row.copy() for row in view["rows"]]
    noticed = {notice.pointer for notice in all_notices(trace)}
    for finding in findings:
        row = rows[row_of(finding.pointer, trace, rows)]
        is_announced = finding.code in _ANNOUNCED and row.get("pointer") in noticed
        if not is_announced and finding.code != "encoding-fails":
            row.setdefault("findings", []).append((finding.severity, finding.message))
    return view | {"rows": rows}


def row_of(pointer: str, trace: Trace, rows: Sequence[Row]) -> int:
    """Returns the index of the row for a pointer, or of the last row if no step matches."""
    if step := step_of(pointer, trace):
        for at, row in enumerate(rows):
            if (row["kind"], row.get("pointer")) == (step.stage, step.pointer):
                return at
    return len(rows) - 1
