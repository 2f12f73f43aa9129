"""One lesson's live view and its question."""

from functools import partial
from typing import Any

import streamlit as st

from tokenloupe.engine import DecodeTrace, Tokenizer, TokenizerError, Trace
from tokenloupe.engine.vocabulary import Entries
from tokenloupe.engine.wording import count
from tokenloupe.render import trace_blocks as view
from tokenloupe.render.blocks import Block, headline, remark
from tokenloupe.render.overview import overview
from tokenloupe.render.pipeline.model_work import Pin
from tokenloupe.ui.learn.lesson import Demo, Lesson
from tokenloupe.ui.learn.state import LearnState, LessonState
from tokenloupe.ui.navigation import PAGES
from tokenloupe.ui.state import loading
from tokenloupe.ui.state.opened_file import OpenedFile
from tokenloupe.ui.state.persistent import Draft
from tokenloupe.ui.state.samples import SAMPLES
from tokenloupe.ui.state.session import Example, Session
from tokenloupe.ui.widgets.basic import editor, escape_markdown, show_error, trace_blocks

MAX_LINES = 20


def show(session: Session, state: LearnState, lesson: Lesson) -> None:
    entered = state.current
    editor(
        entered.text,
        f"{lesson.name}_editor",
        "Text",
        "Type a text",
    )
    if lesson.pair is not None:
        editor(entered.second, f"{lesson.name}_pair", "Second text", "Type the second text")
    _tries(state, lesson)
    loaded = session.main.loaded if lesson.takes_loaded and state.uses_loaded else None
    lacks_bytes = loaded is not None and not loaded.tokenizer.pipeline.byte_level
    if loaded and lacks_bytes and any(demo.stored for demo in lesson.demos):
        has_fallback = loaded.tokenizer.pipeline.model.component.has_byte_fallback
        fate = (
            "is spelled in byte tokens, such as <0xF0>" if has_fallback else "is unknown, or lost"
        )
        st.info(
            escape_markdown(f"This tokenizer is not byte-level. A character that it lacks {fate}.")
        )
    for number, demo in enumerate(lesson.demos):
        if demo.stored and lacks_bytes:
            continue  # it would look the same as the one before
        _demo(session, lesson, entered, demo, loaded, f"{lesson.name}_{number}")
    demo = lesson.demos[lesson.question.demo]
    _question(lesson, entered, demo, _tokenizer(entered, demo, loaded))


def _tries(state: LearnState, lesson: Lesson) -> None:
    entered = state.current

    def use(text: str) -> None:
        entered.text.replace(text)
        entered.pin = None

    with st.container(horizontal=True, vertical_alignment="center", gap="small", key="tries"):
        st.caption("Try", width="content")
        for text in lesson.tries:
            st.button(escape_markdown(text.strip()), on_click=use, args=(text,))
        st.button(
            "The example",
            on_click=use,
            args=(lesson.text,),
            type="tertiary",
            icon=":material/undo:",
        )
        if lesson.takes_loaded:
            st.space("stretch")
            st.toggle("Use the loaded tokenizer", **state.bound("uses_loaded"))


def _tokenizer(entered: LessonState, demo: Demo, loaded: OpenedFile | None) -> Tokenizer:
    def make() -> Tokenizer:
        return Entries(loaded.tokenizer).unlimited if loaded else _sample(demo).tokenizer

    return entered.memoize(demo.sample, loaded, make)


def _sample(demo: Demo) -> OpenedFile:
    return loading.open_sample(demo.sample, *([demo.edit] if demo.edit else []))


def _demo(
    session: Session,
    lesson: Lesson,
    entered: LessonState,
    demo: Demo,
    loaded: OpenedFile | None,
    key: str,
) -> None:
    def on_request(request: dict[str, Any]) -> None:
        if isinstance(request.get("pin"), int):
            entered.pin = Pin(request["pin"])  # by place alone, so that it holds for each demo

    tokenizer = _tokenizer(entered, demo, loaded)
    text = (entered.second if demo.takes_ids else entered.text).text
    pair = None if lesson.pair is None else entered.second.text
    with st.container(border=True, gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center"):
            name = loaded.name if loaded else SAMPLES[demo.sample].title
            about = "as the file spells it" if demo.stored else overview(tokenizer)
            st.markdown(f"**{escape_markdown(name)}** :gray[{about}]", width="stretch")
            leaves = st.button(
                "Open in Pipeline",
                key=f"open_{key}",
                type="tertiary",
                icon=PAGES["pipeline"].icon,
            )
        if demo.takes_ids:
            editor(entered.second, f"{key}_ids", "IDs", "Type IDs", style="line")
        try:
            focus = {"focus": session.step._asdict()} if session.step else {}
            content = _blocks(entered, demo, tokenizer, text, pair)
            trace_blocks(key, [block | focus for block in content], on_request)
        except TokenizerError as error:
            show_error("", error)
    if leaves:
        file = None if loaded else _sample(demo)
        second = None if pair is None else Draft(pair)
        message = f"{lesson.title}, with {name}."
        session.show_example(
            Example(
                message, demo.pointer or None, Draft(text), "learn", second, demo.takes_ids, file
            )
        )
        st.switch_page(PAGES["pipeline"].script)


def _blocks(
    entered: LessonState, demo: Demo, tokenizer: Tokenizer, text: str, pair: str | None
) -> list[Block]:
    if demo.stages:
        result = demo.run(tokenizer, text, pair)
        return [view.stages("live", result, demo.stages, pin=entered.pin, stored=demo.stored)]
    lines = [line for line in text.split("\n") if line] or [""]
    traces = (tokenizer.trace(line, add_special_tokens=False) for line in lines[:MAX_LINES])
    rest = len(lines) - MAX_LINES
    return [view.lines(traces), *([remark(f"And {count(rest, 'more line')}.")] if rest > 0 else [])]


def _question(lesson: Lesson, entered: LessonState, demo: Demo, tokenizer: Tokenizer) -> None:
    question = lesson.question
    with st.container(border=True, gap="xsmall", key="question"):
        st.markdown(f"**Predict.** {question.prompt}")
        with st.container(horizontal=True, vertical_alignment="center"):
            st.segmented_control(
                "Your guess",
                question.choices,
                label_visibility="collapsed",
                **entered.bound("guess"),
            )
            st.button(
                "Hide" if entered.is_revealed else "Reveal",
                key=f"reveal_{lesson.name}",
                type="primary",
                on_click=partial(setattr, entered, "is_revealed", not entered.is_revealed),
            )
        if entered.is_revealed:
            answer, results = lesson.ask(tokenizer)
            trace_blocks(
                f"{lesson.name}_answer",
                [_verdict(entered.guess, answer), *_evidence(demo, results)],
            )
            st.markdown(question.why)


def _verdict(guess: str | None, answer: str | None) -> Block:
    if answer is None:
        return headline("fails", "This tokenizer fails on that text.")
    if guess in (None, answer):
        return headline("same", f"The answer: {answer}.", "You were right." if guess else "")
    return headline("different", f"The answer: {answer}.", f"Your guess: {guess}.")


def _evidence(demo: Demo, results: list[Trace | DecodeTrace]) -> list[Block]:
    stages: list[view.StagePart] = [stage for stage in demo.stages if stage != "table"]
    if not stages or len(results) > 1:
        stages.append("ids")
    return [view.stages(str(at), each, stages) | {"hint": ""} for at, each in enumerate(results)]
