"""All that one visitor has entered on the Compare page."""

from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import NamedTuple

from tokenloupe.engine.files import File
from tokenloupe.ui.state.persistent import Draft, PersistentState
from tokenloupe.ui.state.session import current
from tokenloupe.ui.state.share_field import INPUT_FIELDS, ShareField, state_of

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

    found_text: FoundText | None = None
    found_revision: int = 0

    listing: str | None = None
    query: Draft = field(default_factory=Draft)
    first_row: tuple[object, int] = None, 0  # in which table and search, and the row
    searched: object = None  # the two tokenizers for which a distinguishing text was asked

    is_corpus_uploaded: bool = False
    corpus_file: File | None = None
    column: str | None = None
    rate: str = "tokens_per_character"

    def open_text(self, title: str, text: str, pair: str | None = None) -> None:
        """Shows a found text side by side."""
        self.found_revision += 1
        second = None if pair is None else Draft(pair, self.found_revision)
        self.found_text = FoundText(title, Draft(text, self.found_revision), second, self.topic)
        self.topic = Topic.TEXT
        current().inputs.rewind()


_state = state_of(CompareState)
FIELDS = [
    *INPUT_FIELDS,
    ShareField("topic", _state, "topic", Topic),
    ShareField("against", _state, "against", Against),
    ShareField("swapped", _state, "is_swapped", bool),
    ShareField("list", _state, "listing", str),
    ShareField("search", _state, "query", str),
]
