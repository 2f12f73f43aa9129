"""Runs the checks, and puts their findings in order."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from tokenloupe.engine.diagnosis import (
    added_tokens,
    companion,
    coverage,
    fit,
    loading,
    numbering,
    reach,
    releases,
    round_trip,
    settings,
    spelling,
    templates,
)
from tokenloupe.engine.diagnosis.finding import SEVERITIES, Code, Finding
from tokenloupe.engine.diagnosis.probes import probes
from tokenloupe.engine.diagnosis.subject import Subject
from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.folder import ModelFolder
from tokenloupe.engine.jobs import Job, Progress, finish
from tokenloupe.engine.tokenizer import Tokenizer, check_texts
from tokenloupe.engine.trace.steps import Step
from tokenloupe.engine.trace.traces import Trace

MAX_CHARACTERS = 20_000  # of the user's text; following each one through every step is slow

CHECKS: Sequence[Callable[[Subject], Iterable[Finding]]] = [
    loading.assumptions,
    numbering.shared_ids,
    numbering.repeats,
    coverage.unknown_token,
    coverage.byte_alphabet,
    coverage.byte_fallback,
    added_tokens.wrong_ids,
    added_tokens.inside_words,
    added_tokens.missed,
    added_tokens.repeats,
    templates.wrong_ids,
    templates.texts_left_out,
    templates.never_added,
    templates.trimming,
    fit.pre_tokenizer,
    fit.decoder,
    spelling.affixes,
    spelling.uncut_words,
    spelling.case,
    settings.truncation,
    settings.padding,
    settings.dropout,
]

# A symptom is left out where a finding names its cause.
_LACKING = [coverage.BYTES_MISSING, coverage.FALLBACK_INCOMPLETE, coverage.FALLBACK_OFF]
_UNDECODED = [fit.PRE_TOKENIZER, fit.DECODER, fit.NO_DECODER]
_EXPLAINED_BY: dict[Code, Sequence[Code]] = {
    coverage.DROPPED: [*_LACKING, fit.PRE_TOKENIZER, spelling.AFFIX],
    round_trip.UNKNOWN: [*_LACKING, fit.PRE_TOKENIZER, spelling.AFFIX],
    reach.FILTERED: [spelling.CASE],
    round_trip.MARKED: _UNDECODED,
    round_trip.GARBLED: [fit.PRE_TOKENIZER, fit.DECODER],
    round_trip.SPACING: [fit.PRE_TOKENIZER, fit.DECODER],
    round_trip.MISREAD: [numbering.SHARED_ID],
    round_trip.LEFT_IN: [templates.WRONG_ID],
    round_trip.REMOVED: [templates.LEAVES_OUT],
    releases.DIFFER: [*_UNDECODED, numbering.SHARED_ID, added_tokens.AMBIGUOUS],
}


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


def file_findings(folder: ModelFolder) -> Job[list[Finding]]:
    found = [*loading.wrappers(folder), *loading.problems(folder)]
    if folder.loaded is None:
        return _in_order([*found, *releases.loading(folder)])
    subject = Subject(folder.loaded)
    for number, check in enumerate(CHECKS):
        yield Progress("Checking the config", number, len(CHECKS))
        found += check(subject)
    found += companion.disagreements(subject, folder)
    found += yield from reach.unreachable(subject)

    texts, traces = probes(subject), []
    for number, text in enumerate(texts):
        yield Progress("Trying texts", number, len(texts))
        traces.append(subject.unlimited.trace(text))
    pair = subject.unlimited.trace(subject.words[0], subject.words[1])
    symptoms = [
        f
        for f in round_trip.round_trips(subject, [*traces, pair])
        if f.code != round_trip.SKIPPED.name
    ]
    yield Progress("Trying the other release", 0, 1)
    symptoms += releases.loading(folder)
    as_given = (
        traces if subject.unlimited is subject.tokenizer else map(subject.tokenizer.trace, texts)
    )
    symptoms += releases.disagreements(subject, as_given)
    symptoms = list(_unexplained(symptoms, found, same_code_too=True))
    return _in_order([*_unexplained(found, found, same_code_too=False), *symptoms])


def text_findings(tokenizer: Tokenizer, text: str) -> list[Finding]:
    if not text:
        return []
    subject, trace = Subject(tokenizer), tokenizer.trace(text[:MAX_CHARACTERS])
    return _in_order([*_of_trace(subject, trace), *releases.disagreements(subject, [trace])])


def trace_findings(tokenizer: Tokenizer, trace: Trace) -> list[Finding]:
    """A pair, or a long text, is looked at by the start of its first text."""
    if trace.error is None and (trace.pair is not None or len(trace.text) > MAX_CHARACTERS):
        skip = bool(trace.decoding and trace.decoding.skip_special_tokens)
        start = trace.text[:MAX_CHARACTERS]
        trace = tokenizer.trace(start, None, trace.add_special_tokens, skip_special_tokens=skip)
    return _in_order(_of_trace(Subject(tokenizer), trace))


def _of_trace(subject: Subject, trace: Trace) -> list[Finding]:
    found = [*round_trip.round_trips(subject, [trace]), *templates.doubled(subject, trace)]
    if trace.decoding and not trace.decoding.skip_special_tokens:  # they are there on request
        return [each for each in found if each.code != round_trip.LEFT_IN.name]
    return found


def merge_findings(of_file: Sequence[Finding], of_text: Sequence[Finding]) -> list[Finding]:
    """Where both have a kind, it speaks of the user's text, unless the file's has the fix."""
    result = list(of_file)
    for new in _unexplained(of_text, of_file, same_code_too=False):
        is_per_pointer = new.code == round_trip.FAILS.name
        twins = (
            f
            for f in result
            if f.code == new.code and (not is_per_pointer or f.pointer == new.pointer)
        )
        if (old := next(twins, None)) is None:
            result.append(new)
            continue
        best = replace(old, example=new.example) if old.patch is not None else new
        inside = tuple(f"{pointer}/" for pointer in best.pointers)
        others = (p for p in (*new.pointers, *old.pointers) if not p.startswith(inside))
        pointers = tuple(dict.fromkeys([*best.pointers, *others]))
        result[result.index(old)] = replace(best, pointers=pointers)
    return _in_order(result)


def _unexplained(
    symptoms: Iterable[Finding], causes: Sequence[Finding], *, same_code_too: bool
) -> Iterable[Finding]:
    codes = {each.code for each in causes}
    explained = {
        s.name for s, known in _EXPLAINED_BY.items() if any(c.name in codes for c in known)
    }
    faulty = {each.pointer for each in causes if each.severity != "note"}
    restates = (round_trip.FAILS.name, releases.REFUSED.name)
    for each in symptoms:
        is_restated = each.code in restates and each.pointer in faulty
        if not (each.code in explained or is_restated or (same_code_too and each.code in codes)):
            yield each


def _in_order(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda each: SEVERITIES.index(each.severity))


def step_of(pointer: str, trace: Trace) -> Step | None:
    """The step that a pointer lies in, or else the first that lies under it."""
    inside = [s for s in trace.steps if f"{pointer}/".startswith(f"{s.pointer}/")]
    if inside:
        return max(inside, key=lambda step: len(step.pointer))
    return next((s for s in trace.steps if pointer and s.pointer.startswith(f"{pointer}/")), None)
