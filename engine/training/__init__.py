"""Trainers that record each step, for teaching."""

from tokenloupe.engine.training.bpe import Alphabet, BpeTraining
from tokenloupe.engine.training.bpe import train as train_bpe
from tokenloupe.engine.training.pairs import MergeStep, Pair
from tokenloupe.engine.training.side_by_side import (
    MEASURED_CHARACTERS,
    MODEL_TITLES,
    ModelName,
    Trained,
    Training,
    suggested_size,
    train_all,
)
from tokenloupe.engine.training.unigram import UnigramStep, UnigramTraining, segmentations
from tokenloupe.engine.training.unigram import train as train_unigram
from tokenloupe.engine.training.wordpiece import Score, WordPieceTraining, joined
from tokenloupe.engine.training.wordpiece import train as train_wordpiece
from tokenloupe.engine.training.words import MAX_VOCAB_SIZE

__all__ = [
    "MAX_VOCAB_SIZE",
    "MEASURED_CHARACTERS",
    "MODEL_TITLES",
    "Alphabet",
    "BpeTraining",
    "MergeStep",
    "ModelName",
    "Pair",
    "Score",
    "Trained",
    "Training",
    "UnigramStep",
    "UnigramTraining",
    "WordPieceTraining",
    "joined",
    "segmentations",
    "suggested_size",
    "train_all",
    "train_bpe",
    "train_unigram",
    "train_wordpiece",
]
