"""Takes the screenshots in docs/. It starts the app itself."""

from collections.abc import Callable

from playwright.sync_api import Page, sync_playwright

from tokenloupe.scripts.serving import ROOT, launch, server, settle
from tokenloupe.ui.share import link_format

GPT2 = {"sample": "gpt2-bytelevel"}


def _follow_a_token(page: Page) -> None:
    page.get_by_label("Hide unchanged").check()
    page.locator('[data-stage="Model"] .cells').get_by_text("u", exact=True).hover()


def _wait_for_a_fix(page: Page) -> None:
    page.get_by_role("button", name="Apply fix").first.wait_for(timeout=120_000)


def _add_samples(page: Page) -> None:
    page.get_by_role("button", name="Try it with the samples").click()
    page.locator(".audit th.name").nth(4).wait_for(timeout=120_000)
    page.mouse.move(0, 0)
    settle(page)


def _present(page: Page) -> None:
    page.get_by_role("button", name="Present").click()
    for key in ["ArrowRight"] * 3 + ["ArrowDown"] * 4:
        page.keyboard.press(key)


# By file name: what a share link would hold, the window's height, and what to do there.
PICTURES: dict[str, tuple[dict[str, object], int, Callable[[Page], None]]] = {
    "pipeline": ({"page": "pipeline"}, 834, _follow_a_token),
    "compare": ({"page": "compare"}, 928, settle),
    "corpus": ({"page": "corpus"}, 900, _add_samples),
    "diagnose": ({"page": "diagnose"}, 760, _wait_for_a_fix),
    "vocabulary": (
        {"page": "vocabulary", "tokenizer": GPT2, "search": "ing", "entry": "Ġthinking"},
        945,
        settle,
    ),
    "learn": ({"page": "learn", "lesson": "bpe"}, 1020, settle),
    "presenting": (
        {"page": "pipeline", "tokenizer": GPT2, "text": " thinking keepers"},
        765,
        _present,
    ),
}


def main() -> None:
    with server() as address, sync_playwright() as playwright:
        browser = launch(playwright)
        for name, (content, height, act) in PICTURES.items():
            page = browser.new_page(
                viewport={"width": 1360, "height": height}, color_scheme="light"
            )
            page.goto(f"{address}/{content['page']}?share={link_format.pack(content)}")
            page.locator(".trace, .report").first.wait_for()
            settle(page)
            act(page)
            page.wait_for_timeout(2000)  # for the fonts, and any work in the background
            page.screenshot(path=ROOT / "docs" / f"{name}.png")
            page.close()


if __name__ == "__main__":
    main()
