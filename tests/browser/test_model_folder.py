"""A whole model folder in the app, in Chromium."""

import io
import zipfile

import pytest
from playwright.sync_api import expect

from support import configs as c
from tokenloupe.engine import ModelFolder, diagnose

pytestmark = pytest.mark.browser

FOLDER = c.ROOT / "tests/folder-faults/class-replaces-pre-tokenizer/broken"
SLOW = {"timeout": 120_000}  # transformers takes seconds to start


def test_from_a_folder_to_its_fix(visitor, tmp_path):
    visitor.choose("Upload", visitor.sidebar)
    visitor.choose("A folder", visitor.sidebar)
    visitor.sidebar.locator("input[type=file]").set_input_files(FOLDER)
    expect(visitor.sidebar.locator(".st-key-loaded")).to_contain_text("broken")
    visitor.go_to("Diagnose")
    finding = visitor.finding("transformers-differs")
    expect(finding).to_contain_text("tokenizer_config.json", **SLOW)
    expect(visitor.main).to_contain_text("Read: tokenizer.json")

    visitor.press("Show me", finding)
    expect(visitor.main.locator(".st-key-side_b")).to_contain_text("as transformers", **SLOW)
    expect(visitor.result.locator(".headline.different")).to_be_visible()
    expect(visitor.main.locator(".differences.cause")).to_contain_text("/pre_tokenizer", **SLOW)
    text = visitor.editor().input_value()

    visitor.go_to("Pipeline")
    visitor.type(text)
    visitor.choose("As transformers loads it", visitor.sidebar)
    ids = ModelFolder.open(FOLDER).as_transformers().encode(text).ids
    expect(visitor.passage().locator("small")).to_have_text(list(map(str, ids)), **SLOW)

    visitor.go_to("Diagnose")
    visitor.edit("Pre-tokenizer")
    visitor.press("Switch off")
    expect(visitor.main).to_contain_text("discards your edit", **SLOW)
    visitor.press("Undo")
    visitor.choose("Findings")
    expect(finding).to_be_visible(**SLOW)
    visitor.press("Apply fix", finding)
    expect(finding).to_have_count(0, **SLOW)
    visitor.reload()
    zipfile.ZipFile(io.BytesIO(visitor.download("Download"))).extractall(tmp_path)
    mended = ModelFolder.open(tmp_path)
    assert mended.file_names == ModelFolder.open(FOLDER).file_names
    assert "transformers-differs" not in {each.code for each in diagnose(mended)}
