"""A finished training: its steps or the three side by side, and the buttons that take one away."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from tokenloupe.engine import ModelFolder, Tokenizer, TokenizerError
from tokenloupe.engine.files import File
from tokenloupe.engine.training import (
    MODEL_TITLES,
    ModelName,
    Trained,
    Training,
    UnigramTraining,
    WordPieceTraining,
)
from tokenloupe.engine.wording import count
from tokenloupe.render.slides import Slide, slide
from tokenloupe.render.training import side_by_side
from tokenloupe.render.training.merging import merge_view
from tokenloupe.render.training.step_view import PAGE, SLIDE, page_blocks, step_slides
from tokenloupe.render.training.unigram import unigram_view
from tokenloupe.ui.learn.state import TrainerState
from tokenloupe.ui.navigation import PAGES
from tokenloupe.ui.state.edits import Edits
from tokenloupe.ui.state.opened_file import OpenedFile, OpenRequest, Origin, SourceKind
from tokenloupe.ui.state.persistent import Draft
from tokenloupe.ui.state.session import Example, Session
from tokenloupe.ui.widgets.basic import editor, escape_markdown, show_error, trace_blocks

SENTENCE_TITLE = "One sentence, three ways"
STEP_FIELDS = {"bpe": "step", "wordpiece": "wordpiece_step", "unigram": "unigram_step"}


def show_steps(session: Session, model: ModelName, training: Training, corpus: str) -> list[Slide]:
    """Draws the current step under its controls, and returns its slides."""
    state, field, last = session.state(TrainerState), STEP_FIELDS[model], len(training.steps) - 1

    def move(by: int) -> None:
        setattr(state, field, max(0, min(getattr(state, field) + by, last)))

    move(0)  # the training may have become shorter
    step, title = getattr(state, field), MODEL_TITLES[model]
    if isinstance(training, UnigramTraining):
        view, name = partial(unigram_view, training, step, corpus), f"step {step:,}"
    else:
        view, name = partial(merge_view, training, step, corpus), count(step, "merge")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("‹ Back", on_click=move, args=(-1,), key="train_back")
        st.button("Next ›", on_click=move, args=(1,), key="train_next")
        _slider(state, field, last)
        name, text = f"Trained {title}, {name}", corpus.lstrip()[: PAGE.characters]
        _take_away(session, model, name, training.tokenizer(step), text)
    trace_blocks("round", page_blocks(view(PAGE)))
    _notes(training)
    return list(step_slides(title, view(SLIDE), step, last))


def _slider(state: TrainerState, field: str, last: int) -> None:
    if not last:
        st.space("stretch")
        return
    # With another range it is a new slider, at 0. Forgetting the value has it sent again.
    state.memoize("slider", (field, last), lambda: st.session_state.pop(state.bound(field)["key"]))
    st.slider("Step", 0, last, label_visibility="collapsed", **state.bound(field))


def show_side_by_side(
    session: Session, results: Sequence[Trained], corpus: str, vocab_size: int
) -> list[Slide]:
    """Draws the three results, and returns their slides."""
    state = session.state(TrainerState)
    tokenizers = state.memoize(
        "three", results, lambda: {each.model: each.training.tokenizer() for each in results}
    )
    curves = side_by_side.curves(results, corpus)
    st.markdown(f"**{SENTENCE_TITLE}**")
    editor(state.sentence, "sentence_editor", "Sentence", "Type a sentence")
    try:
        cuts = list(side_by_side.sentence_blocks(tokenizers, state.sentence.text))
    except TokenizerError as error:
        show_error("", error)
        return []
    trace_blocks("train_cuts", cuts)
    entries = side_by_side.entry_blocks(tokenizers, vocab_size, SLIDE)
    for column, (model, tokenizer) in zip(st.columns(3), tokenizers.items(), strict=True):
        with column.container(border=True, height="stretch", vertical_alignment="distribute"):
            trace_blocks(f"train_{model}_entries", [entries[model]])
            name = f"Trained {MODEL_TITLES[model]}, {len(tokenizer.get_vocab()):,} entries"
            _take_away(session, model, name, tokenizer, state.sentence.text)
    trace_blocks("train_curves", [curves])
    for each in results:
        _notes(each.training)
    return [
        slide(SENTENCE_TITLE, *cuts),
        *(slide(f"What {MODEL_TITLES[model]} has learned", entries[model]) for model in entries),
        slide("Tokens against vocabulary size", curves),
    ]


def _notes(training: Training) -> None:
    for note in training.notes if isinstance(training, WordPieceTraining) else ():
        st.caption(escape_markdown(note))


def _take_away(session: Session, key: str, name: str, tokenizer: Tokenizer, text: str) -> None:
    def origin() -> Origin:
        return Origin(SourceKind.UPLOAD, name, (File(name, tokenizer.to_str().encode()),))

    with st.container(horizontal=True, gap="small", width="content"):
        leaves = st.button(
            "Open on Pipeline", key=f"open_{key}", type="tertiary", icon=PAGES["pipeline"].icon
        )
        st.button(
            "Use it",
            key=f"use_{key}",
            type="tertiary",
            on_click=lambda: session.main.request(OpenRequest(origin(), is_picked=True)),
            icon=":material/input:",
            help="Loads it as it is shown here, for all pages.",
        )
        st.download_button(
            "Download the file",
            lambda: tokenizer.to_str(pretty=True).encode(),
            "tokenizer.json",
            "application/json",
            key=f"download_{key}",
            type="tertiary",
            on_click="ignore",
            icon=":material/download:",
        )
    if leaves:
        file = OpenedFile(name, origin(), Edits.none(ModelFolder.open(tokenizer)))
        session.show_example(Example(f"{name}.", None, Draft(text), "learn", file=file))
        st.switch_page(PAGES["pipeline"].script)
