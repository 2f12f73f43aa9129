"""The Pipeline page, in Chromium."""

import csv
import io
import json

import pytest
from playwright.sync_api import expect

from support import configs as c
from support.browser import Visitor
from tokenloupe.scripts.serving import streamlit_run

pytestmark = pytest.mark.browser

CODE = (c.SAMPLES / "code-bpe.json").read_text(encoding="utf-8")


def test_from_upload_to_download(visitor):
    visitor.select("Sample", "Chess")
    visitor.upload("tokenizer.json\n" + CODE, "code-bpe.txt")
    expect(visitor.sidebar).to_contain_text("was taken for a title")
    visitor.editor().fill("")
    visitor.editor().press_sequentially("Héllo jumped world", delay=60)
    expect(visitor.tokens()).to_have_text("<s> hello u p e d world </s>".split())
    expect(visitor.editor()).to_have_value("Héllo jumped world")
    expect(visitor.result.locator(".notice")).to_contain_text(
        '"j" and "m" were dropped: not in the vocabulary, and unk_token is null.'
    )
    expect(visitor.view.locator("tbody tr").nth(2)).to_contain_text("(6, 7)true span (7, 8)")
    expect(visitor.passage().locator("small")).to_have_text("1 37 27 23 16 15 38 2".split())

    visitor.tokens("Model").nth(2).hover()
    for stage in ("Input", "Pre-tokenize", "Post-process"):
        expect(visitor.row(stage).locator(".lit")).to_have_text(["u"])
    expect(visitor.row("Normalize").locator(".lit")).to_have_text(["u"] * 3)
    expect(visitor.view.locator("tr.lit")).to_contain_text("27")

    current = visitor.view.locator(".rail .current")
    for name in ("Input", "Added tokens", "NFD"):
        visitor.control("next").click()
        expect(current).to_have_text(name)
    visitor.view.locator("button.pointer").click()
    expect(visitor.view.locator(".config")).to_contain_text('"type": "NFD"')
    visitor.page.keyboard.press("ArrowRight")
    expect(current).to_have_text("Lowercase")
    visitor.control("back").click()
    expect(current).to_have_text("NFD")
    visitor.control("play").click()
    expect(current).to_have_text("StripAccents")
    visitor.control("all").click()

    symbols = visitor.view.locator(".symbols .token")
    visitor.row("Pre-tokenize").locator(".boxed").nth(2).click()
    expect(symbols).to_have_text(list("world"))
    visitor.row("Pre-tokenize").locator(".boxed").nth(0).click()
    expect(visitor.view.locator(".sentence")).to_have_text("Next, e+l at rank 1. It beats l+o (4).")
    for state in ("h el l o", "hel l o", "hel lo", "hello"):
        visitor.control("merge-next").click()
        expect(symbols).to_have_text(state.split())
    expect(visitor.view.locator(".sentence")).to_contain_text("only one symbol is left")
    expect(visitor.view.locator(".tree .token")).to_have_count(9)

    rows = list(csv.DictReader(io.StringIO(visitor.download("Table as CSV").decode("utf-8-sig"))))
    assert [rows[2][name] for name in ("token", "offset_start", "span_start")] == ["u", "6", "7"]
    tokens = json.loads(visitor.download("Table as JSON"))["tokens"]
    assert [token["id"] for token in tokens] == [1, 37, 27, 23, 16, 15, 38, 2]
    visitor.choose("Sort and search the whole table")
    visitor.main.get_by_test_id("stDataFrame").hover()
    expect(visitor.main.get_by_role("button", name="Search")).to_be_visible()
    expect(visitor.main.get_by_role("button", name="Download as CSV")).to_have_count(0)


def test_each_model_shows_its_work(visitor):
    work = visitor.view.locator(".work")
    visitor.select("Sample", "BERT-style")
    visitor.result.locator(".notice button").click()
    expect(work.locator(".search").last).to_have_text("2##€no match")
    visitor.control("all").click()

    visitor.select("Sample", "T5-style")
    expect(work.locator(".lattice .chosen bdi")).to_have_text(
        work.locator(".work-title .token bdi").all_text_contents()[1:]
    )
    visitor.control("path-1").click()
    expect(work.locator(".listed.current")).to_contain_text("behind")

    visitor.select("Sample", "Chess")
    expect(work).to_contain_text("It is in the vocabulary, with the ID 16.")

    visitor.select("Sample", "GPT-2-style")
    expect(visitor.tokens().nth(2)).to_have_text("·token", use_inner_text=True)
    visitor.control("stored").check()
    expect(visitor.tokens().nth(2)).to_have_text("Ġtoken", use_inner_text=True)


def test_ctc_shows_why_a_double_letter_is_lost(visitor):
    visitor.select("Sample", "Speech CTC")
    result = visitor.row("Result").locator(".cells")
    expect(visitor.editor("IDs")).to_have_value("14 11 18 0 18 21")
    expect(result).to_have_text("helo")
    expect(visitor.result.locator(".notice")).to_contain_text('"<pad>" between the two was skipped')
    visitor.choose("Skip specials when decoding")
    expect(result).to_have_text("hello")
    visitor.type("14 x", "IDs")
    expect(visitor.main.get_by_role("alert")).to_contain_text(
        '"x" at line 1, column 4 is not an ID'
    )
    expect(visitor.editor("IDs")).to_have_value("14 x")


