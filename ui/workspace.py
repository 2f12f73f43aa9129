"""All that one visitor has entered. Widgets forget when they leave the screen; this does not."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeVar

import streamlit as st

from tokenloupe.engine import Tokenizer, TokenizerError
from tokenloupe.engine.config.sources import Origin
from tokenloupe.ui.downloads import Download
from tokenloupe.ui.samples import Sample
from tokenloupe.ui.tasks import Tasks
from tokenloupe.ui.view.work import Pin

T = TypeVar("T")
Source = Literal["Sample", "Upload", "Hub", "Paste", "Path"]
Mode = Literal["Text", "Text file", "IDs"]


class File(NamedTuple):
    name: str
    data: bytes


class Loaded(NamedTuple):
    name: str
    source: Source | None  # None for the file that a host named on the command line
    tokenizer: Tokenizer
    origin: Origin | None  # where the files beside it are, if this visitor may read them


class Failure(NamedTuple):
    name: str
    source: Source | None
    error: TokenizerError
    origin: Origin | None
    data: bytes | None  # None if the file could not even be read


@dataclass
class Draft:
    """The content of an editor. A new revision tells the browser to overwrite what it shows."""

    text: str = ""
    revision: int = 0
    is_users: bool = False  # whether they typed it, so that it must not be replaced unasked

    def replace(self, text: str) -> None:
        self.text, self.revision, self.is_users = text, self.revision + 1, False


@dataclass
class Workspace:
    loaded: Loaded | None = None
    failure: Failure | None = None
    wanted: Source | None = None  # the source to load from on this run
    download: Download | None = None
    tasks: Tasks = field(default_factory=Tasks)

    source: Source = "Sample"
    sample: str | None = None
    upload: File | None = None
    hub_id: str | None = None
    pasted: str = ""
    path: str = ""

    mode: Mode = "Text"
    text: Draft = field(default_factory=Draft)
    pair: Draft = field(default_factory=Draft)
    ids: Draft = field(default_factory=Draft)
    text_file: File | None = None
    has_pair: bool = False
    escapes: bool = False
    add_special_tokens: bool = True
    skip_special_tokens: bool = True

    position: int = 0
    pin: Pin | None = None
    _kept: dict[str, tuple[object, Any]] = field(default_factory=dict)

    def use_example(self, sample: Sample, *, replace_users: bool = False) -> None:
        is_busy = (
            self.mode == "Text file" or (self.ids if self.mode == "IDs" else self.text).is_users
        )
        for draft, text in ((self.text, sample.text), (self.ids, sample.ids)):
            if not draft.is_users or (replace_users and text):
                draft.replace(text)
        if replace_users or not is_busy:
            self.mode = "IDs" if sample.ids else "Text"
            self.rewind()

    def rewind(self) -> None:
        self.position, self.pin = 0, None

    def bound(self, name: str) -> dict[str, Any]:
        """Keyword arguments that tie a widget to the field of this name."""
        key = f"widget_{name}"
        if st.session_state.get(key, self) != getattr(self, name):
            st.session_state[key] = getattr(self, name)
        return {"key": key, "on_change": lambda: setattr(self, name, st.session_state[key])}

    def kept(self, name: str, inputs: object, compute: Callable[[], T]) -> T:
        """The latest result under this name, computed again only if `inputs` have changed."""
        if name not in self._kept or self._kept[name][0] != inputs:
            self._kept.pop(name, None)  # first, so that two large results never coexist
            self._kept[name] = inputs, compute()
        result: T = self._kept[name][1]
        return result


def current() -> Workspace:
    workspace: Workspace = st.session_state.setdefault("workspace", Workspace())
    return workspace
