"""What stays right when a keystroke, another page or a bad file redraws only a part."""

import pytest
from playwright.sync_api import expect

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