def test_pairs_escapes_and_special_tokens(visitor):
    visitor.choose("Second text")
    visitor.choose("Escapes")
    visitor.type(r"hello\r")
    visitor.type("world", "Second text")
    expect(visitor.row("Input").locator(".cells")).to_have_text(["hello␍", "world"])
    expect(visitor.tokens()).to_have_text("<s> hello </s> </s> world </s>".split())
    visitor.choose("Add special tokens")
    expect(visitor.tokens()).to_have_text(["hello", "world"])


def test_a_failed_load_keeps_the_tokenizer_and_what_was_entered(visitor):
    visitor.type("print")
    visitor.choose("Paste", visitor.sidebar)
    pasted = visitor.sidebar.get_by_role("textbox")
    pasted.fill('{\n  "model" 1}')
    visitor.sidebar.get_by_role("button", name="Load").click()
    expect(visitor.sidebar.get_by_role("alert")).to_contain_text("line 2, column 11")
    visitor.upload(json.dumps(c.config(normalizer=c.typed("Zz"))))
    expect(visitor.sidebar.get_by_role("alert")).to_contain_text('/normalizer/type: Found "Zz"')
    expect(visitor.sidebar.locator(".st-key-loaded")).to_contain_text("Code BPE")
    expect(visitor.tokens()).to_have_text(["<s>", "print", "</s>"])
    visitor.choose("Paste", visitor.sidebar)
    expect(pasted).to_have_value('{\n  "model" 1}')
    visitor.select("Sample", "Chess")
    expect(visitor.editor()).to_have_value("print")


def test_a_failing_run_is_shown_where_it_fails(visitor):
    model = c.wordlevel(["Héllo"]) | {"unk_token": "?"}
    visitor.upload(json.dumps(c.config(model, pre_tokenizer=c.typed("Whitespace"))))
    expect(visitor.row("Pre-tokenize").locator(".boxed")).to_have_count(3)
    expect(visitor.row("Model")).to_contain_text(
        '/model/unk_token: "jumped" needs the unknown token'
    )
    expect(visitor.row("IDs")).to_have_count(0)


def test_the_view_keeps_its_place_through_a_typing_error(visitor):
    visitor.page.keyboard.press("ArrowRight")
    visitor.control("hideUnchanged").check()
    visitor.control("next").click()
    visitor.choose("Escapes")
    visitor.type(r"é\u20")
    expect(visitor.main.get_by_role("alert")).to_contain_text("is not an escape")
    visitor.type(r"é\u200d")
    expect(visitor.view.locator(".rail .current")).to_have_text("NFD")
    expect(visitor.control("hideUnchanged")).to_be_checked()


def test_on_a_long_text_the_current_step_is_on_the_screen(visitor):
    visitor.page.set_viewport_size({"width": 1024, "height": 768})
    visitor.type("hello jumped world " * 60)
    visitor.passage().nth(-2).click()
    expect(visitor.view.locator(".extent")).to_contain_text("to 1,140")
    visitor.result.locator(".notice button").click()
    expect(visitor.row("Model").locator(".about")).to_be_in_viewport()
    visitor.passage().nth(-2).click()
    expect(visitor.view.locator(".extent")).to_contain_text("to 1,140")
    visitor.type("print " * 200)
    expect(visitor.view.locator(".extent")).to_contain_text("characters 0 to")


def test_typing_does_not_scroll_to_a_piece_clicked_earlier(visitor):
    visitor.page.set_viewport_size({"width": 1400, "height": 600})
    visitor.row("Input").locator(".character").first.click()  # its work is open already
    visitor.settle()
    visitor.type("hello world")
    expect(visitor.tokens()).to_have_count(4)
    expect(visitor.editor()).to_be_in_viewport()
    visitor.row("Input").locator(".character").last.click()
    expect(visitor.view.locator(".work-title")).to_contain_text("world")
    expect(visitor.view.locator(".work-title")).to_be_in_viewport()


def test_markup_stays_text(visitor):
    markup = "<img src=x> ![a](b) **c** :red[d] :smile: $e$ www.f.org g@h.org -> `i` &lt;"
    visitor.upload(f"{markup}\n" + json.dumps(c.config(added_tokens=[c.added(markup)])), markup)
    visitor.type(markup)
    expect(visitor.tokens()).to_have_text([markup.replace(" ", "·")])
    card = visitor.sidebar.locator(".st-key-loaded")
    assert markup in card.text_content().replace("\u2060", "")
    for region in (card, visitor.result, visitor.sidebar.get_by_test_id("stAlert"), visitor.view):
        expect(region.locator("img, a, code, .katex")).to_have_count(0)


