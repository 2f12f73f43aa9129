"""What stays right when a keystroke, another page or a bad file redraws only a part."""

import pytest
from playwright.sync_api import expect

from support.configs import ROOT

pytestmark = pytest.mark.browser

EDITS = [
    "hello world",
    "hello wide world",
    "Héllo, hello wide world\nand jam " * 5,
    "Héllo, hello wide world\nand jam " * 3 + "x",
    "o wide world <s>",
    "w",
    "hello hello hello",
]
# Each cell's place in the text is not in the HTML, and hover goes by it.
DRAWN = (
    """rows => [rows.innerHTML, [...rows.querySelectorAll(".linked")].map((e) => e.source.span)]"""
)


@pytest.mark.parametrize("page", ["Pipeline", "Compare"])
def test_updating_in_place_equals_drawing_anew(visitor, page):
    visitor.go_to(page)
    view = visitor.view.filter(has=visitor.page.locator(".toolbar"))
    rows, editor_tops = view.locator(".rows"), set()
    for text in EDITS:
        visitor.type(text)
        shown = text.replace(" ", "·").replace("\n", "↵")
        expect(visitor.row("Input").locator(".cells").first).to_have_text(shown)
        visitor.page.mouse.move(0, 0)
        visitor.settle()
        updated = rows.evaluate(DRAWN)
        view.evaluate("root => (root.parentNode.traceView ?? root.parentNode.view).draw()")
        assert updated == rows.evaluate(DRAWN)
        editor_tops.add(visitor.editor().bounding_box()["y"])
    assert len(editor_tops) == 1


def test_a_switch_that_two_pages_share_shows_its_value_on_both(visitor):
    visitor.choose("Escapes")
    for page in ("Compare", "Pipeline", "Compare"):
        visitor.go_to(page)
        expect(visitor.main.get_by_label("Add special tokens")).to_be_checked()
        expect(visitor.main.get_by_label("Escapes", exact=True)).to_be_checked()


def test_the_page_says_so_when_it_is_not_showing_the_file_that_was_given(visitor):
    visitor.upload('{"version": "1.0"}', "mine.json")
    expect(visitor.main).to_contain_text(
        "does not load, so this page shows the earlier file, Code BPE"
    )


# Streamlit imports each component's script from a blob, and they may finish in any order.
HOLD_BACK = """name => {
  const original = Blob;
  window.held = new Promise((release) => (window.release = release));
  window.Blob = function (parts, options) {
    if (!parts[0]?.includes?.(`st-bidi-tokenloupe_${name}-`)) return new original(parts, options);
    window.Blob = original;
    return new original(["await window.held;", ...parts], options);
  };
}"""


def test_the_chat_result_shows_findings_that_were_drawn_before_it(visitor):
    visitor.enter_path(ROOT / "tests/folder-faults/stop-id-not-end-of-turn/broken")
    visitor.page.evaluate(HOLD_BACK, "chat")
    visitor.go_to("Chat")
    expect(visitor.main.locator('[data-code="chat-no-stop-token"]')).to_be_attached()
    expect(visitor.result).to_have_count(0)
    visitor.page.evaluate("release()")
    expect(visitor.result.locator(".summary")).to_contain_text("so generation runs on")


def test_the_passage_marks_a_word_that_was_opened_before_it_was_drawn(tab, address):
    page = tab.page
    tab.open(f"{address}/chat")
    page.locator(".chat").get_by_role("option").nth(3).click()
    page.evaluate(HOLD_BACK, "result")
    page.get_by_role("button", name="Open on Pipeline").click()
    expect(page.locator(".trace .work")).to_be_attached()
    expect(page.locator(".result")).to_have_count(0)
    page.evaluate("release()")
    expect(page.locator(".result .selected").first).to_be_visible()
