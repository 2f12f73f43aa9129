"""Builds the Diagnose page's report from its findings."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from hashlib import sha256
from typing import Any

from tokenloupe.engine import Finding, ModelFolder
from tokenloupe.engine.diagnosis import SEVERITIES
from tokenloupe.engine.folder import TOKENIZER_NAME
from tokenloupe.engine.wording import count
from tokenloupe.render.blocks import shortened
from tokenloupe.render.diagnose.before_after import BeforeAfter, text_lane
from tokenloupe.render.diagnose.file_excerpts import excerpt, value_at
from tokenloupe.render.pipeline.result import figure
from tokenloupe.render.pipeline.view import View

MAX_MEMBERS = 100
MAX_FINDINGS = 100
MAX_POINTER_LENGTH = 120


def key_of(finding: Finding) -> str:
    """Returns a stable key for a finding, independent of its position in the list."""
    place = finding.file, finding.pointer, finding.count
    identity = finding.code, place, finding.message, finding.example
    return sha256(ascii(identity).encode()).hexdigest()[:16]


def report_view(
    folder: ModelFolder,
    findings: Sequence[Finding],
    previews: Mapping[str, BeforeAfter],
    *,
    is_complete: bool,
) -> View:
    numbers = Counter(finding.severity for finding in findings)
    figures = [figure(numbers[each], each, mark=each) for each in SEVERITIES]
    shown = findings[:MAX_FINDINGS]
    return {
        "verdict": _verdict(folder, numbers) if is_complete else "",
        "figures": figures if is_complete and findings else [],
        "findings": [_card(folder, each, previews.get(key_of(each))) for each in shown],
        "left_out": len(findings) - len(shown),
    }


def _verdict(folder: ModelFolder, numbers: Counter[Any]) -> str:
    if folder.loaded is None:
        return "This file does not load."
    faults = [count(numbers[each], each) for each in ("error", "warning") if numbers[each]]
    if any(note.is_refused for note in folder.notes):
        return "Tokenloupe opens this file, but the library does not."
    return f"Loads, with {' and '.join(faults)}" if faults else "No problems found"


def _card(folder: ModelFolder, finding: Finding, preview: BeforeAfter | None) -> dict[str, Any]:
    members = finding.pointers[:MAX_MEMBERS] if finding.count > 1 else ()
    short = partial(shortened, limit=MAX_POINTER_LENGTH)
    fix = {"words": finding.fix or "", "changes_ids": finding.changes_ids, "preview": preview}
    is_in_tokenizer = finding.file == TOKENIZER_NAME
    document = folder.document
    if not is_in_tokenizer:
        is_json = finding.file.endswith(".json") and finding.file not in folder.unreadable
        document = folder.json(finding.file) if is_json else None
    return {
        "file": "" if is_in_tokenizer else finding.file,
        "key": key_of(finding),
        "code": finding.code,
        "severity": finding.severity,
        "group": "yours"
        if finding.is_relevant and finding.severity != "error"
        else finding.severity,
        "message": finding.message,
        "pointer": short(finding.pointer),
        "excerpt": excerpt(document, finding.pointer),
        "count": finding.count,
        "members": [(short(each), value_at(document, each)) for each in members],
        "example": text_lane(finding.example) if finding.example else None,
        "can_show": folder.loaded is not None and finding.example is not None,
        "can_edit": is_in_tokenizer and bool(finding.pointer) and isinstance(folder.document, dict),
        "fix": None if finding.patch is None else fix,
    }
