"""What the Compare page keeps from one run of the script to the next."""

import pytest
from streamlit.testing.v1 import AppTest

from support import configs as c
from tokenloupe.engine.comparison import compare_corpus
from tokenloupe.ui.compare import on_corpus
from tokenloupe.ui.compare.state import CompareState, Topic


@pytest.mark.slow
def test_typing_and_other_pages_do_not_restart_a_corpus_but_a_swap_does(monkeypatch):
    starts = []

    def counted(a, b, *rows):
        starts.append((a, b))
        return compare_corpus(a, b, *rows)

    def visit(page):
        app.switch_page(f"pages/{page}.py").run()
        assert not app.exception
        assert not app.error

    monkeypatch.setattr(on_corpus, "compare_corpus", counted)
    app = AppTest.from_file(str(c.ROOT / "app.py"), default_timeout=120).run()
    visit("compare")
    session = app.session_state["session"]
    state = session.state(CompareState)
    for topic in (Topic.CORPUS, Topic.TEXT, Topic.CONFIGS, Topic.CORPUS):
        state.topic = topic
        session.inputs.text.text += " more"
        for page in ("compare", "pipeline", "diagnose", "compare"):
            visit(page)
    ((a, b),) = starts
    state.is_swapped = True
    visit("compare")
    assert starts == [(a, b), (b, a)]


@pytest.mark.slow
def test_uploading_one_corpus_over_another_resets_the_column():
    def upload(name, text):
        [picker] = (each for each in app.file_uploader if each.key == "corpus_file")
        picker.set_value((name, text.encode(), "text/csv")).run()
        assert not app.exception

    def column():
        return next(each for each in app.selectbox if each.label == "Column")

    app = AppTest.from_file(str(c.ROOT / "app.py"), default_timeout=120).run()
    state = app.session_state["session"].state(CompareState)
    state.topic, state.is_corpus_uploaded = Topic.CORPUS, True
    app.switch_page("pages/compare.py").run()
    upload("first.csv", "id,text,title\n1,a,b\n")
    column().select("title").run()
    assert state.column == "title"
    upload("second.csv", "id,title,text\n1,a,b\n2,,c\n")
    assert (column().value, len(app.error)) == ("text", 0)
    assert any("2 rows" in each.value for each in app.caption)
    upload("third.csv", "id,word\n100000,a\n")
    assert (column().value, len(app.error)) == ("word", 0)
    upload("fourth.csv", "id,text,title\n1," + "a" * 100_001 + ",b\n")
    assert "Row 1 has" in app.error[0].value
    column().select("title").run()
    assert (state.column, len(app.error)) == ("title", 0)