def test_markup_stays_text_in_errors_and_in_a_text_files_name(visitor):
    markup = "<img src=x> ![a](b) **c** :red[d] `i`"
    alert = visitor.sidebar.get_by_role("alert")
    visitor.upload(json.dumps(c.config(normalizer=c.typed(markup))), markup)
    assert alert.text_content().replace("\u2060", "").count(markup) == 2
    expect(alert.locator("img, a, code")).to_have_count(0)
    visitor.enter_path(markup)
    assert alert.text_content().replace("\u2060", "").count(markup) == 2
    expect(alert.locator("img, a, code")).to_have_count(0)

    visitor.upload_text(markup, markup)
    visitor.choose("Text")
    visitor.choose("Text file")
    caption = visitor.main.get_by_test_id("stCaptionContainer").filter(has_text="Showing")
    assert caption.text_content().replace("\u2060", "") == f"Showing {markup}."
    expect(visitor.row("Input").locator(".cells")).to_have_text(markup.replace(" ", "·"))
    expect(visitor.main.locator("img")).to_have_count(0)


def test_a_text_file_in_another_encoding_gets_a_note(visitor):
    visitor.upload_text("café\r\n".encode("cp1252"))
    expect(visitor.row("Input").locator(".cells")).to_have_text("café␍↵")
    expect(visitor.main.get_by_test_id("stAlert")).to_contain_text("read as Windows-1252")


def test_every_note_can_be_read(visitor):
    visitor.upload(json.dumps(c.config(**{f"extra{number}": 1 for number in range(10)})))
    visitor.choose("2 more notes", visitor.sidebar)
    expect(visitor.sidebar).to_contain_text('"extra9" is not part of the format')


def test_right_to_left_text_does_not_reorder_the_chips(visitor):
    visitor.select("Sample", "T5-style")
    visitor.type("אב גד 12 הו")
    for chips in (visitor.row("Pre-tokenize").last.locator(".boxed"), visitor.tokens()):
        lefts = [chip.bounding_box()["x"] for chip in chips.all()]
        assert len(lefts) > 3
        assert lefts == sorted(lefts)


@pytest.mark.parametrize("sample", ["GPT-2-style", "Llama-style"])
def test_a_million_characters(visitor, sample):
    text = ((c.ROOT / "scripts/sample_text.txt").read_text(encoding="utf-8") * 400)[:999_993]
    visitor.select("Sample", sample)
    visitor.upload_text(text + " keeper")
    expect(visitor.result.locator(".figures")).to_contain_text(
        "1,000,000 characters", timeout=240_000
    )
    assert visitor.passage().count() < 3000
    visitor.passage().first.focus()
    for key in ("End", "Enter"):
        visitor.page.keyboard.press(key)
    expect(visitor.view.locator(".extent")).to_contain_text("to 1,000,000 of 1,000,000")
    last = visitor.tokens("Model").last
    last.hover()
    expect(visitor.view.locator(".inspector")).to_contain_text("1000000)")
    expect(visitor.row("Input").locator(".lit").last).to_have_text("r")
    last.click()
    expect(visitor.view.locator(".work-title .token").first).to_contain_text("keeper")
    assert visitor.view.locator(".list .listed").count() > 3


@pytest.mark.hub
def test_a_tokenizer_from_the_hub(visitor, hub_file):
    hub_file("openai-community/gpt2")
    visitor.select("Hub", "openai-community/gpt2")
    visitor.type("Hello world")
    expect(visitor.row("IDs").locator(".cells small")).to_have_text(["15496", "995"])


def test_inputs_survive_a_page_switch(browser, tmp_path):
    (tmp_path / "app.py").write_text(
        "import streamlit as st\n"
        "from tokenloupe.ui import shell\n"
        "other = st.Page(lambda: st.text('Elsewhere'), title='Other', url_path='other')\n"
        "shell.run([*shell.pages(), other])\n"
    )
    with streamlit_run(tmp_path / "app.py") as address:
        visitor = Visitor(browser, address)
        visitor.upload((c.SAMPLES / "chess-wordlevel.json").read_bytes())
        visitor.choose("Second text")
        visitor.type("a1")
        visitor.type("b2", "Second text")
        visitor.upload_text("c3")
        for page in ("Other", "Pipeline"):
            visitor.sidebar.get_by_role("link", name=page).click()
            expect(visitor.view).to_have_count(int(page == "Pipeline"))
        expect(visitor.tokens()).to_have_text(["c3", "b2"])
        visitor.choose("Text")
        expect(visitor.editor()).to_have_value("a1")
        expect(visitor.editor("Second text")).to_have_value("b2")
        expect(visitor.tokens()).to_have_text(["a1", "b2"])


@pytest.mark.parametrize("path", ["", "/pipeline", "/diagnose"])
def test_a_link_works_on_a_cold_server(browser, path):
    with streamlit_run(c.ROOT / "app.py") as address:
        visitor = Visitor(browser, address + path)
        expect(visitor.sidebar).to_contain_text("Code BPE")
        expect(visitor.page.get_by_role("dialog")).to_have_count(0)
        assert visitor.outside_requests() == []
