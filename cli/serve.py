"""Starts the app."""

from __future__ import annotations

import sys
from argparse import Namespace
from pathlib import Path

from tokenloupe.engine import Tokenizer, TokenizerError
from tokenloupe.engine.config import sources
from tokenloupe.engine.text.visible import quoted
from tokenloupe.ui import launch

APP = Path(__file__).parents[1] / "app.py"

# A web page could otherwise point a name of its own at this machine, and so read its files.
OWN_NAMES = ["localhost", "127.0.0.1", "::1"]


def serve(options: Namespace) -> int:
    file = options.file
    # Loaded first, so that a bad file is refused here and now.
    tokenizer = None if file is None else Tokenizer.from_bytes(sources.locate(file).read())
    launch.settings = launch.Settings(not options.hosted, file, tokenizer)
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
