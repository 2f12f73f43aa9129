"""Applies every fix for an error or a warning."""

from __future__ import annotations

from collections.abc import Collection

from tokenloupe.engine.diagnosis.finding import Finding
from tokenloupe.engine.diagnosis.report import diagnosis
from tokenloupe.engine.folder.model_folder import Candidate
from tokenloupe.engine.jobs import Job


def apply_fixes(
    candidate: Candidate, text: str, tokenizer_config: bytes | None, ignored: Collection[str]
) -> Job[tuple[Candidate, list[Finding], list[Finding]]]:
    """The result, the findings whose fixes went into it, and those that it still has.

    One fix at a time, for each can move what the next one points at, or bring more to light.
    """
    applied: list[Finding] = []
    while True:
        findings = yield from diagnosis(candidate, text, tokenizer_config)
        findings = [each for each in findings if each.code not in ignored]
        tried = {(each.code, each.pointer) for each in applied}  # two fixes may undo each other
        due = (f for f in findings if f.severity != "note" and (f.code, f.pointer) not in tried)
        finding = next((each for each in due if each.patch is not None), None)
        if finding is None:
            return candidate, applied, findings
        # The first patch of any kind leaves a wrapper behind, so that fix is made with it.
        applied += [each for each in findings if each.patch == [] and each is not finding]
        applied.append(finding)
        candidate = candidate.patched(finding.patch or [])
