"""Presentation mode, the exported file, the notebook's frame, and share links."""

import subprocess

import pytest
from playwright.sync_api import expect

import tokenloupe.ui
from support import configs as c
from support.browser import Visitor
from tokenloupe.engine import Tokenizer
from tokenloupe.scripts.serving import TOKENLOUPE, server

pytestmark = pytest.mark.browser

MARKUP = "</script><img/src=x/onerror=alert(1)><!--"


@pytest.fixture
def offline(browser):
    context = browser.new_context(offline=True)
    page, troubles = context.new_page(), []
    page.on("pageerror", lambda error: troubles.append(str(error)))
    page.on("dialog", lambda dialog: troubles.append(dialog.message))
    page.on("request", lambda r: r.url.startswith("file:") or troubles.append(r.url))
    yield page
    context.close()
    assert troubles == []


def test_presenting_by_keyboard_alone(visitor):
    page, slides = visitor.page, visitor.view.locator("dialog")
    for _ in range(60):
        page.keyboard.press("Tab")
        if visitor.control("present").evaluate("element => element.matches(':focus')"):
            break
    page.keyboard.press("Enter")
    expect(slides.locator("h2")).to_have_text("Input")
    assert slides.bounding_box() == {"x": 0, "y": 0, **page.viewport_size}
    assert slides.locator(".character").first.bounding_box()["height"] > 45
    page.keyboard.press("End")
    expect(slides.locator("h2")).to_have_text("Result")
    for key in ["Home", "ArrowRight", "PageDown", "Space", *["ArrowRight"] * 4, "ArrowLeft"]:
        page.keyboard.press(key)
    expect(slides.locator("h2")).to_have_text("Model")
    for key in ["ArrowDown"] * 3 + ["ArrowUp"]:
        page.keyboard.press(key)
    expect(slides.locator(".position")).to_have_text("2 of 4 merges done")
    page.keyboard.press("Shift+ArrowRight")
    expect(slides.locator(".work-title .token").first).to_have_text("jumped")
    page.keyboard.press("Escape")
    expect(slides).to_be_hidden()
    expect(visitor.control("present")).to_be_focused()
    expect(visitor.view.locator(".rail .current")).to_have_text("BPE")


def test_the_exported_file_works_offline_and_keeps_markup_as_text(visitor, offline, tmp_path):
    token = {"id": 60, "content": MARKUP, "special": False}
    token |= dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized"], False)
    tokenizer = Tokenizer.from_file(c.SAMPLES / "code-bpe.json")
    visitor.upload(
        tokenizer.patched([{"op": "add", "path": "/added_tokens/-", "value": token}]).to_str(),
        "<b>.json",
    )
    visitor.type(f"hello {MARKUP} world")
    (tmp_path / "trace.html").write_bytes(visitor.download("Trace as HTML"))

    offline.goto((tmp_path / "trace.html").as_uri())
    tokens = offline.locator('[data-stage="IDs"] .cells .token bdi')
    expect(tokens).to_have_text(["<s>", "hello", MARKUP, "world", "</s>"])
    expect(offline.locator("h1")).to_have_text("<b>.json")
    expect(offline.locator("img, b")).to_have_count(0)
    tokens.nth(3).hover()
    expect(offline.locator('[data-stage="Input"] .lit')).to_have_text(list("world"))
    tokens.nth(3).click()
    expect(offline.locator(".work-title .token").first).to_have_text("world")
    offline.locator('[data-control="merge-next"]').click()
    expect(offline.locator(".position")).to_contain_text("1 of 4")
    offline.locator('[data-control="next"]').click()
    expect(offline.locator(".rail .current")).to_have_text("Input")


def test_the_command_exports_a_long_text_in_part_and_says_so(offline, tmp_path):
    command = [
        TOKENLOUPE,
        "trace",
        c.SAMPLES / "llama-bytefallback.json",
        "the keeper " * 500,
        "--html",
    ]
    (tmp_path / "trace.html").write_bytes(
        subprocess.run(command, capture_output=True, check=True).stdout
    )
    offline.goto((tmp_path / "trace.html").as_uri())
    expect(offline.locator("header")).to_contain_text("of 5,500 characters")
    offline.locator(".passage").get_by_role("option").nth(200).click()
    expect(offline.locator(".extent")).not_to_contain_text("characters 0 to")
    last = offline.locator('[data-stage="Model"] .cells .token').last
    last.click()
    expect(last).to_contain_class("excerpted")


def test_two_traces_in_one_notebook(offline):
    tokenizer = Tokenizer.from_file(c.SAMPLES / "code-bpe.json")
    results = tokenizer.trace('hello "&" world'), tokenizer.trace_decode([37])
    offline.set_content("".join(tokenloupe.ui.show(each)._repr_html_() for each in results))
    first, second = (offline.frame_locator("iframe").nth(at) for at in (0, 1))
    expect(first.locator('[data-stage="Input"] .cells')).to_have_text('hello·"&"·world')
    expect(second.locator('[data-stage="Result"] .cells')).to_have_text("hello")


def test_a_link_opens_in_a_fresh_browser_on_a_cold_server(visitor, browser, address):
    visitor.go_to("Diagnose")
    visitor.finding("characters-dropped").get_by_role("button", name="Fix").first.click()
    expect(visitor.sidebar).to_contain_text("With 1 edit")
    visitor.go_to("Pipeline")
    visitor.type("jump world")
    visitor.choose("Add special tokens")
    expect(visitor.tokens()).to_have_text(["<unk>", "u", "<unk>", "p", "world"])
    visitor.tokens().last.click()
    expect(visitor.view.locator(".work-title .token").first).to_have_text("world")
    visitor.control("next").click()
    visitor.view.locator(".rail").get_by_text("BPE").click()
    visitor.control("merge-next").click()
    visitor.press("Share", visitor.sidebar)
    link = visitor.page.get_by_role("textbox", name="Link").input_value()

    with server() as cold:
        other = Visitor(browser, link.replace(address, cold))
        expect(other.editor()).to_have_value("jump world")
        expect(other.sidebar).to_contain_text("With 1 edit")
        expect(other.view.locator(".rail .current")).to_have_text("BPE")
        expect(other.view.locator(".work-title .token").first).to_have_text("world")
        expect(other.view.locator(".position")).to_contain_text("1 of 4")
        other.control("all").click()
        expect(other.tokens()).to_have_text(["<unk>", "u", "<unk>", "p", "world"])
        other.context.close()


def test_every_page_makes_a_link_that_restores_it(visitor, browser, address, tab):
    visitor.page.set_viewport_size({"width": 1024, "height": 768})
    visitor.select("Sample", "T5")
    editors = {"Compare": "Text", "Diagnose": "Text", "Vocabulary": "Search", "Learn": "Text"}
    links = {}
    for page, editor in editors.items():
        visitor.go_to(page)
        visitor.type(f"able {page}", editor)
        visitor.press("Share", visitor.sidebar)
        field = visitor.page.get_by_role("textbox", name="Link")
        expect(field).to_be_in_viewport(ratio=1)
        links[page] = field.input_value()
        visitor.page.keyboard.press("Escape")
    for page, link in links.items():
        assert (visitor.script_errors, visitor.outside_requests()) == ([], [])
        tab.reset(address)
        other = Visitor(browser, link, tab)
        expect(other.editor(editors[page])).to_have_value(f"able {page}")
        if page != "Learn":
            expect(other.sidebar).to_contain_text("Unigram, 377 tokens")
