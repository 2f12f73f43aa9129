"""Opens the tokenizers that a command names."""

from dataclasses import asdict

from tokenloupe.cli.terminal import warn
from tokenloupe.engine import ModelFolder, Tokenizer, TokenizerError
from tokenloupe.engine.errors import Problem
from tokenloupe.engine.folder import TRANSFORMERS_PREFIX, locate


def load(name: str, label: str = "", *, tokenizer_only: bool = False) -> ModelFolder:
    """Opens a FILE that has to load. `label` starts each error, to say which one is meant."""
    try:
        is_alone = tokenizer_only and not name.startswith(TRANSFORMERS_PREFIX)
        folder = ModelFolder.open(locate(name).read() if is_alone else name)
        problems = folder.problems
    except TokenizerError as error:
        problems = error.problems
    if problems:
        raise TokenizerError.of([Problem("", f"{label}: {p}") if label else p for p in problems])
    warn_of_gaps(folder, label)
    return folder


def warn_of_gaps(folder: ModelFolder, label: str = "") -> None:
    """Says where a `transformers:` tokenizer may differ from the real one."""
    if folder.loaded is None or (loaded_by := folder.loaded.loaded_by) is None:
        return
    start = f"{label}: " if label else ""
    for name, reason in folder.files.unread.items():
        warn(f"{start}transformers was not given {name}. {reason}")
    if loaded_by.own_methods:
        methods = " and ".join(loaded_by.own_methods)
        warn(f"{start}{loaded_by} has its own {methods}, which Tokenloupe does not run.")


def loaded_by_dict(tokenizer: Tokenizer | None) -> dict[str, object] | None:
    return asdict(tokenizer.loaded_by) if tokenizer and tokenizer.loaded_by else None
