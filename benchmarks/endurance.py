"""Measures the server's memory while five visitors type and switch tokenizers."""

import random
import subprocess
from collections.abc import Iterator, Mapping
from itertools import cycle
from pathlib import Path
from statistics import mean

from playwright.sync_api import Page, expect, sync_playwright

from tokenloupe.benchmarks import texts
from tokenloupe.benchmarks.report import Measurement
from tokenloupe.scripts.serving import TOKENLOUPE, launch, server, settle

PAGES = "pipeline", "pipeline", "pipeline", "compare", "compare"
EDITS = 2000
CHANGES = 20
WORDS = 12
TIMEOUT_MILLISECONDS = 180_000


def rows(files: Mapping[str, Path], _rounds: int) -> Iterator[Measurement]:
    """Compares mean memory in the last quarter of the run with that in the third."""
    words = texts.path_of("prose").read_text(encoding="utf-8").split()
    rng, paths, sizes = random.Random(0), cycle(files.values()), []
    expect.set_options(timeout=TIMEOUT_MILLISECONDS)
    with server(TOKENLOUPE, "--no-browser") as address, sync_playwright() as playwright:
        browser = launch(playwright)
        pages = [browser.new_page() for _ in PAGES]
        errors: list[object] = []
        for page, route in zip(pages, PAGES, strict=True):
            page.set_default_timeout(TIMEOUT_MILLISECONDS)
            page.on("pageerror", lambda error: errors.append(error))
            page.goto(f"{address}/{route}")
            page.get_by_test_id("stSidebar").get_by_text("Path", exact=True).click()
        turns = EDITS // len(pages)
        for turn in range(turns):
            if turn % (turns // CHANGES) == 0:
                _open(pages[turn * CHANGES // turns % len(pages)], next(paths))
            for page in pages:
                editor = page.get_by_role("textbox", name="Text", exact=True)
                editor.fill(f"{turn}: {' '.join(rng.sample(words, WORDS))}")
            for page in pages:
                cells = page.locator('[data-stage="Input"] .cells').first
                expect(cells).to_contain_text(f"{turn}:")
                errors += page.get_by_test_id("stAlertContentError").all_inner_texts()
            sizes.append(_megabytes(address.process_id))
    if errors:
        raise SystemExit(f"The visitors got {len(errors)} errors. The first: {errors[0]}")
    quarters = [mean(sizes[turns * at // 4 : turns * (at + 1) // 4]) for at in range(4)]
    note = f"no error; by quarter: {', '.join(f'{each:.0f}' for each in quarters)} MB"
    measure = f"Memory over {EDITS:,} edits, last quarter to third"
    yield Measurement(measure, "all, in turn", quarters[3], quarters[2], "MB", 1.1, note)


def _open(page: Page, path: Path) -> None:
    field = page.get_by_test_id("stSidebar").get_by_role("textbox")
    field.fill(str(path))
    field.press("Enter")
    expect(page.locator(".st-key-loaded")).to_contain_text(path.name)
    settle(page)


def _megabytes(process_id: int) -> float:
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(process_id)])) / 1000
