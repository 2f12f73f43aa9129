"""Says what is wrong with a tokenizer, shows it, and offers the fix."""

from tokenloupe.engine.diagnosis.finding import CODES, SEVERITIES, Finding, Patch
from tokenloupe.engine.diagnosis.fixing import apply_fixes
from tokenloupe.engine.diagnosis.report import (
    all_findings,
    diagnose,
    file_findings,
    merge_findings,
    step_of,
    text_findings,
    trace_findings,
)

__all__ = [
    "CODES",
    "SEVERITIES",
    "Finding",
    "Patch",
    "all_findings",
    "apply_fixes",
    "diagnose",
    "file_findings",
    "merge_findings",
    "step_of",
    "text_findings",
    "trace_findings",
]
