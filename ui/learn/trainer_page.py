"""Train a BPE, and step through its rounds."""

from functools import partial
from typing import get_args

import streamlit as st

from tokenloupe.engine import TokenizerError
from tokenloupe.engine.files import File, decode_file
from tokenloupe.engine.limits import TEXT_FILE
from tokenloupe.engine.training import Alphabet, train_bpe
from tokenloupe.engine.training import BpeTraining as Training
from tokenloupe.engine.wording import count
from tokenloupe.render import training as view
from tokenloupe.ui.learn.state import MAX_MERGES, TrainerState
from tokenloupe.ui.state.opened_file import OpenRequest, Origin, SourceKind
from tokenloupe.ui.state.session import Session
from tokenloupe.ui.widgets import job_progress
from tokenloupe.ui.widgets.basic import (
    editor,
    escape_markdown,
    file_picker,
    show_error,
    trace_blocks,
)

TITLE = "Train a BPE"
BODY = (
    "A BPE's merges are learned from a corpus. Training counts every pair of neighbours inside "
    "the words, makes the commonest pair a new token, and counts again. Step through it, or bring "
    "a corpus of your own."
)


def show(session: Session) -> None:
    state = session.state(TrainerState)
    _controls(state)
    with st.container():
        try:
            if (corpus := _corpus(state)) is None:
                return
            inputs = corpus, state.alphabet, state.merges
            training = job_progress.result(
                "training",
                inputs,
                partial(
                    train_bpe,
                    [corpus],
                    alphabet=state.alphabet,
                    max_merges=state.merges,
                    recorded=8,
                ),
                "Training",
            )
        except TokenizerError as error:
            show_error("", error)
            return
    if training:
        step = _scrubber(session, state, training)
        trace_blocks("round", view.round_blocks(training, step, corpus))
        st.markdown("**A larger vocabulary makes a shorter text**")
        st.altair_chart(view.chart(training, step))


def _controls(state: TrainerState) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.segmented_control(
            "Start from",
            get_args(Alphabet),
            required=True,
            format_func=str.title,
            **state.bound("alphabet"),
        )
        st.number_input(
            "Merges, at most", 1, MAX_MERGES, step=100, width=170, **state.bound("merges")
        )
        st.space("stretch")
        st.toggle("From a text file", **state.bound("from_file"))
    if state.from_file:
        is_listed = file_picker(
            "A corpus", "corpus_file", partial(setattr, state, "file"), TEXT_FILE.size
        )
        if state.file and not is_listed:
            st.caption(f"Training on {escape_markdown(state.file.name)}.")
    else:
        editor(state.corpus, "corpus_editor", "Corpus", "Type or paste a corpus")


def _corpus(state: TrainerState) -> str | None:
    if not state.from_file:
        return state.corpus.text
    if state.file is None:
        st.caption("Choose a text file of up to a million characters.")
        return None
    TEXT_FILE.check(len(state.file.data))
    text, how_read = state.memoize("text", state.file, partial(decode_file, state.file.data))
    if how_read:
        st.info(escape_markdown(how_read))
    return text


def _scrubber(session: Session, state: TrainerState, training: Training) -> int:
    last = len(training.steps) - 1
    step = state.step = min(state.step, last)

    def move(by: int) -> None:
        state.step = max(0, min(state.step + by, last))

    def load() -> None:
        name = f"Trained BPE, {count(step, 'merge')}"
        file = File(name, training.tokenizer(step).to_str().encode())
        session.main.request(OpenRequest(Origin(SourceKind.UPLOAD, name, (file,)), is_picked=True))

    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("‹ Back", on_click=move, args=(-1,), key="train_back")
        st.button("Next ›", on_click=move, args=(1,), key="train_next")
        if last:
            st.slider("Merges made", 0, last, label_visibility="collapsed", **state.bound("step"))
        st.button(
            "Use it",
            on_click=load,
            icon=":material/input:",
            help="Loads it as it is at this step, for all pages.",
        )
        st.download_button(
            "Download the file",
            lambda: training.tokenizer(step).to_str(pretty=True).encode(),
            "tokenizer.json",
            "application/json",
            on_click="ignore",
            icon=":material/download:",
        )
    return step
