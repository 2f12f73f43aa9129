"""Runs the registered checks, merges their findings, and applies their fixes."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from tokenloupe.engine.diagnosis.context import Context
from tokenloupe.engine.diagnosis.finding import SEVERITIES, Finding
from tokenloupe.engine.diagnosis.registry import CHECKS, CODES, Scope, import_rules
from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.folder import ModelFolder
from tokenloupe.engine.jobs import Job, Progress, finish
from tokenloupe.engine.tokenizer import Tokenizer, check_texts
from tokenloupe.engine.trace.steps import Step
from tokenloupe.engine.trace.traces import Trace

MAX_CHARACTERS = 20_000  # of the user's text; following each one through every step is slow

import_rules()


def diagnose(
    source: ModelFolder | Tokenizer | bytes,
    text: str = "",
    *,
    tokenizer_config: bytes | None = None,
) -> list[Finding]:
    """Returns the findings, errors first. A file that does not load gets findings too."""
    is_source = isinstance(source, ModelFolder | Tokenizer | bytes)
    if not is_source or not isinstance(tokenizer_config, bytes | None):
        raise TokenizerError(
            "Expected a Tokenizer or a file's bytes. For a path, use ModelFolder.open first."
        )
    check_texts(text, None)
    folder = source if isinstance(source, ModelFolder) else ModelFolder.open(source)
    return finish(all_findings(folder.with_config(tokenizer_config), text))


def all_findings(folder: ModelFolder, text: str) -> Job[list[Finding]]:
    of_file = yield from file_findings(folder)
    return merge_findings(of_file, text_findings(folder.loaded, text) if folder.loaded else [])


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


def file_findings(folder: ModelFolder) -> Job[list[Finding]]:
    inputs: dict[Scope, ModelFolder | Context] = {"folder": folder}
    if folder.loaded:
        inputs["tokenizer"] = Context(folder)
    checks = [each for each in CHECKS if each.scope in inputs]
    causes: list[Finding] = []
    symptoms: list[Finding] = []
    for number, check in enumerate(checks):
        yield Progress("Checking the config", number, len(checks))
        for item in check.run(inputs[check.scope]):
            if isinstance(item, Progress):
                yield item
            else:
                (symptoms if check.is_symptom else causes).append(item)
    reported = {each.code for each in causes}
    symptoms = [each for each in symptoms if each.code not in reported]
    return _by_severity(_unexplained([*causes, *symptoms], causes))


def text_findings(tokenizer: Tokenizer, text: str) -> list[Finding]:
    if not text:
        return []
    return _check_trace(tokenizer, tokenizer.trace(text[:MAX_CHARACTERS]), "trace", "text")


def trace_findings(tokenizer: Tokenizer, trace: Trace) -> list[Finding]:
    """Checks a trace. Of a pair or a long text, only the start of the first text is checked."""
    if trace.error is None and (trace.pair is not None or len(trace.text) > MAX_CHARACTERS):
        skip = bool(trace.decoding and trace.decoding.skip_special_tokens)
        start = trace.text[:MAX_CHARACTERS]
        trace = tokenizer.trace(start, None, trace.add_special_tokens, skip_special_tokens=skip)
    return _check_trace(tokenizer, trace, "trace")


def _check_trace(tokenizer: Tokenizer, trace: Trace, *scopes: Scope) -> list[Finding]:
    context = Context(ModelFolder.open(tokenizer))
    items = (item for each in CHECKS if each.scope in scopes for item in each.run(context, trace))
    return _by_severity(item for item in items if isinstance(item, Finding))


def merge_findings(of_file: Sequence[Finding], of_text: Sequence[Finding]) -> list[Finding]:
    """Merges findings by code. The text's message is kept, unless the file's finding has a fix."""
    result = list(of_file)
    for new in _unexplained(of_text, of_file):
        same = [each for each in result if each.code == new.code]
        if CODES[new.code].per_pointer:
            same = [each for each in same if each.pointer == new.pointer]
        if (old := next(iter(same), None)) is None:
            result.append(new)
            continue
        best = replace(old, example=new.example) if old.patch is not None else new
        inside = tuple(f"{pointer}/" for pointer in best.pointers)
        others = (p for p in (*new.pointers, *old.pointers) if not p.startswith(inside))
        pointers = tuple(dict.fromkeys([*best.pointers, *others]))
        result[result.index(old)] = replace(best, pointers=pointers)
    return _by_severity(result)


def _unexplained(findings: Iterable[Finding], causes: Sequence[Finding]) -> Iterable[Finding]:
    reported = {each.code for each in causes}
    for each in findings:
        code = CODES[each.code]
        faults = (c.pointer for c in causes if c.severity != "note" and c is not each)
        is_repeated = code.per_pointer and each.pointer in faults
        if not is_repeated and reported.isdisjoint(cause.name for cause in code.explained_by):
            yield each


def _by_severity(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda each: SEVERITIES.index(each.severity))


def step_of(pointer: str, trace: Trace) -> Step | None:
    """Returns the step that contains a pointer, or else the first step under the pointer."""
    inside = [s for s in trace.steps if f"{pointer}/".startswith(f"{s.pointer}/")]
    if inside:
        return max(inside, key=lambda step: len(step.pointer))
    return next((s for s in trace.steps if pointer and s.pointer.startswith(f"{pointer}/")), None)
