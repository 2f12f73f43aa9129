"""The visitor's text and options, which Pipeline, Compare and Diagnose share."""

from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import Any

from tokenloupe.engine.files import File
from tokenloupe.render.pipeline.model_work import Pin
from tokenloupe.ui.state.persistent import Draft, PersistentState


class InputMode(StrEnum):
    TEXT = auto()
    FILE = auto()
    IDS = auto()
    COMPLETION = auto()
    STREAM = auto()
    WORDS = auto()


@dataclass
class Inputs(PersistentState):
    mode: InputMode = InputMode.TEXT
    text: Draft = field(default_factory=Draft)
    pair: Draft = field(default_factory=Draft)
    ids: Draft = field(default_factory=Draft)
    text_file: File | None = None
    has_pair: bool = False
    escapes: bool = False
    add_special_tokens: bool = True
    skip_special_tokens: bool = True

    ids_row: int = 0  # of a batch
    position: int = 0  # the stages show the passage round this character or ID
    pin: Pin | None = None  # where the model's work is open

    def rewind(self) -> None:
        self.position, self.pin = 0, None

    def on_request(self, request: dict[str, Any]) -> None:
        """Moves to the window (`show`) or the model's work (`pin`) that the browser asks for."""
        if isinstance(request.get("show"), int):
            self.position = request["show"]
        if isinstance(request.get("pin"), int):
            self.pin = Pin(request["pin"], request.get("piece"))
