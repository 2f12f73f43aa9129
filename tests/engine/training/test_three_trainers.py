"""The WordPiece and Unigram trainers, and what holds for all three."""

import doctest
import math
import pickle
import random
import sysconfig
from collections import Counter
from fractions import Fraction
from itertools import pairwise
from pathlib import Path

import pytest
import tokenizers

from support.texts import mixed_text
from tokenloupe.benchmarks.training import TRAINERS, train_with_library
from tokenloupe.engine import TokenizerError
from tokenloupe.engine.jobs import finish
from tokenloupe.engine.training import bpe, suggested_size, train_all, unigram, wordpiece


def small_corpus(chance):
    """Few letters make ties and overlaps; the last two sets spell what a trainer reserves."""
    letters = chance.choice(["ab", "aab", "aé😀", "etaoinsh", "#a", ["<unk>", "a", "▁"]])
    words = ["".join(chance.choices(letters, k=chance.randint(1, 6))) for _ in range(12)]
    return " ".join(chance.choices(words, k=40))


@pytest.mark.parametrize("module", [bpe, wordpiece, unigram])
def test_the_worked_example_holds(module):
    failed, attempted = doctest.testmod(module)
    assert (failed, attempted > 2) == (0, True)


@pytest.mark.parametrize("score", ["likelihood", "count"])
def test_wordpiece_ranks_pairs_as_a_full_recount_does(score):
    for seed in range(30):
        corpus = small_corpus(random.Random(seed))
        training = finish(wordpiece.train([corpus], score=score, recorded=4))
        words = [[word[0], *("##" + each for each in word[1:])] for word in corpus.split()]
        for step in training.steps:
            tokens = Counter(token for word in words for token in word)
            pairs = Counter(pair for word in words for pair in pairwise(word))
            rows = [(a, b, n, tokens[a], tokens[b]) for (a, b), n in pairs.items()]
            rows.sort(key=lambda row: [training.vocabulary.index(each) for each in row[:2]])
            by_count = sorted(rows, key=lambda row: -row[2])[:4]
            by_likelihood = sorted(rows, key=lambda row: -Fraction(row[2], row[3] * row[4]))[:4]
            assert step.most_frequent == by_count, seed
            assert step.candidates == (by_count if score == "count" else by_likelihood), seed
            assert step.tokens == tokens.total()
            for word in words if rows else ():
                for at in range(len(word)):
                    if tuple(word[at : at + 2]) == step.candidates[0][:2]:
                        word[at : at + 2] = [word[at] + word[at + 1][2:]]
        assert not training.steps[-1].candidates


def test_the_librarys_wordpiece_trainer_merges_by_count():
    rows = ["low low lot ox"]
    by_count, by_likelihood = (
        finish(wordpiece.train(rows, 11, score=score)).tokenizer()
        for score in ("count", "likelihood")
    )
    theirs = train_with_library("wordpiece", rows, 11, by_count).get_vocab().keys()
    assert theirs == by_count.get_vocab().keys()
    assert theirs ^ by_likelihood.get_vocab().keys() == {"lo", "ox"}


def segmentations(word, pieces):
    if not word:
        yield []
    for end in range(1, len(word) + 1):
        if word[:end] in pieces:
            yield from ([word[:end], *rest] for rest in segmentations(word[end:], pieces))


def test_expectation_equals_a_sum_over_every_segmentation():
    corpus = "low low lot slow lower aaaa"
    steps = finish(unigram.train([corpus], 12)).steps
    assert {step.made_by for step in steps} == {"seed", "em", "pruning"}
    for step in steps:
        counts, log_likelihood = dict.fromkeys(step.probabilities, 0), 0
        for word in corpus.split():
            ways = list(segmentations("▁" + word, step.probabilities))
            chances = [math.prod(map(step.probabilities.get, way)) for way in ways]
            log_likelihood += math.log(sum(chances))
            shares = {
                tuple(way): n for way, n in unigram.segmentations("▁" + word, step.probabilities)
            }
            for way, chance in zip(ways, chances, strict=True):
                assert shares[tuple(way)] == pytest.approx(chance / sum(chances))
                for piece in way:
                    counts[piece] += chance / sum(chances)
        assert step.expected_counts == pytest.approx(counts)
        assert step.log_likelihood == pytest.approx(log_likelihood)
        for piece, _, replacement in step.losses:
            others = segmentations(piece, step.probabilities.keys() - {piece})
            best = max(
                math.prod(map(counts.get, way)) / sum(counts.values()) ** len(way) for way in others
            )
            found = math.prod(counts[each] / sum(counts.values()) for each in replacement)
            assert ("".join(replacement), found) == (piece, pytest.approx(best, rel=1e-9, abs=0))


