"""The Compare page, in Chromium."""

import csv
import io
import json
import shutil

import pytest
from playwright.sync_api import expect

from support import configs as c
from support.browser import Visitor
from tokenloupe.scripts.serving import TOKENLOUPE, server, streamlit_run

pytestmark = pytest.mark.browser

FAULTS = c.ROOT / "tests" / "faults"
MARKUP = "![x](http://localhost:1/x.png) <img src=x onerror=alert(1)> **b** :red[r]"


class Comparer(Visitor):
    def __init__(self, browser, address, tab=None):
        super().__init__(browser, address, tab)
        self.headline = self.main.locator(".headline")
        self.causes = self.main.locator(".differences.cause .words")
        self.chooser = self.page.locator(".st-key-chooser")

    def row(self, stage):
        return self.page.locator(f'.row[data-stage="{stage}"]').first

    def side(self, band, letter):
        return self.page.locator(f'[data-band="{band}"] [data-side="{letter}"]')

    def card(self, letter):
        return self.main.locator(f".st-key-side_{letter.lower()}")

    def press(self, name, within=None):
        (within or self.main).get_by_role("button", name=name).first.click()
        self.settle()

    def go(self, page):
        self.sidebar.get_by_role("link", name=page).first.click()
        self.settle()

    def upload_second(self, data, name="second.json"):
        if not self.chooser.is_visible():  # it is on the page while there is no B
            self.press("Choose B")
        self.choose("Upload", self.chooser)
        self._pick(self.chooser, data, name)
        self.page.keyboard.press("Escape")

    def open_fault(self, name):
        self.upload((FAULTS / name / "broken.json").read_bytes(), "broken.json")
        self.upload_second((FAULTS / name / "fixed.json").read_bytes(), "fixed.json")

    def upload_corpus(self, data, name):
        self.choose("On a corpus")
        self.choose("Upload")
        self._pick(self.main.locator(".st-key-corpus_file"), data, name)


@pytest.fixture
def comparer(browser, address, tab):
    result = Comparer(browser, f"{address}/compare", tab)
    yield result
    assert result.script_errors == []
    assert result.outside_requests() == []


def test_the_example_on_a_text(comparer):
    expect(comparer.headline).to_contain_text("The text is split differently")
    expect(comparer.causes).to_have_text(['Only A has the merge "hel" + "lo".'])
    expect(comparer.main.locator(".differences.no-effect")).to_contain_text("truncation")
    a, b = (comparer.side("model", letter) for letter in "AB")
    expect(a.locator(".marked")).to_have_text(["hello"])
    b.locator(".marked").last.hover()
    expect(a.locator(".lanes .lit")).to_have_text(["hello"])
    expect(comparer.side("input", "A").locator(".lit")).to_have_text(["l", "o"])

    b.locator(".lanes .token").last.click()
    for side in (a, b):
        expect(side.locator(".work-title")).to_contain_text("world")
    comparer.press("Normalize")
    expect(comparer.side("normalizer", "B").locator(".row")).to_have_count(3)

    comparer.press("Swap")
    expect(comparer.causes).to_have_text(['Only B has the merge "hel" + "lo".'])
    expect(comparer.card("B")).to_contain_text("Code BPE")
    comparer.type("world " * 200)
    expect(comparer.headline).to_contain_text("Identical")
    expect(comparer.causes).to_have_count(0)
    comparer.type("world " * 200 + "hello")
    comparer.press("Next difference")
    expect(a.locator(".marked")).to_have_text(["hel", "lo"])


def test_a_second_file_that_fails_leaves_the_last_one_and_both_outlast_a_page_switch(comparer):
    comparer.open_fault("unk-token-not-in-vocab")
    comparer.type("the fox sat")
    comparer.upload_second("{oops", "oops.json")
    expect(comparer.main.get_by_test_id("stAlert")).to_contain_text("could not be opened as B")
    comparer.go("Pipeline")
    expect(comparer.sidebar.locator(".st-key-loaded")).to_contain_text("broken.json")
    comparer.go("Compare")
    expect(comparer.card("B")).to_contain_text("fixed.json")
    expect(comparer.headline).to_contain_text("A fails on this text")
    expect(comparer.causes).to_contain_text(["unk_token"])
    expect(comparer.side("ids", "A")).to_have_text("Not reached")


