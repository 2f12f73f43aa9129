"""Tokenloupe's public API. Only the names that docs/python.md describes are public."""

from tokenloupe.engine.analysis.comparison import compare
from tokenloupe.engine.analysis.diagnosis import Finding, diagnose
from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.tokenizer import Tokenizer
from tokenloupe.engine.trace.encoding import Encoding
from tokenloupe.engine.trace.run import DecodeTrace, Trace
from tokenloupe.engine.trace.steps import Step

__all__ = [
    "DecodeTrace",
    "Encoding",
    "Finding",
    "Step",
    "Tokenizer",
    "TokenizerError",
    "Trace",
    "compare",
    "diagnose",
]
