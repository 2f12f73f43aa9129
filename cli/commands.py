"""Reads the command line, and turns refusals into messages and exit statuses."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Sequence
from importlib.metadata import version

from tokenloupe.cli import check, compare
from tokenloupe.cli.parser import FILE_HELP, Parser
from tokenloupe.cli.serve import serve
from tokenloupe.cli.trace import print_trace
from tokenloupe.engine import TokenizerError
from tokenloupe.engine.limits import OUT_OF_MEMORY
from tokenloupe.engine.text.visible import printable

UNUSABLE_INPUT = 2


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    try:
        commands = {"trace": _trace, "check": check.run, "compare": compare.run}
        return commands[words[0]](words[1:]) if words and words[0] in commands else _app(words)
    except TokenizerError as error:
        for problem in error.problems:
            print(f"tokenloupe: {printable(str(problem))}", file=sys.stderr)
        return UNUSABLE_INPUT
    except MemoryError:
        print(f"tokenloupe: {OUT_OF_MEMORY}", file=sys.stderr)
        return UNUSABLE_INPUT
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # as with `| head`; Python would complain again when it flushes
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0


def _app(words: Sequence[str]) -> int:
    parser = Parser(
        "tokenloupe",
        description="Opens the app, in which you can step through every stage of a tokenizer.",
        epilog="For a terminal, there are trace, check and compare. Each has its --help.",
        allow_abbrev=False,
    )
    parser.add_argument("file", metavar="FILE", nargs="?", help=FILE_HELP)
    parser.add_argument("second", metavar="FILE", nargs="?", help="another, to compare it with")
    parser.add_argument(
        "--sample",
        metavar="FILE",
        action="append",
        default=[],
        help="offer it to every visitor; can be repeated",
    )
    parser.add_argument("--port", metavar="N", type=_port, help="default: 8501, or the next free")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser tab")
    parser.add_argument(
        "--hosted", action="store_true", help="for other people: no paths, and no Hub login"
    )
    parser.add_argument(
        "--address", metavar="HOST", help="with --hosted: where to listen; 0.0.0.0 is everywhere"
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {version('tokenloupe')}")
    options = parser.read(words)
    if options.address is not None and not options.hosted:
        parser.error("--address needs --hosted, or else visitors could read this machine's files")
    return serve(options)


def _port(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) < 65536:
        raise argparse.ArgumentTypeError("expected a number from 1 to 65535")
    return int(text)


def _trace(words: Sequence[str]) -> int:
    parser = Parser(
        "tokenloupe trace",
        description="Prints what each stage of a tokenizer does to a text.",
        epilog="Exit status: 0 fine, 1 encoding or decoding fails, 2 bad usage or unusable input.",
        allow_abbrev=False,
    )
    parser.add_argument("file", metavar="FILE", help=FILE_HELP)
    parser.add_texts()
    parser.add_argument("--text-file", metavar="PATH", help="read TEXT from a file; - is stdin")
    parser.add_argument("--explain", action="store_true", help="also print the model's work")
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="print JSON")
    form.add_argument("--html", action="store_true", help="print a page that works offline")
    options = parser.read(words)
    if (options.text is None) == (options.text_file is None):
        parser.error("give either TEXT or --text-file")
    return print_trace(options)
