"""The sizes past which the engine raises an error, rather than exhaust memory."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from math import inf
from sys import getsizeof

from tokenloupe.engine.errors import TokenizerError

MAX_JSON_VALUES = 5_000_000  # each takes up to 300 bytes once parsed; Gemma 3 has 1,900,000
MAX_NESTING = 64
MAX_COMPONENT_CHARACTERS = 1_000_000  # for one stage; a Precompiled normalizer has 320,000
MAX_PATTERN_SIZE = 10_000_000  # of a file's patterns together; GPT-2's has 10,000
MAX_ADDED_CHARACTERS = 5_000_000
MAX_TEXT_CHARACTERS = 1_000_000
MAX_WORKING_CHARACTERS = 20_000_000  # what the stages may grow a text to
MAX_REWRITTEN_CHARACTERS = 100_000_000  # summed over the steps, for a trace keeps each result
MAX_TOKENS = 10_000_000  # what a template or padding may grow an encoding to
MAX_MODEL_TOKENS = 4_200_000  # each takes up to 750 bytes; a text at its limit has 4,000,000 bytes
MAX_LISTED_PARTS = 8_000_000  # the pieces and tokens of all steps, in a trace's JSON
MAX_WRAPPED_BYTES = 400 * 2**20  # of a file's text in memory; unwrapping it makes several copies

OUT_OF_MEMORY = "There is not enough memory for this. Use a smaller file or a shorter text."
SERVER_IS_FULL = (
    "This server's memory is taken up by its visitors. Try again in a few minutes, or use a "
    "smaller file or a shorter text."
)


@dataclass
class WorkerLimits:
    """What worker processes may use. Memory is resident memory, at each worker's peak."""

    bytes_each: int = 4 * 2**30
    bytes_in_all: float = inf
    niceness: int = 0


WORKERS = WorkerLimits()

_max_growth: ContextVar[float] = ContextVar("max_growth", default=inf)


@contextmanager
def lowered_growth(size: int) -> Iterator[None]:
    """Lowers, for this thread, the characters and tokens that the stages may grow a text to."""
    token = _max_growth.set(size)
    try:
        yield
    finally:
        _max_growth.reset(token)


def is_growth_lowered() -> bool:
    return _max_growth.get() < inf


def check_growth(size: int, unit: str) -> None:
    if size > (limit := _max_growth.get()):
        raise TokenizerError.own_limit(
            f"This makes more than {limit:,} {unit}, which is this server's limit for a visitor. "
            "Use a shorter text, or run Tokenloupe on your own machine."
        )


def check_model_size(size: int, subject: str, unit: str) -> None:
    if size > MAX_MODEL_TOKENS:
        raise TokenizerError.own_limit(
            f"{subject} more than {MAX_MODEL_TOKENS:,} {unit}, which is Tokenloupe's limit. "
            "Use a shorter text, or look for replacements that multiply it."
        )
    check_growth(size, unit)


def check_listed(parts: int) -> None:
    if parts > MAX_LISTED_PARTS:
        raise TokenizerError.own_limit(
            f"As JSON, this trace would list {parts:,} pieces and tokens, and Tokenloupe's limit "
            f"is {MAX_LISTED_PARTS:,}. Use a shorter text, or less padding."
        )


def check_wrapped(text: str) -> None:
    if getsizeof(text) > MAX_WRAPPED_BYTES:
        raise TokenizerError.own_limit(
            "The file is not plain JSON, and is too large for Tokenloupe to unwrap. Save it with "
            "no title, fence, comments, trailing commas or quotes round it."
        )


@dataclass
class SizeLimit:
    """The largest file of one kind, in bytes."""

    size: int
    message: str

    def check(self, size: int) -> None:
        if size > self.size:
            raise TokenizerError(self.message)


TOKENIZER_FILE = SizeLimit(
    200 * 2**20,
    "The file is too large: Tokenloupe's limit is 200 MB. Are these a model's weights? "
    "Open its tokenizer.json.",
)
TEXT_FILE = SizeLimit(
    4 * MAX_TEXT_CHARACTERS + 4,  # in the widest encoding, with its byte order mark
    f"The text file has more than {MAX_TEXT_CHARACTERS:,} characters, which is Tokenloupe's "
    "limit. Use a part of it.",
)
CORPUS_FILE = SizeLimit(
    20 * 2**20, "The corpus is too large: Tokenloupe's limit is 20 MB. Use a part of it."
)
