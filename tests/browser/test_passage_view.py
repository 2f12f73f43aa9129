"""The result under the input, in Chromium."""

import json

import pytest
from playwright.sync_api import expect

from support import configs as c

pytestmark = pytest.mark.browser


def press(visitor, *keys):
    for key in keys:
        visitor.page.keyboard.press(key)


def test_a_words_merges_open_by_keyboard_alone(visitor):
    visitor.editor().focus()
    press(visitor, "Control+a")
    visitor.page.keyboard.type("hello world\nprint")
    visitor.settle()
    focused = visitor.result.locator(".item:focus .label")
    press(visitor, *["Tab"] * 6)
    expect(focused).to_have_text("<s>")
    press(visitor, "ArrowDown")
    expect(focused).to_have_text("print")
    press(visitor, "ArrowLeft")
    expect(visitor.result.locator(".inspector")).to_have_text('ID 38, from "world" at (6, 11)')
    expect(visitor.row("Input").locator(".lit")).to_have_text(list("world"))

    press(visitor, "Enter")
    symbols = visitor.view.locator(".symbols .token")
    expect(symbols).to_have_text(list("world"))
    expect(visitor.control("merges")).to_be_focused()
    press(visitor, "ArrowRight")
    expect(symbols).to_have_count(4)
    press(visitor, "Tab", "ArrowRight")
    expect(symbols).to_have_count(3)
    expect(visitor.view.locator(".rail")).to_have_count(0)
    press(visitor, "Escape")
    expect(focused).to_have_text("world")


def test_a_long_text_is_searched_and_copied(visitor):
    visitor.context.grant_permissions(["clipboard-read", "clipboard-write"])
    visitor.upload_text("hello world\n" * 3000 + "Print")
    assert visitor.passage().count() < 2000
    for query, counter, label in (("print", "1 of 1", "print"), ("38", "1 of 3,000", "world")):
        visitor.control("find").clear()
        visitor.control("find").press_sequentially(query)
        expect(visitor.result.locator(".counter")).to_have_text(counter)
        expect(visitor.result.locator(".match .label")).to_have_text(label)
        expect(visitor.result.locator(".match")).to_be_in_viewport()

    for show, second in (("ids", 37), ("text", "hello"), ("both", ["hello", 37])):
        visitor.control(f"show-{show}").click()
        visitor.control("copy").click()
        copied = json.loads(visitor.page.evaluate("navigator.clipboard.readText()"))
        assert (len(copied), copied[1]) == (6003, second)

    box = visitor.result.get_by_role("listbox").element_handle()
    visitor.go_to("Diagnose")
    assert box.evaluate("box => !box.isConnected && box.querySelectorAll('.item').length < 2000")


def test_a_stage_that_changes_nothing_is_one_line_until_it_is_opened(visitor):
    visitor.type("hello")
    row = visitor.row("Normalize").first
    expect(row.locator(".cells")).to_be_hidden()
    row.get_by_role("button", name="No change").click()
    expect(row.locator(".cells")).to_have_text("hello")
    expect(row.locator(".cells")).to_be_visible()


def test_a_batch_shows_its_rows(visitor):
    visitor.choose("IDs")
    visitor.type("{'input_ids': [[-100, 37], [38, 37]], 'attention_mask': [[1], [1]]}", "IDs")
    expect(visitor.main).to_contain_text("Row 2 (2 IDs): world hello")
    expect(visitor.main).to_contain_text("1 label of -100 left out")
    visitor.main.get_by_role("combobox").click()
    visitor.page.get_by_role("option", name="Row 2").click()
    expect(visitor.passage().locator(".label")).to_have_text(["world", "hello"])
    expect(visitor.row("Result").locator(".cells")).to_have_text("world·hello")


def test_a_healthy_file_looks_healthy_and_compare_asks_for_b(visitor):
    config = json.loads((c.SAMPLES / "gpt2-bytelevel.json").read_text(encoding="utf-8"))
    del config["model"]["type"]
    visitor.upload(json.dumps(config), "a-long-name-that-two-files-share-first.json")
    expect(visitor.page.get_by_test_id("stAlert")).to_have_count(0)
    visitor.go_to("Compare")
    expect(visitor.main).to_contain_text("Choose a second tokenizer, as B.")
    expect(visitor.result).to_have_count(0)
    visitor.choose("Upload")
    visitor._pick(visitor.main, json.dumps(config), "a-long-name-that-two-files-share-second.json")
    expect(visitor.result.locator(".headline.same")).to_be_visible()
    for side, name in (("a", "first"), ("b", "second")):
        title = visitor.main.locator(f".st-key-side_{side} strong")
        expect(title).to_contain_text(f"share-{name}.json")
        assert title.evaluate("name => name.parentNode.scrollWidth <= name.parentNode.clientWidth")


def test_a_paste_too_large_for_the_connection_gets_a_message(visitor):
    visitor.choose("Paste", visitor.sidebar)
    box = visitor.sidebar.get_by_role("textbox")
    box.evaluate("""box => {
        box.style.display = "none";  // laying it out would take long
        box.value = "x".repeat(9e6), box.oninput();
    }""")
    expect(visitor.sidebar.get_by_role("alert")).to_contain_text("Upload it as a file")
    visitor.choose("Sample", visitor.sidebar)
    visitor.type("hello")
    expect(visitor.tokens()).to_have_count(3)


def test_typed_json_stays_with_its_part(visitor):
    visitor.select("Sample", "Llama-style")
    visitor.go_to("Diagnose")
    visitor.edit("Prepend")
    typed = '{"type": "Prepend", "prepend": "!"}'
    visitor.editor("JSON").fill(typed)
    visitor.edit("Model")
    expect(visitor.main).to_contain_text("not in the download: /normalizer/normalizers/0")
    visitor.edit("Prepend")
    expect(visitor.editor("JSON")).to_have_value(typed)
    visitor.press("Switch off")
    assert json.loads(visitor.editor("JSON").input_value())["type"] == "Replace"
    expect(visitor.main).to_contain_text("Discarded, as the file changed")

    visitor.edit("Added tokens")
    visitor.main.locator('[data-control="entry-0-lstrip"]').check()
    content = visitor.main.locator('[data-control="new-content"]')
    content.press("End")
    content.press_sequentially("x")
    expect(content).to_have_value("<new>x")
    visitor.main.locator('[data-control="entry-0-send"]').click()
    visitor.settle()
    assert json.loads(visitor.download("Download"))["added_tokens"][0]["lstrip"] is True
