"""The switch between a model's tokenizer.json alone and the tokenizer that transformers builds."""

from dataclasses import replace
from functools import partial

import streamlit as st

from tokenloupe.engine import ModelFolder, TokenizerError
from tokenloupe.engine.jobs import in_one_step
from tokenloupe.ui.state.opened_file import OpenedFile
from tokenloupe.ui.state.session import Session
from tokenloupe.ui.state.slot import TokenizerSlot
from tokenloupe.ui.widgets import job_progress
from tokenloupe.ui.widgets.basic import show_error


def show(session: Session) -> None:
    """Draws the switch if any open tokenizer has a config, and applies it to the sidebar's."""
    files = [slot.loaded for slot in session.tokenizers if slot.loaded]
    if any(file.has_config for file in files):
        built = session.main.loaded and session.main.loaded.built
        version = built.tokenizer.loaded_by.version if built and built.tokenizer.loaded_by else ""
        st.radio(
            "Run it",
            (False, True),
            format_func=lambda is_on: "As transformers loads it" if is_on else "File alone",
            captions=["", f"Version {version}" if version else ""],
            label_visibility="collapsed",
            **session.bound("as_transformers"),
        )
    apply(session, session.main)


def apply(session: Session, slot: TokenizerSlot) -> None:
    if file := slot.loaded:
        built = ask(file, slot.prefix) if session.as_transformers and file.has_config else None
        if built is not file.built:
            slot.loaded = replace(file, built=built)


def ask(file: OpenedFile, task: str) -> ModelFolder | None:
    """Returns the folder as transformers loads it. Until then, draws the progress or the error."""
    start = partial(in_one_step, file.folder.through_transformers)
    try:
        return job_progress.result(
            f"{task}transformers", file.folder, start, "Asking transformers", in_thread=True
        )
    except TokenizerError as error:
        show_error("transformers could not be asked.", error)
        return None
