"""The Learn page: the list of lessons, and the frame round one of them."""

from functools import partial
from typing import Any

import streamlit as st

from tokenloupe.ui.learn import lesson_page
from tokenloupe.ui.learn import trainer_page as training
from tokenloupe.ui.learn.lesson import Lesson
from tokenloupe.ui.learn.lessons import LESSONS
from tokenloupe.ui.learn.state import TRAINING, LearnState
from tokenloupe.ui.state.session import Session
from tokenloupe.ui.widgets.basic import present

LABELS = {name: f"{number} {each.label}" for number, (name, each) in enumerate(LESSONS.items(), 1)}
LABELS[TRAINING] = training.TITLE


def show(session: Session) -> None:
    state = session.state(LearnState)
    st.pills(
        "Lesson",
        LABELS,
        format_func=LABELS.__getitem__,
        required=True,
        label_visibility="collapsed",
        **state.bound("lesson"),
    )
    lesson = LESSONS.get(state.lesson)
    with st.container(key="lesson_words", gap="xsmall"):
        heading = st.container(horizontal=True)
        heading.header(lesson.title if lesson else training.TITLE, anchor=False)
        st.markdown(lesson.body if lesson else training.BODY)
    with st.container(key=f"lesson_{state.lesson}"):
        if lesson is None:
            training.show(session, heading)
            return
        slides = lesson_page.show(session, state, lesson)
    following = list(LABELS)[list(LABELS).index(lesson.name) + 1]
    # Both keys are the same in every lesson, so that the slides stay open and the focus stays put.
    with heading:
        on_request = partial(_take_request, state, lesson)
        present("lesson_present", slides, on_request, following if following in LESSONS else "")
    title = LESSONS[following].title if following in LESSONS else training.TITLE
    go_on = partial(setattr, state, "lesson", following)
    st.button(f"Next: {title} ›", key="next_lesson", on_click=go_on)


def _take_request(state: LearnState, lesson: Lesson, request: dict[str, Any]) -> None:
    if request.get("lesson") in list(LESSONS):
        state.lesson = request["lesson"]
    else:
        lesson_page.take_request(lesson, state.lessons[lesson.name], request)
