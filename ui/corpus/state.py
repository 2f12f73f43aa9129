"""All that one visitor has entered on the Corpus page."""

from dataclasses import dataclass
from enum import StrEnum, auto

from tokenloupe.engine.corpus import MAX_LENGTH, MAX_TOKENIZERS
from tokenloupe.engine.files import File
from tokenloupe.render.corpus.view import MEASURES, Measure, Target
from tokenloupe.ui.state.persistent import PersistentState
from tokenloupe.ui.state.saved_field import Field, state_of
from tokenloupe.ui.state.session import Session
from tokenloupe.ui.state.slot import TokenizerSlot

ADDED_SLOTS = range(2, MAX_TOKENIZERS + 1)  # after the sidebar's tokenizer and Compare's B
COUNTS = range(1, MAX_LENGTH + 1)


class CorpusKind(StrEnum):
    BUILT_IN = auto()
    UPLOAD = auto()
    PATH = auto()


@dataclass
class CorpusState(PersistentState):
    prefix: str = "corpus_"

    kind: CorpusKind = CorpusKind.BUILT_IN
    file: File | None = None
    path: str = ""
    column: str | None = None  # None until it is chosen, as is the next
    group_by: str | None = None
    max_length: int | None = None
    sample: int | None = None

    measure: Measure = "rate"
    baseline: str | None = None
    shown: int = 0  # the tokenizer whose details are drawn
    removed_from: int = 0  # the index of the slot that was removed last
    target: Target | None = None  # what a click has asked to open


def added_slots(session: Session) -> list[TokenizerSlot]:
    return [session.slot(index) for index in ADDED_SLOTS]


def _shows_upload(session: Session) -> bool:
    return session.state(CorpusState).kind == CorpusKind.UPLOAD


_state = state_of(CorpusState)
FIELDS = [
    Field("corpus", _state, "kind", CorpusKind),
    Field("corpus_file", _state, "file", File, is_shown=_shows_upload),
    Field("path", _state, "path", str, is_shown=None),
    Field("column", _state, "column", str),
    Field("group_by", _state, "group_by", str),
    Field("max_length", _state, "max_length", int, COUNTS),
    Field("sample", _state, "sample", int, COUNTS),
    Field("measure", _state, "measure", str, MEASURES),
    Field("relative_to", _state, "baseline", str),
    Field("details", _state, "shown", int, range(MAX_TOKENIZERS)),
]
