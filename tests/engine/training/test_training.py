"""The BPE trainer, against the library's."""

import json
import random

import pytest
import tokenizers
from tokenizers.pre_tokenizers import ByteLevel

from support.texts import mixed_text
from tokenloupe.engine import TokenizerError
from tokenloupe.engine.jobs import finish
from tokenloupe.engine.training.bpe import train


def generated_corpus(chance):
    """Few letters make many ties and overlaps; mixed text brings all the rest."""
    if chance.random() < 0.35:
        return " ".join(mixed_text(chance, ["<unk>"]) for _ in range(20)) + " x"
    letters = chance.choice(["ab", "abc", "aab", "aé😀", "etaoinsh"])
    words = ["".join(chance.choices(letters, k=chance.randint(1, 12))) for _ in range(30)]
    return "".join(chance.choice(words) + chance.choice("   \n") for _ in range(150))


@pytest.mark.parametrize("alphabet", ["characters", "bytes"])
@pytest.mark.slow
def test_it_learns_what_the_library_learns(alphabet):
    ties = 0
    for seed in range(100):
        chance = random.Random(f"{alphabet}{seed}")
        corpus, merges = generated_corpus(chance), chance.choice([1, 5, 30, 100, 5000])
        training = finish(train([corpus], alphabet=alphabet, max_merges=merges, recorded=2))
        ours = training.tokenizer()

        library = tokenizers.Tokenizer(tokenizers.models.BPE())
        loaded = tokenizers.Tokenizer.from_str(ours.to_str(pretty=True))
        library.pre_tokenizer = loaded.pre_tokenizer
        trainer = tokenizers.trainers.BpeTrainer(
            vocab_size=len(training.vocabulary) if len(training.steps) > merges else 10_000,
            special_tokens=["<unk>"] * (alphabet == "characters"),
            initial_alphabet=ByteLevel.alphabet() * (alphabet == "bytes"),
            show_progress=False,
        )
        library.train_from_iterator([corpus], trainer)
        expected = json.loads(library.to_str())["model"]
        assert ours.document["model"]["vocab"] == expected["vocab"], seed
        assert ours.document["model"]["merges"] == expected["merges"], seed
        for text in (corpus, mixed_text(chance)):
            assert loaded.encode(text).ids == ours.encode(text).ids
        counts = [[pair.occurrences for pair in each.candidates[:2]] for each in training.steps]
        ties += sum(len(top) == 2 and top[0] == top[1] for top in counts)
    assert ties > 1000


def test_each_round_tells_the_counts_and_the_size_of_the_corpus():
    corpus = "low low lot aaa"
    training = finish(train([corpus], recorded=3))
    assert training.steps[0].candidates[:3] == [
        ("l", "o", 3, 3, 3),
        ("▁", "l", 3, 4, 3),
        ("a", "a", 2, 3, 3),
    ]
    for merges, each in enumerate(training.steps):
        tokenizer = training.tokenizer(merges)
        assert (each.tokens, each.entries) == (
            len(tokenizer.encode(corpus)),
            len(tokenizer.get_vocab()),
        )
    assert (training.steps[-1].tokens, training.steps[-1].candidates) == (4, [])
    assert tokenizer.decode(tokenizer.encode(corpus).ids) == corpus


@pytest.mark.parametrize(
    ("corpus", "message"), [(" \n", "no words"), ("a" * 1_000_001, "limit")], ids=["blank", "long"]
)
def test_an_unusable_corpus_is_refused(corpus, message):
    with pytest.raises(TokenizerError, match=message):
        finish(train([corpus]))
