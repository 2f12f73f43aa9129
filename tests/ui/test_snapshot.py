"""The stored form of a tab's work."""

import hashlib
import json
from dataclasses import replace
from pathlib import Path

import pytest

from support import configs as c
from tokenloupe.ui import launch
from tokenloupe.ui.compare.state import CompareState
from tokenloupe.ui.learn.state import LearnState
from tokenloupe.ui.saved_work import snapshot
from tokenloupe.ui.state import loading
from tokenloupe.ui.state.editor_state import JsonDraft
from tokenloupe.ui.state.edits import Edit
from tokenloupe.ui.state.opened_file import OpenRequest, Origin, SourceKind
from tokenloupe.ui.state.session import Session

# Browsers hold work like this. Never change the file: add another for a new version.
STORED = Path(__file__).with_name("saved-work-v1.json").read_text(encoding="utf-8")
CONTENTS = [json.dumps(c.config(c.bpe("ab"))).encode(), b"{}", b"a text file", b"text\na row"]


def digest(data):
    return hashlib.sha256(data).hexdigest()


def restored(stored=STORED, contents=CONTENTS):
    session = Session()
    snapshot.restore(session, stored, {digest(data): data for data in contents})
    for slot in session.tokenizers:
        while slot.pending:
            loading.open_request(session, slot, slot.pending.pop(0), None)
    return session


def test_work_of_version_1_opens_whole():
    session = restored()
    main, inputs = session.main, session.inputs
    assert session.messages == []
    assert (main.loaded.name, main.loaded.tokenizer.encode("AB").ids) == ("mine.json", [0, 1])
    assert '"x":1.50' in main.loaded.tokenizer.to_str()
    assert main.loaded.editor.uploaded_config.data == b"{}"
    assert main.loaded.editor.drafts["/decoder"].text == '{"type": '
    assert [(each.name, len(each.edits.made)) for each in main.set_aside] == [("Code BPE", 1)]
    assert session.slot(1).loaded.name == "T5-style Unigram"
    assert (inputs.text.text, inputs.text.is_users, inputs.ids.is_users) == ("é 😀", True, False)
    assert inputs.text_file.data == b"a text file"
    assert session.state(CompareState).corpus_file.name == "rows.csv"
    assert session.state(LearnState).lessons["bpe"].text.text == "typed in a lesson"


def test_restored_work_is_saved_as_it_was():
    again, stored = json.loads(snapshot.take(restored(), digest)), json.loads(STORED)
    assert {name: again["fields"][name] for name in stored["fields"]} == stored["fields"]
    assert again["tokenizers"] == stored["tokenizers"]


@pytest.mark.parametrize("is_overwritten", [False, True])
def test_edits_are_made_again_only_to_the_same_file(tmp_path, monkeypatch, is_overwritten):
    monkeypatch.setattr(launch, "settings", replace(launch.settings, is_local=True))
    path, session = tmp_path / "mine.json", Session()
    path.write_bytes((c.SAMPLES / "bert-wordpiece.json").read_bytes())
    edit = Edit("Remove", [{"op": "remove", "path": "/added_tokens/1"}])
    request = OpenRequest(Origin(SourceKind.PATH, str(path)), [edit])
    loading.open_request(session, session.main, request, None)
    edited = session.main.loaded.tokenizer
    if is_overwritten:
        path.write_text(edited.to_str(), encoding="utf-8")
    again = restored(snapshot.take(session, digest))
    assert again.main.loaded.tokenizer.to_str() == edited.to_str()
    assert ("has changed" in "".join(again.messages)) == is_overwritten
    assert again.waiting_edits == [edit] * is_overwritten


def test_a_file_with_json_that_was_only_typed_is_set_aside():
    slot, typed = Session().main, loading.open_sample("code-bpe")
    slot.open(typed)
    typed.editor.drafts["/normalizer"] = JsonDraft("{", is_users=True)
    slot.open(loading.open_sample("bert-wordpiece"))
    assert slot.set_aside == [typed]


def test_each_lost_file_is_named_and_the_rest_is_restored():
    session = restored(contents=[])
    for name in ("mine.json", "text.txt", "rows.csv"):
        assert any(f'no longer has "{name}"' in message for message in session.messages)
    assert (session.inputs.text.text, len(session.waiting_edits)) == ("é 😀", 1)


@pytest.mark.parametrize("key", json.loads(STORED))
@pytest.mark.parametrize("value", [None, 7.5, [[]], {"pipeline.text": 1}])
def test_damaged_work_gives_a_message_and_no_exception(key, value):
    session = restored(json.dumps(json.loads(STORED) | {key: value}))
    assert session.messages or session.inputs.text.text == "é 😀"
    assert json.loads(snapshot.take(session, digest))["version"] == 1


def test_work_of_a_later_version_is_refused_by_name():
    [message] = restored('{"version": 2}').messages
    assert "later version" in message
