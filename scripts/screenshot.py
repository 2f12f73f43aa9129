"""Takes the README's screenshot. Start the app first: `screenshot.py [http://localhost:8501]`."""

from __future__ import annotations

import os
import shutil
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

PICTURE = Path(__file__).parents[1] / "docs" / "pipeline.png"


def main(address: str = "http://localhost:8501") -> None:
    with sync_playwright() as playwright:
        chromium = os.environ.get("CHROMIUM") or shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": 1360, "height": 1160}, color_scheme="light")
        page.goto(address)
        page.get_by_label("Hide unchanged").check()
        for _ in range(2):
            page.get_by_label("Next merge").click()
        page.locator('[data-stage="Model"] .cells').get_by_text("u", exact=True).hover()
        page.wait_for_timeout(1000)  # for the fonts
        page.screenshot(path=PICTURE)


if __name__ == "__main__":
    main(*sys.argv[1:])
