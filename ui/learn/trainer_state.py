"""All that one visitor has entered for training."""

from __future__ import annotations

from dataclasses import dataclass, field

from tokenloupe.engine.training.bpe import Alphabet
from tokenloupe.ui.state.opened_file import Draft, File
from tokenloupe.ui.state.persistent import PersistentState

EXAMPLE = (
    "the light in the lighthouse is the brightest light of the night, "
    "and the lighter the night, the slighter the sight of the light"
)


@dataclass
class TrainerState(PersistentState):
    prefix: str = "train_"

    corpus: Draft = field(default_factory=lambda: Draft(EXAMPLE))
    from_file: bool = False
    file: File | None = None
    alphabet: Alphabet = "characters"
    merges: int = 2000
    step: int = 0
