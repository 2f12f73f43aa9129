"""The tokenizer_config.json that goes with a file: from beside it, or from a second upload."""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

import streamlit as st

from tokenloupe.engine import TokenizerError
from tokenloupe.engine.folder.sources import CONFIG_NAME, Origin
from tokenloupe.engine.jobs import Job
from tokenloupe.ui.state import downloads
from tokenloupe.ui.state.opened_file import File, Opened
from tokenloupe.ui.widgets import job_progress
from tokenloupe.ui.widgets.basic import escape_markdown, file_picker

NAME = CONFIG_NAME
MAX_BYTES = 20 * 2**20


class Beside(NamedTuple):
    file: File | None
    words: str  # on what came of looking for it


def fetched(file: Opened, task: str = NAME) -> Beside:
    if file.origin is None:
        return Beside(None, "")
    found = job_progress.result(task, file.desk, partial(_fetch, file.origin), None)
    return found or Beside(None, "Looking for one beside the tokenizer.")


def _fetch(origin: Origin) -> Job[Beside]:
    try:
        data = yield from downloads.beside(origin, NAME)
    except TokenizerError as error:
        return Beside(None, f"None was read from beside the tokenizer. {error}")
    return Beside(File(NAME, data), "The one beside the tokenizer is used.")


def show(file: Opened, beside: Beside) -> None:
    desk = file.desk
    state = "checked too" if desk.tokenizer_config or beside.file else "not given"
    with st.expander(f"{escape_markdown(NAME)}: {state}", key="companion"):
        source = f"Your {desk.tokenizer_config.name} is used." if desk.tokenizer_config else ""
        st.caption(
            "transformers lets this file override the tokenizer's own, and then gives other IDs "
            f"than are shown here. {escape_markdown(source or beside.words)}"
        )
        file_picker(
            NAME, f"config_{desk.key}", partial(setattr, desk, "tokenizer_config"), MAX_BYTES
        )
