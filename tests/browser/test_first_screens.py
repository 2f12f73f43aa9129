"""Each page's answer is on its first screen, and within reach of the keyboard."""

import json

import pytest
from playwright.sync_api import expect

from support.configs import ROOT, SAMPLES
from tokenloupe.scripts.write_formats import gpt2_metadata, write_gguf

pytestmark = pytest.mark.browser

LAPTOP = {"width": 1280, "height": 720}


def test_chat_says_why_a_model_never_stops_above_the_editors(visitor):
    visitor.page.set_viewport_size(LAPTOP)
    visitor.enter_path(ROOT / "tests/folder-faults/stop-id-not-end-of-turn/broken")
    visitor.go_to("Chat")
    summary = visitor.main.locator(".chat .summary")
    expect(summary).to_contain_text("so generation runs on")
    expect(summary).to_be_in_viewport(ratio=1)
    height = summary.bounding_box()["height"]
    visitor.control("findings").press("Enter")
    expect(visitor.main.locator('[data-code="chat-no-stop-token"]')).to_be_in_viewport()
    visitor.select("Sample", "Chat model")
    expect(summary).to_contain_text("The mask is that of the template")
    assert summary.bounding_box()["height"] == height


def test_the_text_that_a_conversion_gets_wrong_opens_side_by_side(visitor, tmp_path):
    document = (SAMPLES / "gpt2-bytelevel.json").read_bytes()
    (source := tmp_path / "source").mkdir()
    (source / "tokenizer.json").write_bytes(document)
    (source / "tokenizer_config.json").write_text('{"eos_token": "<|endoftext|>"}')
    metadata = gpt2_metadata(json.loads(document), "gpt-2")
    metadata["eos_token_id"] = metadata["tokens"].index("a")
    metadata["merges"] = metadata["merges"][1:]
    visitor.enter_path(write_gguf(tmp_path / "model.gguf", metadata))
    visitor.go_to("Compare")
    chooser = visitor.main.locator(".st-key-other_picker")
    visitor.choose("Path", chooser)
    chooser.get_by_role("textbox").fill(str(source))
    chooser.get_by_role("textbox").press("Enter")
    expect(visitor.main.locator(".st-key-conversion .different")).to_contain_text("The IDs differ")
    expect(visitor.main.locator(".st-key-conversion")).to_contain_text('eos_token is "a" in A')
    expect(visitor.result.locator(".headline.same")).to_be_visible()
    visitor.press("Show that text side by side")
    expect(visitor.result.locator(".headline.different")).to_be_visible()
    metadata["merges"] = gpt2_metadata(json.loads(document), "gpt-2")["merges"]
    visitor.enter_path(write_gguf(tmp_path / "only-eos.gguf", metadata))
    headline = visitor.main.locator(".st-key-conversion .slight")
    expect(headline).to_contain_text('eos_token is "a" in A')


def test_a_table_or_a_list_of_tokens_is_one_stop_for_tab(visitor):
    visitor.page.set_viewport_size(LAPTOP)
    main, press = visitor.main, visitor.page.keyboard.press
    visitor.go_to("Corpus")
    limit, sample = (each.bounding_box()["y"] for each in main.get_by_role("spinbutton").all())
    assert limit == sample
    assert visitor.sidebar.bounding_box()["width"] < 300  # as on a server's first page load
    names = main.locator(".losses td.wide")
    expect(names.first).to_contain_text("FULL STOP")
    assert names.evaluate_all("cells => cells.every(it => it.scrollWidth <= it.clientWidth)")
    rows = main.locator(".heat-map tbody tr")
    rows.nth(1).locator("td button").focus()
    press("ArrowDown")
    expect(rows.nth(2).locator("td button")).to_be_focused()
    press("ArrowLeft")
    expect(rows.nth(2).locator("th button")).to_be_focused()
    press("Tab")
    expect(main.locator(".words tbody button").first).to_be_focused()

    visitor.go_to("Vocabulary")
    tokens = main.locator(".chips").first.locator("button")
    tokens.first.focus()
    for key in ("End", "ArrowLeft", "Enter"):
        press(key)
    expect(tokens.nth(58)).to_have_attribute("aria-pressed", "true")
    expect(tokens.and_(main.locator('[tabindex="0"]'))).to_be_focused()
