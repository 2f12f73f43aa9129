"""All that one visitor has entered on the Compare page."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import streamlit as st

from tokenloupe.ui.state.opened_file import Draft, File
from tokenloupe.ui.state.session import Session, current

Topic = Literal["On a text", "On the configs", "On a corpus"]
Rival = Literal["file", "edits", "example"]
CorpusSource = Literal["Built-in sentences", "Upload"]


class Borrowed(NamedTuple):
    """A text that is drawn in place of the visitor's own, which stays as it is."""

    title: str
    text: Draft
    pair: Draft | None
    topic: Topic  # where it came from


@dataclass
class CompareState(Session):
    """A workspace of its own, so that the second file is picked and loaded just as the first is."""

    prefix: str = "compare_"

    topic: Topic = "On a text"
    rival: Rival | None = None  # what the sidebar's tokenizer stands against; None until chosen
    is_swapped: bool = False
    borrowed: Borrowed | None = None
    borrowings: int = 0

    listing: str | None = None
    query: Draft = field(default_factory=Draft)
    first_row: tuple[object, int] = None, 0  # in which table and search, and the row
    searched: object = None  # the two tokenizers for which a telling text was asked

    corpus_source: CorpusSource = "Built-in sentences"
    corpus_file: File | None = None
    column: str | None = None
    rate: str = "tokens_per_character"

    @classmethod
    def next_to(cls, first: Session) -> CompareState:
        """The two share their runs and tasks, so a new file on either side stops outdated work."""
        return cls(tasks=first.tasks, _just_set=first._just_set)

    def borrow(self, title: str, text: str, pair: str | None = None) -> None:
        """Opens the text side by side."""
        self.borrowings += 1
        second = None if pair is None else Draft(pair, self.borrowings)
        self.borrowed = Borrowed(title, Draft(text, self.borrowings), second, self.topic)
        self.topic = "On a text"
        current().rewind()


def current_bench() -> CompareState:
    bench: CompareState = st.session_state.setdefault("bench", CompareState.next_to(current()))
    return bench
