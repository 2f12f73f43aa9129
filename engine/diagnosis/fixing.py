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
    """The result, the findings whose fixes went into it, and those that it still has.

    One fix at a time, for each can move what the next one points at, or bring more to light.
    """
    applied: list[Finding] = []
    while True:
        findings = yield from all_findings(folder, text)
        findings = [each for each in findings if each.code not in ignored]
        tried = {(each.code, each.pointer) for each in applied}  # two fixes may undo each other
        due = (f for f in findings if f.severity != "note" and (f.code, f.pointer) not in tried)
        finding = next((each for each in due if each.patch is not None), None)
        if finding is None:
            return folder, applied, findings
        # The first patch of any kind leaves a wrapper behind, so that fix is made with it.
        applied += [each for each in findings if each.patch == [] and each is not finding]
        applied.append(finding)
        folder = folder.patched(finding.patch or [])
