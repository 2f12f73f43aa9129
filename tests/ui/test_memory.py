"""What a hosted app lets its visitors hold, and where a long text is traced."""

import hashlib
import json

import pytest
from streamlit.testing.v1 import AppTest

from support import configs as c
from tokenloupe.engine.files import File
from tokenloupe.engine.limits import SERVER_IS_FULL
from tokenloupe.ui import launch
from tokenloupe.ui.compare.state import CompareState
from tokenloupe.ui.state import loading, memory, visitors
from tokenloupe.ui.state import session as session_module
from tokenloupe.ui.state.opened_file import OpenRequest, Origin, SourceKind
from tokenloupe.ui.state.session import Session

MB = 2**20


def upload(session, slot, data):
    origin = Origin(SourceKind.UPLOAD, "tokenizer.json", (File("tokenizer.json", data),))
    loading.open_request(session, session.slot(slot), OpenRequest(origin, is_picked=True), None)
    failed = session.slot(slot).failed
    return failed and str(failed.error)


def file_of(word, size=MB):
    return json.dumps(c.config(c.wordlevel([word]))).encode().ljust(size)


def test_a_visitor_may_hold_only_so_much_and_keeps_what_is_open(monkeypatch):
    monkeypatch.setattr(memory, "VISITOR_FILE_BYTES", 2 * MB)
    session = Session()
    assert not any(upload(session, slot, file_of(word)) for slot, word in enumerate("ab"))
    assert not upload(session, 1, file_of("c"))  # the one that it replaces does not count
    refusal = upload(session, 1, file_of("d", 2 * MB))
    assert "3 MB of files, and this server allows each visitor 2 MB" in refusal
    assert session.slot(1).loaded.tokenizer.token_to_id("c") is not None
    monkeypatch.setattr(launch, "settings", launch.Settings(is_local=True))
    assert not upload(session, 1, file_of("d", 2 * MB))


def test_the_sum_is_bounded_and_a_shared_file_counts_once(monkeypatch):
    monkeypatch.setattr(launch, "settings", launch.Settings(memory_bytes=40 * MB))
    present = [Session() for _ in range(4)]
    monkeypatch.setattr(visitors, "sessions", lambda: present)
    outcomes = [upload(each, 0, file_of(w)) for each, w in zip(present, "efeg", strict=True)]
    assert outcomes == [None, None, None, SERVER_IS_FULL]
    del present[1]
    assert not upload(present[-1], 0, file_of("g"))


def test_a_file_is_hashed_once(monkeypatch):
    data, hashed, sha256 = file_of("h", 1000), [], hashlib.sha256
    monkeypatch.setattr(hashlib, "sha256", lambda data=b"": hashed.append(data) or sha256(data))
    upload(session := Session(), 0, data)
    assert hashed.count(data) == 1
    assert session.main.loaded.editor.original_sha256 == sha256(data).hexdigest()


def started():
    app = AppTest.from_file(str(c.ROOT / "app.py"), default_timeout=120).run()
    return app, app.session_state["session"]


@pytest.mark.slow
@pytest.mark.parametrize("page", ["pipeline", "compare"])
def test_a_text_in_a_worker_is_drawn_as_one_in_the_server(page, monkeypatch):
    def drawn():
        app, session = started()
        session.inputs.text.replace("Héllo 世界 <s> ﬁne")
        app.switch_page(f"pages/{page}.py").run()
        assert [*app.exception, *app.error] == []
        memo = (session.state(CompareState) if page == "compare" else session)._memo
        session.stop_work()
        is_in_worker = memo["verdict" if page == "compare" else "trace"][1].pool is not None
        return is_in_worker, memo["result"][1], memo["view"][1], [each.value for each in app.code]

    is_in_worker, *expected = drawn()
    assert not is_in_worker
    monkeypatch.setattr(session_module, "MAX_SERVER_CHARACTERS", 10)
    assert drawn() == (True, *expected)


def test_a_hosted_app_does_not_grow_a_short_text_without_bound():
    app, session = started()
    grows = c.typed("Sequence", normalizers=[c.replace("a", "a" * 1100)] * 2)
    upload(session, 0, json.dumps(c.config(c.wordlevel("b"), normalizer=grows)).encode())
    session.inputs.text.replace("a")
    app.run()
    error = session._memo["trace"][1].apply(lambda trace: trace.error)
    assert "1,000,000 characters, which is this server's limit" in str(error)
    assert session.main.loaded.tokenizer.trace("a").error is None
