"""All that one visitor has opened and entered."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from threading import Lock
from typing import Any, NamedTuple, TypeVar, cast
from uuid import uuid4

import streamlit as st

from tokenloupe.engine.jobs import Computed, Pool
from tokenloupe.ui.state.edits import Edit, Edits
from tokenloupe.ui.state.inputs import InputMode, Inputs
from tokenloupe.ui.state.opened_file import OpenedFile
from tokenloupe.ui.state.persistent import Draft, PersistentState
from tokenloupe.ui.state.samples import Sample
from tokenloupe.ui.state.slot import TokenizerSlot
from tokenloupe.ui.state.tasks import Tasks

S = TypeVar("S", bound=PersistentState)
T = TypeVar("T")
Change = Callable[[Edits], Edits]

MAX_SERVER_CHARACTERS = 50_000  # a longer text is traced in the visitor's own worker


@dataclass(frozen=True)
class Example:
    """What another page opened Pipeline on: a finding, a vocabulary entry or a lesson's case."""

    message: str
    pointer: str | None  # of the step to open, or None for all steps
    text: Draft | None  # drawn in place of the visitor's text, which stays as it is
    route: str  # of the page that it came from
    pair: Draft | None = None
    is_ids: bool = False  # the text is IDs to decode, with the special tokens kept
    file: OpenedFile | None = None  # used in place of the visitor's, which stays loaded
    adds_specials: bool = True
    stamp: str = field(default_factory=lambda: uuid4().hex)  # a new one moves the browser


class StepFocus(NamedTuple):
    """The step and view options that a link opens. From then on only the browser knows them."""

    step: str | None
    round: int | None
    options: dict[str, Any]
    stamp: str


@dataclass
class Session(PersistentState):
    key: str = field(default_factory=lambda: uuid4().hex)
    tokenizers: list[TokenizerSlot] = field(default_factory=list)
    inputs: Inputs = field(default_factory=Inputs)
    example: Example | None = None
    step: StepFocus | None = None
    tasks: Tasks = field(default_factory=Tasks)
    own_worker: Pool = field(default_factory=lambda: Pool(1, is_background=True))
    pending_change: tuple[Edits, Change] | None = None
    as_transformers: bool = False
    link: str | None = None  # the share link that was last opened
    messages: list[str] = field(default_factory=list)  # on what a link or saved work could not do
    waiting_edits: Sequence[Edit] = ()  # for a file that could not be opened
    _states: dict[type, PersistentState] = field(default_factory=dict)
    _changing: Lock = field(default_factory=Lock)

    def slot(self, index: int) -> TokenizerSlot:
        """Returns the open tokenizer of this index, and adds empty slots up to it."""
        for number in range(len(self.tokenizers), index + 1):
            self.tokenizers.append(TokenizerSlot(f"slot{number}_"))
        return self.tokenizers[index]

    @property
    def main(self) -> TokenizerSlot:
        """The sidebar's tokenizer."""
        return self.slot(0)

    @property
    def traced(self) -> OpenedFile | None:
        """The file that the Pipeline page runs."""
        return (self.example and self.example.file) or self.main.loaded

    def state(self, kind: type[S]) -> S:
        """Returns what one page keeps for itself."""
        if kind not in self._states:
            self._states[kind] = kind()
        return cast(S, self._states[kind])

    def computed(self, compute: Callable[[], T], *texts: str | None) -> Computed[T]:
        """Runs a tokenizer on texts. Long ones would fill the server's memory, and slow it."""
        self.own_worker.cancel_all()
        is_long = sum(len(text or "") for text in texts) > MAX_SERVER_CHARACTERS
        return Computed(compute, self.own_worker if is_long else None)

    def stop_work(self) -> None:
        """Stops all unfinished work. A page starts it again if it needs it."""
        self.tasks.forget_unfinished()
        self.own_worker.close()

    def open(self, slot: TokenizerSlot, file: OpenedFile) -> None:
        slot.open(file)
        self._drop_outdated(slot, file)

    def report(self, message: str, waiting_edits: Sequence[Edit] = ()) -> None:
        """Shows a message above the page until it is closed, and offers the edits not made."""
        if message not in self.messages:
            self.messages.append(message)
        self.waiting_edits = waiting_edits or self.waiting_edits

    def change(self, edits: Edits, change: Change) -> None:
        """Queues an edit from a callback. It is made only if `edits` are still the latest."""
        self.pending_change = edits, change

    def make_pending_change(self) -> None:
        with self._changing:  # a click starts a second run while the first is still in here
            try:
                pending, file = self.pending_change, self.main.latest
                if pending and file and file.edits is pending[0]:
                    self.main.update(file := file.with_edits(pending[1](file.edits)))
                    self._drop_outdated(self.main, file)
            finally:
                self.pending_change = None

    def _drop_outdated(self, slot: TokenizerSlot, file: OpenedFile) -> None:
        if slot is self.main:
            self.example = None
        if file.folder.loaded:
            self.tasks.forget_unfinished()  # also those of a page that is not on the screen

    def use_sample_text(self, sample: Sample, *, replace_users: bool = False) -> None:
        inputs = self.inputs
        shown = inputs.ids if inputs.mode == InputMode.IDS else inputs.text
        is_busy = inputs.mode not in (InputMode.TEXT, InputMode.IDS) or shown.is_users
        for draft, text in ((inputs.text, sample.text), (inputs.ids, sample.ids)):
            if not draft.is_users or (replace_users and text):
                draft.replace(text)
        if replace_users or not is_busy:
            inputs.mode, self.example = InputMode.IDS if sample.ids else InputMode.TEXT, None
            inputs.rewind()

    def show_example(self, example: Example | None) -> None:
        self.example, self.step = example, None
        self.inputs.rewind()


def current() -> Session:
    if "session" not in st.session_state:
        st.session_state["session"] = Session()
    session: Session = st.session_state["session"]
    return session
