"""Tokenloupe's public API. Only the names that docs/python.md describes are public."""

from tokenloupe.engine.comparison import compare
from tokenloupe.engine.diagnosis import Finding, diagnose
from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.folder import ModelFolder
from tokenloupe.engine.tokenizer import Tokenizer
from tokenloupe.engine.trace.encoding import Encoding
from tokenloupe.engine.trace.steps import Step
from tokenloupe.engine.trace.traces import DecodeTrace, Trace

__all__ = [
    "DecodeTrace",
    "Encoding",
    "Finding",
    "ModelFolder",
    "Step",
    "Tokenizer",
    "TokenizerError",
    "Trace",
    "compare",
    "diagnose",
]
