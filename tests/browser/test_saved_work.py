"""A tab's work outlives a reload, a cut connection and a restart of the server."""

import json
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from support import configs as c
from support.browser import Tab, Visitor
from tokenloupe.scripts.serving import server

pytestmark = pytest.mark.browser

CHESS = (c.SAMPLES / "chess-wordlevel.json").read_bytes()


def do_some_work(visitor):
    """Uploads a file and switches off its post-processor, which would add <s>."""
    visitor.upload(CHESS, "mine.json")
    visitor.go_to("Diagnose")
    visitor.edit("Post-processor")
    visitor.press("Switch off")
    visitor.go_to("Pipeline")
    visitor.type("e2e4")


def expect_the_work(visitor, text="e2e4"):
    expect(visitor.editor()).to_have_value(text)
    expect(visitor.passage().locator(".label")).to_have_text([text[:2], text[2:]], timeout=90_000)
    expect(visitor.tokens()).to_have_text([text[:2], text[2:]])
    expect(visitor.sidebar.locator(".st-key-loaded")).to_contain_text("mine.json")
    expect(visitor.main.locator(".st-key-result .stBidiComponent")).to_have_css("opacity", "1")


def expect_no_results(visitor):
    for key in ("result", "trace_view"):
        expect(visitor.main.locator(f".st-key-{key} .stBidiComponent")).to_have_css("opacity", "0")
    download = visitor.main.get_by_test_id("stDownloadButton").first
    expect(download).to_have_css("pointer-events", "none")


def test_a_reload_and_starting_afresh(visitor):
    do_some_work(visitor)
    visitor.control("show-text").click()
    visitor.reload()
    expect_the_work(visitor)
    expect(visitor.control("show-text")).to_have_attribute("aria-pressed", "true")
    visitor.editor().fill("d7d5")  # the reload comes before this is sent
    visitor.reload()
    expect_the_work(visitor, "d7d5")

    visitor.press("Start afresh", visitor.sidebar)
    visitor.press("Forget my work", visitor.page)
    for _ in range(2):
        expect(visitor.editor()).to_have_value("Héllo jumped world")
        expect(visitor.sidebar.locator(".st-key-loaded")).to_contain_text("Code BPE")
        visitor.reload()


def test_a_file_that_the_browser_has_lost_is_named_and_its_edits_wait(visitor):
    do_some_work(visitor)
    visitor.page.evaluate("""async () => {
        const store = (await tokenloupeDatabase).transaction("files", "readwrite");
        store.objectStore("files").clear();
        await new Promise((done) => (store.oncomplete = done));
    }""")
    visitor.reload()
    expect(visitor.main).to_contain_text('This browser no longer has "mine.json"')
    visitor.upload(CHESS, "mine.json")
    visitor.press("Make its 1 edit")
    expect_the_work(visitor)


def test_a_cut_connection(browser, address):
    tab, sockets, is_online = Tab(browser), [], [True]
    tab.page.route_web_socket(
        "**/_stcore/stream",
        lambda socket: (
            sockets.append((socket, socket.connect_to_server())) if is_online else socket.close()
        ),
    )
    visitor = Visitor(browser, address, tab)
    do_some_work(visitor)
    is_online.clear()
    for end in sockets[-1]:
        end.close()
    visitor.editor().fill("d7d5")
    expect_no_results(visitor)
    is_online.append(True)
    expect_the_work(visitor, "d7d5")


def test_a_restart(browser):
    with server() as address:
        visitor = Visitor(browser, address)
        do_some_work(visitor)
    visitor.editor().fill("d7d5")
    expect_no_results(visitor)
    with server(port=urlsplit(address).port):
        expect_the_work(visitor, "d7d5")
        tokens = json.loads(visitor.download("Table as JSON"))["tokens"]
        assert [each["token"] for each in tokens] == ["d7", "d5"]
