"""What the trainers' steps say."""

import json
from functools import partial

import pytest

from tokenloupe.engine import training
from tokenloupe.engine.jobs import finish
from tokenloupe.render.training import side_by_side
from tokenloupe.render.training.merging import merge_view
from tokenloupe.render.training.step_view import PAGE
from tokenloupe.render.training.unigram import unigram_view


def words(block):
    return "".join(p if isinstance(p, str) else f"[{p['text']}]" for p in block["parts"])


def test_wordpiece_names_its_pair_beside_the_one_that_bpe_would_pick():
    corpus = "low low lot ox"
    trained = finish(training.train_wordpiece([corpus], score="likelihood", recorded=8))
    view = merge_view(trained, 0, corpus, PAGE)
    assert words(view.sentence) == (
        "Next, [o][##x] becomes [ox]: it scores 1, the highest. BPE would pick [l][##o]."
    )
    assert [row[1:] for row in view.working[0]["rows"][:2]] == [
        ("1", "1 × 1", "1"),
        ("3", "3 × 3", "0.333"),
    ]


def test_the_corpus_is_drawn_as_merged_where_longest_match_would_differ():
    corpus = "xbc xbc xbc xbc ab ab abc"
    trained = finish(training.train_wordpiece([corpus], max_merges=3))
    groups = merge_view(trained, 3, corpus, PAGE).corpus["lane"]["groups"]
    assert [cell["text"] for cell in groups[-1]["cells"]] == ["a", "##bc"]
    assert trained.tokenizer().encode("abc").tokens == ["ab", "##c"]


def test_an_entry_counts_as_shared_across_the_two_ways_to_mark_a_word():
    results = finish(training.train_all("ab ab cb", 6, "count"))
    tokenizers = {each.model: each.training.tokenizer() for each in results}
    blocks = side_by_side.entry_blocks(tokenizers, 6, PAGE)
    assert {m: [(c["text"], "mark" in c) for c in b["cells"]] for m, b in blocks.items()} == {
        "bpe": [("ab", True)],
        "wordpiece": [("ab", False)],
        "unigram": [("▁ab", False)],
    }


@pytest.mark.parametrize(
    "corpus", ["a", "▁", "<unk> <unk>", "## ##a ##a #", "a" * 300, "\x1c b\x00", " " * 500 + "é é"]
)
def test_every_step_of_an_odd_corpus_is_drawn(corpus):
    size = training.suggested_size(corpus)
    for train, view in [
        (partial(training.train_bpe, recorded=8), merge_view),
        (partial(training.train_wordpiece, score="likelihood", recorded=8), merge_view),
        (training.train_unigram, unigram_view),
    ]:
        trained = finish(train([corpus], size))
        views = [view(trained, step, corpus, PAGE) for step in range(len(trained.steps))]
        json.dumps(views, allow_nan=False)
        assert [words(each.sentence).startswith("Training is complete") for each in views] == [
            *[False] * (len(views) - 1),
            True,
        ]
    results = finish(training.train_all(corpus, size, "count"))
    assert len(side_by_side.curves(results, corpus)["lines"]) == 3
