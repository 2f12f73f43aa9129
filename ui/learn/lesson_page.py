"""One lesson's live view and its question, on the page and as slides."""

from functools import partial
from typing import Any

import streamlit as st

from tokenloupe.engine import Tokenizer, TokenizerError
from tokenloupe.engine.text import printable
from tokenloupe.engine.vocabulary import Entries
from tokenloupe.engine.wording import count
from tokenloupe.render import trace_blocks as view
from tokenloupe.render.blocks import Block, headline, remark, shortened
from tokenloupe.render.overview import overview
from tokenloupe.render.pipeline.model_work import Pin
from tokenloupe.render.slides import Slide, prose, slide
from tokenloupe.ui.learn.lesson import Demo, Exercise, Lesson
from tokenloupe.ui.learn.state import LearnState, LessonState
from tokenloupe.ui.navigation import PAGES
from tokenloupe.ui.state import loading
from tokenloupe.ui.state.opened_file import OpenedFile
from tokenloupe.ui.state.persistent import Draft
from tokenloupe.ui.state.samples import SAMPLES
from tokenloupe.ui.state.session import Example, Session
from tokenloupe.ui.widgets.basic import editor, escape_markdown, show_error, trace_blocks

MAX_LINES = 20
MAX_SUBJECT_LENGTH = 100

View = tuple[str, list[Block]]  # a title and its blocks


def show(session: Session, state: LearnState, lesson: Lesson) -> list[Slide]:
    """Draws the lesson, and returns the same content as slides."""
    entered = state.current
    if lesson.exercise:
        st.caption(lesson.exercise.subject)
    editor(entered.text, f"{lesson.name}_editor", "Text", "Type a text")
    if lesson.pair is not None:
        editor(entered.second, f"{lesson.name}_pair", "Second text", "Type the second text")
    _tries(state, lesson)
    if lesson.exercise:
        tokenizer, views = None, _exercise(entered, lesson.exercise)
    else:
        loaded = session.main.loaded if state.shows_loaded else None
        tokenizer = _tokenizer(entered, lesson.demos[lesson.question.demo], loaded)
        views = _demos(session, lesson, entered, loaded, tokenizer)
    # Only among the lesson's own texts, so that a step never replaces a typed one.
    texts, text = lesson.texts, entered.text.text
    step = (texts.index(text), len(texts) - 1) if text in texts else None
    return [
        slide(lesson.title, prose(lesson.body)),
        *(slide(title, *blocks, step=step, step_name="text") for title, blocks in views),
        *_question(lesson, entered, tokenizer),
    ]


def take_request(lesson: Lesson, entered: LessonState, request: dict[str, Any]) -> None:
    if isinstance(request.get("pin"), int):
        entered.pin = Pin(request["pin"], request.get("piece"))
    if request.get("step") in range(len(lesson.texts)):
        _use_text(entered, lesson.texts[request["step"]])


def _use_text(entered: LessonState, text: str) -> None:
    entered.text.replace(text)
    entered.pin = None


def _tries(state: LearnState, lesson: Lesson) -> None:
    use = partial(_use_text, state.current)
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


def _demos(
    session: Session,
    lesson: Lesson,
    entered: LessonState,
    loaded: OpenedFile | None,
    tokenizer: Tokenizer,
) -> list[View]:
    notes = []
    if lesson.observe:
        st.markdown(note := lesson.observe(tokenizer))
        notes.append(prose(note))
    (title, first), *others = (
        _demo(session, lesson, entered, demo, loaded, f"{lesson.name}_{number}")
        for number, demo in enumerate(lesson.demos)
        # Without bytes, the stored spelling would look the same as the demo before.
        if not demo.stored or tokenizer.pipeline.byte_level
    )
    return [(title, [*notes, *first]), *others]


