"""The Diagnose page, in Chromium."""

import json
import re

import pytest
import tokenizers
from playwright.sync_api import expect

from support import configs as c
from support import hub
from support.browser import Visitor
from tokenloupe.scripts.serving import TOKENLOUPE, server, streamlit_run

pytestmark = pytest.mark.browser

DROPPING = c.config(c.bpe(["<unk>", "a", "b"]), decoder=c.typed("Fuse"))


def side(within, name):
    return within.locator(f'[data-side="{name}"] .token bdi')


def downloaded(visitor):
    return visitor.download("Download").decode()


def card(visitor):
    return visitor.sidebar.locator(".st-key-loaded")


def test_from_a_broken_upload_to_a_download_that_works(visitor):
    broken = DROPPING | {"truncation": c.truncation(3)}
    visitor.upload(json.dumps(broken))
    visitor.type("ab")
    visitor.go_to("Diagnose")
    expect(visitor.editor()).to_have_value("ab")
    finding = visitor.finding("truncation-saved")
    expect(finding.locator(".at-fault").first).to_contain_text('"truncation"')

    visitor.press("Show me", finding)
    expect(visitor.view.locator(".rail .current")).to_contain_text("Trunc")
    expect(visitor.row("Truncate").locator(".token.truncated").first).to_be_visible()
    visitor.press("Back to my text")
    expect(visitor.editor()).to_have_value("ab")
    visitor.type("abcab")
    visitor.go_to("Diagnose")
    expect(visitor.editor()).to_have_value("abcab")

    visitor.press("Apply fix", finding)
    expect(finding).to_have_count(0)
    dropped = visitor.finding("characters-dropped")
    expect(side(dropped, "Before")).to_have_text(list("abab"))
    expect(side(dropped, "After")).to_have_text(["a", "b", "<unk>", "a", "b"])
    expect(dropped).to_contain_text("This changes IDs")
    visitor.press("Apply fix", dropped)
    expect(visitor.report.locator(".verdict")).to_contain_text("No problems found")
    expect(card(visitor)).to_contain_text("With 2 edits")

    fixed = downloaded(visitor)
    assert tokenizers.Tokenizer.from_str(fixed).encode("abcab").ids == [1, 2, 0, 1, 2]
    assert list(json.loads(fixed)) == list(broken)
    visitor.go_to("Pipeline")
    visitor.control("all").click()
    expect(visitor.tokens()).to_have_text(["a", "b", "<unk>", "a", "b"])


def test_a_file_that_does_not_load_is_fixed_and_undone(visitor):
    broken = c.config(c.bpe("ab"))
    broken["model"]["merges"] = [["a", "b"]]
    visitor.type("ab")
    visitor.upload(json.dumps(broken), "mine.json")
    visitor.sidebar.get_by_role("link", name="Find out why").click()
    verdict = visitor.report.locator(".verdict")
    expect(verdict).to_have_text("This file does not load.")
    error = visitor.report.locator(".finding.error")
    expect(error.locator(".at-fault")).to_contain_text('["a", "b"]')
    visitor.press("Apply fix", error)
    expect(card(visitor)).to_contain_text("mine.json")
    expect(visitor.sidebar.get_by_role("alert")).to_have_count(0)
    assert tokenizers.Tokenizer.from_str(downloaded(visitor)).encode("ba").tokens == ["b", "a"]
    visitor.press("Undo")
    expect(verdict).to_have_text("This file does not load.")
    assert json.loads(downloaded(visitor)) == broken


def test_a_file_that_is_not_json_is_repaired_as_text(visitor):
    whole = json.dumps(DROPPING)
    visitor.upload(whole.replace('"a"', "a"), "mine.json")
    visitor.go_to("Diagnose")
    expect(visitor.report).to_contain_text("not valid JSON")
    visitor.choose("Edit")
    visitor.type(whole, "JSON")
    visitor.press("Apply")
    expect(card(visitor)).to_contain_text("mine.json")
    assert json.loads(downloaded(visitor)) == DROPPING


