"""Measures keystroke-to-paint latency in Chromium, against a page with only the editor."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from statistics import median

from playwright.sync_api import Page, sync_playwright

from tokenloupe.benchmarks import texts
from tokenloupe.benchmarks.report import Measurement
from tokenloupe.scripts.serving import TOKENLOUPE, launch, server, settle, streamlit_run

SCRIPT = Path(__file__).with_name("keystroke.js")
BARE_PAGE = Path(__file__).with_name("bare_page.py")
PARAGRAPH_CHARACTERS = 400
KEYSTROKES = 10  # in each round
FIRST_LETTER = 0x430  # Cyrillic, which the paragraph lacks, so that each letter can be detected


def rows(files: Mapping[str, Path], rounds: int) -> Iterator[Measurement]:
    """Measures Pipeline on the largest file, and Compare on the two largest."""
    largest, second, *_ = sorted(files, key=lambda name: -files[name].stat().st_size)
    paragraphs = texts.path_of("prose").read_text(encoding="utf-8").split("\n")
    paragraph = next(each for each in paragraphs if len(each) > PARAGRAPH_CHARACTERS)
    command = TOKENLOUPE, files[largest], files[second], "--no-browser"
    with server(*command) as app, streamlit_run(BARE_PAGE) as bare, sync_playwright() as playwright:
        browser = launch(playwright)
        addresses = {"bare": bare, "Pipeline": f"{app}/pipeline", "Compare": f"{app}/compare"}
        times: dict[str, list[list[float]]] = {name: [] for name in addresses}
        for _ in range(rounds):
            for name, address in addresses.items():
                with browser.new_page(viewport={"width": 1400, "height": 1000}) as page:
                    page.goto(address)
                    times[name] += _keystrokes(
                        page, paragraph[:PARAGRAPH_CHARACTERS], name != "bare"
                    )
    bare_time = median(first for first, _ in times["bare"])
    for name, subject in (("Pipeline", largest), ("Compare", f"{largest}, {second}")):
        tokens, stages = map(median, zip(*times[name], strict=True))
        for what, time, target in (("paint", tokens, 2), ("the stages", stages, None)):
            measure = f"Keystroke to {what} on {name}, to a bare page"
            yield Measurement(measure, subject, time, bare_time, "ms", target)


def _keystrokes(page: Page, paragraph: str, has_stages: bool) -> Iterator[list[float]]:
    editor = page.get_by_role("textbox", name="Text", exact=True)
    editor.fill(paragraph, timeout=120_000)
    for letter in map(chr, range(FIRST_LETTER, FIRST_LETTER + KEYSTROKES)):
        settle(page)
        page.locator('[class*="st-key-progress_"]').wait_for(state="detached", timeout=120_000)
        yield editor.evaluate(SCRIPT.read_text(encoding="utf-8"), [letter, has_stages])
