"""Starts the app and Chromium, for the tests, the benchmarks and the screenshots."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from playwright.sync_api import Browser, Page, Playwright

ROOT = Path(__file__).parents[1]
TOKENLOUPE = Path(sys.executable).parent / "tokenloupe"
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
# The headless shell comes first: it opens a page with a third less CPU time.
BROWSERS = [
    "chromium-headless-shell",
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
]

Environment = Mapping[str, str] | None


class Address(str):
    """The app's, with the process that serves it."""

    process_id: int


def find_chromium() -> str | None:
    return os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, BROWSERS)), None)


def launch(playwright: Playwright, *flags: str) -> Browser:
    return playwright.chromium.launch(executable_path=find_chromium(), args=[*QUIET, *flags])


@contextmanager
def server(
    *command: object,
    port_flag: str = "--port",
    cwd: Path | None = None,
    env: Environment = None,
    port: int = 0,
) -> Iterator[Address]:
    """Runs the command with a free port. Its log goes to standard error if anything fails."""
    if not port:
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
    words = [*map(str, command or (TOKENLOUPE, "--no-browser")), port_flag, str(port)]
    with tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen(
            words, cwd=cwd, env={**os.environ, **(env or {})}, stdout=log, stderr=subprocess.STDOUT
        )
        try:
            _wait_until_listening(port, process)
            address = Address(f"http://localhost:{port}")
            address.process_id = process.pid
            yield address
        finally:
            process.kill()
            process.wait()
            log.seek(0)
            output = log.read()
            if sys.exception():
                print(output, file=sys.stderr)
        assert "Traceback" not in output, output
        assert "Network URL" not in output, "it listens beyond localhost"


def streamlit_run(script: object, env: Environment = None) -> AbstractContextManager[Address]:
    command = [sys.executable, "-m", "streamlit", "run", script, "--server.headless=true"]
    return server(*command, port_flag="--server.port", cwd=ROOT, env=env)


def settle(page: Page) -> None:
    """Waits until the script has stopped running for a moment."""
    app, calm = page.get_by_test_id("stApp"), 0
    while calm < 3:
        page.wait_for_timeout(100)
        calm = calm + 1 if app.get_attribute("data-test-script-state") == "notRunning" else 0


def _wait_until_listening(port: int, process: subprocess.Popen[bytes]) -> None:
    for _ in range(6000):
        assert process.poll() is None, "the app exited"
        try:
            socket.create_connection(("localhost", port)).close()
            return
        except OSError:
            time.sleep(0.02)
    raise AssertionError("the app never listened")
