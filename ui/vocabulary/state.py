"""All that one visitor has entered on the Vocabulary page."""

from dataclasses import dataclass, field
from typing import Literal, get_args

from tokenloupe.engine.vocabulary import SearchBy
from tokenloupe.ui.state.persistent import Draft, Paging, PersistentState
from tokenloupe.ui.state.saved_field import POSITIONS, Field, state_of
from tokenloupe.ui.state.session import Session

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
    paging: Paging = field(default_factory=Paging)


def _has_search(session: Session) -> bool:
    return session.state(VocabularyState).section != "overview"


_state = state_of(VocabularyState)
FIELDS = [
    Field("section", _state, "section", str, get_args(Section)),
    Field("search", _state, "query", str, is_shown=_has_search),
    Field("search_by", _state, "search_by", str, get_args(SearchBy), _has_search),
    Field("stored", _state, "stored", bool),
    Field("entry", _state, "entry", str, is_shown=lambda s: _state(s).section == "tokens"),
    Field("first", lambda s: _state(s).paging, "first", int, POSITIONS, _has_search),
]
