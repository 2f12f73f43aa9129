"""Measures a server with several visitors: its memory, and a keystroke beside a long text."""

import random
import subprocess
import time
from collections.abc import Iterator, Mapping
from itertools import cycle
from pathlib import Path
from statistics import mean, median

from playwright.sync_api import FilePayload, Page, expect, sync_playwright

from tokenloupe.benchmarks import texts
from tokenloupe.benchmarks.report import Measurement
from tokenloupe.engine.limits import MAX_TEXT_CHARACTERS
from tokenloupe.scripts.serving import TOKENLOUPE, launch, server, settle

PAGES = "pipeline", "pipeline", "pipeline", "compare", "compare"
EDITS = 2000
CHANGES = 20
WORDS = 12
TIMEOUT_MILLISECONDS = 180_000
KEYSTROKES = 30
LEAVING_SECONDS = 10
CHINESE = [*map(chr, range(0x4E00, 0x5E00)), *"，。" * 100]
INPUT_CELLS = '[data-stage="Input"] .cells'
TIME_EDIT = f"""async (editor, [text, view]) => {{
    const start = performance.now();
    editor.value = text;
    editor.dispatchEvent(new Event("input", {{ bubbles: true }}));
    while (!view.querySelector('{INPUT_CELLS}')?.textContent.includes(text))
        await new Promise((resume) => setTimeout(resume, 2));
    return performance.now() - start;
}}"""


def rows(files: Mapping[str, Path], _rounds: int) -> Iterator[Measurement]:
    yield from beside_a_long_text(next(iter(files.values())))
    yield from _many_edits(files)


def beside_a_long_text(file: Path) -> Iterator[Measurement]:
    """Times one visitor's keystrokes while a hosted app traces another's Chinese text."""
    rng = random.Random(0)
    chinese = "".join(rng.choices(CHINESE, k=MAX_TEXT_CHARACTERS)).encode()
    upload: FilePayload = {"name": "chinese.txt", "mimeType": "text/plain", "buffer": chinese}
    expect.set_options(timeout=TIMEOUT_MILLISECONDS)
    with (
        server(TOKENLOUPE, "--hosted", file, "--no-browser") as address,
        sync_playwright() as playwright,
    ):
        browser = launch(playwright)
        typist, other = browser.new_page(), browser.new_page()
        for page in (typist, other):
            page.goto(address)
            expect(page.locator(INPUT_CELLS).first).to_be_visible()
            settle(page)
        alone = [_keystroke(typist, number) for number in range(KEYSTROKES)]
        before = _megabytes_with_workers(address.process_id)
        other.get_by_text("Text file", exact=True).click()
        settle(other)
        other.get_by_test_id("stMain").locator("input[type=file]").set_input_files(upload)
        spinner, beside = other.get_by_test_id("stSpinner"), list[float]()
        expect(spinner).to_be_visible()
        while spinner.is_visible():
            beside.append(_keystroke(typist, KEYSTROKES + len(beside)))
        expect(other.locator(".result")).to_contain_text(f"{MAX_TEXT_CHARACTERS:,}")
        held = _megabytes_with_workers(address.process_id)
        other.close()
        time.sleep(LEAVING_SECONDS)
        after = _megabytes_with_workers(address.process_id)
    measure = "Keystroke beside a million Chinese characters, to one alone"
    note = f"medians; {len(beside)} keystrokes, the slowest {max(beside):.0f} ms"
    yield Measurement(measure, file.stem, median(beside), median(alone), "ms", 1.5, note)
    measure = f"Memory {LEAVING_SECONDS} s after that visitor left, to before"
    yield Measurement(measure, file.stem, after, before, "MB", 1.2, f"{held:,.0f} MB meanwhile")


def _keystroke(page: Page, number: int) -> float:
    """Returns the milliseconds from an edit until the stages show it."""
    editor = page.get_by_role("textbox", name="Text", exact=True)
    return float(
        editor.evaluate(TIME_EDIT, [f"{number}:hello", page.locator(".trace").element_handle()])
    )


def _many_edits(files: Mapping[str, Path]) -> Iterator[Measurement]:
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
                cells = page.locator(INPUT_CELLS).first
                expect(cells).to_contain_text(f"{turn}:")
                errors += page.get_by_test_id("stAlertContentError").all_inner_texts()
            sizes.append(_megabytes_with_workers(address.process_id))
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


def _megabytes_with_workers(process_id: int) -> float:
    """Returns the resident memory of a process and its descendants."""
    table = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid=,rss="], text=True)
    processes = [tuple(map(int, line.split())) for line in table.splitlines()]

    def kilobytes(root: int) -> int:
        own = sum(size for pid, _, size in processes if pid == root)
        return own + sum(kilobytes(pid) for pid, parent, _ in processes if parent == root)

    return kilobytes(process_id) / 1000
