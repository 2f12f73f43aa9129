"""Where one visitor is on the Diagnose page."""

from dataclasses import dataclass
from enum import StrEnum, auto

from tokenloupe.ui.state.persistent import PersistentState
from tokenloupe.ui.state.share_field import INPUT_FIELDS, ShareField, state_of


class Section(StrEnum):
    FINDINGS = auto()
    EDIT = auto()


@dataclass
class DiagnoseState(PersistentState):
    section: Section = Section.FINDINGS
    part: str = "/normalizer"


FIELDS = [
    *INPUT_FIELDS,
    ShareField("section", state_of(DiagnoseState), "section", Section),
    ShareField("part", state_of(DiagnoseState), "part", str),
]
