"""Reads the answer to a lesson's question off the engine's traces."""

from tokenloupe.engine import DecodeTrace, Trace
from tokenloupe.engine.trace import BpeWork

SAME, DIFFERENT = "The same IDs", "Different IDs"
ALL_LOST, PART_LOST = "All of the word", "Only the ☃"


def _ids(trace: Trace) -> list[int]:
    return trace.encoding.ids if trace.encoding else []


def tokens(trace: Trace) -> str:
    return str(len(_ids(trace)))


def tokens_up_to_four(trace: Trace) -> str:
    return tokens(trace) if len(_ids(trace)) < 4 else "4 or more"


def tokens_of_the_texts(trace: Trace) -> str:
    return str(trace.encoding.special_tokens_mask.count(0) if trace.encoding else 0)


def pre_tokens(trace: Trace) -> str:
    return str(len(trace.pre_tokens))


def merges(trace: Trace) -> str:
    work = trace.explain(0)
    return str(len(work.merges) if isinstance(work, BpeWork) else 0)


def sameness(first: Trace, second: Trace) -> str:
    return SAME if _ids(first) == _ids(second) else DIFFERENT


def loss(trace: Trace) -> str:
    return ALL_LOST if trace.fates.count("unknown") == len(trace.text) else PART_LOST


def decoded(decoding: DecodeTrace) -> str:
    return decoding.decoded or ""
