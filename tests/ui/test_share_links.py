"""Share links: those that were stored with a release, and bad ones."""

import base64
import json
import zlib
from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from support import configs as c
from tokenloupe.engine import TokenizerError
from tokenloupe.engine.files import File
from tokenloupe.engine.folder import Files
from tokenloupe.engine.folder.hub import OnHub
from tokenloupe.engine.folder.sources import OnDisk
from tokenloupe.ui import launch
from tokenloupe.ui.chat.state import ChatState
from tokenloupe.ui.compare.altered_copy import alteration
from tokenloupe.ui.compare.page import TOPICS
from tokenloupe.ui.compare.state import CompareState, Topic
from tokenloupe.ui.diagnose.state import DiagnoseState
from tokenloupe.ui.learn.state import LearnState, TrainerState
from tokenloupe.ui.navigation import PAGES
from tokenloupe.ui.pipeline.state import ModelIoState
from tokenloupe.ui.share import link_content, link_format
from tokenloupe.ui.state.inputs import InputMode
from tokenloupe.ui.state.opened_file import OpenRequest, Origin, SourceKind
from tokenloupe.ui.vocabulary.state import VocabularyState
from tokenloupe.ui.widgets.text_input import MODES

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
    return app, app.session_state["session"]


def warnings(app):
    return " ".join(each.value for each in app.main.warning).replace("\\", "")


def state_of(app):
    session = app.session_state["session"]
    compare, diagnose = map(session.state, (CompareState, DiagnoseState))
    other = session.slot(1).loaded
    learn, trainer, vocabulary = map(session.state, (LearnState, TrainerState, VocabularyState))
    texts = session.inputs.text.text, session.inputs.pair.text, session.inputs.ids.text
    options = (
        session.inputs.has_pair,
        session.inputs.escapes,
        session.inputs.add_special_tokens,
        session.inputs.skip_special_tokens,
    )
    chat, model_io = map(session.state, (ChatState, ModelIoState))
    results = (chat._memo[name][1] for name in ("chat0", "chat1") if name in chat._memo)
    return {
        "chat": [chat.mode, *(each.text for each in results)],
        "model_io": [model_io.prompt.text, model_io.completion.text, model_io.stop.text],
        "words": [model_io.words.text, model_io.tags.text, model_io.labels_every_token],
        "more": [
            session.inputs.ids_row,
            compare.rate,
            compare.paging.first,
            vocabulary.paging.first,
        ],
        "trainers": [
            trainer.trainer,
            trainer.score,
            trainer.vocab_size,
            trainer.wordpiece_step,
            trainer.unigram_step,
            trainer.sentence.text,
        ],
        "transformers": session.as_transformers,
        "alteration": compare.alteration,
        "uploads": [compare.is_corpus_uploaded, trainer.from_file],
        "file": session.main.loaded.name,
        "edits": [edit.title for edit in session.main.loaded.edits.made],
        "normalizer": session.main.loaded.tokenizer.document.get("normalizer"),
        "texts": [MODES[session.inputs.mode], *texts],
        "options": list(options),
        "place": [session.inputs.position, *(session.inputs.pin or ()), *(session.step or ())[:2]],
        "diagnose": [diagnose.section.title(), diagnose.part],
        "compare": [
            other and other.name,
            TOPICS[compare.topic],
            compare.is_swapped,
            compare.listing,
            compare.query.text,
        ],
        "vocabulary": [
            vocabulary.section,
            vocabulary.query.text,
            vocabulary.search_by,
            vocabulary.stored,
            vocabulary.entry,
        ],
        "lesson": [
            learn.lesson,
            learn.uses_loaded,
            learn.current.text.text,
            learn.current.second.text,
            *(learn.current.pin or ()),
        ],
        "training": [trainer.corpus.text, trainer.alphabet, trainer.merges, trainer.step],
    }


@pytest.mark.parametrize("case", STORED, ids=lambda case: case["name"])
@pytest.mark.mostly_slow
def test_a_stored_link_opens_whole(case):
    app, _ = opened(case["share"], case["page"], **case.get("query", {}))
    assert warnings(app) == ""
    assert {name: state_of(app)[name] for name in case["restores"]} == case["restores"]


def test_the_stored_links_use_every_field():
    for page in PAGES:
        used = {
            name
            for case in STORED
            if case["page"] == page
            for name in link_format.unpack(case["share"])
        }
        linked = (each for each in PAGES[page].fields if each.is_shown and each.kind is not File)
        assert {each.name for each in linked} <= used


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
@pytest.mark.mostly_slow
def test_a_bad_link_gets_a_message_and_the_usual_first_screen(stored, message):
    app, session = opened(stored)
    assert message in warnings(app)
    assert session.main.loaded.name == "Code BPE"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"position": "far"}, 'position, "far", is invalid'),
        ({"pin": [1]}, "pin"),
        ({"input": ["text"]}, "input"),
        ({"tokenizer": 3}, "tokenizer, 3, is invalid"),
        ({"tokenizer": {"sample": "gone"}}, "does not offer"),
        ({"tokenizer": {"file": "mine.json"}}, '"mine.json" is not in the link'),
        ({"left_out": ["book.txt"]}, '"book.txt" is not in the link'),
        (
            {"tokenizer": {"sample": "code-bpe", "edits": [{"title": "", "patch": [7]}]}},
            "could not be made",
        ),
    ],
)
@pytest.mark.mostly_slow
def test_the_rest_of_a_faulty_link_is_restored(content, message):
    app, session = opened(link_format.pack({"page": "pipeline", "text": "kept", **content}))
    assert message in warnings(app)
    assert session.inputs.text.text == "kept"


