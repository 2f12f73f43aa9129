"""Tokenloupe's public API. Only the names that docs/python.md describes are public."""

from importlib import import_module
from typing import TYPE_CHECKING

from tokenloupe.engine.errors import TokenizerError

if TYPE_CHECKING:
    from tokenloupe.engine.comparison import compare
    from tokenloupe.engine.diagnosis import Finding, diagnose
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

# Each is imported on first use, so that a command starts without the parts that it does not need.
_MODULES = {
    "DecodeTrace": "trace.traces",
    "Encoding": "trace.encoding",
    "Finding": "diagnosis",
    "ModelFolder": "folder",
    "Step": "trace.steps",
    "Tokenizer": "tokenizer",
    "Trace": "trace.traces",
    "compare": "comparison",
    "diagnose": "diagnosis",
}

if not TYPE_CHECKING:  # so that a type checker still reports a misspelled name

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
