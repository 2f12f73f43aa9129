"""Trains all three models on one corpus, and measures each at several vocabulary sizes."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from tokenloupe.engine.jobs import Job, Progress
from tokenloupe.engine.training import bpe, unigram, wordpiece

ModelName = Literal["bpe", "wordpiece", "unigram"]
Training = bpe.BpeTraining | wordpiece.WordPieceTraining | unigram.UnigramTraining

MODEL_TITLES: dict[ModelName, str] = {"bpe": "BPE", "wordpiece": "WordPiece", "unigram": "Unigram"}
MEASURED_CHARACTERS = 20_000  # from the start of the corpus
CURVE_POINTS = 12


class Point(NamedTuple):
    entries: int
    tokens: int


class Trained(NamedTuple):
    model: ModelName
    training: Training
    curve: Sequence[Point]  # from the alphabet alone to the finished vocabulary


def suggested_size(corpus: str, *, with_wordpiece: bool = True) -> int:
    """Returns a size that holds the alphabet, <unk> and ▁, with room for some longer tokens."""
    size = len(set(corpus)) + 2 + min(len(set(corpus.split())) // 2, 1000)
    return 2 * size if with_wordpiece else size  # its alphabet has most characters twice


def train_all(corpus: str, vocab_size: int, score: wordpiece.Score) -> Job[list[Trained]]:
    # WordPiece has the largest alphabet, so it goes first and reports a size that is too small.
    by_wordpiece = yield from wordpiece.train([corpus], vocab_size, score=score)
    by_bpe = yield from bpe.train([corpus], vocab_size)
    by_unigram = yield from unigram.train([corpus], vocab_size)
    # Unigram shrinks where the others grow, so its smaller sizes come from pruning further.
    seed = by_unigram.steps[-1].expected_counts
    smaller = yield from unigram.train([corpus], by_bpe.steps[0].entries, seed=seed)
    round_ends = {step.entries: at for at, step in enumerate(smaller.steps)}
    del round_ends[by_unigram.steps[-1].entries]

    def measure(training: Training, steps: Iterable[int]) -> Job[list[Point]]:
        points: list[Point] = []
        for step in steps:
            yield Progress("Counting tokens", len(points), CURVE_POINTS)
            encoding = training.tokenizer(step).encode(corpus.lstrip()[:MEASURED_CHARACTERS])
            points.append(Point(training.steps[step].entries, len(encoding)))
        return points

    unigram_curve = yield from measure(smaller, sorted(round_ends.values(), reverse=True))
    unigram_curve += yield from measure(by_unigram, [-1])
    bpe_curve = yield from measure(by_bpe, _curve_steps(by_bpe))
    wordpiece_curve = yield from measure(by_wordpiece, _curve_steps(by_wordpiece))
    return [
        Trained("bpe", by_bpe, bpe_curve),
        Trained("wordpiece", by_wordpiece, wordpiece_curve),
        Trained("unigram", by_unigram, unigram_curve),
    ]


def _curve_steps(training: Training) -> list[int]:
    """Picks steps from first to last, closer together at the start, where the curve is steep."""
    last = len(training.steps) - 1
    return sorted({round(last * (at / CURVE_POINTS) ** 2) for at in range(CURVE_POINTS + 1)})
