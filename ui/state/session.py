"""All that one visitor has entered. Widgets forget when they leave the screen; this does not."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from threading import Lock
from typing import Any, Literal, NamedTuple, TypeVar, cast
from uuid import uuid4

import streamlit as st

from tokenloupe.render.pipeline.model_work import Pin
from tokenloupe.ui.state.downloads import Download
from tokenloupe.ui.state.edits import Edits
from tokenloupe.ui.state.opened_file import Draft, Failure, File, Loaded, Source
from tokenloupe.ui.state.persistent import PersistentState
from tokenloupe.ui.state.samples import Sample
from tokenloupe.ui.state.tasks import Tasks

R = TypeVar("R", bound=PersistentState)
Mode = Literal["Text", "Text file", "IDs"]
Change = Callable[[Edits], Edits]

MAX_SET_ASIDE = 3  # each may hold a large tokenizer


@dataclass(frozen=True)
class Showing:
    """What another page opened the Pipeline page on: a finding, an entry or a lesson's case."""

    message: str
    pointer: str
    example: Draft | None  # drawn in place of the visitor's text, which stays as it is
    back: Literal["diagnose", "vocabulary", "learn"] = "diagnose"
    pair: Draft | None = None
    is_ids: bool = False  # the example is IDs to decode, with the special tokens kept
    file: Loaded | None = None  # used in place of the visitor's, which stays loaded
    stamp: str = field(default_factory=lambda: uuid4().hex)  # a new one moves the browser


class StepFocus(NamedTuple):
    """Where a share link puts the browser, which keeps the step to itself from then on."""

    step: str | None
    round: int | None
    stamp: str


@dataclass
class Session(PersistentState):
    loaded: Loaded | None = None  # the latest file, or version of a file, that loaded
    failure: Failure | None = None  # a later one that did not
    set_aside: list[Loaded | Failure] = field(default_factory=list)
    wanted_change: tuple[Edits, Change] | None = None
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
    showing: Showing | None = None
    step: StepFocus | None = None

    section: str = "Findings"
    part: str = "/normalizer"
    reruns_by_itself: bool = False
    _parts: dict[type, PersistentState] = field(default_factory=dict)
    _changing: Lock = field(default_factory=Lock)

    @property
    def subject(self) -> Loaded | Failure | None:
        """The file that is diagnosed and edited."""
        return self.failure if self.failure and self.failure.was_read else self.loaded

    @property
    def traced(self) -> Loaded | None:
        """The file that the Pipeline page runs."""
        return (self.showing and self.showing.file) or self.loaded

    def open(self, file: Loaded | Failure) -> None:
        """What it replaces is set aside, if that was edited."""
        failure, loaded = self.failure, self.loaded
        if file in self.set_aside:
            self.set_aside.remove(file)
        if isinstance(file, Loaded) and loaded:
            is_outdated = failure and failure.desk is loaded.desk and failure.edits.made
            self.put_aside(None if is_outdated else loaded)
        self.put_aside(failure)
        self.showing = None
        self._show(file)

    def put_aside(self, file: Loaded | Failure | None) -> None:
        if file and file.edits.made:
            self.set_aside = [*self.set_aside, file][-MAX_SET_ASIDE:]

    def dismiss_failure(self) -> None:
        """Unless the visitor is at work on it."""
        if failure := self.failure:
            has_loaded = self.loaded and self.loaded.desk is failure.desk
            if not (has_loaded or failure.edits.made):
                self.failure = None

    def change(self, edits: Edits, change: Change) -> None:
        """For a callback. It is made when the run starts, if `edits` are still the latest."""
        self.wanted_change = edits, change

    def make_wanted_change(self) -> None:
        with self._changing:  # a click starts a second run while the first is still in here
            try:
                wanted, file = self.wanted_change, self.subject
                if wanted and file and file.edits is wanted[0]:
                    self._show(file.with_edits(wanted[1](file.edits)))
                    self.showing = None  # its finding may be gone
            finally:
                self.wanted_change = None

    def _show(self, file: Loaded | Failure) -> None:
        if isinstance(file, Loaded):
            self.loaded, self.failure = file, None
            self.tasks.forget_unfinished()  # also those of a page that is not on the screen
        else:
            self.failure = file

    def use_example(self, sample: Sample, *, replace_users: bool = False) -> None:
        is_busy = (
            self.mode == "Text file" or (self.ids if self.mode == "IDs" else self.text).is_users
        )
        for draft, text in ((self.text, sample.text), (self.ids, sample.ids)):
            if not draft.is_users or (replace_users and text):
                draft.replace(text)
        if replace_users or not is_busy:
            self.mode, self.showing = "IDs" if sample.ids else "Text", None
            self.rewind()

    def show(self, showing: Showing) -> None:
        self.showing, self.step = showing, None
        self.rewind()

    def stop_showing(self) -> None:
        self.showing = None
        self.rewind()

    def rewind(self) -> None:
        self.position, self.pin = 0, None

    def begin_run(self) -> None:
        """A widget's value is sent once, and is lost if the next run reaches the browser before
        the widget is drawn. So a run that the visitor did not cause sends it again."""
        if not self.reruns_by_itself:
            self._just_set.clear()
        self.reruns_by_itself = False

    def follow(self, request: dict[str, Any]) -> None:
        """The browser asks for another window (`show`), or the model's work at a place (`pin`)."""
        if isinstance(request.get("show"), int):
            self.position = request["show"]
        if isinstance(request.get("pin"), int):
            self.pin = Pin(request["pin"], request.get("piece"))

    def part_of(self, kind: type[R]) -> R:
        """What one page remembers for itself."""
        if kind not in self._parts:
            self._parts[kind] = kind(_just_set=self._just_set)
        return cast(R, self._parts[kind])


def current() -> Session:
    workspace: Session = st.session_state.setdefault("workspace", Session())
    return workspace
