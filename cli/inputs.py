"""Opens the tokenizers that a command names."""

from tokenloupe.engine import ModelFolder, TokenizerError
from tokenloupe.engine.errors import Problem


def load(name: str, label: str = "") -> ModelFolder:
    """Opens a FILE that has to load. `label` starts each error, to say which one is meant."""
    try:
        folder = ModelFolder.open(name)
        problems = folder.problems
    except TokenizerError as error:
        problems = error.problems
    if problems:
        raise TokenizerError.of([Problem("", f"{label}: {p}") if label else p for p in problems])
    return folder
