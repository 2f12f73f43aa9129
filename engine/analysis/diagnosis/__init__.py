"""Says what is wrong with a tokenizer, shows it, and offers the fix."""

from tokenloupe.engine.analysis.diagnosis.finding import CODES, Finding
from tokenloupe.engine.analysis.diagnosis.report import (
    diagnose,
    diagnosis,
    file_findings,
    merged,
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
    "merged",
    "step_of",
    "text_findings",
    "trace_findings",
]
