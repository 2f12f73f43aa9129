"""Every slide at 1280 x 720 can be read, and the keyboard alone gives the talk."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tokenloupe.engine import Tokenizer
from tokenloupe.render.html_export import as_html
from tokenloupe.ui.learn.lessons import LESSONS
from tokenloupe.ui.learn.page import LABELS
from tokenloupe.ui.state.samples import SAMPLES

pytestmark = pytest.mark.browser

SCREEN = {"width": 1280, "height": 720}
WALK = (Path(__file__).parents[1] / "support" / "slides.js").read_text(encoding="utf-8")


def sample(name):
    return Tokenizer.from_file(SAMPLES[name].path)


@pytest.fixture
def page(browser):
    page, errors = browser.new_page(viewport=SCREEN), []
    page.on("pageerror", lambda error: errors.append(str(error)))
    yield page
    assert errors == []


def present(page, result):
    """Opens the slides of an exported trace, which need no server."""
    page.set_content(as_html(result))
    page.get_by_role("button", name="Present").press("Enter")


def walk(page):
    """Returns the titles of the open slides, once each has been found readable."""
    found = page.locator("dialog").evaluate(WALK)
    assert found["faults"] == []
    page.keyboard.press("Escape")
    return found["titles"]


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def turn_to(page, title):
    for _ in range(40):
        if page.locator("dialog h2").inner_text() == title:
            return
        press(page, "PageDown")
    pytest.fail(f"No slide is titled {title}")


def test_every_slide_of_every_sample_can_be_read(page):
    titles = set()
    for name, each in SAMPLES.items():
        tokenizer = sample(name)
        decoded = [tokenizer.trace_decode(list(map(int, each.ids.split())))] if each.ids else []
        for result in [tokenizer.trace(each.text), *decoded]:
            present(page, result)
            titles.update(walked := walk(page))
            assert (walked[0] in ("Input", "Decode"), walked[-1]) == (True, "Result")
    assert {"Model: Merges", "Model: Longest match first", "Model: Viterbi"} < titles


@pytest.mark.hub
def test_a_deep_merge_tree_can_be_read(page, hub_file):
    present(page, Tokenizer.from_file(hub_file("openai-community/gpt2")).trace(" unbelievable"))
    assert "Model: Merges" in walk(page)


def test_a_wide_lattice_wraps_and_many_tokens_are_split(page):
    present(page, sample("t5-unigram").trace("understandinglighthouses"))
    turn_to(page, "Model: Matching entries")
    expect(page.locator("dialog .lattice")).to_have_count(2)
    walk(page)
    present(page, sample("llama-bytefallback").trace("你好" * 15))
    turn_to(page, "Decode")
    expect(page.locator(".slide-foot")).to_contain_text("part 1 of")
    walk(page)


@pytest.mark.parametrize(
    ("style", "fault"),
    [
        (".token small { font-size: 6px !important }", "small type"),
        (".cells { width: 3000px; padding-left: 700px }", "cut off"),
        (".token { min-height: 500px }", "sliced"),
        (".lanes { height: 9px; overflow: auto !important }", "scrolls"),
    ],
)
def test_the_walk_finds_each_kind_of_fault(page, style, fault):
    present(page, sample("chess-wordlevel").trace("e2e4"))
    page.add_style_tag(content=style)
    assert any(f": {fault}: " in each for each in page.locator("dialog").evaluate(WALK)["faults"])


def test_viterbi_goes_forward_a_position_at_a_time_and_then_walks_back(page):
    trace = sample("t5-unigram").trace("under able")
    present(page, trace)
    slides = page.locator("dialog")
    turn_to(page, "Model: Viterbi")
    expect(slides.locator(".positions small")).to_have_text(["?"] * 6)
    press(page, *["ArrowDown"] * 6)
    expect(slides.locator(".position")).to_have_text("Position 6 of 6")
    best = f"{trace.explain(0).best.score:.2f}".replace("-", "\N{MINUS SIGN}")
    expect(slides.locator(".candidate.current strong")).to_have_text(best)
    expect(slides.locator(".candidate > .path > .token")).to_have_text(["nder", "der", "er", "r"])
    for found in (["der"], ["▁un", "der"]):
        press(page, "ArrowDown")
        expect(slides.locator(".candidate .token")).to_have_text(found)
    press(page, "Shift+ArrowRight")
    expect(slides.locator(".work-title .token").first).to_have_text("▁able")
    expect(slides.locator(".position")).to_have_text("Start")


def test_a_repeated_pair_is_named_once(page):
    page.set_content(as_html(sample("code-bpe").trace("hellohello")))
    sentence = "Next, e+l at rank 1, in the leftmost of its 2 places. It beats l+o (4)."
    expect(page.locator(".sentence")).to_have_text(sentence)


def test_the_slides_of_lessons_compare_and_chat_can_be_read(visitor):
    page, slides = visitor.page, visitor.page.locator("dialog")
    page.set_viewport_size(SCREEN)

    def open_slides():
        visitor.main.get_by_role("button", name="Present").press("Enter")

    visitor.go_to("Compare")
    expect(visitor.main.locator(".differences.cause")).to_be_visible()
    open_slides()
    titles = walk(page)
    assert titles[:2] == ["Verdict", "Why"]
    assert {"Model of A: Merges", "Model of B: Merges"} < set(titles)

    visitor.go_to("Chat")
    open_slides()
    turn_to(page, "Turn 1 of 6")
    press(page, "ArrowDown")
    expect(slides.locator(".code-line")).to_have_text("{{- bos_token }}")
    expect(slides.locator(".selected .label")).to_have_text(["<|begin|>"])
    assert walk(page)[-2:] == ["Turn 6 of 6", "Template"]

    visitor.go_to("Learn")
    for name, lesson in LESSONS.items():
        visitor.choose(LABELS[name])
        open_slides()
        if name == "bpe":
            press(page, "ArrowRight", "ArrowRight", "Shift+ArrowRight")
            expect(slides.locator(".work-title .token bdi").first).to_have_text(
                "·keepers", use_inner_text=True
            )
            press(page, "ArrowLeft", "ArrowDown")
            expect(visitor.editor()).to_have_value(lesson.tries[0])
            visitor.settle()
        titles = walk(page)
        assert titles[0] == lesson.title
        assert titles.index("Predict") == titles.index("The answer") - 1 > 1


def test_the_keyboard_goes_from_lesson_to_lesson(visitor):
    page, (first, second, third, *_) = visitor.page, LESSONS.values()
    page.set_viewport_size(SCREEN)
    visitor.go_to("Learn")
    visitor.main.get_by_role("button", name="Present").press("Enter")
    press(page, "Enter")
    visitor.settle()
    expect(page.locator("dialog h2")).to_have_text(first.title)
    press(page, "End", "Enter")
    expect(page.locator("dialog h2")).to_have_text(second.title)
    expect(page.locator("dialog .place")).to_contain_text("1 / ")
    visitor.settle()
    press(page, "Escape")
    expect(visitor.editor()).to_have_value(second.text)
    next_lesson = visitor.main.get_by_role("button", name="Next: ")
    next_lesson.press("Enter")
    expect(visitor.editor()).to_have_value(third.text)
    visitor.settle()
    expect(next_lesson).to_be_focused()
