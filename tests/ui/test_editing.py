"""Edits, and the editor's parts, with no browser."""

import json
from operator import methodcaller

import pytest
from tokenizers import Tokenizer as Library

from support import configs as c
from tokenloupe.engine import TokenizerError, diagnose
from tokenloupe.engine.files import File
from tokenloupe.engine.folder import ModelFolder
from tokenloupe.engine.schema.document import apply_patch, write
from tokenloupe.render.diagnose.before_after import before_after
from tokenloupe.render.diagnose.file_excerpts import excerpt
from tokenloupe.render.diagnose.report import report_view
from tokenloupe.ui.diagnose.drafts import follow_edits
from tokenloupe.ui.diagnose.file_parts import part_holding, parts, search_for
from tokenloupe.ui.diagnose.json_text import JsonText
from tokenloupe.ui.diagnose.table_entries import TableEntries
from tokenloupe.ui.state import loading
from tokenloupe.ui.state.editor_state import JsonDraft
from tokenloupe.ui.state.edits import Edit, Edits
from tokenloupe.ui.state.opened_file import OpenRequest, Origin, SourceKind
from tokenloupe.ui.state.session import Session

LOWERCASE = [{"op": "add", "path": "/normalizer", "value": c.typed("Lowercase")}]
BREAKING = [{"op": "add", "path": "/decoder", "value": 1}]
SMALL = c.config(c.bpe("ab"))


def upload(session, config, name="mine.json"):
    text = config if isinstance(config, str) else json.dumps(config)
    origin = Origin(SourceKind.UPLOAD, name, (File(name, text.encode()),))
    loading.open_request(session, session.main, OpenRequest(origin), None)
    return session


def patch_of(file):
    return [operation for edit in file.edits.made for operation in edit.patch]


def change(session, how):
    how = how if callable(how) else methodcaller("with_edits", Edit("", how))
    session.change(session.main.latest.edits, how)
    session.make_pending_change()


def test_an_edit_that_breaks_the_file_leaves_the_last_good_version_loaded():
    session = upload(Session(), SMALL)
    change(session, LOWERCASE)
    change(session, BREAKING)
    session.main.dismiss_failure()
    assert patch_of(session.main.failed) == LOWERCASE + BREAKING
    assert session.main.loaded.tokenizer.encode("A").ids == [0]
    change(session, Edits.undone)
    assert (session.main.failed, patch_of(session.main.loaded)) == (None, LOWERCASE)
    change(session, Edits.undone)
    assert session.main.loaded.tokenizer.encode("A").ids == []


def test_a_click_on_an_outdated_page_changes_nothing():
    session = upload(Session(), SMALL)
    outdated = session.main.loaded.edits
    change(session, LOWERCASE)
    session.change(outdated, Edits.reset)
    session.make_pending_change()
    assert patch_of(session.main.loaded) == LOWERCASE


@pytest.mark.parametrize("patches", [[LOWERCASE], [BREAKING], [LOWERCASE, BREAKING]])
def test_opening_another_file_sets_the_edits_aside(patches):
    session = upload(Session(), SMALL)
    for patch in patches:
        change(session, patch)
    upload(session, c.config(), "other.json")
    [kept] = session.main.set_aside
    session.open(session.main, kept)
    assert [edit.patch for edit in session.main.latest.edits.made] == patches
    assert session.main.set_aside == []


def test_the_download_keeps_what_was_not_edited():
    text = '{"model":{"x":1e0,"unk_id":0,"vocab":[["a",-1.2500],["b",-2E-1]]},"version":"1.0"}'
    edits = upload(Session(), text).main.loaded.edits
    source = JsonText(edits.current.document["model"], "/model")
    edited = edits.with_edits(Edit("", source.patch(source.text.replace(": 0", ": 1"))))
    assert "".join(edited.current.to_str().split()) == text.replace(":0", ":1")


def test_a_placeholder_stands_for_its_value_wherever_it_is_moved():
    long = c.typed("Precompiled", precompiled_charsmap="A" * 320_000)
    document = {"normalizer": c.typed("Sequence", normalizers=[long])}
    source = JsonText(document["normalizer"], "/normalizer")
    assert len(source.text) < 200
    assert source.patch(source.text) == []
    patch = source.patch(source.text.replace("[", '[{"type": "NFC"},'))
    assert apply_patch(document, patch)["normalizer"]["normalizers"] == [c.typed("NFC"), long]


@pytest.mark.parametrize("typed", ["true", "1.0", "[1]"])
def test_a_value_that_python_takes_for_equal_is_an_edit(typed):
    patch = JsonText({"a": 1}, "/x").patch(f'{{"a": {typed}}}')
    assert write(apply_patch({"x": {"a": 1}}, patch)["x"]["a"]) == typed


@pytest.mark.parametrize("typed", ["", "{", '"\\ud800"', "NaN", "[" * 2000, "1" * 5000])
def test_bad_json_gets_a_message(typed):
    folder = ModelFolder.open(json.dumps(SMALL).encode())
    with pytest.raises(TokenizerError):
        folder.patched(JsonText(None, "/decoder").patch(typed))


