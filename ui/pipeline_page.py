"""The Pipeline page: one text through every stage, or IDs through the decoders."""

from __future__ import annotations

from functools import partial
from typing import Any

import streamlit as st

from tokenloupe.engine import DecodeTrace, Tokenizer, TokenizerError, Trace
from tokenloupe.ui import take_away, text_input
from tokenloupe.ui.typed import read_ids
from tokenloupe.ui.view.page import View, decode_view, trace_view
from tokenloupe.ui.view.work import Pin
from tokenloupe.ui.widgets import show_error, trace_component
from tokenloupe.ui.workspace import Workspace


def show(workspace: Workspace) -> None:
    text_input.show(workspace)
    if workspace.loaded is None:
        return
    if workspace.mode == "Text file" and workspace.text_file is None:
        st.caption("Choose a text file of up to a million characters. Its line ends are kept.")
        return
    tokenizer = workspace.loaded.tokenizer
    # What comes and goes has a container of its own, so the view below it is never mounted anew.
    with st.container():
        try:
            run = _decode if workspace.mode == "IDs" else _encode
            result, view = run(workspace, tokenizer)
        except TokenizerError as error:
            show_error("", error)
            return
    trace_component(view, "trace_view", partial(_follow, workspace))
    if isinstance(result, Trace):
        take_away.encoding(result)
    else:
        take_away.decoding(result)


def _encode(workspace: Workspace, tokenizer: Tokenizer) -> tuple[Trace, View]:
    text, pair = text_input.texts(workspace)
    add, skip = workspace.add_special_tokens, workspace.skip_special_tokens
    inputs = tokenizer, text, pair, add, skip
    with st.spinner("Tracing…", show_time=True):
        trace = workspace.kept(
            "trace", inputs, lambda: tokenizer.trace(text, pair, add, skip_special_tokens=skip)
        )
        place = workspace.position, workspace.pin
        return trace, workspace.kept("view", (inputs, place), lambda: trace_view(trace, *place))


def _decode(workspace: Workspace, tokenizer: Tokenizer) -> tuple[DecodeTrace, View]:
    typed, skip = workspace.ids.text, workspace.skip_special_tokens
    decoding = workspace.kept(
        "decoding", (tokenizer, typed, skip), lambda: tokenizer.trace_decode(read_ids(typed), skip)
    )
    return decoding, decode_view(decoding, workspace.position)


def _follow(workspace: Workspace, request: dict[str, Any]) -> None:
    """The browser asks for another window (`show`), or for the model's work at a place (`pin`)."""
    if isinstance(request.get("show"), int):
        workspace.position = request["show"]
    if isinstance(request.get("pin"), int):
        workspace.pin = Pin(request["pin"], request.get("piece"))
