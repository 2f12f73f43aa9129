"""`tokenloupe [FILE [FILE]]`: starts the app."""

import argparse
import sys
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from tokenloupe.cli.open_tokenizer import load
from tokenloupe.cli.parser import FILE_HELP, Parser
from tokenloupe.engine import TokenizerError
from tokenloupe.engine.folder import default_python
from tokenloupe.engine.text import quoted
from tokenloupe.ui import launch

APP = Path(__file__).parents[1] / "app.py"

# A web page could otherwise point a name of its own at this machine, and so read its files.
OWN_NAMES = ["localhost", "127.0.0.1", "::1"]


def _options(words: Sequence[str]) -> argparse.Namespace:
    parser = Parser(
        "tokenloupe",
        description="Opens the app, in which you can step through every stage of a tokenizer.",
        epilog="For a terminal: trace, chat, check, compare, convert, audit and train. "
        "Each has its --help.",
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
    parser.add_argument(
        "--memory",
        metavar="GB",
        type=_gigabytes,
        help=f"with --hosted: for all visitors together; default: {launch.DEFAULT_MEMORY_GB}",
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {version('tokenloupe')}")
    parser.add_python()
    options = parser.read(words)
    if options.address is not None and not options.hosted:
        parser.error("--address needs --hosted, or else visitors could read this machine's files")
    if options.memory is not None and not options.hosted:
        parser.error("--memory needs --hosted")
    return options


def _gigabytes(text: str) -> int:
    if not text.isdecimal() or not 0 < float(text) < 100_000:
        raise argparse.ArgumentTypeError("expected a whole number of gigabytes, such as 8")
    return int(text)


def _port(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) < 65536:
        raise argparse.ArgumentTypeError("expected a number from 1 to 65535")
    return int(text)


def run(words: Sequence[str]) -> int:
    options = _options(words)
    with default_python(options.python):
        return _serve(options)


def _serve(options: argparse.Namespace) -> int:
    # Loaded first, so that a bad file is refused here and now.
    labels = ("A", "B") if options.second else ("", "")
    files = zip(labels, (options.file, options.second), strict=True)
    named = [launch.Named(name, load(name, label)) for label, name in files if name is not None]
    samples = (*named, *(launch.Named(n, load(n, quoted(n, 200))) for n in options.sample))
    first, second = [*named, None, None][:2]
    memory = (options.memory or launch.DEFAULT_MEMORY_GB) * 2**30
    launch.settings = launch.Settings(not options.hosted, first, second, samples, memory)
    if options.hosted and not options.address:
        print("Only this machine can connect. To let others in: --address 0.0.0.0", file=sys.stderr)

    # Imported late: Streamlit takes a second, which `tokenloupe trace` should not wait for.
    from streamlit.web import cli

    # The app's config.toml says the same about address and statistics; flags outrank all else.
    address = options.address or "localhost"
    flags = [
        f"--server.address={address}",
        "--browser.gatherUsageStats=false",
        "--server.fileWatcherType=none",
        f"--server.headless={options.no_browser}",
        *([f"--server.port={options.port}"] if options.port else []),
        *([] if options.hosted else [f"--server.allowedHosts={name}" for name in OWN_NAMES]),
    ]
    try:
        cli.main(["run", str(APP), *flags], standalone_mode=False)
    except OSError as error:
        raise TokenizerError(f"Cannot listen on {quoted(address)}: {error.strerror}.") from None
    return 0