def _demo(
    session: Session,
    lesson: Lesson,
    entered: LessonState,
    demo: Demo,
    loaded: OpenedFile | None,
    key: str,
) -> View:
    """Draws a demo, and returns its title and blocks."""
    tokenizer = _tokenizer(entered, demo, loaded)
    text = (entered.second if demo.takes_ids else entered.text).text
    pair = None if lesson.pair is None else entered.second.text
    with st.container(border=True, gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center"):
            name = loaded.name if loaded else SAMPLES[demo.sample].title
            about = "as the file spells it" if demo.stored else overview(tokenizer)
            st.markdown(f"**{escape_markdown(name)}** :gray[{about}]", width="stretch")
            leaves = st.button(
                "Open on Pipeline",
                key=f"open_{key}",
                type="tertiary",
                icon=PAGES["pipeline"].icon,
            )
        if demo.takes_ids:
            editor(entered.second, f"{key}_ids", "IDs", "Type IDs", style="line")
        try:
            focus = {"focus": session.step._asdict()} if session.step else {}
            content = _blocks(key, entered, demo, tokenizer, text, pair)
            trace_blocks(
                key, [block | focus for block in content], partial(take_request, lesson, entered)
            )
        except TokenizerError as error:
            show_error("", error)
            content = [remark(str(error))]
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
    if demo.stages and len(text) > view.MAX_CHARACTERS:
        content = [*content, remark("Only the start of the text is shown.")]
    return printable(f"{name}, {about}" if demo.stored else name), content


def _exercise(entered: LessonState, exercise: Exercise) -> list[View]:
    text = entered.text.text
    with st.container():
        if len(text) > view.MAX_CHARACTERS:
            st.caption(f"A lesson takes the first {view.MAX_CHARACTERS} characters.")
        try:
            result = entered.memoize("exercise", text, partial(exercise.run, text))
        except TokenizerError as error:
            show_error("", error)
            return []
    views = [(title, draw(result)) for title, draw in exercise.views.items()]
    for number, (title, blocks) in enumerate(views):
        with st.container(border=True, gap="xsmall"):
            st.markdown(f"**{title}**")
            trace_blocks(f"{entered.prefix}view_{number}", blocks)
    subject = remark(f"{exercise.subject}: {shortened(text, MAX_SUBJECT_LENGTH)}")
    return [(title, [subject, *blocks]) for title, blocks in views]


def _blocks(
    key: str, entered: LessonState, demo: Demo, tokenizer: Tokenizer, text: str, pair: str | None
) -> list[Block]:
    if demo.stages:
        result = demo.run(tokenizer, text, pair)
        return [
            view.stages(
                key,
                result,
                demo.stages,
                if_changed=demo.if_changed,
                pin=entered.pin,
                stored=demo.stored,
            )
        ]
    lines = [line for line in text.split("\n") if line] or [""]
    traces = [tokenizer.trace(line, add_special_tokens=False) for line in lines[:MAX_LINES]]
    blocks = (
        [view.token_bars(traces), view.lines(traces)] if demo.has_bars else [view.lines(traces)]
    )
    rest = len(lines) - MAX_LINES
    return [*blocks, remark(f"And {count(rest, 'more line')}.")] if rest > 0 else blocks


def _question(lesson: Lesson, entered: LessonState, tokenizer: Tokenizer | None) -> list[Slide]:
    question = lesson.question
    answer = entered.memoize("answer", tokenizer, partial(lesson.ask, tokenizer))
    evidence = entered.memoize("evidence", tokenizer, partial(_evidence, lesson, answer.results))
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
            trace_blocks(
                f"{lesson.name}_answer", [_verdict(entered.guess, answer.choice), *evidence]
            )
            st.markdown(answer.why)
    return [
        slide("Predict", prose(question.prompt), {"kind": "choices", "choices": question.choices}),
        slide("The answer", _verdict(None, answer.choice), prose(answer.why), *evidence),
    ]


def _verdict(guess: str | None, answer: str | None) -> Block:
    if answer is None:
        return headline("fails", "This tokenizer fails on that text.")
    if guess in (None, answer):
        return headline("same", f"The answer: {answer}.", "You were right." if guess else "")
    return headline("different", f"The answer: {answer}.", f"Your guess: {guess}.")


def _evidence(lesson: Lesson, results: list[Any]) -> list[Block]:
    if lesson.exercise:
        draw = list(lesson.exercise.views.values())[lesson.question.demo]
        return [block for each in results for block in draw(each)]
    demo = lesson.demos[lesson.question.demo]
    if not demo.stages:
        return [view.lines(results)]
    stages: list[view.StagePart] = [stage for stage in demo.stages if stage != "table"]
    if len(results) > 1:
        stages.append("ids")
    return [view.stages(str(at), each, stages) | {"hint": ""} for at, each in enumerate(results)]
