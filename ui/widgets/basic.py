"""Small widgets that more than one part of the app uses."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable
from math import ceil
from typing import Any

import streamlit as st

from tokenloupe.engine import TokenizerError
from tokenloupe.engine.text.visible import printable
from tokenloupe.render import assets
from tokenloupe.render.blocks import Block
from tokenloupe.render.pipeline.view import View
from tokenloupe.ui.state.opened_file import Draft, File
from tokenloupe.ui.state.session import current

OnRequest = Callable[[dict[str, Any]], None]

MAX_PROBLEMS_SHOWN = 3  # the Diagnose page has them all

# Backslashes do not stop `:smile:`, `->` or bare links. An invisible word joiner here does.
_STREAMLIT_SHORTHAND = re.compile(r"(?<=[:@])(?=\S)|(?<=[-<>~])(?=[-=>])|(?<=(?i:www))(?=\.)")


def escape_markdown(text: str) -> str:
    """Makes text safe for anything that renders Markdown, where it could load an image."""
    parted = _STREAMLIT_SHORTHAND.sub("\u2060", printable(text))
    return re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", parted)


def show_error(heading: str, error: TokenizerError) -> None:
    """`heading` is Markdown, so any text of the user's in it must be made `escape_markdown`."""
    lines = [escape_markdown(str(problem)) for problem in error.problems[:MAX_PROBLEMS_SHOWN]]
    if more := len(error.problems) - len(lines):
        lines.append(f"And {more:,} more.")
    st.error("\n\n".join([heading, *lines] if heading else lines))


def editor(
    draft: Draft,
    key: str,
    label: str,
    placeholder: str,
    *,
    is_code: bool = False,
    is_line: bool = False,
    lines: int = 0,
) -> None:
    def take_edit() -> None:
        edit = st.session_state[key].get("edit")
        if edit and edit["revision"] == draft.revision:
            old, new = draft.text, str(edit["text"])
            draft.text, draft.is_users = new, bool(new) or is_code
            if not (is_code or is_line) and old[:20] != new[:20] and old[-20:] != new[-20:]:
                current().rewind()  # another text, not an edit of this one

    mount = st.components.v2.component(
        "tokenloupe_editor", js=assets.EDITOR_JS, css=assets.EDITOR_CSS
    )
    data = {
        "text": draft.text,
        "revision": draft.revision,
        "label": label,
        "placeholder": placeholder,
        "is_code": is_code,
        "is_line": is_line,
        "lines": lines,
    }
    mount(key=key, data=data, on_edit_change=take_edit)


def trace_component(view: View, key: str, on_request: OnRequest) -> None:
    component("trace", assets.TRACE_JS, assets.TRACE_CSS, view, key, on_request)


def exhibits(key: str, blocks: Iterable[Block], on_request: OnRequest | None = None) -> None:
    view = {"blocks": list(blocks)}
    component("exhibits", assets.EXHIBITS_JS, assets.EXHIBITS_CSS, view, key, on_request)


def component(
    name: str, js: str, css: str, view: View, key: str, on_request: OnRequest | None = None
) -> None:
    """Browser code that draws `view`, and may send requests back."""

    def take_request() -> None:
        if on_request and (request := st.session_state[key].get("request")):
            on_request(request)

    mount = st.components.v2.component(f"tokenloupe_{name}", js=js + assets.UNPACK_JS, css=css)
    # As bytes, or Streamlit would walk through all of it several times.
    data = json.dumps(view, separators=(",", ":"), check_circular=False).encode()
    mount(key=key, data=data, on_request_change=take_request)


def file_picker(
    label: str, key: str, on_pick: Callable[[File | None], None], most_bytes: int
) -> bool:
    """Takes any file, whatever its name ends in. Returns whether the widget shows one."""

    def take_file() -> None:
        picked = st.session_state[key]
        on_pick(picked and File(picked.name, picked.getvalue()))

    shown = st.file_uploader(
        label,
        key=key,
        on_change=take_file,
        max_upload_size=ceil(most_bytes / 2**20),
        label_visibility="collapsed",
    )
    return shown is not None
