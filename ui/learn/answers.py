"""Reads the answer to a lesson's question off the engine's results."""

from tokenloupe.engine import DecodeTrace, Trace
from tokenloupe.engine.chat import Chat
from tokenloupe.engine.trace import BpeWork
from tokenloupe.engine.training import UnigramTraining
from tokenloupe.ui.learn.exercises import Trainings

SAME, DIFFERENT = "The same IDs", "Different IDs"
ALL_LOST, PART_LOST = "All of the word", "Only the ☃"
NO_MORE, UP_TO_TWICE, OVER_TWICE = "No more", "Up to twice as many", "Over twice as many"


def ids(trace: Trace) -> list[int]:
    return trace.encoding.ids if trace.encoding else []


def tokens(trace: Trace) -> str:
    return str(len(ids(trace)))


def tokens_up_to_four(trace: Trace) -> str:
    return tokens(trace) if len(ids(trace)) < 4 else "4 or more"


def tokens_of_the_texts(trace: Trace) -> str:
    return str(trace.encoding.special_tokens_mask.count(0) if trace.encoding else 0)


def pre_tokens(trace: Trace) -> str:
    return str(len(trace.pre_tokens))


def merges(trace: Trace) -> str:
    work = trace.explain(0)
    return str(len(work.merges) if isinstance(work, BpeWork) else 0)


def sameness(first: Trace, second: Trace) -> str:
    return SAME if ids(first) == ids(second) else DIFFERENT


def loss(trace: Trace) -> str:
    return ALL_LOST if trace.fates.count("unknown") == len(trace.text) else PART_LOST


def decoded(decoding: DecodeTrace) -> str:
    return decoding.decoded or ""


def cost_ratio(first: Trace, second: Trace) -> str:
    base, other = len(ids(first)), len(ids(second))
    return NO_MORE if other <= base else UP_TO_TWICE if other <= 2 * base else OVER_TWICE


def end_tokens(chat: Chat) -> str:
    return str(chat.encoding.tokens.count("<|end|>"))


def first_merge(trainings: Trainings) -> str:
    training = trainings["likelihood"]
    return training.vocabulary[training.steps[0].entries]


def most_needed(training: UnigramTraining) -> str:
    """Returns the piece with the highest loss at the last pruning."""
    return [step for step in training.steps if step.losses][-1].losses[-1].piece
