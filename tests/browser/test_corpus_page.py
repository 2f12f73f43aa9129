"""The Corpus page."""

import json

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser

CORPUS = "text,language\nthe cat sat on the mat,en\n,en\nฝนตก,th\n<b>Où</b> est-il ?,<i>fr</i>\n"


def upload(visitor, name, text):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": text.encode()}
    with visitor.page.expect_response(lambda response: "upload_file" in response.url):
        visitor.main.locator("input[type=file]").set_input_files(file)
    visitor.settle()


def test_choosing_among_five_and_finding_what_bert_loses(visitor):
    main, page = visitor.main, visitor.page
    visitor.go_to("Corpus")
    expect(main.locator(".headline")).to_contain_text("Code BPE loses text in")
    visitor.press("Try it with the samples")
    visitor.choose("Upload")
    upload(visitor, "rows.csv", CORPUS)
    names = main.locator(".heat-map th.name")
    expect(names).to_have_count(5)
    expect(main.locator(".heat-map tbody th")).to_have_text(["All rows", "en", "<i>fr</i>", "th"])
    expect(main.locator(".headline").first).to_contain_text("the fewest tokens without losing text")
    bert = main.locator(".heat-map tbody tr").last.locator(".heat").nth(3)
    expect(bert).to_have_text("0.250100% lost")
    expect(main.locator(".heat.lossy.best")).to_have_count(0)

    visitor.control("name-3").click()
    losses = main.locator(".losses tbody tr")
    expect(losses.locator(".token")).to_contain_text(list("กตนฝ"))
    report = json.loads(visitor.download("Report as JSON"))
    assert losses.count() == len(report["tokenizers"][3]["losses"])
    losses.filter(has_text="FO FA").get_by_role("button").press("Enter")
    expect(main.locator(".st-key-showing")).to_contain_text("Row 3, with BERT-style WordPiece")
    expect(visitor.editor("Example")).to_have_value("ฝนตก")
    expect(visitor.tokens()).to_have_text(["[CLS]", "[UNK]", "[SEP]"])
    main.get_by_role("link", name="Back to the corpus").click()

    visitor.press("GPT-2-style", main.locator(".st-key-corpus_tokenizers"))
    expect(names).to_have_count(4)
    visitor.press("Put back GPT-2-style")
    expect(names).to_contain_text(["Code BPE", "GPT-2", "Llama-style", "BERT-style", "T5-style"])
    expect(visitor.control("tab-3")).to_have_attribute("aria-pressed", "true")
    expect(main.get_by_role("button", name="Put back")).to_have_count(0)
    visitor.press("GPT-2-style", main.locator(".st-key-corpus_tokenizers"))
    expect(names).to_have_count(4)
    visitor.reload()
    expect(names).to_contain_text(["Code BPE", "Llama-style", "BERT-style", "T5-style"])
    expect(visitor.control("tab-2")).to_have_attribute("aria-pressed", "true")

    visitor.press("Compare two")
    page.get_by_role("combobox", name="A", exact=True).click()
    page.get_by_role("option", name="BERT-style").click()
    visitor.settle()
    page.get_by_role("combobox", name="B", exact=True).click()
    page.get_by_role("option", name="T5-style").click()
    visitor.settle()
    visitor.press("Open on Compare", page)
    expect(main.locator(".st-key-side_a")).to_contain_text("BERT-style")
    expect(main.locator(".st-key-side_b")).to_contain_text("T5-style")
    expect(main).to_contain_text("rows.csv: 3 rows")
    visitor.go_to("Corpus")
    expect(names).to_contain_text(["BERT-style", "Llama-style", "Code BPE", "T5-style"])
