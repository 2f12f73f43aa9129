"""The Pipeline page: one text through every stage, or IDs through the decoders."""

from functools import partial

import streamlit as st

from tokenloupe.engine import DecodeTrace, Finding, Tokenizer, TokenizerError, Trace
from tokenloupe.engine.diagnosis import step_of, trace_findings
from tokenloupe.render.pipeline.model_work import Pin
from tokenloupe.render.pipeline.row_findings import row_of, with_findings
from tokenloupe.render.pipeline.view import View, decode_view, trace_view
from tokenloupe.ui.navigation import PAGES
from tokenloupe.ui.pipeline import export_buttons
from tokenloupe.ui.state.inputs import InputMode
from tokenloupe.ui.state.session import Example, Session
from tokenloupe.ui.widgets import job_progress, text_input
from tokenloupe.ui.widgets.basic import component, editor, escape_markdown, show_error
from tokenloupe.ui.widgets.parse_input import read_ids

MAX_CHECKED_AT_ONCE = 1000  # characters


def show(session: Session) -> None:
    example = session.example
    substitute = example.text if example else None
    with st.container():
        if example:
            _banner(session, example)
        if example and substitute:
            editor(substitute, f"example_editor_{example.stamp}", "Example", "Type a text")
            if example.pair:
                editor(example.pair, f"pair_editor_{example.stamp}", "Second text", "Type a text")
        else:
            text_input.show(session.inputs)
    if (file := session.traced) is None:
        return
    if (
        not substitute
        and session.inputs.mode == InputMode.FILE
        and session.inputs.text_file is None
    ):
        st.caption(text_input.CHOOSE_A_FILE)
        return
    tokenizer = file.tokenizer
    # What comes and goes has a container of its own, so the view below it is never mounted anew.
    with st.container():
        try:
            is_ids = (
                example.is_ids if example and substitute else session.inputs.mode == InputMode.IDS
            )
            result, view = (_decode if is_ids else _encode)(session, tokenizer)
        except TokenizerError as error:
            show_error("", error)
            return
    if session.step:
        view = view | {"focus": session.step._asdict()}
    component("trace", view, "trace_view", session.inputs.on_request)
    export_buttons.show(result, file)


def _banner(session: Session, example: Example) -> None:
    with st.container(horizontal=True, vertical_alignment="center", border=True, key="showing"):
        st.markdown(escape_markdown(example.message), width="stretch")
        back = PAGES[example.route]
        st.page_link(back.script, label=back.back_label, icon=back.icon)
        st.button(
            "Back to my text" if example.text else "Close",
            type="tertiary",
            on_click=session.show_example,
            args=(None,),
        )


def _encode(session: Session, tokenizer: Tokenizer) -> tuple[Trace, View]:
    example = session.example
    if example and example.text:
        text, pair = example.text.text, example.pair.text if example.pair else None
        add = skip = True  # as the example was made
    else:
        text, pair = text_input.texts(session.inputs)
        add, skip = session.inputs.add_special_tokens, session.inputs.skip_special_tokens
    inputs = tokenizer, text, pair, add, skip
    with st.spinner("Tracing…", show_time=True):
        trace = session.memoize(
            "trace", inputs, lambda: tokenizer.trace(text, pair, add, skip_special_tokens=skip)
        )
        if example:
            session.memoize("shown", example.stamp, partial(_go_to_loss, session, example, trace))
        place = session.inputs.position, session.inputs.pin
        view = session.memoize("view", (inputs, place), lambda: trace_view(trace, *place))
    view = with_findings(view, trace, _findings(session, tokenizer, trace, inputs))
    if example:
        row = view["rows"][row_of(example.pointer or "", trace, view["rows"])]
        view["focus"] = {
            "step": None if example.pointer is None else row["id"],
            "stamp": example.stamp,
        }
    return trace, view


def _go_to_loss(session: Session, example: Example, trace: Trace) -> None:
    step = step_of(example.pointer or "", trace)
    if loss := next((each for each in trace.fates.losses if each.step is step), None):
        session.inputs.position, session.inputs.pin = (
            loss.first_position,
            Pin(loss.first_position, None),
        )


def _findings(
    session: Session, tokenizer: Tokenizer, trace: Trace, inputs: object
) -> list[Finding]:
    """Returns the findings on the text. For a long one they come on a later run."""
    find = partial(trace_findings, tokenizer, trace)
    if len(trace.text) <= MAX_CHECKED_AT_ONCE:
        session.tasks.forget("trace_findings")
        return session.memoize("trace_findings", inputs, find)
    start = partial(job_progress.in_one_step, find)
    return job_progress.result("trace_findings", inputs, start, None) or []


def _decode(session: Session, tokenizer: Tokenizer) -> tuple[DecodeTrace, View]:
    typed, skip = session.inputs.ids.text, session.inputs.skip_special_tokens
    if session.example and session.example.text:
        typed, skip = session.example.text.text, False
    decoding = session.memoize(
        "decoding", (tokenizer, typed, skip), lambda: tokenizer.trace_decode(read_ids(typed), skip)
    )
    return decoding, decode_view(decoding, session.inputs.position)
