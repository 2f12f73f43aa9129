"""What the Compare page keeps from one run of the script to the next."""

from streamlit.testing.v1 import AppTest

from support import configs as c
from tokenloupe.engine.comparison import compare_corpus
from tokenloupe.ui.compare import on_corpus
from tokenloupe.ui.compare.state import CompareState, Topic


def test_typing_and_other_pages_do_not_restart_a_corpus_but_a_swap_does(monkeypatch):
    starts = []

    def counted(a, b, texts):
        starts.append((a, b))
        return compare_corpus(a, b, texts)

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
