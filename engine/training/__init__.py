"""Trainers that record each step, for teaching."""

from tokenloupe.engine.training.bpe import MAX_MERGES, Alphabet, Training, TrainingRound, train

__all__ = ["MAX_MERGES", "Alphabet", "Training", "TrainingRound", "train"]
