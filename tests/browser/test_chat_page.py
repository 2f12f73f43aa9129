"""The Chat page, and Pipeline's inputs for completions, streams and words."""

import json

import pytest
from playwright.sync_api import expect

from support.chat import MARKED, PLAIN, says

pytestmark = pytest.mark.browser


def token(visitor, text):
    return visitor.main.locator(".passage .item").filter(has_text=text).first


def test_a_token_lights_its_line_and_message_and_edits_survive_a_reload(visitor):
    visitor.go_to("Chat")
    main = visitor.main
    token(visitor, "harbour").hover()
    expect(main.locator(".code-line.lit")).to_contain_text("arguments | tojson")
    expect(main.locator(".turn-row.lit")).to_have_attribute("data-path", "2")
    visitor.type("No <|end|>", "Message 5")
    expect(main.locator('[data-code="chat-control-token"]')).to_contain_text("message 5")
    visitor.type(MARKED + "{{ raise_exception('Stop') }}", "Template")
    expect(main.locator(".failure")).to_contain_text("at line 34: Stop")
    visitor.page.reload()
    expect(main.locator(".code-line.failed")).to_contain_text("Stop")
    expect(visitor.editor("Message 5")).to_have_value("No <|end|>")
    visitor.press("Undo my edits")
    assert visitor.download("Template").decode() == MARKED
    tokens = main.locator(".figure").first.inner_text()
    visitor.press("Open on Pipeline")
    expect(main.locator(".result:not(.chat) .figure").first).to_have_text(tokens)


def test_two_templates_on_a_files_row_and_their_export(visitor, tmp_path):
    visitor.go_to("Chat")
    visitor.choose("File")
    rows = "\n".join(json.dumps({"messages": says(text, "Yes")}) for text in ("one", "</script>"))
    visitor._pick(visitor.main, rows, "train.jsonl")
    visitor.main.get_by_role("spinbutton").press("ArrowUp")
    expect(visitor.editor("Message 1")).to_have_value("</script>")
    visitor.press("Compare")
    visitor.choose("Another template", visitor.page)
    visitor.page.keyboard.press("Escape")
    visitor.type(PLAIN + "{{ '' }}", "Template B")
    expect(visitor.main.locator(".passage .differs .label")).to_have_text(["<|begin|>"])
    (path := tmp_path / "chat.html").write_bytes(visitor.download("Chat as HTML"))
    with visitor.context.new_page() as exported:
        exported.goto(path.as_uri())
        exported.locator(".passage .differs").hover()
        expect(exported.locator(".code-line.lit")).to_have_text("{{- bos_token }}")


def test_completion_stream_words_and_labels(visitor):
    visitor.select("Sample", "Llama-style")
    main = visitor.main
    visitor.choose("Completion")
    expect(main.locator(".summary")).to_contain_text("Apart gives")
    visitor.choose("Stream")
    expect(main.locator(".item-note").filter(has_text="held back")).to_have_count(4)
    visitor.choose("Words")
    visitor.type("the", "Words")
    visitor.type("DET", "Tags")
    expect(main.locator(".item-note")).to_have_text(["-100", "DET"])
    visitor.choose("IDs")
    visitor.type("{'input_ids': [1, 300, 301], 'labels': [-100, -100, 301]}", "IDs")
    expect(main.locator(".passage .ignored small")).to_have_text(["1", "300"])