def test_editing_components(visitor):
    result, original = visitor.main.locator(".contrast"), (c.SAMPLES / "code-bpe.json").read_bytes()
    visitor.go_to("Diagnose")
    visitor.type("Hello")
    visitor.edit("Lowercase")
    visitor.press("Switch off")
    expect(side(result, "Edited")).to_have_text("<s> el lo </s>".split())

    visitor.edit("Post-processor")
    visitor.type('{"type": oops}', "JSON")
    expect(visitor.main.get_by_role("alert")).to_contain_text("At line 1, column 10")
    visitor.go_to("Pipeline")
    visitor.go_to("Diagnose")
    expect(visitor.editor("JSON")).to_have_value('{"type": oops}')
    visitor.type('{"type": "Oops"}', "JSON")
    expect(result).to_contain_text("The file does not load. /post_processor/type")
    visitor.type("null", "JSON")
    expect(side(result, "As typed")).to_have_text(["el", "lo"])
    expect(card(visitor)).to_contain_text("With 1 edit")
    visitor.press("Apply")
    expect(card(visitor)).to_contain_text("With 2 edits")

    visitor.press("Undo")
    expect(visitor.editor("JSON")).to_have_value(re.compile("TemplateProcessing"))
    visitor.press("Reset")
    expect(side(result, "Original")).to_have_text("<s> hello </s>".split())
    assert json.loads(downloaded(visitor)) == json.loads(original)


def test_editing_the_vocabulary_and_coming_back_to_it(visitor):
    visitor.upload(json.dumps(c.config(c.bpe("abc"))), "mine.json")
    visitor.go_to("Diagnose")
    visitor.edit("Vocabulary")
    table = visitor.main.locator(".entries")
    visitor.type('"a": 9', "New entry")
    visitor.press("Add", table)
    expect(table.get_by_role("alert")).to_contain_text("in the vocabulary already")
    expect(visitor.editor("New entry")).to_have_value('"a": 9')
    visitor.type('"ab": 3', "New entry")
    visitor.press("Add", table)
    visitor.type("b", "Search")
    expect(table.locator("tbody .token")).to_have_text(["b", "ab"])
    visitor.type('"b": 7', "Entry 1")
    visitor.press("Save", table)
    visitor.type("2", "Search")
    expect(table.locator("tbody .token")).to_have_text(["c"])
    visitor.press("Remove", table)
    visitor.edit("Merges")
    visitor.press("Add", table)
    expect(card(visitor)).to_contain_text("With 4 edits")

    visitor.select("Sample", "Chess")
    expect(visitor.sidebar).to_contain_text("mine.json with 4 edits")
    visitor.press("Go back to it", visitor.sidebar)
    model = json.loads(downloaded(visitor))["model"]
    assert (model["vocab"], model["merges"]) == ({"a": 0, "b": 7, "ab": 3}, [["a", "b"]])


def test_markup_stays_text(visitor):
    markup = "![x](http://localhost:9/x)<img src=y>"
    config = c.config(c.wordlevel(["a"]), normalizer=c.typed(markup))
    config["model"]["unk_token"] = markup
    visitor.upload(json.dumps(config))
    visitor.go_to("Diagnose")
    expect(visitor.report.locator(".message").first).to_contain_text("![x](http")
    visitor.press("Edit", visitor.report.locator(".finding").first)
    expect(visitor.main.locator(".parts")).to_contain_text("![x](http")
    visitor.press("Switch off")
    visitor.choose("Findings")
    finding = visitor.report.locator(".finding.error").first
    expect(finding.locator(".at-fault")).to_contain_text(markup)
    expect(visitor.main.locator("img")).to_have_count(0)
    visitor.press("Show me", finding)
    expect(visitor.main.locator(".st-key-showing")).to_contain_text("![x](http")
    expect(visitor.main.locator("img")).to_have_count(0)


