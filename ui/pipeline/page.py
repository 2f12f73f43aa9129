"""The Pipeline page: the tokens of a text, or the text of some IDs, and each stage on the way."""

from functools import partial
from operator import attrgetter

import streamlit as st

from tokenloupe.engine import DecodeTrace, Finding, Tokenizer, Trace
from tokenloupe.engine.jobs import Computed
from tokenloupe.render.pipeline.model_work import Pin
from tokenloupe.render.pipeline.result import result_view
from tokenloupe.render.pipeline.view import View, decode_view, trace_view
from tokenloupe.ui.navigation import PAGES
from tokenloupe.ui.pipeline import export_buttons, id_input, model_io, trace_parts
from tokenloupe.ui.state.inputs import InputMode
from tokenloupe.ui.state.session import Example, Session
from tokenloupe.ui.widgets import error_guard, job_progress, text_input
from tokenloupe.ui.widgets.basic import component, editor, escape_markdown
from tokenloupe.ui.widgets.component_data import encoded_view

MAX_CHECKED_AT_ONCE = 1000  # characters

Result = Computed[Trace] | DecodeTrace


def show(session: Session) -> None:
    example, file = session.example, session.traced
    if file is None:
        return
    # What comes and goes has a container of its own, so that nothing below it is mounted anew.
    with st.container():
        if example:
            _banner(session, example)
        if not (example and example.text):
            text_input.options(session.inputs)
            text_input.text_file_picker(session.inputs)
    if (own := model_io.INPUTS.get(session.inputs.mode)) and not (example and example.text):
        error_guard.guarded_fragment(partial(own, session, file.tokenizer))
        return
    results: list[Result] = []
    error_guard.guarded_fragment(partial(_input_and_result, session, file.tokenizer, results))
    if not results:
        return
    result = results.pop()
    with st.container():
        if isinstance(result, DecodeTrace):
            view = decode_view(result, session.inputs.position)
        else:
            view = _trace_view(session, file.tokenizer, result)
    if session.step:
        view = view | {"focus": session.step._asdict()}
    component("trace", view, "trace_view", session.inputs.on_request)
    export_buttons.show(
        Computed(lambda: result) if isinstance(result, DecodeTrace) else result, file
    )


def _banner(session: Session, example: Example) -> None:
    with st.container(horizontal=True, vertical_alignment="center", border=True, key="showing"):
        st.markdown(escape_markdown(example.message), width="stretch")
        back = PAGES[example.route]
        st.page_link(back.script, label=back.back_label, icon=back.icon)
        label = "Back to my text" if example.text else "Close"
        st.button(label, type="tertiary", on_click=session.show_example, args=(None,))


def _input_and_result(session: Session, tokenizer: Tokenizer, results: list[Result]) -> None:
    """Draws all that a keystroke reruns at once. A fragment cannot return, hence `results`."""
    results.clear()
    with st.container():
        result = _run(session, tokenizer)
    if result is None:
        return
    if isinstance(result, DecodeTrace):
        view = session.memoize("result", result, partial(result_view, result))
        if not session.example:
            view = id_input.with_typed_labels(session, view)
        component("result", view, "result")
    else:
        component("result", _result_data(session, result), "result")
    results.append(result)


def _run(session: Session, tokenizer: Tokenizer) -> Result | None:
    """Draws the editors, and runs the tokenizer on what they hold."""
    inputs, example = session.inputs, session.example
    if example and example.text:
        editor(example.text, f"example_editor_{example.stamp}", "Example", "Type a text")
        if example.pair:
            editor(example.pair, f"pair_editor_{example.stamp}", "Second text", "Type a text")
        if example.is_ids:
            return id_input.decode(session, tokenizer, example.text.text, skip_specials=False)
        text, pair = example.text.text, example.pair.text if example.pair else None
        add = skip = example.adds_specials  # as the example was made
    elif inputs.mode == InputMode.IDS:
        editor(inputs.ids, "ids_editor", "IDs", id_input.PLACEHOLDER)
        return id_input.decode(
            session, tokenizer, inputs.ids.text, skip_specials=inputs.skip_special_tokens
        )
    elif texts := text_input.enter_texts(inputs):
        (text, pair), add, skip = texts, inputs.add_special_tokens, inputs.skip_special_tokens
    else:
        return None
    trace = partial(tokenizer.trace, text, pair, add, skip_special_tokens=skip)
    compute = partial(session.computed, trace, text, pair)
    with text_input.spinner("Tracing…", text):
        result = session.memoize("trace", (tokenizer, text, pair, add, skip), compute)
        _result_data(session, result)  # a worker traces at the first request
    return result


def _result_data(session: Session, trace: Computed[Trace]) -> bytes:
    return session.memoize("result", trace, partial(trace.apply, encoded_view, result_view))


def _trace_view(session: Session, tokenizer: Tokenizer, trace: Computed[Trace]) -> View:
    inputs, example = session.inputs, session.example
    if example:
        session.memoize("shown", example.stamp, partial(_go_to_loss, session, example, trace))
    place = inputs.position, inputs.pin
    view = session.memoize("view", (trace, place), partial(trace.apply, trace_view, *place))
    view = trace.apply(trace_parts.marked_view, view, _findings(session, tokenizer, trace))
    if example:
        pointer = example.pointer
        step = None if pointer is None else trace.apply(trace_parts.row_id, view, pointer)
        view["focus"] = {"step": step, "stamp": example.stamp}
    return view


def _go_to_loss(session: Session, example: Example, trace: Computed[Trace]) -> None:
    position = trace.apply(trace_parts.first_loss, example.pointer or "")
    if position is not None:
        session.inputs.position, session.inputs.pin = position, Pin(position)


def _findings(session: Session, tokenizer: Tokenizer, trace: Computed[Trace]) -> list[Finding]:
    """Returns the findings on the text. Those that would slow the server come on a later run."""
    if trace.pool or len(trace.apply(attrgetter("text"))) <= MAX_CHECKED_AT_ONCE:
        session.tasks.forget("trace_findings")
        find = partial(trace.apply, trace_parts.findings, tokenizer)
        return session.memoize("trace_findings", trace, find)
    start = partial(trace_parts.findings_job, trace.compute, tokenizer)
    return job_progress.result("trace_findings", trace, start, None) or []
