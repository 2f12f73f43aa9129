"""All that one visitor has entered on the Vocabulary page."""

from dataclasses import dataclass, field
from typing import Literal, get_args

from tokenloupe.engine.vocabulary import SearchBy
from tokenloupe.ui.state.persistent import Draft, PersistentState
from tokenloupe.ui.state.share_field import ShareField, state_of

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


_state = state_of(VocabularyState)
FIELDS = [
    ShareField("section", _state, "section", str, get_args(Section)),
    ShareField("search", _state, "query", str),
    ShareField("search_by", _state, "search_by", str, get_args(SearchBy)),
    ShareField("stored", _state, "stored", bool),
    ShareField("entry", _state, "entry", str),
]