def test_the_config_comes_from_the_folder_or_from_an_upload(visitor, tmp_path):
    config = c.config(c.wordlevel(["a"]), added_tokens=[c.added("<x>") | {"id": 2}])
    (tmp_path / "tokenizer.json").write_text(json.dumps(config))
    listed = {"added_tokens_decoder": {"7": {"content": "<y>", "special": True}}}
    (tmp_path / "tokenizer_config.json").write_text(json.dumps(listed))
    visitor.enter_path(tmp_path)
    visitor.go_to("Diagnose")
    expect(visitor.report).to_contain_text("<y>")
    visitor.upload_config(json.dumps(listed).replace("<y>", "<z>"))
    expect(visitor.report).to_contain_text("<z>")
    expect(visitor.report).not_to_contain_text("<y>")


def test_the_config_comes_from_the_hub(browser, tmp_path):
    with hub.stand_in() as stand_in:
        environment = hub.environment(stand_in, tmp_path)
        with server(TOKENLOUPE, "--hosted", "--no-browser", env=environment) as address:
            visitor = Visitor(browser, address + "/diagnose")
            expect(visitor.main).to_contain_text("Read: tokenizer.json.")
            visitor.select("Hub", "a/public")
            expect(visitor.main).to_contain_text("Read: tokenizer.json, tokenizer_config.json")
            visitor.context.close()
    assert {login for _, _, login in stand_in.requests} == {None}


def test_the_pipeline_page_has_each_finding_once_at_its_step(visitor):
    expect(visitor.result.locator(".notice")).to_contain_text("were dropped")
    expect(visitor.row("Model").locator(".remark")).to_have_count(0)
    expect(visitor.row("Decode").locator(".remark.warning")).to_contain_text("no decoder")
    visitor.type("hello")
    expect(visitor.view.locator(".remark")).to_have_count(0)


def held_up_app(tmp_path):
    """Its check of the file goes on until there is a file named go."""
    (tmp_path / "holding.py").write_text(  # a module, so that a worker can import it
        "import pathlib, time\n"
        "from tokenloupe.engine import jobs\n"
        "def held_up(*_):\n"
        f"    while not pathlib.Path({str(tmp_path / 'go')!r}).exists():\n"
        "        time.sleep(0.01)\n"
        "        yield jobs.Progress('Holding on', 1, 2)\n"
        "    return []\n"
    )
    (tmp_path / "app.py").write_text(
        "import holding\n"
        "from tokenloupe.engine import diagnosis\n"
        "from tokenloupe.ui import shell\n"
        "diagnosis.file_findings = holding.held_up\n"
        "shell.run(shell.pages())\n"
    )
    return tmp_path / "app.py"


def test_a_long_check_leaves_the_page_usable(browser, tmp_path):
    with streamlit_run(held_up_app(tmp_path)) as address:
        visitor = Visitor(browser, address)
        visitor.sidebar.get_by_role("link", name="Diagnose").click()
        expect(visitor.main).to_contain_text("Holding on")
        visitor.editor().fill("hello Z")
        expect(visitor.finding("characters-dropped")).to_contain_text("hello·Z")
        visitor.press("Cancel")
        expect(visitor.main).to_contain_text("Checking the files was cancelled.")
        visitor.main.get_by_role("button", name="Start again").click()
        expect(visitor.main.get_by_role("progressbar")).to_be_visible()
        (tmp_path / "go").touch()
        expect(visitor.report.locator(".verdict")).to_be_visible()
        expect(visitor.main.get_by_role("progressbar")).to_have_count(0)
        visitor.context.close()


def test_a_check_that_ends_before_the_widgets_are_drawn_leaves_them_as_they_were(browser, tmp_path):
    with streamlit_run(held_up_app(tmp_path)) as address, browser.new_context() as context:
        page, held = context.new_page(), []
        page.route("**/ButtonGroup*.js", lambda route: held.append(route))
        page.goto(address)
        page.get_by_role("link", name="Diagnose").click()
        expect(page.get_by_text("Holding on")).to_be_visible()
        (tmp_path / "go").touch()
        expect(page.locator(".verdict")).to_be_visible()
        assert held
        for route in held:
            route.continue_()
        expect(page.get_by_role("radio", name="Findings")).to_be_checked()
