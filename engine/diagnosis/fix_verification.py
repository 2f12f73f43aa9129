"""Tries each fix before it is offered, and withholds one that fails or does harm."""

from collections.abc import Sequence

from tokenloupe.engine.diagnosis.check_runner import CheckRunner, Results, reportable
from tokenloupe.engine.diagnosis.finding import Finding, Patch, is_within, put
from tokenloupe.engine.diagnosis.registry import CHECKS, Check
from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.folder import TOKENIZER_NAME, ModelFolder
from tokenloupe.engine.jobs import Job

TASK = "Trying a fix"
EMPTY_MODEL = {"type": "BPE", "vocab": {}, "merges": []}


def with_fix(folder: ModelFolder, finding: Finding) -> ModelFolder:
    """Returns the folder with a finding's patch applied."""
    return folder.patched(finding.patch or [], file=finding.file)


def verify_fixes(
    runner: CheckRunner, results: Results, findings: Sequence[Finding]
) -> Job[list[Finding]]:
    """Returns the findings, which are among `results`, without the fixes that do not work."""
    verified = []
    for finding in findings:
        if finding.patch is None:
            verified.append(finding)
            continue
        source = next(check for check in results if finding in results[check])
        works = yield from _fix_works(runner, source, finding)
        verified.append(finding if works else finding.without_fix())
    return verified


def _fix_works(before: CheckRunner, source: Check, finding: Finding) -> Job[bool]:
    """Returns whether a fix clears its finding, and adds no error or warning."""
    try:
        after = CheckRunner(with_fix(_trial_folder(before.folder, finding), finding), before.text)
    except TokenizerError:
        return False
    if before.folder.loaded and not after.folder.loaded:
        return False
    left = (yield from after.run([source], TASK))[source]
    if any(_is_same_fault(finding, each) for each in left):
        return False
    if _prevents_loading(before.folder, finding):  # any further fault was there, but hidden
        return True
    checks = [each for each in CHECKS if each is source or _is_affected(each, finding.patch or [])]
    results = yield from after.run(checks, TASK)
    faults = [each for each in reportable(results) if each.severity != "note"]
    if not faults:
        return True
    earlier = yield from before.run(checks, TASK)
    known = {(each.code, each.file) for findings in earlier.values() for each in findings}
    return all((each.code, each.file) in known for each in faults)


def _trial_folder(folder: ModelFolder, finding: Finding) -> ModelFolder:
    """Leaves out the model if a loading error is elsewhere, as each trial would read it anew."""
    has_model = isinstance(folder.document, dict) and "model" in folder.document
    is_elsewhere = finding.file == TOKENIZER_NAME and not is_within(finding.pointer, "/model")
    if folder.loaded is None and has_model and is_elsewhere:
        return folder.patched([put("/model", EMPTY_MODEL)])
    return folder


def _is_same_fault(old: Finding, new: Finding) -> bool:
    is_same_kind = (old.code, old.file) == (new.code, new.file)
    return is_same_kind and not set(old.pointers).isdisjoint(new.pointers)


def _prevents_loading(folder: ModelFolder, finding: Finding) -> bool:
    refused = {note.pointer for note in folder.notes if note.is_refused and note.pointer}
    return folder.loaded is None or finding.pointer in refused


def _is_affected(check: Check, patch: Patch) -> bool:
    paths = [each[key] for each in patch for key in ("path", "from") if key in each]
    return any(is_within(a, b) or is_within(b, a) for a in check.rerun_for for b in paths)