def test_search_puts_the_number_and_the_exact_spelling_first():
    document = c.config(c.bpe(["Ġ12", "x1", "Ġ1", "▁1", "1"]))
    entries = TableEntries(part_holding(document, "/model/vocab"), document)
    assert entries.search("1") == [1, 4, 0, 2, 3]
    assert entries.search(" 1") == [2, 3, 0]


@pytest.mark.parametrize("odd", [None, 1, "x", [], [None, [1], {}], {"a/b": [1]}])
def test_every_part_of_a_damaged_file_can_be_drawn(odd):
    model = {"type": odd, "vocab": odd, "merges": odd}
    document = {"added_tokens": odd, "normalizer": {"normalizers": odd}, "model": model}
    for part in parts(document):
        assert part_holding(document, part.pointer) == part
        if part.kind == "table":
            entries = TableEntries(part, document)
            assert len(entries.rows(entries.search(""), True)) == len(odd)
            assert entries.adding(entries.template()).patch
            assert isinstance(search_for(document, part, f"{part.pointer}/0"), str)
        else:
            source = JsonText(part.value, part.pointer)
            assert source.patch(source.text) == []


@pytest.mark.parametrize(
    ("pointer", "lines"),
    [
        ("", []),
        ("/decoder/type", [('"decoder": (absent)', True)]),
        ("/model/vocab/t~1500", ['"vocab": {', "  …", ('  "t/500": 500,', True), "  …", "}"]),
        ("/model/x", ['"model": {', ('  "x": (absent)', True), "  …", "}"]),
    ],
)
def test_excerpts(pointer, lines):
    document = c.config(c.bpe([f"t/{number}" for number in range(1000)]))
    wanted = [line if isinstance(line, tuple) else (line, False) for line in lines]
    assert excerpt(document, pointer) == wanted


def test_before_and_after_are_drawn_where_they_part():
    before = ModelFolder.open(json.dumps(SMALL).encode())
    view = before_after("a" * 100 + "B", {"Before": before, "After": before.patched(LOWERCASE)})
    texts = [[g["cells"][0]["text"] for g in side["tokens"]["groups"]] for side in view["sides"]]
    assert texts == [["96 … ", *"aaaa"], ["96 … ", *"aaaab"]]


def test_undoing_the_fix_of_a_file_that_did_not_load_goes_back_to_the_earlier_file():
    session = upload(upload(Session(), SMALL, "good.json"), SMALL | {"decoder": 1}, "bad.json")
    change(session, [{"op": "remove", "path": "/decoder"}])
    assert session.main.loaded.name == "bad.json"
    change(session, Edits.undone)
    assert (session.main.loaded.name, session.main.failed.name) == ("good.json", "bad.json")


def test_a_file_that_the_library_refuses_is_not_said_to_load():
    folder = ModelFolder.open(json.dumps(SMALL).encode()[:-1] + b",}")
    view = report_view(folder, diagnose(folder), {}, is_complete=True)
    assert view["verdict"] == "Tokenloupe opens this file, but the library does not."


@pytest.mark.parametrize("sample", ["bert-wordpiece", "t5-unigram"])
def test_a_new_entry_does_not_take_the_id_of_an_added_token(sample):
    folder = ModelFolder.open(c.SAMPLES / f"{sample}.json")
    ids = []
    for pointer, token in (("/added_tokens", "<new>"), ("/model/vocab", "new")):
        entries = TableEntries(part_holding(folder.document, pointer), folder.document)
        folder = folder.patched(entries.adding(entries.template()).patch)
        ids.append(folder.tokenizer.token_to_id(token))
    library = Library.from_str(folder.to_str())
    assert [library.token_to_id("<new>"), library.token_to_id("new")] == ids == [ids[0], ids[0] + 1]


TWINS = c.typed("Sequence", normalizers=[c.typed("Prepend", prepend="x")] * 3)
SECOND = "/normalizer/normalizers/1"


@pytest.mark.parametrize(
    ("operation", "place"),
    [
        ({"op": "remove", "path": SECOND}, None),
        ({"op": "remove", "path": "/normalizer/normalizers/0"}, "/normalizer/normalizers/0"),
        ({"op": "remove", "path": "/normalizer/normalizers/2"}, SECOND),
        ({"op": "replace", "path": f"{SECOND}/prepend", "value": "y"}, None),
        ({"op": "replace", "path": "/normalizer", "value": None}, None),
        ({"op": "add", "path": "/decoder", "value": c.typed("Fuse")}, SECOND),
    ],
)
def test_a_draft_follows_its_member_or_is_discarded(operation, place):
    session = upload(Session(), SMALL | {"normalizer": TWINS})
    editor = session.main.latest.editor
    follow_edits(session.main.latest)
    base = JsonText(TWINS["normalizers"][1], SECOND).text
    editor.drafts[SECOND] = JsonDraft("typed", is_users=True, base=base)
    change(session, [operation])
    follow_edits(session.main.latest)
    assert editor.unapplied == ([place] if place else [])
    assert editor.discarded == ({} if place else {SECOND: "typed"})
