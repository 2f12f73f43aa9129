"""All that one visitor has entered on the Chat page."""

from dataclasses import dataclass, field
from typing import Literal, get_args

from tokenloupe.engine.files import File
from tokenloupe.ui.state.persistent import Draft, PersistentState
from tokenloupe.ui.state.samples import SAMPLES
from tokenloupe.ui.state.saved_field import POSITIONS, Field, state_of

Mode = Literal["turns", "json", "file"]
Against = Literal["nothing", "template", "model"]

SAMPLE = SAMPLES["chat"]
EXAMPLE = SAMPLE.path.with_name("conversation.json").read_text(encoding="utf-8")


@dataclass
class ChatState(PersistentState):
    prefix: str = "chat_"

    mode: Mode = "turns"
    conversation: Draft = field(default_factory=lambda: Draft(EXAMPLE))
    file: File | None = None
    row: int = 1
    row_conversation: Draft = field(default_factory=Draft)  # so that a row replaces no typed work
    add_generation_prompt: bool = False
    continue_final_message: bool = False
    variables: str = "{}"  # JSON, with the text that was typed for each

    # Each follows its model's own template, until the visitor edits it.
    template: Draft = field(default_factory=Draft)
    other_template: Draft = field(default_factory=Draft)
    borrows_template: bool = False  # runs the sample's on a tokenizer that has none
    against: Against = "nothing"
    opens_pipeline: bool = False

    @property
    def draft(self) -> Draft:
        return self.row_conversation if self.mode == "file" else self.conversation


_state = state_of(ChatState)
FIELDS = [
    Field("mode", _state, "mode", str, get_args(Mode)),
    Field("conversation", _state, "conversation", str, is_shown=lambda s: _state(s).mode != "file"),
    Field("file", _state, "file", File, is_shown=None),
    Field("row", _state, "row", int, POSITIONS[1:], is_shown=None),
    Field("row_json", _state, "row_conversation", str, is_shown=lambda s: _state(s).mode == "file"),
    Field("add_generation_prompt", _state, "add_generation_prompt", bool),
    Field("continue_final_message", _state, "continue_final_message", bool),
    Field("variables", _state, "variables", str),
    Field("template", _state, "template", str, is_shown=lambda s: _state(s).template.is_users),
    Field(
        "other_template",
        _state,
        "other_template",
        str,
        is_shown=lambda s: _state(s).other_template.is_users and _state(s).against != "nothing",
    ),
    Field("borrows_template", _state, "borrows_template", bool),
    Field("against", _state, "against", str, get_args(Against)),
]
