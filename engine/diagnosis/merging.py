"""Merges the findings of a file and of a text, and puts the relevant ones first."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from tokenloupe.engine.diagnosis.check_runner import unexplained
from tokenloupe.engine.diagnosis.finding import SEVERITIES, Finding, is_within
from tokenloupe.engine.diagnosis.registry import CODES
from tokenloupe.engine.folder import TOKENIZER_NAME


def merge_findings(
    of_file: Sequence[Finding],
    of_text: Sequence[Finding],
    text: str = "",
    edited: Collection[str] = (),
) -> list[Finding]:
    """Merges findings by code. The text's message is kept, unless the file's finding has a fix.

    Errors come first, then what touches the text or the `edited` pointers of tokenizer.json.
    """
    result = [_with_relevance(each, of_text, text, edited) for each in of_file]
    for new in unexplained(of_text, of_file):
        same = [each for each in result if (each.code, each.file) == (new.code, new.file)]
        if CODES[new.code].per_pointer:
            same = [each for each in same if each.pointer == new.pointer]
        if same:
            result[result.index(same[0])] = _merged(same[0], new)
        else:
            result.append(replace(new, is_relevant=True))
    return sorted(result, key=_rank)


def _merged(old: Finding, new: Finding) -> Finding:
    best = replace(old, example=new.example) if old.patch is not None else new
    inside = tuple(f"{pointer}/" for pointer in best.pointers)
    others = (p for p in (*new.pointers, *old.pointers) if not p.startswith(inside))
    return replace(best, pointers=tuple(dict.fromkeys([*best.pointers, *others])), is_relevant=True)


def _with_relevance(
    finding: Finding, of_text: Sequence[Finding], text: str, edited: Collection[str]
) -> Finding:
    """Marks a file's finding as relevant. A note becomes a warning if it explains one."""
    code = CODES[finding.code]
    symptoms = [each for each in of_text if code in CODES[each.code].explained_by]
    if finding.severity == "note" and any(each.severity != "note" for each in symptoms):
        finding = replace(finding, severity=code.severity)
    is_in_text = bool(symptoms) or any(each in text for each in finding.affected_texts)
    return replace(finding, is_relevant=is_in_text or _is_edited(finding, edited))


def _is_edited(finding: Finding, edited: Collection[str]) -> bool:
    if finding.file != TOKENIZER_NAME:
        return False
    # "-" appends to a list, so the new member's index is not known.
    places = {pointer.removesuffix("/-") for pointer in edited}
    inside = tuple(f"{place}/" for place in places)
    is_inside_edit = any(f"{pointer}/".startswith(inside) for pointer in finding.pointers)
    return is_inside_edit or any(finding.pointer and is_within(p, finding.pointer) for p in places)


def _rank(finding: Finding) -> tuple[bool, bool, int]:
    return finding.severity != "error", not finding.is_relevant, SEVERITIES.index(finding.severity)
