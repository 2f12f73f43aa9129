"""The report: runs the checks, draws what they find, and follows the buttons on a finding."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import streamlit as st

from tokenloupe.engine import TokenizerError
from tokenloupe.engine.analysis import diagnosis
from tokenloupe.engine.analysis.candidate import Candidate
from tokenloupe.engine.analysis.diagnosis import Finding
from tokenloupe.engine.analysis.jobs import Job, Progress
from tokenloupe.ui import assets, long_work, routes
from tokenloupe.ui.diagnose import companion, editing
from tokenloupe.ui.edits import Edit, Edits
from tokenloupe.ui.opened import Draft, Opened
from tokenloupe.ui.view.outcomes import Contrast, contrast
from tokenloupe.ui.view.report import key_of, report_view
from tokenloupe.ui.widgets import component, show_error
from tokenloupe.ui.workspace import Showing, Workspace

MOST_PREVIEWS = 20
_LEAVES = "leaves_for_pipeline"


def show(workspace: Workspace, file: Opened, text: str) -> None:
    if st.session_state.pop(_LEAVES, False):
        st.switch_page(routes.PIPELINE)
    candidate = file.edits.current
    progress, report, foot, polling = (st.container() for _ in range(4))
    with polling:
        beside = companion.fetched(file)
    settings = file.desk.tokenizer_config or beside.file
    data = settings.data if settings else None
    with progress:
        start = partial(diagnosis.file_findings, candidate, data)
        of_file = long_work.result("file_findings", (candidate, data), start, "Checking the file")
        of_text = _of_text(candidate, text)
    findings = diagnosis.merged(of_file or [], of_text or [])
    with polling:
        previews = _previews(workspace, candidate, findings, text)
    view = report_view(candidate, findings, previews, is_complete=of_file is not None)
    with report:
        follow = partial(_follow, workspace, file, findings, text)
        view["stamp"] = file.edits.stamp
        component("report", assets.REPORT_JS, assets.DIAGNOSE_CSS, view, "report", follow)
    with foot:
        companion.show(file, beside)


def _of_text(candidate: Candidate, text: str) -> list[Finding] | None:
    if candidate.tokenizer is None or not text:
        return None
    try:
        check = partial(diagnosis.text_findings, candidate.tokenizer, text)
        start = partial(long_work.in_one_step, check)
        return long_work.result("text_findings", (candidate, text), start, "Checking your text")
    except TokenizerError as error:
        show_error("", error)
        return None


def _previews(
    workspace: Workspace, candidate: Candidate, findings: Sequence[Finding], text: str
) -> dict[str, Contrast]:
    """Each needs the fixed file loaded, so those that are still due are kept between keystrokes."""
    fixable = [each for each in findings if each.patch][:MOST_PREVIEWS]
    wanted = {(key_of(each), each.example or text): each.patch or [] for each in fixable}
    made: dict[tuple[str, str], Contrast] = workspace.kept("previews", candidate, dict)
    for key in made.copy().keys() - wanted.keys():
        made.pop(key, None)

    def make() -> Job[None]:
        for (key, example), patch in wanted.items():
            yield Progress("", len(made), len(wanted))
            if example and (key, example) not in made:
                with suppress(TokenizerError):  # applying the fix says why
                    versions = {"Before": candidate, "After": candidate.patched(patch)}
                    made[key, example] = contrast(example, versions)

    long_work.result("previews", (candidate, list(wanted)), make, None)
    return {key: made[key, example] for key, example in wanted if (key, example) in made}


def _follow(
    workspace: Workspace,
    file: Opened,
    findings: Sequence[Finding],
    text: str,
    request: dict[str, Any],
) -> None:
    finding = next((each for each in findings if key_of(each) == request.get("key")), None)
    if finding is None or request.get("stamp") != file.edits.stamp:
        return
    if request.get("action") == "show":
        is_plain = workspace.add_special_tokens and workspace.skip_special_tokens
        is_own = finding.example == text and is_plain and workspace.mode != "IDs"
        example = None if is_own else Draft(finding.example or "")
        workspace.show(Showing(finding.message, finding.pointer, example))
        st.session_state[_LEAVES] = True  # a callback cannot switch pages
    elif request.get("action") == "edit":
        editing.open_at(workspace, file, finding.pointer)
    elif request.get("action") == "fix" and finding.patch is not None:
        edit = Edit(finding.fix or f"Fix {finding.code}", finding.patch)
        workspace.change(file.edits, partial(Edits.with_edit, edit=edit))
