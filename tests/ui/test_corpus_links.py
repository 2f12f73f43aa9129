"""The Corpus page's share links."""

import json
from pathlib import Path

from streamlit.testing.v1 import AppTest

from support.configs import ROOT
from tokenloupe.ui.corpus.state import CorpusState
from tokenloupe.ui.share import link_content, link_format

STORED = json.loads(Path(__file__).with_name("links-v1.json").read_text(encoding="utf-8"))


def test_a_link_restores_every_tokenizer_and_setting_and_holds_no_path():
    stored = next(case["share"] for case in STORED if case["page"] == "corpus")
    app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=120)
    app.switch_page("pages/corpus.py")
    app.query_params.update(share=stored)
    app.run()
    assert not app.exception
    expected = link_format.unpack(stored)
    del expected["transformers"]  # a link holds it only while it is on
    session = app.session_state["session"]
    session.state(CorpusState).path = "/home/rows.csv"
    assert link_content.content(session, "corpus") == expected
