"""The trainers: a corpus and the settings, above one trainer's steps or all three side by side."""

from functools import partial
from typing import Any, get_args

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from tokenloupe.engine import TokenizerError, training
from tokenloupe.engine.files import decode_file
from tokenloupe.engine.jobs import Job
from tokenloupe.engine.limits import TEXT_FILE
from tokenloupe.render.slides import prose, slide
from tokenloupe.render.training.step_view import PAGE
from tokenloupe.ui.learn.state import MAX_ENTRIES, MAX_MERGES, TrainerChoice, TrainerState
from tokenloupe.ui.learn.trainer_results import STEP_FIELDS, show_side_by_side, show_steps
from tokenloupe.ui.state.session import Session
from tokenloupe.ui.widgets import job_progress
from tokenloupe.ui.widgets.basic import (
    choice,
    editor,
    escape_markdown,
    file_picker,
    present,
    show_error,
)

TITLE = "Train a tokenizer"
BODY = "A vocabulary is learned from a corpus. Step through three ways to do it, on any text."
NAMES: dict[TrainerChoice, str] = {
    "bpe": "BPE",
    "wordpiece": "WordPiece",
    "unigram": "Unigram",
    "all": "Side by side",
}
INTRODUCTIONS: dict[TrainerChoice, str] = {
    "bpe": "BPE counts every pair of neighbours inside the words, makes the **most frequent** pair "
    "a new token, and counts again.",
    "wordpiece": "WordPiece merges the pair with the highest **likelihood** score: its count over "
    "the product of its parts' counts. The trainer of the tokenizers library uses plain "
    "**counts** instead. The finished file keeps no merges, and encodes by longest match.",
    "unigram": "Unigram starts with too many pieces. In each round, **expectation** counts each "
    "piece over all segmentations of the words, and **maximization** makes those counts the "
    "probabilities. Then **pruning** removes the pieces that the corpus needs least.",
    "all": "All three learn from the same words, to the same vocabulary size. BPE and WordPiece "
    "**grow** from the alphabet, and Unigram **shrinks** from a larger seed. "
    "WordPiece's likelihood score spends its entries on rare words, so try it by count too.",
}


def show(session: Session, heading: DeltaGenerator) -> None:
    """Draws the trainer, and puts its Present button in `heading`."""
    state = session.state(TrainerState)
    _settings(state)
    st.markdown(INTRODUCTIONS[state.trainer])
    with st.container():
        try:
            if (corpus := _corpus(state)) is None:
                return
            size = state.vocab_size or _automatic_size(state, corpus)
            start = _training(state, corpus, size)
            inputs = start.func, start.args, start.keywords
            result = job_progress.result("training", inputs, start, "Training")
        except TokenizerError as error:
            show_error("", error)
            return
    if result is None:
        return
    if state.trainer == "all":
        slides = show_side_by_side(session, result, corpus, size)
    else:
        slides = show_steps(session, state.trainer, result, corpus)
    with heading:
        opening = slide(NAMES[state.trainer], prose(INTRODUCTIONS[state.trainer]))
        present("train_present", [opening, *slides], partial(_take_request, state))


def _take_request(state: TrainerState, request: dict[str, Any]) -> None:
    if isinstance(request.get("step"), int) and state.trainer in STEP_FIELDS:
        setattr(state, STEP_FIELDS[state.trainer], request["step"])


def _automatic_size(state: TrainerState, corpus: str) -> int:
    suggest = partial(training.suggested_size, corpus, with_wordpiece=state.trainer == "all")
    return state.memoize("size", (corpus, state.trainer), suggest)


def _training(state: TrainerState, corpus: str, size: int) -> partial[Job[Any]]:
    merging: dict[str, Any] = {"max_merges": state.merges, "recorded": PAGE.rows}
    match state.trainer:
        case "bpe":
            return partial(training.train_bpe, [corpus], alphabet=state.alphabet, **merging)
        case "wordpiece":
            return partial(training.train_wordpiece, [corpus], score=state.score, **merging)
        case "unigram":
            return partial(training.train_unigram, [corpus], size)
    return partial(training.train_all, corpus, size, state.score)


def _settings(state: TrainerState) -> None:
    options = partial(st.segmented_control, required=True, format_func=str.title)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        choice("Trainer", NAMES, **state.bound("trainer"))
        if state.trainer in ("bpe", "wordpiece"):
            st.number_input(
                "Merges, at most", 1, MAX_MERGES, step=100, width=150, **state.bound("merges")
            )
        else:
            size = {"value": None, "placeholder": "Automatic", **state.bound("vocab_size")}
            st.number_input("Vocabulary size", 1, MAX_ENTRIES, width=150, **size)
        if state.trainer == "bpe":
            options("Start from", get_args(training.Alphabet), **state.bound("alphabet"))
        elif state.trainer != "unigram":
            options("WordPiece's score", get_args(training.Score), **state.bound("score"))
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
