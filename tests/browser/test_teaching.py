"""Learn, the trainer and Vocabulary, in a browser."""

import json

import pytest
from playwright.sync_api import expect

from support import configs as c
from support.browser import Visitor
from tokenloupe.scripts.serving import TOKENLOUPE, server

pytestmark = pytest.mark.browser

MARKUP = "<img src=x onerror=alert(1)>"


def test_a_lesson_from_the_guess_to_the_pipeline_page(visitor):
    visitor.type("my own text")
    visitor.go_to("Learn")
    visitor.type("unbelievable")
    expect(visitor.tokens()).to_have_text(["[CLS]", "un", "##b", "##eliev", "##able", "[SEP]"])
    question = visitor.main.locator(".st-key-question")
    visitor.choose("3", question)
    expect(question.locator(".headline")).to_have_count(0)
    visitor.press("Reveal")
    expect(question.locator(".headline")).to_contain_text("The answer: 5. Your guess: 3.")

    visitor.choose("7 Specials")
    visitor.press("Open on Pipeline")
    expect(visitor.result.locator(".figures")).to_contain_text("16 tokens")
    expect(visitor.tokens("Post-process")).to_have_count(12)
    visitor.press("Back to my text")
    expect(visitor.editor()).to_have_value("my own text")
    expect(visitor.row("Model")).to_contain_text("BPE")
    visitor.go_to("Learn")
    visitor.choose("1 IDs")
    expect(visitor.editor()).to_have_value("unbelievable")


def test_the_hosts_files_are_samples_and_a_lesson_can_use_one(browser):
    files = [f"--sample={c.SAMPLES / name}.json" for name in ("t5-unigram", "llama-bytefallback")]
    with server(TOKENLOUPE, "--hosted", "--no-browser", *files) as address:
        visitor = Visitor(browser, address + "/learn")
        visitor.select("Sample", "llama-bytefallback.json")
        visitor.choose("5 Bytes")
        visitor.choose("Use the loaded tokenizer")
        expect(visitor.main).to_contain_text("This tokenizer is not byte-level")
        expect(visitor.row("IDs")).to_have_count(1)  # its stored spelling would be no different
        expect(visitor.tokens().filter(has_text="<0xF0>")).to_have_count(1)
        assert str(c.SAMPLES) not in visitor.page.content()
        visitor.context.close()


def test_training_from_a_corpus_to_a_loaded_tokenizer(visitor):
    visitor.go_to("Learn")
    visitor.choose("Train a tokenizer")
    visitor.type("low low lot", "Corpus")
    expect(visitor.main.locator("p.sentence")).to_contain_text("lo: it occurs 3 times. It is a tie")
    visitor.press("Next")
    visitor.main.get_by_role("slider").press("ArrowRight")
    expect(visitor.main.locator(".figures")).to_contain_text("2 of 4 merges made")
    expect(visitor.main.locator(".cells .token")).to_have_text(["▁lo", "w", "▁lo", "w", "▁lo", "t"])
    assert json.loads(visitor.download("Download the file"))["model"]["merges"] == [
        ["l", "o"],
        ["▁", "lo"],
    ]
    visitor.main.get_by_role("button", name="Use it").first.click()
    expect(visitor.sidebar).to_contain_text("Trained BPE, 2 merges")
    visitor.go_to("Pipeline")
    visitor.type("lot")
    expect(visitor.tokens()).to_have_text(["▁lo", "t"])


def test_the_vocabulary_is_searched_and_walked_through(visitor):
    config = json.loads((c.SAMPLES / "code-bpe.json").read_text(encoding="utf-8"))
    config["model"]["vocab"][MARKUP] = 60
    visitor.upload(json.dumps(config))
    visitor.go_to("Vocabulary")
    facts, entries = (
        visitor.main.locator(".facts"),
        visitor.main.locator(".st-key-entries .token bdi"),
    )
    visitor.type("img", "Search")
    expect(entries).to_have_text([MARKUP.replace(" ", "·")])
    expect(facts).to_contain_text("does not encode to it")
    visitor.type("hel", "Search")
    expect(entries).to_have_text(["hel", "hello", "helloworld"])
    visitor.main.locator(".st-key-details .chips button").first.press("Enter")
    expect(facts).to_contain_text("hello ID 37")
    expect(facts).to_contain_text("hello encodes to it")
    visitor.type("worl", "Search")
    expect(facts).to_contain_text("worl")
    visitor.type("hel", "Search")
    visitor.choose("Merges")
    expect(visitor.main.locator("tbody tr")).to_have_count(3)
    visitor.choose("Pattern")
    visitor.type("(", "Search")
    expect(visitor.main.get_by_role("alert")).to_contain_text("pattern")
    visitor.choose("Overview")
    expect(visitor.main.get_by_test_id("stVegaLiteChart")).to_have_count(2)
