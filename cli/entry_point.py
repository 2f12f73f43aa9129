"""Picks the command, and turns errors into messages and exit statuses."""

import sys
from collections.abc import Sequence
from contextlib import redirect_stderr, redirect_stdout
from importlib import import_module

from tokenloupe.cli.streams import GuardedStream

# Each is a module with a `run`.
COMMANDS = ("trace", "chat", "check", "compare", "convert", "audit", "train")
UNUSABLE_INPUT = 2
INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> int:
    out, errors = GuardedStream(sys.stdout), GuardedStream(sys.stderr)
    with redirect_stdout(out), redirect_stderr(errors):
        try:
            status = _run(list(sys.argv[1:] if arguments is None else arguments))
        except KeyboardInterrupt:
            return INTERRUPTED
        finally:
            out.flush()
        # A reader that has seen enough, as `head` does, is no failure.
        if out.failure and not isinstance(out.failure, BrokenPipeError):
            print(f"tokenloupe: Cannot write the output: {out.failure.strerror}.", file=sys.stderr)
            return UNUSABLE_INPUT
    return status


def _run(words: list[str]) -> int:
    # Imported here, so that Ctrl-C during the imports is caught too.
    from tokenloupe.cli.terminal import warn
    from tokenloupe.engine import TokenizerError
    from tokenloupe.engine.limits import OUT_OF_MEMORY

    command = words.pop(0) if words and words[0] in COMMANDS else "serve"
    try:
        status: int = import_module(f"tokenloupe.cli.{command}").run(words)
    except TokenizerError as error:
        for problem in error.problems:
            warn(str(problem))
        return UNUSABLE_INPUT
    except MemoryError:
        warn(OUT_OF_MEMORY)
        return UNUSABLE_INPUT
    return status
