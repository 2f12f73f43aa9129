"""Each side's tokenizer_config.json: from beside its file, or from an upload."""

from __future__ import annotations

from functools import partial

import streamlit as st

from tokenloupe.engine import TokenizerError
from tokenloupe.engine.config.document import Json
from tokenloupe.engine.config.parsing import parse_object
from tokenloupe.ui.compare.bench import Bench
from tokenloupe.ui.compare.sides import Side
from tokenloupe.ui.diagnose import companion
from tokenloupe.ui.opened import File, Opened
from tokenloupe.ui.widgets import file_picker, plain, show_error


def tokenizer_configs(bench: Bench, a: Side, b: Side) -> tuple[Json, Json]:
    """Neither, unless both sides have one. A file and a copy of it have none to compare."""
    if a.file.desk is b.file.desk:
        return None, None
    errors = st.container()
    panel = st.expander(f"Each side's {plain(companion.NAME)}", key="companions")
    configs = []
    for letter, side, column in zip("AB", (a, b), panel.columns(2), strict=True):
        role = "second" if side.file is bench.loaded else "first"  # unlike a letter, it stays
        with column:
            file = _pick(letter, side.file, role)
        try:
            configs.append(bench.kept(f"{role}_config", file, partial(_parsed, file)))
        except TokenizerError as error:
            with errors:
                show_error(f"The {plain(companion.NAME)} of {letter} was not compared.", error)
    if len(configs) < 2 or None in configs:
        return None, None
    return configs[0], configs[1]


def _parsed(file: File | None) -> Json:
    return file and parse_object(file.data)


def _pick(letter: str, file: Opened, role: str) -> File | None:
    desk = file.desk
    beside = companion.fetched(file, f"{role}_config")
    words = f"Your {desk.tokenizer_config.name} is used." if desk.tokenizer_config else beside.words
    st.caption(f"**{letter}:** {plain(words or 'None was given.')}")
    take = partial(setattr, desk, "tokenizer_config")
    file_picker(f"{companion.NAME} of {letter}", f"config_{desk.key}", take, companion.MOST_BYTES)
    return desk.tokenizer_config or beside.file