def test_a_link_is_applied_once():
    app, session = opened(GOOD)
    session.inputs.text.replace("mine")
    assert app.run().session_state["session"].inputs.text.text == "mine"


def test_the_edits_wait_for_a_file_that_is_not_in_the_link():
    source = {"file": "mine.json", "edits": [NO_NORMALIZER]}
    app, session = opened(link_format.pack({"page": "pipeline", "tokenizer": source}))
    assert not session.main.loaded.edits.made
    next(each for each in app.button if each.label == "Make its 1 edit").click().run()
    assert session.main.loaded.tokenizer.document["normalizer"] is None
    assert warnings(app) == ""


@pytest.mark.parametrize("key", ["hub", "sample", "file", "path"])
@pytest.mark.mostly_slow
def test_a_link_never_reads_a_local_path(key, monkeypatch):
    read = []
    monkeypatch.setattr(launch, "settings", launch.Settings(is_local=True))
    monkeypatch.setattr(OnDisk, "read", lambda *arguments: read.append(arguments))
    for name in (str(c.SAMPLES / "t5-unigram.json"), "../sample_configs/t5-unigram"):
        app, session = opened(link_format.pack({"page": "pipeline", "tokenizer": {key: name}}))
        assert warnings(app)
        assert (session.main.loaded.name, read) == ("Code BPE", [])


def test_a_hub_id_goes_into_a_link_and_a_path_does_not(monkeypatch):
    data = (c.SAMPLES / "t5-unigram.json").read_bytes()
    monkeypatch.setattr(launch, "settings", launch.Settings(is_local=True))
    monkeypatch.setattr(OnHub, "read", lambda *_, **__: data)
    monkeypatch.setattr(OnHub, "read_others", lambda *_: Files())
    app, session = opened(
        link_format.pack({"page": "pipeline", "tokenizer": {"hub": "some/model"}})
    )
    assert session.main.loaded.tokenizer.document["model"]["type"] == "Unigram"
    assert link_content.content(session, "pipeline")["tokenizer"] == {"hub": "some/model"}
    session.main.request(OpenRequest(Origin(SourceKind.PATH, str(c.SAMPLES / "t5-unigram.json"))))
    app.run()
    assert link_content.content(session, "pipeline")["tokenizer"] == {"file": "t5-unigram.json"}


def test_too_much_for_a_link_is_refused():
    with pytest.raises(TokenizerError, match="too much for a link"):
        link_format.pack({"text": " ".join(map(str, range(50_000)))})


def link_after(page, change):
    _, session = opened(link_format.pack({"page": page}), page)
    for draft in (session.inputs.text, session.inputs.pair, session.inputs.ids):
        draft.replace("secret")
    change(session)
    return link_content.content(session, page)


def set_inputs(**values):
    return lambda session: vars(session.inputs).update(values)


@pytest.mark.parametrize(
    ("page", "change", "texts"),
    [
        ("pipeline", set_inputs(), ["text"]),
        ("pipeline", set_inputs(has_pair=True), ["text", "pair"]),
        ("pipeline", set_inputs(mode=InputMode.IDS, has_pair=True), ["ids"]),
        ("pipeline", set_inputs(mode=InputMode.FILE, text_file=File("a.txt", b"secret")), []),
        ("diagnose", set_inputs(has_pair=True), ["text"]),
        (
            "compare",
            lambda session: setattr(session.state(CompareState), "topic", Topic.CORPUS),
            [],
        ),
        ("vocabulary", set_inputs(), []),
    ],
)
@pytest.mark.mostly_slow
def test_a_link_holds_only_the_texts_on_the_screen(page, change, texts):
    assert [name for name, value in link_after(page, change).items() if value == "secret"] == texts


def test_a_link_from_a_text_file_shows_no_other_text():
    content = link_after("pipeline", set_inputs(mode=InputMode.FILE, text_file=File("a.txt", b"")))
    app, session = opened(link_format.pack(content))
    assert (session.inputs.mode, '"a.txt" is not in the link' in warnings(app)) == ("file", True)


def test_a_link_keeps_the_altered_copy_after_the_text_has_changed():
    start = {"page": "compare", "tokenizer": {"sample": "gpt2-bytelevel"}, "text": " the keeper"}
    _, session = opened(link_format.pack(start), "compare")
    session.inputs.text.replace(" morning")
    _, received = opened(link_format.pack(link_content.content(session, "compare")), "compare")
    made_anew = alteration(session.main.loaded.tokenizer, " morning")
    assert received.state(CompareState).alteration == session.state(CompareState).alteration
    assert made_anew != session.state(CompareState).alteration
