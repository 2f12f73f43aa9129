"""The three trainers and their slides, in a browser."""

import json
from pathlib import Path

import pytest
import tokenizers
from playwright.sync_api import expect

pytestmark = pytest.mark.browser

WALK_SLIDES = (Path(__file__).parents[1] / "support" / "slides.js").read_text(encoding="utf-8")


@pytest.fixture
def trainer(visitor):
    visitor.go_to("Learn")
    visitor.choose("Train a tokenizer")
    return visitor


def set_number(visitor, label, value):
    visitor.main.get_by_label(label, exact=True).fill(str(value))
    visitor.page.keyboard.press("Enter")
    visitor.settle()


def test_the_slider_shows_the_step_that_is_used_whatever_changes(trainer):
    slider, figures = trainer.main.get_by_role("slider"), trainer.main.locator(".figures")
    for _ in range(3):
        trainer.press("Next")
    for change, step, last in [
        (lambda: trainer.type("low lower lowest", "Corpus"), 3, 7),
        (lambda: trainer.choose("Bytes"), 3, 7),
        (lambda: set_number(trainer, "Merges, at most", 5), 3, 5),
        (lambda: trainer.choose("WordPiece"), 0, 5),
        (lambda: trainer.choose("BPE"), 3, 5),
        (lambda: set_number(trainer, "Merges, at most", 2), 2, 2),
        (trainer.reload, 2, 2),
    ]:
        change()
        expect(figures).to_contain_text(f"{step} of {last} merges made")
        expect(slider).to_have_value(str(step))
    trainer.main.get_by_role("button", name="Use it").first.click()
    expect(trainer.sidebar).to_contain_text("Trained BPE, 2 merges")


def test_wordpiece_and_unigram_are_stepped_through_and_taken_away(trainer):
    sentence = trainer.main.locator("p.sentence")
    trainer.type("low low lot ox", "Corpus")
    trainer.choose("WordPiece")
    expect(sentence).to_contain_text("becomes ox: it scores 1, the highest. BPE would pick l##o.")
    trainer.choose("Count")
    expect(sentence).to_contain_text("becomes lo: it occurs 3 times")
    trainer.choose("Unigram")
    set_number(trainer, "Vocabulary size", 3)
    expect(trainer.main.get_by_role("alert")).to_contain_text("Unigram needs 7 entries")
    set_number(trainer, "Vocabulary size", 8)
    expect(sentence).to_contain_text("The seed is")
    for _ in range(2):
        trainer.press("Next")
    expect(sentence).to_contain_text("pruning removes the 4 pieces")
    trainer.main.get_by_role("slider").press("End")
    expect(sentence).to_contain_text("Training is complete, with 8 entries")
    trainer.settle()
    assert len(json.loads(trainer.download("Download the file"))["model"]["vocab"]) == 8

    trainer.choose("Side by side")
    set_number(trainer, "Vocabulary size", 12)
    trainer.type("low ox", "Sentence")
    lines = trainer.main.locator(".lines .outcome-line")
    for at, model in enumerate(["BPE", "WordPiece", "Unigram"]):
        with trainer.page.expect_download() as event:
            trainer.main.get_by_role("button", name="Download the file").nth(at).click()
        library = tokenizers.Tokenizer.from_file(str(event.value.path()))
        assert (type(library.model).__name__, library.get_vocab_size()) == (model, 12)
        expect(lines.nth(at).locator(".token bdi")).to_have_text(library.encode("low ox").tokens)
    trainer.main.get_by_role("button", name="Open on Pipeline").nth(1).click()
    expect(trainer.tokens()).to_have_text(["low", "o", "##x"])


def test_the_slides_fit_a_projector_and_step_by_keyboard(trainer):
    trainer.page.set_viewport_size({"width": 1280, "height": 720})
    slides, keys = trainer.page.locator("dialog.slides"), trainer.page.keyboard
    for name, steps in {"BPE": 1, "WordPiece": 1, "Unigram": 3, "Side by side": 0}.items():
        trainer.choose(name)
        trainer.main.get_by_role("button", name="Present").press("Enter")
        for step in range(steps + 1):
            if step:
                keys.press("ArrowDown")
                expect(slides.locator(".figure strong").first).to_have_text(str(step))
            walked = slides.evaluate(WALK_SLIDES)
            assert (walked["titles"][0], walked["faults"]) == (name, [])
            assert len(walked["titles"]) == (5 if steps else 6)
        keys.press("Escape")
        trainer.settle()
        if steps:
            expect(trainer.main.get_by_role("slider")).to_have_value(str(steps))