def test_the_likelihood_never_falls_within_a_round_and_the_lowest_losses_are_pruned():
    for seed in range(40):
        chance = random.Random(seed)
        corpus = small_corpus(chance) + " " + "".join(chance.choices("abcdefgh", k=seed * 20))
        size = len(set(corpus)) + chance.randint(2, 30)
        steps = finish(unigram.train([corpus], size)).steps
        assert steps[-1].entries == min(size, steps[0].entries)
        for before, after in pairwise(steps):
            assert sum(after.probabilities.values()) == pytest.approx(1)
            if after.round == before.round:
                assert after.log_likelihood >= before.log_likelihood * (1 + 1e-12), seed
            else:
                removed = before.probabilities.keys() - after.probabilities.keys()
                lowest = sorted(before.losses, key=lambda each: each.loss)[: len(removed)]
                assert removed == {each.piece for each in lowest}
                assert min(map(len, removed)) > 1


@pytest.mark.parametrize("model", TRAINERS)
def test_the_library_loads_each_step_and_encodes_as_we_do(model):
    for seed in range(12):
        chance = random.Random(seed)
        rows = [small_corpus(chance), *(mixed_text(chance, ["<unk>"]) for _ in range(seed % 3))]
        training = finish(TRAINERS[model](rows, suggested_size(" ".join(rows))))
        for step in (0, chance.randrange(len(training.steps)), -1):
            ours = pickle.loads(pickle.dumps(training)).tokenizer(step)
            theirs = tokenizers.Tokenizer.from_str(ours.to_str(pretty=True))
            assert theirs.get_vocab_size() == training.steps[step].entries
            for text in (*rows, mixed_text(chance)):
                ids = ours.encode(text).ids
                assert theirs.encode(text).ids == ids, seed
                assert theirs.decode(ids) == ours.decode(ids)


@pytest.mark.slow
@pytest.mark.parametrize("model", TRAINERS)
@pytest.mark.parametrize("size", [300, 800])
def test_unseen_text_takes_about_as_few_tokens_as_with_the_librarys_trainer(model, size):
    topics = Path(sysconfig.get_path("stdlib"), "pydoc_data", "topics.py")
    rows = topics.read_text(encoding="utf-8")[:80_000].splitlines()
    seen, unseen = rows[: len(rows) * 4 // 5], " ".join(rows[len(rows) * 4 // 5 :])
    ours = finish(TRAINERS[model](seen, size)).tokenizer()
    theirs = train_with_library(model, seen, size, ours)
    assert len(ours.get_vocab()) == theirs.get_vocab_size() == size
    assert len(ours.encode(unseen)) <= 1.05 * len(theirs.encode(unseen))


@pytest.mark.parametrize(("model", "needed"), [("bpe", 5), ("wordpiece", 6), ("unigram", 5)])
def test_a_size_below_the_alphabet_is_refused(model, needed):
    assert finish(TRAINERS[model](["low low"], needed)).steps[-1].entries == needed
    with pytest.raises(TokenizerError, match=f"needs {needed} entries"):
        finish(TRAINERS[model](["low low"], needed - 1))


def test_each_curve_runs_from_the_alphabet_to_the_finished_tokenizer():
    corpus = "the light in the lighthouse is the brightest light of the night"
    for each in finish(train_all(corpus, 35, "likelihood")):
        sizes = [point.entries for point in each.curve]
        assert sizes == sorted(set(sizes))
        assert each.curve[-1] == (35, len(each.training.tokenizer().encode(corpus)))
        letters = len(corpus.replace(" ", ""))
        assert each.curve[0].tokens == (letters if each.model == "wordpiece" else len(corpus) + 1)
