"""`tokenizers` 1.0.0, the oracle for layout 2.0. A test that asks for it skips if it is missing."""

import pytest

from tokenloupe.scripts import new_library
from tokenloupe.scripts.new_library import PYTHON, LibraryError, PanicException

__all__ = ["PYTHON", "LibraryError", "NewTokenizer", "PanicException", "saved_as_layout_2"]


def _skip_if_missing():
    if not PYTHON.exists():
        pytest.skip("tokenizers 1.0.0 is not set up; `make test` does that")


def saved_as_layout_2(config):
    _skip_if_missing()
    return new_library.saved_as_layout_2(config)


class NewTokenizer(new_library.NewTokenizer):
    _handle = None  # for `__del__`, after a skip

    def __init__(self, config):
        _skip_if_missing()
        super().__init__(config)
