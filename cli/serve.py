"""Starts the app."""

from __future__ import annotations

import os
from pathlib import Path

from tokenloupe.engine import Tokenizer
from tokenloupe.engine.config import sources
from tokenloupe.ui.launch import START_FILE_VARIABLE

APP = Path(__file__).parents[1] / "app.py"


def serve(file: str | None, port: int | None, *, open_browser: bool) -> int:
    if file is not None:
        Tokenizer.from_bytes(sources.read_any(file))  # so that a bad file is refused here and now

    # Imported late: Streamlit takes a second, which `tokenloupe trace` should not wait for.
    from streamlit.web import cli

    os.environ[START_FILE_VARIABLE] = file or ""
    # The app's config.toml says the same about address and statistics; flags outrank all else.
    flags = [
        "--server.address=localhost",
        "--browser.gatherUsageStats=false",
        "--server.fileWatcherType=none",
        f"--server.headless={not open_browser}",
        *([f"--server.port={port}"] if port else []),
    ]
    cli.main(["run", str(APP), *flags], standalone_mode=False)
    return 0
