"""Each side's tokenizer_config.json: from beside its file, or from an upload."""

from __future__ import annotations

from functools import partial

import streamlit as st

from tokenloupe.engine import TokenizerError
from tokenloupe.engine.schema.document import Json
from tokenloupe.engine.schema.parsing import parse_object
from tokenloupe.ui.compare.sides import Side
from tokenloupe.ui.compare.state import CompareState
from tokenloupe.ui.state.opened_file import File, Opened
from tokenloupe.ui.widgets import tokenizer_config
from tokenloupe.ui.widgets.basic import escape_markdown, file_picker, show_error


def tokenizer_configs(bench: CompareState, a: Side, b: Side) -> tuple[Json, Json]:
    """Neither, unless both sides have one. A file and a copy of it have none to compare."""
    if a.file.desk is b.file.desk:
        return None, None
    errors = st.container()
    panel = st.expander(f"Each side's {escape_markdown(tokenizer_config.NAME)}", key="companions")
    configs = []
    for letter, side, column in zip("AB", (a, b), panel.columns(2), strict=True):
        role = "second" if side.file is bench.loaded else "first"  # unlike a letter, it stays
        with column:
            file = _pick(letter, side.file, role)
        try:
            configs.append(bench.memoize(f"{role}_config", file, partial(_parsed, file)))
        except TokenizerError as error:
            with errors:
                show_error(
                    f"The {escape_markdown(tokenizer_config.NAME)} of {letter} was not compared.",
                    error,
                )
    if len(configs) < 2 or None in configs:
        return None, None
    return configs[0], configs[1]


def _parsed(file: File | None) -> Json:
    return file and parse_object(file.data)


def _pick(letter: str, file: Opened, role: str) -> File | None:
    desk = file.desk
    beside = tokenizer_config.fetched(file, f"{role}_config")
    words = f"Your {desk.tokenizer_config.name} is used." if desk.tokenizer_config else beside.words
    st.caption(f"**{letter}:** {escape_markdown(words or 'None was given.')}")
    take = partial(setattr, desk, "tokenizer_config")
    file_picker(
        f"{tokenizer_config.NAME} of {letter}",
        f"config_{desk.key}",
        take,
        tokenizer_config.MAX_BYTES,
    )
    return desk.tokenizer_config or beside.file
