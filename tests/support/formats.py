"""Files in other formats, and the comparison of an import with its native runtime."""

import io
import json
import random
import sys
from base64 import b64encode
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import pytest
import regex
import sentencepiece
import tokenizers
from huggingface_hub import hf_hub_download

from support.length import IS_LONG
from support.texts import mixed_text
from tokenloupe.engine import ModelFolder
from tokenloupe.engine.folder import Files
from tokenloupe.engine.text.patterns import published as patterns

TEXT_COUNT = 1000 if IS_LONG else 60


def texts(special_tokens=(), count=TEXT_COUNT, seed=0):
    chance = random.Random(seed)
    return [mixed_text(chance, list(special_tokens)) for _ in range(count)]


def downloaded(repo_id, name):
    try:
        return Path(hf_hub_download(repo_id, name))
    except Exception as error:
        pytest.skip(f"{name} of {repo_id} cannot be downloaded: {type(error).__name__}")


def hub_document(repo_id):
    return json.loads(downloaded(repo_id, "tokenizer.json").read_bytes())


def packaged(package, name):
    if not (spec := find_spec(package)):
        pytest.skip(f"{package} is not installed; `make test` installs it")
    return Path(spec.submodule_search_locations[0]) / name


@cache
def trained_sentencepiece(**options):
    model = io.BytesIO()
    settings = {"vocab_size": 600, "hard_vocab_limit": False, "character_coverage": 0.99} | options
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(texts(count=400, seed=1)),
        model_writer=model,
        minloglevel=2,
        num_threads=1,
        **{key: list(each) if isinstance(each, tuple) else each for key, each in settings.items()},
    )
    return model.getvalue()


@cache
def trained_byte_level():
    """Its merges cross word boundaries, so that a wrong pattern shows in the IDs."""
    tokenizer = tokenizers.Tokenizer(tokenizers.models.BPE())
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel(False, use_regex=False)
    alphabet = tokenizers.pre_tokenizers.ByteLevel.alphabet()
    trainer = tokenizers.trainers.BpeTrainer(
        vocab_size=2000, initial_alphabet=alphabet, show_progress=False
    )
    tokenizer.train_from_iterator(texts(count=400, seed=1), trainer)
    return json.loads(tokenizer.to_str())


def tekken(ranks, **changes):
    config = {"pattern": patterns.TEKKEN, "version": "v7", "num_vocab_tokens": len(ranks)}
    config |= {"default_vocab_size": 1800, "default_num_special_tokens": 30}
    vocab = [
        {"rank": rank, "token_bytes": b64encode(token).decode(), "token_str": None}
        for rank, token in enumerate([bytes([n]) for n in range(256)] + list(ranks)[256:])
    ]
    return {"config": config, "vocab": vocab} | changes


class Converted:
    """An import, loaded by our engine and, as written out, by `tokenizers`."""

    def __init__(self, files, pattern=None):
        folder = ModelFolder.open(Files(files))
        folder = folder.with_pattern(pattern) if pattern else folder
        self.ours, self.origin = folder.tokenizer, folder.origin
        self.library = tokenizers.Tokenizer.from_str(self.ours.to_str())

    def ids(self, text, pair=None):
        ids = self.ours.encode(text, pair).ids
        assert ids == self.library.encode(text, pair).ids, text
        return ids

    def assert_same(self, native, samples, excuses=None):
        """Each difference needs an excuse: a test of the text, our IDs and the native ones."""
        counts = dict.fromkeys(excuses or {}, 0)
        for text in samples:
            if (ours := self.ids(text)) != (expected := native(text)):
                kind = next((k for k in counts if excuses[k](text, ours, expected)), None)
                assert kind, (text, ours, expected)
                counts[kind] += 1
        print(f"{self.origin.kind}: {len(samples)} texts, differing: {counts}", file=sys.stderr)
        return counts


def without_clusters(text):
    """Removes every grapheme cluster of more than one character, until none is left."""
    shorter = "".join(each for each in regex.findall(r"\X", text) if len(each) == 1)
    return text if shorter == text else without_clusters(shorter)


def unigram_tie(scores):
    def is_tie(_, ours, native):
        totals = [sum(scores[each] for each in ids) for ids in (ours, native)]
        return sorted(ours) == sorted(native) or abs(totals[0] - totals[1]) < 1e-4

    return is_tie
