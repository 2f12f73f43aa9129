"""Opens the tokenizers that a command names."""

from dataclasses import asdict
from textwrap import shorten

from tokenloupe.cli.terminal import warn
from tokenloupe.engine import ModelFolder, Tokenizer, TokenizerError
from tokenloupe.engine.errors import Problem
from tokenloupe.engine.folder import TRANSFORMERS_PREFIX, locate, read_files
from tokenloupe.engine.text import quoted


def load(
    name: str, label: str = "", *, tokenizer_only: bool = False, pattern: str | None = None
) -> ModelFolder:
    """Opens a FILE that has to load. `label` starts each error, to say which one is meant."""
    try:
        is_alone = tokenizer_only and not name.startswith(TRANSFORMERS_PREFIX)
        folder = ModelFolder.open(
            read_files(locate(name), tokenizer_only=True) if is_alone else name
        )
        if pattern and folder.loaded:
            folder = folder.with_pattern(pattern)
        problems = folder.problems
    except TokenizerError as error:
        problems = error.problems
    if problems:
        raise TokenizerError.of([Problem("", f"{label}: {p}") if label else p for p in problems])
    warn_of_gaps(folder, label)
    for assumption in folder.origin.assumptions if folder.origin else ():
        warn(f"{label}: {assumption}" if label else assumption)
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


def warn_of_mismatch(
    folder: ModelFolder, text: str, pair: str | None, add_special_tokens: bool, label: str = ""
) -> None:
    """Runs the text through transformers itself, and says so if that gives something else."""
    if folder.built_by and (theirs := folder.built_by.mismatch(text, pair, add_special_tokens)):
        ids = shorten(str(theirs.ids), 200, placeholder=" …")
        result = theirs.error or f"{ids}, decoded as {quoted(theirs.decoded or '', 200)}."
        start = f"{label}: " if label else ""
        warn(f"{start}On this text, transformers differs from its own pipeline. It gives {result}")


def loaded_by_dict(tokenizer: Tokenizer | None) -> dict[str, object] | None:
    return asdict(tokenizer.loaded_by) if tokenizer and tokenizer.loaded_by else None
