"""Text escaping, errors, the editor, browser components and the uploader."""

import re
from collections.abc import Callable, Iterable, Mapping
from math import ceil
from typing import Any, Literal

import streamlit as st

from tokenloupe.engine import TokenizerError
from tokenloupe.engine.files import File
from tokenloupe.engine.text import printable
from tokenloupe.render import assets
from tokenloupe.render.blocks import Block
from tokenloupe.render.pipeline.view import View
from tokenloupe.render.slides import Slide
from tokenloupe.ui.state.persistent import Draft
from tokenloupe.ui.state.session import current
from tokenloupe.ui.widgets import component_data

OnRequest = Callable[[dict[str, Any]], None]

MAX_PROBLEMS_SHOWN = 3  # the Diagnose page has them all

# Backslashes do not stop `:smile:`, `->` or bare links. An invisible word joiner here does.
_STREAMLIT_SHORTHAND = re.compile(r"(?<=[:@])(?=\S)|(?<=[-<>~])(?=[-=>])|(?<=(?i:www))(?=\.)")


def escape_markdown(text: str) -> str:
    """Makes text safe for anything that renders Markdown, where it could load an image."""
    parted = _STREAMLIT_SHORTHAND.sub("\u2060", printable(text))
    return re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", parted)


def show_error(heading: str, error: TokenizerError) -> None:
    """Lists an error's problems. `heading` is Markdown, so escape any user's text in it."""
    lines = [escape_markdown(str(problem)) for problem in error.problems[:MAX_PROBLEMS_SHOWN]]
    if more := len(error.problems) - len(lines):
        lines.append(f"And {more:,} more.")
    st.error("\n\n".join([heading, *lines] if heading else lines))


def editor(
    draft: Draft,
    key: str,
    label: str,
    placeholder: str,
    style: Literal["text", "code", "line"] = "text",
    extension: Mapping[str, Any] | None = None,
) -> None:
    """Draws a text box that reports as the visitor types. For `extension`, see chat_editor.js."""
    session = current()

    def revision() -> str:
        return f"{session.key} {draft.revision}"

    def take_edit() -> None:
        edit = _sent(key, "edit")
        if edit and edit["revision"] == revision():
            old, new = draft.text, str(edit["text"])
            draft.text, draft.is_users = new, bool(new) or style == "code"
            if style == "text" and old[:20] != new[:20] and old[-20:] != new[-20:]:
                session.inputs.rewind()  # another text, not an edit of this one

    name = "chat_editor" if extension else "editor"
    mount = st.components.v2.component(f"tokenloupe_{name}", **assets.bundle(name)._asdict())
    data = {"text": draft.text, "revision": revision(), "session": session.key, "key": key}
    looks = {"label": label, "placeholder": placeholder, "style": style, "extension": extension}
    mount(key=key, data=data | looks, on_edit_change=take_edit)


def blocks(key: str, content: Iterable[Block], on_request: OnRequest | None = None) -> None:
    component("blocks", {"blocks": list(content)}, key, on_request)


def trace_blocks(key: str, content: Iterable[Block], on_request: OnRequest | None = None) -> None:
    """Draws blocks that may also hold a trace's rows and tokens."""
    component("trace_blocks", {"blocks": list(content)}, key, on_request)


def present(
    key: str, slides: Iterable[Slide], on_request: OnRequest | None = None, next_lesson: str = ""
) -> None:
    """Draws a Present button for the slides. See render/slides.py.

    The last slide offers `next_lesson`, which comes back as the request's `lesson`.
    """
    with st.container(width="content"):
        component("present", {"slides": list(slides), "next_lesson": next_lesson}, key, on_request)


def component(name: str, view: View | bytes, key: str, on_request: OnRequest | None = None) -> None:
    """Draws `view` with render/browser/components/NAME.js, which may send requests back."""

    def take_request() -> None:
        if on_request and (request := _sent(key, "request")):
            on_request(request)

    mount = st.components.v2.component(f"tokenloupe_{name}", **assets.bundle(name)._asdict())
    # As bytes, or Streamlit would walk through all of it several times.
    data = view if isinstance(view, bytes) else component_data.encode(view)
    mount(key=key, data=data, on_request_change=take_request)


def _sent(key: str, name: str) -> Any:
    """Returns what a component sent, or None if the message arrived after the component left."""
    return st.session_state.get(key, {}).get(name)


def file_picker(
    label: str, key: str, on_pick: Callable[[File | None], None], max_bytes: int
) -> bool:
    """Draws an uploader for any file, whatever its name ends in. Returns whether it lists one."""

    def take_file() -> None:
        if key in st.session_state:
            picked = st.session_state[key]
            on_pick(picked and File(picked.name, picked.getvalue()))

    shown = st.file_uploader(
        label,
        key=key,
        on_change=take_file,
        max_upload_size=ceil(max_bytes / 2**20),
        label_visibility="collapsed",
    )
    return shown is not None


def choice(label: str, labels: Mapping[Any, str], **options: Any) -> None:
    """Draws a row of buttons, one always chosen. `labels` maps each value to its text."""
    st.segmented_control(
        label,
        labels,
        format_func=labels.__getitem__,
        required=True,
        label_visibility="collapsed",
        **options,
    )