def test_a_file_against_its_edits(comparer):
    comparer.type("the cat")
    comparer.upload((FAULTS / "decoder-mismatch" / "broken.json").read_bytes())
    comparer.press("A as I edited it", comparer.chooser)
    expect(comparer.main).to_contain_text("You have not edited this file yet")
    comparer.page.keyboard.press("Escape")
    comparer.go("Diagnose")
    comparer.press("Apply")
    comparer.go("Compare")
    expect(comparer.card("A")).to_contain_text("as it was opened")
    expect(comparer.card("B")).to_contain_text("with 1 edit of yours")
    expect(comparer.causes).to_contain_text(["B has the ByteLevel decoder"])


def test_the_configs_lead_to_a_text_that_tells_them_apart(comparer):
    comparer.open_fault("wrong-split-regex")
    comparer.type("my own text")
    comparer.choose("On the configs")
    expect(comparer.headline).to_contain_text("B fits A's weights")
    expect(comparer.headline).to_contain_text("Only tokenizer.json was compared")
    expect(comparer.main.locator(".pages")).to_contain_text("1 to 50 of 263")
    comparer.press("Last page")
    expect(comparer.main.locator(".pages")).to_contain_text("251 to 263 of 263")
    comparer.type("Ġpet", "Search")
    expect(comparer.main.locator("tbody .token")).to_have_text(["Ġpet"] * 2)

    comparer.choose("Each side's tokenizer_config.json")
    pickers = comparer.main.get_by_test_id("stFileUploader")
    for number, side in enumerate(["left", "right"]):
        comparer._pick(pickers.nth(number), json.dumps({"padding_side": side}), "config.json")
    expect(comparer.main).to_contain_text('padding_side is "left" in A and "right" in B')

    comparer.press("Find a text that tells them apart")
    comparer.press("See it side by side")
    expect(comparer.headline).to_contain_text("The text is split differently")
    expect(comparer.causes).to_contain_text(["pattern"])
    comparer.press("Back to my text")
    expect(comparer.editor()).to_have_value("my own text")


def test_a_corpus_from_upload_to_a_row_and_the_download(comparer):
    comparer.type("my own text")
    comparer.choose("On a corpus")
    expect(comparer.main.get_by_test_id("stVegaLiteChart")).to_have_count(2)
    expect(comparer.main.get_by_test_id("stVegaLiteChart").first).to_contain_text("Cyrillic")
    comparer.upload_corpus('a,b\n"oops', "bad.csv")
    expect(comparer.main.get_by_test_id("stAlert")).to_contain_text("cannot be read as CSV")

    comparer.upload_corpus("text,title\nworld,world\nworld,hello hello\n", "rows.csv")
    expect(comparer.headline).to_contain_text("No difference on 2 rows")
    comparer.main.get_by_role("combobox").click()
    comparer.page.get_by_role("option", name="title").click()
    expect(comparer.headline).to_contain_text("They differ on 1 of 2 rows")
    table = csv.DictReader(io.StringIO(comparer.download("Every row as CSV").decode("utf-8-sig")))
    counts = [(row["text"], row["tokens_a"], row["tokens_b"]) for row in table]
    assert counts == [("world", "1", "1"), ("hello hello", "2", "4")]

    comparer.press("Side by side")
    expect(comparer.editor()).to_have_value("hello hello")
    expect(comparer.side("model", "B").locator(".marked")).to_have_text(["hel", "lo"] * 2)
    comparer.press("Back to the corpus")
    expect(comparer.headline).to_contain_text("They differ on 1 of 2 rows")
    comparer.go("Pipeline")
    expect(comparer.editor()).to_have_value("my own text")


def test_a_cancelled_corpus_stays_so_behind_other_pages_until_it_is_started_again(comparer):
    comparer.upload_corpus(("hello world " * 15 + "\n") * 100_000, "long.txt")
    bar = comparer.main.get_by_role("progressbar")
    expect(bar).to_be_visible()
    comparer.press("Cancel")
    expect(comparer.main).to_contain_text("100,000 rows was cancelled")
    comparer.go("Pipeline")
    comparer.type("hello")
    comparer.go("Compare")
    expect(comparer.main).to_contain_text("100,000 rows was cancelled")
    comparer.press("Start again")
    expect(bar).to_be_visible()
    comparer.press("Cancel")


