"""The Corpus page: one tokenizer audited on a corpus, or up to eight side by side."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from tokenloupe.engine.corpus import Audit, Subject, audit
from tokenloupe.engine.jobs import shared_pool
from tokenloupe.engine.trace import JSON_VERSION
from tokenloupe.render import assets
from tokenloupe.render.corpus.summary import corpus_line
from tokenloupe.render.corpus.view import MEASURES, AuditDrawer, Target
from tokenloupe.render.pipeline.model_work import Pin
from tokenloupe.ui.corpus import compare_two, corpus_input, tokenizers
from tokenloupe.ui.corpus.corpus_input import Chosen
from tokenloupe.ui.corpus.state import CorpusState
from tokenloupe.ui.navigation import PAGES
from tokenloupe.ui.state.opened_file import OpenedFile
from tokenloupe.ui.state.persistent import Draft
from tokenloupe.ui.state.session import Example, Session, current
from tokenloupe.ui.widgets import job_progress
from tokenloupe.ui.widgets.basic import component, escape_markdown
from tokenloupe.ui.widgets.error_guard import guarded


def show(session: Session) -> None:
    state = session.state(CorpusState)
    if session.main.loaded is None:
        return
    st.html(f"<style>{assets.read('styles/corpus_page.css')}</style>")
    with st.container(key="corpus_page"):
        slots = tokenizers.show(session, state)
        with st.container(key="corpus_input"):
            corpus = corpus_input.show(state)
        if corpus is None:
            session.tasks.forget("audit")
            return
        files = {name: slot.loaded for name, slot in slots.items() if slot.loaded}
        subjects = [Subject(name, file.built or file.folder) for name, file in files.items()]
        with st.container():
            result = _audit(state, corpus, subjects)
        if result is None:
            return
        if (target := state.target) and target.tokenizer < len(result.tokenizers):
            state.target = None
            _open(session, target, files[result.tokenizers[target.tokenizer].name], corpus)
        line = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
        baseline = _results(state, result)
        with line:
            remarks = " ".join(filter(None, [corpus_line(result), corpus.remark, *result.notes]))
            st.caption(escape_markdown(remarks), width="stretch")
            if len(slots) > 1:
                compare_two.show(session, slots, corpus, result)
            st.download_button(
                "Report as JSON",
                lambda: json.dumps({"version": JSON_VERSION, **result.to_dict(baseline)}),
                "audit.json",
                "application/json",
                on_click="ignore",
                icon=":material/download:",
            )


def _audit(state: CorpusState, corpus: Chosen, subjects: Sequence[Subject]) -> Audit | None:
    """Returns the audits that are ready, and counts with only the tokenizers that lack one."""
    # Only the answers of conversations have to be counted again for another limit.
    max_length = state.max_length if corpus.has_messages else None
    reading = corpus.source, corpus.version, corpus.options, max_length
    done: dict[Subject, Audit] = state.memoize("audits", reading, dict)
    for removed in done.keys() - set(subjects):
        del done[removed]
    if missing := [each for each in subjects if each not in done]:
        start = partial(
            audit, corpus.source, missing, corpus.options, max_length=max_length, pool=shared_pool()
        )
        with guarded():  # a tokenizer that cannot be audited leaves the others on the screen
            inputs = reading, missing
            if new := job_progress.result("audit", inputs, start, "The audit", in_thread=True):
                for subject, own in zip(missing, new.tokenizers, strict=True):
                    done[subject] = replace(new, tokenizers=(own,))
    else:
        current().tasks.forget("audit")
    ready = [each for each in subjects if each in done]
    audits = (replace(done[it].tokenizers[0], limit=it.limit(state.max_length)) for it in ready)
    return replace(done[ready[0]], tokenizers=tuple(audits)) if ready else None


def _results(state: CorpusState, result: Audit) -> str:
    """Draws the audit, and returns the group that costs are relative to."""

    def on_request(request: dict[str, Any]) -> None:
        match request:
            case {"open": int(at)} if 0 <= at < len(drawer.targets):
                state.target = drawer.targets[at]
            case {"show": int(at)} if 0 <= at < len(result.tokenizers):
                state.shown = at
            case {"baseline": str(group)}:
                state.baseline, state.measure = group, "relative"
            case {"measure": str(measure)}:
                state.measure = next((each for each in MEASURES if each == measure), "rate")

    groups = result.group_names
    baseline = state.baseline if state.baseline in groups else groups[0]
    shown = state.shown if state.shown < len(result.tokenizers) else 0
    drawer = AuditDrawer(result, shown, state.measure, baseline)
    component("corpus", drawer.view, "corpus_results", on_request)
    return baseline


def _open(session: Session, target: Target, file: OpenedFile, corpus: Chosen) -> None:
    session.show_example(
        Example(
            target.message,
            None,
            Draft(target.text),
            "corpus",
            is_ids=target.is_ids,
            file=file,
            adds_specials=not corpus.has_messages,
        )
    )
    if target.position:
        session.inputs.position, session.inputs.pin = target.position, Pin(target.position)
    st.switch_page(PAGES["pipeline"].script)
