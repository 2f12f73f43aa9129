"""All that one visitor has entered on the Vocabulary page."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from tokenloupe.engine.vocabulary.index import SearchBy
from tokenloupe.ui.state.opened_file import Draft
from tokenloupe.ui.state.persistent import PersistentState

Section = Literal["tokens", "merges", "overview"]


@dataclass
class VocabularyState(PersistentState):
    prefix: str = "vocabulary_"

    section: Section = "tokens"
    query: Draft = field(default_factory=Draft)
    search_by: SearchBy = "text"
    stored: bool = False
    entry: str | None = None  # the chosen one, as the file spells it
    searched: tuple[int, str] = 0, ""  # the query's revision and text on the last run
    first_row: tuple[object, int] = None, 0  # of which search, and the row
