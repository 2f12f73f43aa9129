"""Where one visitor is on the Diagnose page."""

from dataclasses import dataclass
from enum import StrEnum, auto

from tokenloupe.ui.state.persistent import PersistentState
from tokenloupe.ui.state.saved_field import Field, input_fields, state_of
from tokenloupe.ui.state.session import Session


class Section(StrEnum):
    FINDINGS = auto()
    EDIT = auto()


@dataclass
class DiagnoseState(PersistentState):
    section: Section = Section.FINDINGS
    part: str = "/normalizer"


def _is_editing(session: Session) -> bool:
    return session.state(DiagnoseState).section == Section.EDIT


FIELDS = [
    *input_fields(has_options=False),
    Field("section", state_of(DiagnoseState), "section", Section),
    Field("part", state_of(DiagnoseState), "part", str, is_shown=_is_editing),
]
