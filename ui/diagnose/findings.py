"""The report: runs the checks, draws what they find, and follows the buttons on a finding."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import streamlit as st

from tokenloupe.engine import TokenizerError, diagnosis
from tokenloupe.engine.diagnosis import Finding
from tokenloupe.engine.folder.model_folder import Candidate
from tokenloupe.engine.jobs import Job, Progress
from tokenloupe.render import assets
from tokenloupe.render.diagnose.before_after import BeforeAfter, before_after
from tokenloupe.render.diagnose.report import key_of, report_view
from tokenloupe.ui import navigation
from tokenloupe.ui.diagnose import file_editor
from tokenloupe.ui.state.edits import Edit, Edits
from tokenloupe.ui.state.opened_file import Draft, Opened
from tokenloupe.ui.state.session import Session, Showing
from tokenloupe.ui.widgets import job_progress, tokenizer_config
from tokenloupe.ui.widgets.basic import component, show_error

MAX_PREVIEWS = 20
_LEAVES = "leaves_for_pipeline"


def show(workspace: Session, file: Opened, text: str) -> None:
    if st.session_state.pop(_LEAVES, False):
        st.switch_page(navigation.PIPELINE)
    candidate = file.edits.current
    progress, report, foot, polling = (st.container() for _ in range(4))
    with polling:
        beside = tokenizer_config.fetched(file)
    settings = file.desk.tokenizer_config or beside.file
    data = settings.data if settings else None
    with progress:
        start = partial(diagnosis.file_findings, candidate, data)
        of_file = job_progress.result(
            "file_findings", (candidate, data), start, "Checking the file"
        )
        of_text = _of_text(candidate, text)
    findings = diagnosis.merge_findings(of_file or [], of_text or [])
    with polling:
        previews = _previews(workspace, candidate, findings, text)
    view = report_view(candidate, findings, previews, is_complete=of_file is not None)
    with report:
        follow = partial(_follow, workspace, file, findings, text)
        view["stamp"] = file.edits.stamp
        component("report", assets.REPORT_JS, assets.DIAGNOSE_CSS, view, "report", follow)
    with foot:
        tokenizer_config.show(file, beside)


def _of_text(candidate: Candidate, text: str) -> list[Finding] | None:
    if candidate.tokenizer is None or not text:
        return None
    try:
        check = partial(diagnosis.text_findings, candidate.tokenizer, text)
        start = partial(job_progress.in_one_step, check)
        return job_progress.result("text_findings", (candidate, text), start, "Checking your text")
    except TokenizerError as error:
        show_error("", error)
        return None


def _previews(
    workspace: Session, candidate: Candidate, findings: Sequence[Finding], text: str
) -> dict[str, BeforeAfter]:
    """Each needs the fixed file loaded, so those that are still due are kept between keystrokes."""
    fixable = [each for each in findings if each.patch][:MAX_PREVIEWS]
    wanted = {(key_of(each), each.example or text): each.patch or [] for each in fixable}
    made: dict[tuple[str, str], BeforeAfter] = workspace.memoize("previews", candidate, dict)
    for key in made.copy().keys() - wanted.keys():
        made.pop(key, None)

    def make() -> Job[None]:
        for (key, example), patch in wanted.items():
            yield Progress("", len(made), len(wanted))
            if example and (key, example) not in made:
                with suppress(TokenizerError):  # applying the fix says why
                    versions = {"Before": candidate, "After": candidate.patched(patch)}
                    made[key, example] = before_after(example, versions)

    job_progress.result("previews", (candidate, list(wanted)), make, None)
    return {key: made[key, example] for key, example in wanted if (key, example) in made}


def _follow(
    workspace: Session,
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
        file_editor.open_at(workspace, file, finding.pointer)
    elif request.get("action") == "fix" and finding.patch is not None:
        edit = Edit(finding.fix or f"Fix {finding.code}", finding.patch)
        workspace.change(file.edits, partial(Edits.with_edit, edit=edit))