def test_markup_stays_text(comparer):
    document = json.loads((c.SAMPLES / "code-bpe.json").read_text(encoding="utf-8"))
    document["added_tokens"].append(document["added_tokens"][0] | {"content": MARKUP, "id": 60})
    name = "![x](x.png) <b>b<b>.json"
    comparer.upload_second(json.dumps(document), name)
    comparer.type(MARKUP)
    comparer.press("Open every stage")

    def check(*texts):
        for text in texts:
            expect(comparer.main).to_contain_text(text)
        expect(comparer.main.locator("img, b, a[href*='x.png']")).to_have_count(0)

    check(name, "Only B has the added token", "<img·src=x·onerror=alert(1)>")
    comparer.choose("On the configs")
    comparer.press("Find a text that tells them apart")
    check("tells them apart.", "<img·src=x·onerror=alert(1)>")
    comparer.upload_corpus(json.dumps({MARKUP: MARKUP, "n": "one"}), "![y](x.png).jsonl")
    check('The column "![x](http', "<img·src=x·onerror=alert(1)>")
    comparer.main.get_by_role("combobox").click()
    expect(comparer.page.get_by_role("option").first).to_have_text(f"Column: {MARKUP}")
    assert not [url for url in comparer.requests if "x.png" in url]


@pytest.mark.parametrize("is_hosted", [False, True])
def test_two_files_on_the_command_line_open_the_page(browser, tmp_path, is_hosted):
    folders = [tmp_path / "private" / name for name in ("broken", "fixed")]
    for folder in folders:
        folder.mkdir(parents=True)
        shutil.copy(FAULTS / "decoder-mismatch" / f"{folder.name}.json", folder / "tokenizer.json")
        (folder / "tokenizer_config.json").write_text(json.dumps({"note": folder.name}))
    with server(TOKENLOUPE, *folders, "--no-browser", *["--hosted"] * is_hosted) as address:
        comparer = Comparer(browser, address)
        expect(comparer.page).to_have_url(f"{address}/compare")
        expect(comparer.card("B")).to_contain_text("fixed")
        expect(comparer.causes).to_contain_text(["decoder"])
        comparer.choose("On the configs")
        compared = "Only tokenizer.json" if is_hosted else "1 difference in tokenizer_config.json"
        expect(comparer.headline).to_contain_text(compared)
        comparer.press("Choose B")
        expect(comparer.chooser.get_by_role("radio", name="Path")).to_have_count(
            0 if is_hosted else 1
        )
        assert ("private" in comparer.page.content()) != is_hosted
        comparer.page.keyboard.press("Escape")
        comparer.go("Pipeline")
        expect(comparer.page).to_have_url(f"{address}/")
        assert comparer.outside_requests() == []
        comparer.context.close()


def test_a_link_works_on_a_cold_server(browser):
    with streamlit_run("app.py") as address:
        comparer = Comparer(browser, f"{address}/compare")
        expect(comparer.causes).to_have_count(1)
        expect(comparer.sidebar).to_contain_text("Code BPE")
        assert comparer.outside_requests() == []
        comparer.context.close()


@pytest.mark.hub
def test_b_can_be_pasted_or_come_from_the_hub(comparer, hub_file):
    hub_file("google-bert/bert-base-uncased")
    comparer.press("Choose B")
    comparer.choose("Paste", comparer.chooser)
    comparer.chooser.get_by_role("textbox").fill(json.dumps(c.config(c.wordlevel("ab"))))
    comparer.chooser.get_by_role("textbox").blur()
    comparer.settle()
    comparer.press("Load", comparer.chooser)
    expect(comparer.card("B")).to_contain_text("WordLevel, 3 tokens")
    comparer.choose("Hub", comparer.chooser)
    comparer.press("BERT", comparer.chooser)
    expect(comparer.card("B")).to_contain_text("WordPiece, 30,522 tokens")
    expect(comparer.card("A")).to_contain_text("Code BPE")
