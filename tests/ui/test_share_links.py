"""Share links: those that were stored with a release, and bad ones."""

import base64
import json
import zlib
from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from support import configs as c
from tokenloupe.engine import TokenizerError
from tokenloupe.engine.folder.hub import OnHub
from tokenloupe.engine.folder.sources import OnDisk
from tokenloupe.ui import launch
from tokenloupe.ui.learn.state import LearnState
from tokenloupe.ui.learn.trainer_state import TrainerState
from tokenloupe.ui.share import link_content, link_format
from tokenloupe.ui.share.fields import FIELDS
from tokenloupe.ui.vocabulary.state import VocabularyState

# Users hold links like these. Add to the file, and never change what is in it.
STORED = json.loads(Path(__file__).with_name("links-v1.json").read_text(encoding="utf-8"))
NO_NORMALIZER = {"title": "Off", "patch": [{"op": "replace", "path": "/normalizer", "value": None}]}


def opened(stored, page="pipeline", **query):
    app = AppTest.from_file(str(c.ROOT / "app.py"), default_timeout=120)
    app.switch_page(f"pages/{page}.py")
    app.query_params.update(share=stored, **query)
    app.run()
    assert not app.exception
    assert not app.main.error
    return app, app.session_state["workspace"]


def warnings(app):
    return " ".join(each.value for each in app.main.warning).replace("\\", "")


def state_of(app):
    workspace, bench = app.session_state["workspace"], app.session_state["bench"]
    learning, teaching, exploring = map(
        workspace.part_of, (LearnState, TrainerState, VocabularyState)
    )
    texts = workspace.text.text, workspace.pair.text, workspace.ids.text
    options = (
        workspace.has_pair,
        workspace.escapes,
        workspace.add_special_tokens,
        workspace.skip_special_tokens,
    )
    return {
        "file": workspace.loaded.name,
        "edits": [edit.title for edit in workspace.loaded.edits.made],
        "normalizer": workspace.loaded.tokenizer.document.get("normalizer"),
        "texts": [workspace.mode, *texts],
        "options": list(options),
        "place": [workspace.position, *(workspace.pin or ()), *(workspace.step or ())[:2]],
        "diagnose": [workspace.section, workspace.part],
        "compare": [
            bench.loaded and bench.loaded.name,
            bench.topic,
            bench.is_swapped,
            bench.listing,
            bench.query.text,
        ],
        "vocabulary": [
            exploring.section,
            exploring.query.text,
            exploring.search_by,
            exploring.stored,
            exploring.entry,
        ],
        "lesson": [
            learning.lesson,
            learning.uses_loaded,
            learning.sheet.text.text,
            learning.sheet.second.text,
            *(learning.sheet.pin or ()),
        ],
        "training": [teaching.corpus.text, teaching.alphabet, teaching.merges, teaching.step],
    }


@pytest.mark.parametrize("case", STORED, ids=lambda case: case["name"])
def test_a_stored_link_opens_whole(case):
    app, _ = opened(case["share"], case["page"], **case.get("query", {}))
    assert warnings(app) == ""
    assert {name: state_of(app)[name] for name in case["restores"]} == case["restores"]


def test_the_stored_links_use_every_field():
    for page, fields in FIELDS.items():
        used = {
            name
            for case in STORED
            if case["page"] == page
            for name in link_format.unpack(case["share"])
        }
        assert {each.name for each in fields} <= used


GOOD = STORED[0]["share"]
BOMB = "1." + base64.urlsafe_b64encode(zlib.compress(b'{"a":"' + b"a" * 5_000_000 + b'"}')).decode()


@pytest.mark.parametrize(
    ("stored", "message"),
    [
        (GOOD[:-9], "cut short"),
        (GOOD[:30] + "A" + GOOD[30:], "damaged"),
        ("", "damaged"),
        ("1.é", "damaged"),
        (BOMB, "damaged"),
        ("2" + GOOD[1:], "format version 2"),
        (link_format.pack({"page": "../app"}), "does not exist"),
    ],
    ids=["short", "changed", "empty", "not-base64", "bomb", "newer", "page"],
)
def test_a_bad_link_gets_a_message_and_the_usual_first_screen(stored, message):
    app, workspace = opened(stored)
    assert message in warnings(app)
    assert workspace.loaded.name == "Code BPE"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"position": "far"}, 'position, "far", was passed over'),
        ({"pin": [1]}, "pin"),
        ({"input": ["text"]}, "input"),
        ({"tokenizer": 3}, "tokenizer, 3, was passed over"),
        ({"tokenizer": {"sample": "gone"}}, "does not offer"),
        ({"tokenizer": {"file": "mine.json"}}, '"mine.json" is not in the link'),
        ({"left_out": ["book.txt"]}, '"book.txt" is not in the link'),
        (
            {"tokenizer": {"sample": "code-bpe", "edits": [{"title": "", "patch": [7]}]}},
            "could not be made",
        ),
    ],
)
def test_the_rest_of_a_faulty_link_is_restored(content, message):
    app, workspace = opened(link_format.pack({"page": "pipeline", "text": "kept", **content}))
    assert message in warnings(app)
    assert workspace.text.text == "kept"


def test_a_link_is_applied_once():
    app, workspace = opened(GOOD)
    workspace.text.replace("mine")
    assert app.run().session_state["workspace"].text.text == "mine"


def test_the_edits_wait_for_a_file_that_is_not_in_the_link():
    source = {"file": "mine.json", "edits": [NO_NORMALIZER]}
    app, workspace = opened(link_format.pack({"page": "pipeline", "tokenizer": source}))
    assert not workspace.loaded.edits.made
    next(each for each in app.button if each.label == "Make its 1 edit").click().run()
    assert workspace.loaded.tokenizer.document["normalizer"] is None
    assert warnings(app) == ""


@pytest.mark.parametrize("key", ["hub", "sample", "file", "path"])
def test_a_link_never_reads_a_local_path(key, monkeypatch):
    read = []
    monkeypatch.setattr(launch, "settings", launch.Settings(is_local=True))
    monkeypatch.setattr(OnDisk, "read", lambda *arguments: read.append(arguments))
    for name in (str(c.SAMPLES / "t5-unigram.json"), "../sample_configs/t5-unigram"):
        app, workspace = opened(link_format.pack({"page": "pipeline", "tokenizer": {key: name}}))
        assert warnings(app)
        assert (workspace.loaded.name, read) == ("Code BPE", [])


def test_a_hub_id_goes_into_a_link_and_a_path_does_not(monkeypatch):
    data = (c.SAMPLES / "t5-unigram.json").read_bytes()
    monkeypatch.setattr(launch, "settings", launch.Settings(is_local=True))
    monkeypatch.setattr(OnHub, "read", lambda *_, **__: data)
    app, workspace = opened(
        link_format.pack({"page": "pipeline", "tokenizer": {"hub": "some/model"}})
    )
    assert workspace.loaded.tokenizer.document["model"]["type"] == "Unigram"
    assert link_content.content(workspace, "pipeline")["tokenizer"] == {"hub": "some/model"}
    workspace.source = workspace.wanted = "Path"
    workspace.path = str(c.SAMPLES / "t5-unigram.json")
    app.run()
    assert link_content.content(workspace, "pipeline")["tokenizer"] == {"file": "t5-unigram.json"}


def test_too_much_for_a_link_is_refused():
    with pytest.raises(TokenizerError, match="too much for a link"):
        link_format.pack({"text": " ".join(map(str, range(50_000)))})
