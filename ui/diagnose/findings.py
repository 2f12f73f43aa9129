"""Runs the checks, draws the findings, and handles the buttons on a finding."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import streamlit as st

from tokenloupe.engine import Finding, ModelFolder, TokenizerError, diagnosis
from tokenloupe.engine.folder import CONFIG_NAME, TOKENIZER_NAME
from tokenloupe.engine.jobs import Job, in_one_step
from tokenloupe.render.diagnose.before_after import BeforeAfter
from tokenloupe.render.diagnose.report import key_of, report_view
from tokenloupe.ui.compare.state import compare_with_transformers
from tokenloupe.ui.diagnose import file_editor
from tokenloupe.ui.diagnose.previews import make_previews
from tokenloupe.ui.navigation import PAGES
from tokenloupe.ui.state.edits import Edit
from tokenloupe.ui.state.inputs import InputMode
from tokenloupe.ui.state.opened_file import OpenedFile
from tokenloupe.ui.state.persistent import Draft
from tokenloupe.ui.state.session import Example, Session
from tokenloupe.ui.widgets import job_progress, tokenizer_config
from tokenloupe.ui.widgets.basic import component, escape_markdown, show_error

MAX_PREVIEWS = 20
_LEAVES = "leaves_for"


def show(session: Session, file: OpenedFile, text: str) -> None:
    if route := st.session_state.pop(_LEAVES, None):
        st.switch_page(PAGES[route].script)
    folder = file.folder
    progress, report, foot, polling = (st.container() for _ in range(4))
    with progress:
        of_file, is_complete = _of_file(file)
        of_text = _of_text(folder, text)
    edits = (edit for edit in file.edits.made if edit.file == TOKENIZER_NAME)
    edited = [operation["path"] for edit in edits for operation in edit.patch]
    findings = diagnosis.merge_findings(of_file, of_text or [], text, edited)
    with polling:
        previews = _previews(session, folder, findings, text)
    view = report_view(folder, findings, previews, is_complete=is_complete)
    with report:
        on_request = partial(_on_request, session, file, findings, text)
        view["stamp"] = file.edits.stamp
        component("report", view, "report", on_request)
    with foot:
        _files_read(session, file)


def _files_read(session: Session, file: OpenedFile) -> None:
    folder = file.folder
    unread = f" Not read: {', '.join(folder.unreadable)}." if folder.unreadable else ""
    st.caption(escape_markdown(f"Read: {', '.join(folder.file_names) or 'nothing'}.{unread}"))
    if session.as_transformers and file.has_config:
        st.caption("The findings describe the files, whether or not transformers is switched on.")
    with st.expander(escape_markdown(f"Upload a {CONFIG_NAME}"), key="tokenizer_config"):
        st.caption(escape_markdown(tokenizer_config.describe(file) or "None was given."))
        tokenizer_config.picker(file)


def _of_file(file: OpenedFile) -> tuple[list[Finding], bool]:
    """Returns the findings so far, and whether they are all."""

    def run(name: str, job: Callable[[ModelFolder], Job[list[Finding]]]) -> list[Finding] | None:
        start = partial(job, file.folder)
        return job_progress.result(name, file.folder, start, "Checking the files")

    # transformers takes seconds to start. By the first edit it has.
    will_wait = diagnosis.is_for_transformers(file.folder) and not file.edits.made
    if (early := run("early_findings", diagnosis.early_findings) if will_wait else []) is None:
        return [], False
    findings = run("file_findings", diagnosis.file_findings)
    return (early, False) if findings is None else (findings, True)


def _of_text(folder: ModelFolder, text: str) -> list[Finding] | None:
    if folder.loaded is None or not text:
        return None
    try:
        check = partial(diagnosis.text_findings, folder, text)
        start = partial(in_one_step, check)
        return job_progress.result("text_findings", (folder, text), start, "Checking your text")
    except TokenizerError as error:
        show_error("", error)
        return None


def _previews(
    session: Session, folder: ModelFolder, findings: Sequence[Finding], text: str
) -> dict[str, BeforeAfter]:
    """Returns the before and after of each fix. Each takes a load, so they are kept."""
    fixable = [each for each in findings if each.patch and each.file == TOKENIZER_NAME][
        :MAX_PREVIEWS
    ]
    wanted = {(key_of(each), each.example or text): each.patch or [] for each in fixable}
    made: dict[tuple[str, str], BeforeAfter | None] = session.memoize("previews", folder, dict)
    for key in made.copy().keys() - wanted.keys():
        made.pop(key, None)
    if missing := {key: patch for key, patch in wanted.items() if key[1] and key not in made}:
        start = partial(make_previews, folder, missing)
        made |= job_progress.result("previews", (folder, list(missing)), start, None) or {}
    return {key: preview for key, example in wanted if (preview := made.get((key, example)))}


def _on_request(
    session: Session,
    file: OpenedFile,
    findings: Sequence[Finding],
    text: str,
    request: dict[str, Any],
) -> None:
    finding = next((each for each in findings if key_of(each) == request.get("key")), None)
    if finding is None or request.get("stamp") != file.edits.stamp:
        return
    if request.get("action") == "show" and finding.code == "transformers-differs":
        compare_with_transformers(session, finding.example or text)
        st.session_state[_LEAVES] = "compare"
    elif request.get("action") == "show":
        is_plain = session.inputs.add_special_tokens and session.inputs.skip_special_tokens
        is_own = (
            finding.example == text
            and is_plain
            and session.inputs.mode in (InputMode.TEXT, InputMode.FILE)
        )
        example = None if is_own else Draft(finding.example or "")
        pointer = finding.pointer if finding.file == TOKENIZER_NAME else None
        session.show_example(Example(finding.message, pointer, example, "diagnose"))
        st.session_state[_LEAVES] = "pipeline"  # a callback cannot switch pages
    elif request.get("action") == "edit":
        file_editor.open_at(session, file, finding.pointer)
    elif request.get("action") == "fix" and finding.patch is not None:
        edit = Edit(finding.fix or f"Fix {finding.code}", finding.patch, finding.file)
        session.change(file.edits, lambda edits: edits.with_edits(edit))
