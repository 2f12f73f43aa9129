"""Says what is wrong with a tokenizer, shows it, and offers the fix."""

from tokenloupe.engine.diagnosis.finding import CODES, Finding
from tokenloupe.engine.diagnosis.report import (
    diagnose,
    diagnosis,
    file_findings,
    merge_findings,
    step_of,
    text_findings,
    trace_findings,
)

__all__ = [
    "CODES",
    "Finding",
    "diagnose",
    "diagnosis",
    "file_findings",
    "merge_findings",
    "step_of",
    "text_findings",
    "trace_findings",
]
