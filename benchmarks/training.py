"""Training time, and the tokens that unseen text then takes, beside the library's trainers."""

import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any
from unittest.mock import patch

import tokenizers
from tokenizers import models, trainers

from tokenloupe.benchmarks import texts
from tokenloupe.benchmarks.report import Measurement
from tokenloupe.engine import Tokenizer, gc_pause, training
from tokenloupe.engine.jobs import Job, finish

VOCAB_SIZE = 8000
TRAINERS: dict[training.ModelName, Callable[[Sequence[str], int], Job[training.Training]]] = {
    "bpe": training.train_bpe,
    "wordpiece": training.train_wordpiece,
    "unigram": training.train_unigram,
}


def rows(_: Mapping[str, Path], rounds: int) -> Iterator[Measurement]:
    """Trains on the first two thirds of each kind of text, and encodes the last third."""
    seen: list[str] = []
    unseen: list[str] = []
    for kind in texts.KINDS:
        text = texts.path_of(kind).read_text(encoding="utf-8")
        cut = len(text) * 2 // 3
        seen += filter(None, text[:cut].split("\n"))
        unseen.append(text[cut:])
    note = f"{len(''.join(seen).encode()) / 1e6:.2f} MB, {VOCAB_SIZE:,} entries"
    for model, train in TRAINERS.items():
        turns = []
        for _round in range(rounds):
            start = time.process_time()
            with gc_pause.paused():  # as `tokenloupe train` does
                ours = finish(train(seen, VOCAB_SIZE)).tokenizer()
            middle = time.process_time()
            theirs = train_with_library(model, seen, VOCAB_SIZE, ours)
            turns.append((middle - start, time.process_time() - middle))
        title = training.MODEL_TITLES[model]
        seconds, against = map(min, zip(*turns, strict=True))
        yield Measurement("Train, to the library", title, seconds, against, "s", 5, note)
        tokens, against = (sum(len(each.encode(t)) for t in unseen) for each in (ours, theirs))
        yield Measurement("Unseen text, to the library", title, tokens, against, "tokens", 1.05)


def train_with_library(model: str, lines: Sequence[str], size: int, ours: Tokenizer) -> Any:
    """Trains the library's model of this name, with the pre-tokenizer of `ours`."""
    options: dict[str, Any] = {
        "vocab_size": size,
        "special_tokens": ["<unk>"],
        "show_progress": False,
    }
    untrained: Any
    trainer: Any
    if model == "unigram":
        untrained, trainer = models.Unigram(), trainers.UnigramTrainer(unk_token="<unk>", **options)
    elif model == "wordpiece":
        untrained = models.WordPiece(unk_token="<unk>")
        trainer = trainers.WordPieceTrainer(**options)
    else:
        untrained, trainer = models.BPE(unk_token="<unk>"), trainers.BpeTrainer(**options)
    library = tokenizers.Tokenizer(untrained)
    library.pre_tokenizer = tokenizers.Tokenizer.from_str(ours.to_str()).pre_tokenizer
    with patch.dict(os.environ, TOKENIZERS_PARALLELISM="false"):  # threads add to its CPU time
        library.train_from_iterator(lines, trainer)
    return library
