"""Starts the app."""

from __future__ import annotations

import sys
from argparse import Namespace
from pathlib import Path

from tokenloupe.engine import Tokenizer, TokenizerError
from tokenloupe.engine.errors import Problem
from tokenloupe.engine.folder import sources
from tokenloupe.engine.text.visible import quoted
from tokenloupe.ui import launch

APP = Path(__file__).parents[1] / "app.py"

# A web page could otherwise point a name of its own at this machine, and so read its files.
OWN_NAMES = ["localhost", "127.0.0.1", "::1"]


def _load(name: str) -> launch.Named:
    return launch.Named(name, Tokenizer.from_bytes(sources.locate(name).read()))


def _load_as(title: str, name: str) -> launch.Named:
    try:
        return _load(name)
    except TokenizerError as error:
        problems = [Problem("", f"{title}: {problem}") for problem in error.problems]
        raise TokenizerError.of(problems) from None


def serve(options: Namespace) -> int:
    # Loaded first, so that a bad file is refused here and now.
    if options.second is None:
        named = [] if options.file is None else [_load(options.file)]
    else:
        named = [_load_as("A", options.file), _load_as("B", options.second)]
    samples = (*named, *(_load_as(quoted(name, 200), name) for name in options.sample))
    first, second = [*named, None, None][:2]
    launch.settings = launch.Settings(not options.hosted, first, second, samples)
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
