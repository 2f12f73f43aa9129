"""One lesson's live view and its question."""

from __future__ import annotations

from functools import partial
from typing import Any

import streamlit as st

from tokenloupe.engine import DecodeTrace, Tokenizer, TokenizerError, Trace
from tokenloupe.engine.wording import count
from tokenloupe.render import trace_blocks as view
from tokenloupe.render.blocks import Block, headline, remark
from tokenloupe.render.overview import overview
from tokenloupe.render.pipeline.model_work import Pin
from tokenloupe.ui import navigation
from tokenloupe.ui.learn.lesson import Exhibit, Lesson
from tokenloupe.ui.learn.state import LearnState, LessonState
from tokenloupe.ui.state import loading
from tokenloupe.ui.state.opened_file import Draft, Loaded
from tokenloupe.ui.state.samples import SAMPLES
from tokenloupe.ui.state.session import Session, Showing
from tokenloupe.ui.widgets.basic import editor, escape_markdown, exhibits, show_error

MAX_LINES = 20


def show(workspace: Session, state: LearnState, lesson: Lesson) -> None:
    sheet = state.sheet
    editor(
        sheet.text,
        f"{lesson.name}_editor",
        "Text",
        "Type a text",
        lines=lesson.text.count("\n") + 1,
    )
    if lesson.pair is not None:
        editor(sheet.second, f"{lesson.name}_pair", "Second text", "Type the second text")
    _tries(state, lesson)
    loaded = workspace.loaded if lesson.takes_loaded and state.uses_loaded else None
    lacks_bytes = loaded is not None and not loaded.tokenizer.pipeline.byte_level
    if loaded and lacks_bytes and any(exhibit.stored for exhibit in lesson.exhibits):
        has_fallback = getattr(loaded.tokenizer.pipeline.model.component, "byte_fallback", False)
        fate = (
            "is spelled in byte tokens, such as <0xF0>" if has_fallback else "is unknown, or lost"
        )
        st.info(
            escape_markdown(f"This tokenizer is not byte-level. A character that it lacks {fate}.")
        )
    for number, exhibit in enumerate(lesson.exhibits):
        if exhibit.stored and lacks_bytes:
            continue  # it would look the same as the one before
        _exhibit(workspace, lesson, sheet, exhibit, loaded, f"{lesson.name}_{number}")
    exhibit = lesson.exhibits[lesson.question.exhibit]
    _question(lesson, sheet, exhibit, _tokenizer(sheet, exhibit, loaded))


def _tries(state: LearnState, lesson: Lesson) -> None:
    sheet = state.sheet

    def use(text: str) -> None:
        sheet.text.replace(text)
        sheet.pin = None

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


def _tokenizer(sheet: LessonState, exhibit: Exhibit, loaded: Loaded | None) -> Tokenizer:
    def make() -> Tokenizer:
        if loaded:  # its padding and truncation would hide what a text costs
            cuts = [key for key in ("truncation", "padding") if loaded.tokenizer.document.get(key)]
            patch = [{"op": "remove", "path": f"/{key}"} for key in cuts]
            return loaded.tokenizer.patched(patch) if patch else loaded.tokenizer
        return loading.bundled(exhibit.sample, exhibit.edit).tokenizer

    return sheet.memoize(exhibit.sample, loaded, make)


def _exhibit(
    workspace: Session,
    lesson: Lesson,
    sheet: LessonState,
    exhibit: Exhibit,
    loaded: Loaded | None,
    key: str,
) -> None:
    def follow(request: dict[str, Any]) -> None:
        if isinstance(request.get("pin"), int):
            sheet.pin = Pin(request["pin"])  # by place alone, so that it holds for each exhibit

    tokenizer = _tokenizer(sheet, exhibit, loaded)
    text = (sheet.second if exhibit.takes_ids else sheet.text).text
    pair = None if lesson.pair is None else sheet.second.text
    with st.container(border=True, gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center"):
            name = loaded.name if loaded else SAMPLES[exhibit.sample].title
            about = "as the file spells it" if exhibit.stored else overview(tokenizer)
            st.markdown(f"**{escape_markdown(name)}** :gray[{about}]", width="stretch")
            leaves = st.button(
                "Open in Pipeline",
                key=f"open_{key}",
                type="tertiary",
                icon=navigation.PIPELINE_ICON,
            )
        if exhibit.takes_ids:
            editor(sheet.second, f"{key}_ids", "IDs", "Type IDs", is_line=True)
        try:
            exhibits(key, _blocks(sheet, exhibit, tokenizer, text, pair), follow)
        except TokenizerError as error:
            show_error("", error)
    if leaves:
        file = None if loaded else loading.bundled(exhibit.sample, exhibit.edit)
        second = None if pair is None else Draft(pair)
        message = f"{lesson.title}, with {name}."
        workspace.show(
            Showing(message, exhibit.pointer, Draft(text), "learn", second, exhibit.takes_ids, file)
        )
        st.switch_page(navigation.PIPELINE)


def _blocks(
    sheet: LessonState, exhibit: Exhibit, tokenizer: Tokenizer, text: str, pair: str | None
) -> list[Block]:
    if exhibit.stages:
        result = exhibit.run(tokenizer, text, pair)
        return [view.stages("live", result, exhibit.stages, pin=sheet.pin, stored=exhibit.stored)]
    lines = [line for line in text.split("\n") if line] or [""]
    traces = (tokenizer.trace(line, add_special_tokens=False) for line in lines[:MAX_LINES])
    rest = len(lines) - MAX_LINES
    return [view.lines(traces), *([remark(f"And {count(rest, 'more line')}.")] * (rest > 0))]


def _question(lesson: Lesson, sheet: LessonState, exhibit: Exhibit, tokenizer: Tokenizer) -> None:
    question = lesson.question
    with st.container(border=True, gap="xsmall", key="question"):
        st.markdown(f"**Predict.** {question.prompt}")
        with st.container(horizontal=True, vertical_alignment="center"):
            st.segmented_control(
                "Your guess", question.choices, label_visibility="collapsed", **sheet.bound("guess")
            )
            st.button(
                "Hide" if sheet.is_revealed else "Reveal",
                key=f"reveal_{lesson.name}",
                type="primary",
                on_click=partial(setattr, sheet, "is_revealed", not sheet.is_revealed),
            )
        if sheet.is_revealed:
            answer, results = lesson.ask(tokenizer)
            exhibits(
                f"{lesson.name}_answer",
                [_verdict(sheet.guess, answer), *_evidence(exhibit, results)],
            )
            st.markdown(question.why)


def _verdict(guess: str | None, answer: str | None) -> Block:
    if answer is None:
        return headline("fails", "This tokenizer fails on that text.")
    if guess in (None, answer):
        return headline("same", f"The answer: {answer}.", "You were right." * (guess is not None))
    return headline("different", f"The answer: {answer}.", f"Your guess: {guess}.")


def _evidence(exhibit: Exhibit, results: list[Trace | DecodeTrace]) -> list[Block]:
    stages = [stage for stage in exhibit.stages if stage != "Table"] or ["IDs"]
    stages += ["IDs"] * (len(results) > 1)
    return [view.stages(str(at), each, stages) | {"hint": ""} for at, each in enumerate(results)]
