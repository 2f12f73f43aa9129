"""Picks the command, and turns errors into messages and exit statuses."""

import os
import sys
from collections.abc import Sequence

from tokenloupe.cli import check, compare, serve, trace
from tokenloupe.cli.terminal import warn
from tokenloupe.engine import TokenizerError
from tokenloupe.engine.limits import OUT_OF_MEMORY

COMMANDS = {"trace": trace.run, "check": check.run, "compare": compare.run}
UNUSABLE_INPUT = 2


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    try:
        if words and words[0] in COMMANDS:
            return COMMANDS[words[0]](words[1:])
        return serve.run(words)
    except TokenizerError as error:
        for problem in error.problems:
            warn(str(problem))
        return UNUSABLE_INPUT
    except MemoryError:
        warn(OUT_OF_MEMORY)
        return UNUSABLE_INPUT
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # as with `| head`; Python would complain again when it flushes
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
