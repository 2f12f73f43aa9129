"""Applies every fix for an error or a warning."""

from __future__ import annotations

from collections.abc import Collection

from tokenloupe.engine.diagnosis.finding import Finding
from tokenloupe.engine.diagnosis.report import all_findings
from tokenloupe.engine.folder import ModelFolder
from tokenloupe.engine.jobs import Job


def apply_fixes(
    folder: ModelFolder, text: str, ignored: Collection[str]
) -> Job[tuple[ModelFolder, list[Finding], list[Finding]]]:
    """Applies fixes. Returns the new folder, the findings fixed, and the findings that remain."""
    applied: list[Finding] = []
    while True:  # one at a time: a fix can move the next one's pointer, or reveal more faults
        findings = yield from all_findings(folder, text)
        findings = [each for each in findings if each.code not in ignored]
        tried = {(each.code, each.pointer) for each in applied}  # two fixes may undo each other
        untried = (f for f in findings if f.severity != "note" and (f.code, f.pointer) not in tried)
        finding = next((each for each in untried if each.patch is not None), None)
        if finding is None:
            return folder, applied, findings
        # Any patch rewrites the file, which also applies the fixes whose patch is empty.
        applied += [each for each in findings if each.patch == [] and each is not finding]
        applied.append(finding)
        folder = folder.patched(finding.patch or [])
