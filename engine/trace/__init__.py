"""Immutable records of a run, which the app and the command line display."""

from tokenloupe.engine.trace.encoding import concatenated, overflow_windows
from tokenloupe.engine.trace.fates import Fate, Loss
from tokenloupe.engine.trace.model_work import (
    AddedTokenWork,
    BpeWork,
    Edge,
    ModelWork,
    Path,
    UnigramWork,
    WordPieceWork,
)
from tokenloupe.engine.trace.steps import Label, ModelStep, Stage, TextStep, TokenStep
from tokenloupe.engine.trace.tokens import Token
from tokenloupe.engine.trace.traces import JSON_VERSION, StepError

__all__ = [
    "JSON_VERSION",
    "AddedTokenWork",
    "BpeWork",
    "Edge",
    "Fate",
    "Label",
    "Loss",
    "ModelStep",
    "ModelWork",
    "Path",
    "Stage",
    "StepError",
    "TextStep",
    "Token",
    "TokenStep",
    "UnigramWork",
    "WordPieceWork",
    "concatenated",
    "overflow_windows",
]
