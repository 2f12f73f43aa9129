"""Runs the registered checks, and applies their fixes."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from itertools import chain

from tokenloupe.engine import gc_pause
from tokenloupe.engine.diagnosis.check_runner import CheckRunner, reportable, with_hidden_errors
from tokenloupe.engine.diagnosis.context import Context
from tokenloupe.engine.diagnosis.finding import SEVERITIES, Finding, is_within
from tokenloupe.engine.diagnosis.fix_verification import verify_fixes, with_fix
from tokenloupe.engine.diagnosis.merging import merge_findings
from tokenloupe.engine.diagnosis.registry import CHECKS, Check, Scope, import_rules
from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.folder import ModelFolder
from tokenloupe.engine.jobs import Job, finish
from tokenloupe.engine.tokenizer import Tokenizer, check_texts
from tokenloupe.engine.trace.steps import Step
from tokenloupe.engine.trace.traces import Trace

MAX_CHARACTERS = 20_000  # of the user's text; following each one through every step is slow

import_rules()


@gc_pause.paused()
def diagnose(
    source: ModelFolder | Tokenizer | bytes,
    text: str = "",
    *,
    tokenizer_config: bytes | None = None,
    edited: Collection[str] = (),
) -> list[Finding]:
    """Returns the findings: errors, then those that touch the text or the `edited` pointers.

    A file that does not load gets findings too.
    """
    is_source = isinstance(source, ModelFolder | Tokenizer | bytes)
    if not is_source or not isinstance(tokenizer_config, bytes | None):
        raise TokenizerError(
            "Expected a Tokenizer or a file's bytes. For a path, use ModelFolder.open first."
        )
    check_texts(text, None)
    return finish(all_findings(_as_folder(source).with_config(tokenizer_config), text, edited))


def all_findings(
    folder: ModelFolder, text: str, edited: Collection[str] = ()
) -> Job[list[Finding]]:
    of_file = yield from file_findings(folder)
    of_text = yield from _text_findings(folder, text)
    return merge_findings(of_file, of_text, text[:MAX_CHARACTERS], edited)


def apply_fixes(
    folder: ModelFolder, text: str, ignored: Collection[str]
) -> Job[tuple[ModelFolder, list[Finding], list[Finding]]]:
    """Applies fixes. Returns the new folder, the findings fixed, and the findings that remain."""
    applied: list[Finding] = []
    while True:  # one at a time: a fix can move the next one's pointer, or reveal more faults
        findings = yield from all_findings(folder, text)
        findings = [each for each in findings if each.code not in ignored]
        tried = {_key(each) for each in applied}  # two fixes may undo each other
        untried = (f for f in findings if f.severity != "note" and _key(f) not in tried)
        finding = next((each for each in untried if each.patch is not None), None)
        if finding is None:
            return folder, applied, findings
        # Any patch rewrites the file, which also applies the fixes whose patch is empty.
        applied += [each for each in findings if each.patch == [] and each is not finding]
        applied.append(finding)
        folder = with_fix(folder, finding)


def _key(finding: Finding) -> tuple[str, str, str]:
    return finding.code, finding.file, finding.pointer


def file_findings(folder: ModelFolder) -> Job[list[Finding]]:
    runner = CheckRunner(folder)
    results = yield from runner.run(_checks("folder", "tokenizer"), "Checking the config")
    findings = yield from verify_fixes(runner, results, reportable(results))
    return _by_severity(with_hidden_errors(findings, results))


def early_findings(folder: ModelFolder) -> Job[list[Finding]]:
    """Returns what can be found without waiting for transformers to start. It offers no fixes."""
    runner = CheckRunner(replace(folder, may_ask_transformers=False))
    results = yield from runner.run(_checks("folder", "tokenizer"), "Checking the config")
    findings = with_hidden_errors(reportable(results), results)
    return _by_severity(each.without_fix() for each in findings)


def text_findings(source: ModelFolder | Tokenizer, text: str) -> list[Finding]:
    """Checks a text. Given the folder, it also tries each fix against the other files."""
    return finish(_text_findings(_as_folder(source), text))


def _text_findings(folder: ModelFolder, text: str) -> Job[list[Finding]]:
    runner = CheckRunner(folder, text[:MAX_CHARACTERS])
    results = yield from runner.run(_checks("trace", "text"), "Checking your text")
    findings = _by_severity(chain.from_iterable(results.values()))
    return (yield from verify_fixes(runner, results, findings))


def trace_findings(tokenizer: Tokenizer, trace: Trace) -> list[Finding]:
    """Checks a trace, and offers no fixes, as trying them is too slow for every keystroke.

    Of a pair or a long text, only the start of the first text is checked.
    """
    if trace.error is None and (trace.pair is not None or len(trace.text) > MAX_CHARACTERS):
        skip = bool(trace.decoding and trace.decoding.skip_special_tokens)
        start = trace.text[:MAX_CHARACTERS]
        trace = tokenizer.trace(start, None, trace.add_special_tokens, skip_special_tokens=skip)
    context = Context(ModelFolder.open(tokenizer))
    items = (item for each in _checks("trace") for item in each.run(context, trace))
    return _by_severity(item.without_fix() for item in items if isinstance(item, Finding))


def _checks(*scopes: Scope) -> list[Check]:
    return [each for each in CHECKS if each.scope in scopes]


def _as_folder(source: ModelFolder | Tokenizer | bytes) -> ModelFolder:
    return source if isinstance(source, ModelFolder) else ModelFolder.open(source)


def _by_severity(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda each: SEVERITIES.index(each.severity))


def step_of(pointer: str, trace: Trace) -> Step | None:
    """Returns the step that contains a pointer, or else the first step under the pointer."""
    inside = [s for s in trace.steps if is_within(pointer, s.pointer)]
    if inside:
        return max(inside, key=lambda step: len(step.pointer))
    return next((s for s in trace.steps if pointer and s.pointer.startswith(f"{pointer}/")), None)
