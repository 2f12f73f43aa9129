"""What one visitor has entered for Pipeline's completion and word inputs."""

from dataclasses import dataclass, field

from tokenloupe.ui.state.inputs import InputMode
from tokenloupe.ui.state.persistent import Draft, PersistentState
from tokenloupe.ui.state.saved_field import Condition, Field, input_fields, state_of


@dataclass
class ModelIoState(PersistentState):
    prefix: str = "model_io_"

    prompt: Draft = field(default_factory=lambda: Draft("Answer: "))
    completion: Draft = field(default_factory=lambda: Draft("the lighthouse"))
    stop: Draft = field(default_factory=Draft)
    words: Draft = field(default_factory=lambda: Draft("Ada keeps the Fastnet lighthouse"))
    tags: Draft = field(default_factory=lambda: Draft("B-PER O O B-LOC O"))
    labels_every_token: bool = False


def _in(mode: InputMode) -> Condition:
    return lambda session: session.inputs.mode == mode


_state = state_of(ModelIoState)
FIELDS = [
    *input_fields(has_ids=True),
    *(
        Field(name, _state, name, str, is_shown=_in(InputMode.COMPLETION))
        for name in ("prompt", "completion", "stop")
    ),
    *(Field(name, _state, name, str, is_shown=_in(InputMode.WORDS)) for name in ("words", "tags")),
    Field("labels_every_token", _state, "labels_every_token", bool, is_shown=_in(InputMode.WORDS)),
]
