"""The Pipeline page: one text through every stage, or IDs through the decoders."""

from __future__ import annotations

from functools import partial

import streamlit as st

from tokenloupe.engine import DecodeTrace, Tokenizer, TokenizerError, Trace
from tokenloupe.engine.diagnosis import Finding, step_of, trace_findings
from tokenloupe.render.pipeline.model_work import Pin
from tokenloupe.render.pipeline.row_findings import row_of, with_findings
from tokenloupe.render.pipeline.view import View, decode_view, trace_view
from tokenloupe.ui import navigation
from tokenloupe.ui.pipeline import export_buttons
from tokenloupe.ui.state.session import Session, Showing
from tokenloupe.ui.widgets import job_progress, text_input
from tokenloupe.ui.widgets.basic import editor, escape_markdown, show_error, trace_component
from tokenloupe.ui.widgets.parse_input import read_ids

LONGEST_CHECKED_AT_ONCE = 1000  # characters
WAYS_BACK = {
    "diagnose": (navigation.DIAGNOSE, "Back to the findings", navigation.DIAGNOSE_ICON),
    "vocabulary": (navigation.VOCABULARY, "Back to the vocabulary", navigation.VOCABULARY_ICON),
    "learn": (navigation.LEARN, "Back to the lesson", navigation.LEARN_ICON),
}


def show(workspace: Session) -> None:
    showing = workspace.showing
    example = showing.example if showing else None
    with st.container():
        if showing:
            _banner(workspace, showing)
        if showing and example:
            editor(example, f"example_editor_{showing.stamp}", "Example", "Type a text")
            if showing.pair:
                editor(showing.pair, f"pair_editor_{showing.stamp}", "Second text", "Type a text")
        else:
            text_input.show(workspace)
    if (file := workspace.traced) is None:
        return
    if not example and workspace.mode == "Text file" and workspace.text_file is None:
        st.caption(text_input.CHOOSE_A_FILE)
        return
    tokenizer = file.tokenizer
    # What comes and goes has a container of its own, so the view below it is never mounted anew.
    with st.container():
        try:
            is_ids = showing.is_ids if showing and example else workspace.mode == "IDs"
            result, view = (_decode if is_ids else _encode)(workspace, tokenizer)
        except TokenizerError as error:
            show_error("", error)
            return
    if workspace.step:
        view = view | {"focus": workspace.step._asdict()}
    trace_component(view, "trace_view", workspace.follow)
    export_buttons.show(result, file)


def _banner(workspace: Session, showing: Showing) -> None:
    with st.container(horizontal=True, vertical_alignment="center", border=True, key="showing"):
        st.markdown(escape_markdown(showing.message), width="stretch")
        route, label, icon = WAYS_BACK[showing.back]
        st.page_link(route, label=label, icon=icon)
        st.button(
            "Back to my text" if showing.example else "Close",
            type="tertiary",
            on_click=workspace.stop_showing,
        )


def _encode(workspace: Session, tokenizer: Tokenizer) -> tuple[Trace, View]:
    showing = workspace.showing
    if showing and showing.example:
        text, pair = showing.example.text, showing.pair.text if showing.pair else None
        add = skip = True  # as the example was made
    else:
        text, pair = text_input.texts(workspace)
        add, skip = workspace.add_special_tokens, workspace.skip_special_tokens
    inputs = tokenizer, text, pair, add, skip
    with st.spinner("Tracing…", show_time=True):
        trace = workspace.memoize(
            "trace", inputs, lambda: tokenizer.trace(text, pair, add, skip_special_tokens=skip)
        )
        if showing:
            workspace.memoize(
                "shown", showing.stamp, partial(_go_to_loss, workspace, showing, trace)
            )
        place = workspace.position, workspace.pin
        view = workspace.memoize("view", (inputs, place), lambda: trace_view(trace, *place))
    view = with_findings(view, trace, _findings(workspace, tokenizer, trace, inputs))
    if showing:
        row = view["rows"][row_of(showing.pointer, trace, view["rows"])]
        is_whole = showing.back == "learn" and not showing.pointer
        view["focus"] = {"step": None if is_whole else row["id"], "stamp": showing.stamp}
    return trace, view


def _go_to_loss(workspace: Session, showing: Showing, trace: Trace) -> None:
    step = step_of(showing.pointer, trace)
    if loss := next((each for each in trace.fates.losses if each.step is step), None):
        workspace.position, workspace.pin = loss.first_position, Pin(loss.first_position, None)


def _findings(
    workspace: Session, tokenizer: Tokenizer, trace: Trace, inputs: object
) -> list[Finding]:
    """Those on a long text follow a moment after its trace."""
    find = partial(trace_findings, tokenizer, trace)
    if len(trace.text) <= LONGEST_CHECKED_AT_ONCE:
        workspace.tasks.forget("trace_findings")
        return workspace.memoize("trace_findings", inputs, find)
    start = partial(job_progress.in_one_step, find)
    return job_progress.result("trace_findings", inputs, start, None) or []


def _decode(workspace: Session, tokenizer: Tokenizer) -> tuple[DecodeTrace, View]:
    typed, skip = workspace.ids.text, workspace.skip_special_tokens
    if workspace.showing and workspace.showing.example:
        typed, skip = workspace.showing.example.text, False
    decoding = workspace.memoize(
        "decoding", (tokenizer, typed, skip), lambda: tokenizer.trace_decode(read_ids(typed), skip)
    )
    return decoding, decode_view(decoding, workspace.position)
