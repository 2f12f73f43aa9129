"""Finds faults in a tokenizer, each with an example and, where possible, a fix."""

from tokenloupe.engine.diagnosis.finding import SEVERITIES, Finding, Patch
from tokenloupe.engine.diagnosis.merging import merge_findings
from tokenloupe.engine.diagnosis.registry import CODES
from tokenloupe.engine.diagnosis.rules.chat import (
    chat_findings,
    failure_finding,
    template_findings,
)
from tokenloupe.engine.diagnosis.run_checks import (
    all_findings,
    apply_fixes,
    diagnose,
    early_findings,
    file_findings,
    step_of,
    text_findings,
    trace_findings,
)
from tokenloupe.engine.diagnosis.transformers_probe import discarded_edits, is_for_transformers

__all__ = [
    "CODES",
    "SEVERITIES",
    "Finding",
    "Patch",
    "all_findings",
    "apply_fixes",
    "chat_findings",
    "diagnose",
    "discarded_edits",
    "early_findings",
    "failure_finding",
    "file_findings",
    "is_for_transformers",
    "merge_findings",
    "step_of",
    "template_findings",
    "text_findings",
    "trace_findings",
]
