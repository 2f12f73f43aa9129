"""Runs checks, and omits the findings that another one explains."""

import pickle
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

from tokenloupe.engine.diagnosis import result_cache
from tokenloupe.engine.diagnosis.context import Context
from tokenloupe.engine.diagnosis.finding import Finding
from tokenloupe.engine.diagnosis.registry import CODES, Check, Findings
from tokenloupe.engine.diagnosis.rules.other_formats import blames_importer
from tokenloupe.engine.folder import ModelFolder
from tokenloupe.engine.jobs import Job, Progress
from tokenloupe.engine.trace.traces import Trace

Results = dict[Check, list[Finding]]


class CheckRunner:
    """Runs checks on one folder and text, each check at most once."""

    def __init__(self, folder: ModelFolder, text: str = "") -> None:
        self.folder = folder
        self.text = text
        self._results: Results = {}

    @cached_property
    def context(self) -> Context:
        return Context(self.folder)

    @cached_property
    def trace(self) -> Trace:
        return self.folder.tokenizer.trace(self.text)

    def run(self, checks: Sequence[Check], task: str) -> Job[Results]:
        for number, check in enumerate(checks):
            if check in self._results:
                continue
            yield Progress(task, number, len(checks))
            findings = []
            for item in self._start(check):
                if isinstance(item, Progress):
                    yield item
                elif not blames_importer(self.folder, item):
                    findings.append(item)
            self._results[check] = findings
        return {check: self._results[check] for check in checks}

    def _start(self, check: Check) -> Findings:
        if check.scope == "folder":
            return check.run(self.folder)
        if self.folder.loaded is None:
            return iter(())
        if check.scope == "tokenizer":
            return self._cached(check) if check.is_cached else check.run(self.context)
        return check.run(self.context, self.trace) if self.text else iter(())

    def _cached(self, check: Check) -> Findings:
        key = check, self.context.digest
        if (data := result_cache.get(key)) is not None:
            yield from pickle.loads(data)  # a copy, as a caller may change a finding's patch
            return
        findings = []
        for item in check.run(self.context):
            if isinstance(item, Finding):
                findings.append(item)
            yield item
        result_cache.put(key, data := pickle.dumps(findings), len(data))


def reportable(results: Results) -> list[Finding]:
    """Returns the findings of a file's checks, without the symptoms whose cause was found."""
    causes = [each for check in results if not check.is_symptom for each in results[check]]
    reported = {each.code for each in causes}
    symptoms = (each for check in results if check.is_symptom for each in results[check])
    return unexplained([*causes, *(each for each in symptoms if each.code not in reported)], causes)


def with_hidden_errors(findings: Iterable[Finding], results: Results) -> list[Finding]:
    """Makes a finding an error if an error was omitted because of it."""
    errors = (each for found in results.values() for each in found if each.severity == "error")
    causes = {cause.name for each in errors for cause in CODES[each.code].explained_by}
    return [replace(each, severity="error") if each.code in causes else each for each in findings]


def unexplained(findings: Iterable[Finding], causes: Sequence[Finding]) -> list[Finding]:
    reported = {each.code for each in causes}

    def is_explained(finding: Finding) -> bool:
        code = CODES[finding.code]
        faults = ((c.file, c.pointer) for c in causes if c.severity != "note" and c is not finding)
        is_repeated = code.per_pointer and (finding.file, finding.pointer) in faults
        return is_repeated or any(cause.name in reported for cause in code.explained_by)

    return [each for each in findings if not is_explained(each)]
