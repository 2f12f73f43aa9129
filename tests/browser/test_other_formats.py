"""Files of other formats, in Chromium."""

import json

import pytest
import tokenizers
from playwright.sync_api import expect

from support import formats as f
from tokenloupe.scripts.write_formats import gpt2_metadata, rank_file, ranks_of, write_gguf

pytestmark = pytest.mark.browser


def card(visitor):
    return visitor.sidebar.locator(".st-key-imported")


def downloaded(visitor):
    with visitor.page.expect_download() as event:
        card(visitor).get_by_role("button", name="Download").click()
    return tokenizers.Tokenizer.from_file(str(event.value.path()))


@pytest.mark.hub
def test_a_model_with_only_a_vocab_txt_opens_by_its_hub_id(visitor):
    f.downloaded("dslim/bert-base-NER", "vocab.txt")
    visitor.choose("Hub", visitor.sidebar)
    visitor.sidebar.get_by_role("textbox").fill("dslim/bert-base-NER")
    visitor.sidebar.get_by_role("textbox").press("Enter")
    expect(card(visitor)).to_contain_text("WordPiece vocabulary", timeout=120_000)
    visitor.type("Hello Wolfgang")
    expect(visitor.main).to_contain_text("14326")
    assert downloaded(visitor).encode("Hello Wolfgang").ids == [101, 8667, 14326, 102]


@pytest.mark.hub
def test_a_gguf_with_the_wrong_pre_is_compared_with_its_source(visitor, tmp_path):
    source = f.downloaded("HuggingFaceTB/SmolLM2-135M-Instruct", "tokenizer.json")
    metadata = gpt2_metadata(json.loads(source.read_bytes()), "qwen2")
    path = write_gguf(tmp_path / "model.gguf", metadata, 2**30)  # over the uploader's limit
    visitor.choose("Upload", visitor.sidebar)
    visitor.sidebar.locator("input[type=file]").first.set_input_files(path)
    expect(card(visitor)).to_contain_text('tokenizer.ggml.pre "qwen2"', timeout=120_000)
    visitor.go_to("Compare")
    chooser = visitor.main.locator(".st-key-other_picker")
    visitor.choose("Path", chooser)
    chooser.get_by_role("textbox").fill(str(source))
    chooser.get_by_role("textbox").press("Enter")
    cause = 'The cause is tokenizer.ggml.pre, which is "qwen2". With "smollm", they agree on all.'
    expect(visitor.main.locator(".st-key-conversion")).to_contain_text(cause, timeout=120_000)


def test_a_tiktoken_pattern_is_assumed_chosen_and_typed(visitor):
    def enter(pattern):
        card(visitor).get_by_role("combobox").click()
        card(visitor).get_by_role("combobox").fill(pattern)
        visitor.page.get_by_role("option").filter(has_text=pattern).first.click()
        visitor.settle()

    def pieces():
        return [each for each, _ in downloaded(visitor).pre_tokenizer.pre_tokenize_str("a1234")]

    visitor.upload(rank_file(ranks_of(f.trained_byte_level())), "own.tiktoken")
    expect(card(visitor)).to_contain_text("that of cl100k_base was assumed")
    assert pieces() == ["a", "123", "4"]
    enter("r50k_base")
    expect(card(visitor)).not_to_contain_text("was assumed")
    assert pieces() == ["a", "1234"]
    enter("(a")
    expect(visitor.sidebar).to_contain_text("The splitting pattern cannot be used")
    enter("..")
    assert pieces() == ["a1", "23"]
