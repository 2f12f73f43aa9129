"""All that one visitor has entered on the Compare page."""

from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import NamedTuple

from tokenloupe.engine import Tokenizer
from tokenloupe.engine.diagnosis import Patch
from tokenloupe.engine.files import File
from tokenloupe.render.compare.corpus import RATES
from tokenloupe.ui.state.opened_file import SourceKind
from tokenloupe.ui.state.persistent import Draft, Paging, PersistentState
from tokenloupe.ui.state.samples import SAMPLES
from tokenloupe.ui.state.saved_field import POSITIONS, Condition, Field, input_fields, state_of
from tokenloupe.ui.state.session import Session, current

OTHER_SLOT = 1  # the second tokenizer's index among the visitor's open ones


class Topic(StrEnum):
    TEXT = auto()
    CONFIGS = auto()
    CORPUS = auto()


class Against(StrEnum):
    """What the sidebar's tokenizer is compared with."""

    FILE = auto()
    EDITS = auto()
    EXAMPLE = auto()
    TRANSFORMERS = auto()


class FoundText(NamedTuple):
    """A text from a search or a corpus. It is drawn in place of the visitor's, which is kept."""

    title: str
    text: Draft
    pair: Draft | None
    topic: Topic  # where it came from


@dataclass
class CompareState(PersistentState):
    prefix: str = "compare_"

    topic: Topic = Topic.TEXT
    against: Against | None = None  # None until it is chosen
    is_swapped: bool = False
    alteration: Patch | None = None  # what makes the altered copy
    altered: Tokenizer | None = None  # of which; None for a patch that a link has brought

    found_text: FoundText | None = None
    found_revision: int = 0

    listing: str | None = None
    query: Draft = field(default_factory=Draft)
    paging: Paging = field(default_factory=Paging)
    searched: object = None  # the two tokenizers for which a distinguishing text was asked

    is_corpus_uploaded: bool = False
    corpus_file: File | None = None
    column: str | None = None
    rate: str = "tokens_per_character"

    def chosen(self, session: Session) -> Against:
        """Returns the visitor's choice. Until there is one, only a sample gets an altered copy."""
        file = session.main.loaded
        if self.against or file is None:
            return self.against or Against.FILE
        if file.edits.made:
            return Against.EDITS
        is_sample = file.origin.kind == SourceKind.SAMPLE and file.origin.name in SAMPLES
        return Against.EXAMPLE if is_sample else Against.FILE

    def open_text(self, title: str, text: str, pair: str | None = None) -> None:
        """Shows a found text side by side."""
        self.found_revision += 1
        second = None if pair is None else Draft(pair, self.found_revision)
        self.found_text = FoundText(title, Draft(text, self.found_revision), second, self.topic)
        self.topic = Topic.TEXT
        current().inputs.rewind()


def _on(topic: Topic) -> Condition:
    return lambda session: session.state(CompareState).topic == topic


def _shows_upload(session: Session) -> bool:
    return _on(Topic.CORPUS)(session) and session.state(CompareState).is_corpus_uploaded


def _shows_copy(session: Session) -> bool:
    return session.state(CompareState).chosen(session) == Against.EXAMPLE


_state = state_of(CompareState)
FIELDS = [
    *input_fields(_on(Topic.TEXT)),
    Field("topic", _state, "topic", Topic),
    Field("against", _state, "against", Against),
    Field("alteration", _state, "alteration", list, is_shown=_shows_copy),
    Field("swapped", _state, "is_swapped", bool),
    Field("list", _state, "listing", str, is_shown=_on(Topic.CONFIGS)),
    Field("search", _state, "query", str, is_shown=_on(Topic.CONFIGS)),
    Field("first", lambda s: _state(s).paging, "first", int, POSITIONS, _on(Topic.CONFIGS)),
    Field("chart", _state, "rate", str, RATES, _on(Topic.CORPUS)),
    Field("own_corpus", _state, "is_corpus_uploaded", bool, is_shown=_on(Topic.CORPUS)),
    Field("corpus_file", _state, "corpus_file", File, is_shown=_shows_upload),
    Field("column", _state, "column", str, is_shown=None),
]


def compare_with_transformers(session: Session, text: str) -> None:
    """Sets the page up to show the sidebar's file against what transformers makes of it."""
    state = session.state(CompareState)
    state.against, state.topic, state.is_swapped = Against.TRANSFORMERS, Topic.TEXT, False
    state.open_text("A text on which transformers differs from the file.", text)
