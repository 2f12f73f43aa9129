"""Share links of the trainers."""

import pytest

from tokenloupe.ui.learn.state import TrainerState
from tokenloupe.ui.share import link_content, link_format, restore
from tokenloupe.ui.state.session import Session

TRAINING = {"page": "learn", "lesson": "training", "use_loaded": False, "from_file": False}
LINKS = [
    {"trainer": "bpe", "alphabet": "bytes", "merges": 3, "merges_made": 2},
    {"trainer": "wordpiece", "score": "count", "merges": 3, "wordpiece_step": 2},
    {"trainer": "unigram", "vocab_size": 8, "unigram_step": 4},
    {"trainer": "all", "score": "count", "vocab_size": 11, "sentence": "lot low"},
    {"trainer": "unigram", "unigram_step": 1},  # with the automatic size
]


def session_at_another_trainer():
    session = Session()
    state = session.state(TrainerState)
    state.trainer, state.vocab_size = "all", 99
    return session


@pytest.mark.parametrize("fields", LINKS, ids=lambda fields: fields["trainer"])
def test_a_link_holds_what_its_trainer_shows_and_restores_it(fields):
    session, values = session_at_another_trainer(), TRAINING | fields | {"corpus": "low low lot"}
    assert restore.open_link(session, link_format.pack(values))
    assert session.messages == []
    assert link_content.content(session, "learn") == values


def test_a_link_that_names_no_trainer_opens_bpe():
    session = session_at_another_trainer()
    restore.open_link(session, link_format.pack(TRAINING | {"merges_made": 2}))
    state = session.state(TrainerState)
    assert (state.trainer, state.step) == ("bpe", 2)
