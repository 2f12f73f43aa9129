"""The result of encoding, and the few operations that the stages after the model need."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.limits import MAX_TOKENS, check_growth
from tokenloupe.engine.text.alignment import Span
from tokenloupe.engine.trace.tokens import Kind

_LISTED = ["ids", "tokens", "offsets", "spans", "type_ids", "word_ids"]
_MASKS = ["attention_mask", "special_tokens_mask"]
_COLUMNS = [*_LISTED, *_MASKS, "kinds", "origins"]


@dataclass(frozen=True)
class Encoding:
    """The tokens of a text, as one list per field with one entry per token.

    `offsets` are what the library reports, defects included. `spans` are where each token really
    came from. Both count characters from the start of the token's own text.
    """

    ids: list[int]
    tokens: list[str]
    offsets: list[Span]
    spans: list[Span]
    type_ids: list[int]
    word_ids: list[int | None]
    attention_mask: list[int]
    special_tokens_mask: list[int]
    kinds: list[Kind] = field(repr=False)
    origins: list[int | None] = field(repr=False)  # each token's number in the model's output
    sequence_ranges: Mapping[int, Span] = field(default_factory=dict, repr=False)
    # Computed on demand: a pair has one window for each combination of its texts' windows.
    make_overflow: Callable[[], Iterable[Encoding]] | None = field(
        default=None, repr=False, compare=False
    )

    def __len__(self) -> int:
        return len(self.ids)

    if not TYPE_CHECKING:  # mypy would accept any attribute

        def __getattr__(self, name: str) -> list[Span]:
            """Computes the spans that `with_lazy_spans` left out."""
            if name != "spans" or "_make_spans" not in vars(self):
                raise AttributeError(f"'Encoding' object has no attribute {name!r}")
            return vars(self).setdefault(name, self._make_spans())

    def __getstate__(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    @cached_property
    def sequence_ids(self) -> list[int | None]:
        # As in the library, a sequence with no recorded range covers every token.
        result: list[int | None] = [None] * len(self)
        for sequence in range(len(self.sequence_ranges) or 1):
            start, end = self.sequence_ranges.get(sequence, (0, len(self)))
            result[start:end] = [sequence] * (end - start)
        return result

    @cached_property
    def overflowing(self) -> list[Encoding]:
        windows, total = [], 0
        for window in overflow_windows(self):
            total += len(window) + 20  # an empty window costs memory too
            check_size(total, "The overflow would hold", "/truncation")
            windows.append(window)
        return windows

    def to_dict(self) -> dict[str, Any]:
        return self._fields() | {"overflowing": [each._fields() for each in self.overflowing]}

    def _fields(self) -> dict[str, Any]:
        result = {name: list(getattr(self, name)) for name in (*_LISTED, "sequence_ids", *_MASKS)}
        return result | {name: list(map(list, result[name])) for name in ("offsets", "spans")}


def check_size(tokens: int, subject: str, pointer: str = "") -> None:
    if tokens > MAX_TOKENS:
        message = f"{subject} more than {MAX_TOKENS:,} tokens, which is Tokenloupe's limit."
        raise TokenizerError(f"{message} Use a shorter text, or change this setting.", pointer)
    check_growth(tokens, "tokens")


def inserted(ids: Sequence[int], tokens: Sequence[str], type_id: int, kind: Kind) -> Encoding:
    """Builds an encoding of tokens that are not from the text: special tokens or padding."""
    count = len(ids)
    return Encoding(
        ids=list(ids),
        tokens=list(tokens),
        offsets=[(0, 0)] * count,
        spans=[(0, 0)] * count,
        type_ids=[type_id] * count,
        word_ids=[None] * count,
        attention_mask=[int(kind != "padding")] * count,
        special_tokens_mask=[1] * count,
        kinds=[kind] * count,
        origins=[None] * count,
    )


def window(encoding: Encoding, start: int, end: int) -> Encoding:
    return Encoding(**{name: getattr(encoding, name)[start:end] for name in _COLUMNS})


def with_lazy_spans(encoding: Encoding, make_spans: Callable[[], list[Span]]) -> Encoding:
    """Returns a copy whose spans are computed when they are first read."""
    lazy = replace(encoding)
    del vars(lazy)["spans"]
    vars(lazy)["_make_spans"] = make_spans
    return lazy


def with_type(encoding: Encoding, type_id: int) -> Encoding:
    return replace(encoding, type_ids=[type_id] * len(encoding))


def as_sequence(encoding: Encoding, sequence: int) -> Encoding:
    ranges = {**encoding.sequence_ranges, sequence: (0, len(encoding))}
    return replace(encoding, sequence_ranges=ranges)


def map_with_overflow(change: Callable[[Encoding], Encoding], encoding: Encoding) -> Encoding:
    """Applies a change to an encoding and its overflow. `change` is kept, so it must pickle."""
    overflow = encoding.make_overflow and partial(_changed_overflow, change, encoding)
    return replace(change(encoding), make_overflow=overflow)


def overflow_windows(encoding: Encoding) -> Iterable[Encoding]:
    return encoding.make_overflow() if encoding.make_overflow else ()


def _changed_overflow(
    change: Callable[[Encoding], Encoding], encoding: Encoding
) -> Iterator[Encoding]:
    return (map_with_overflow(change, each) for each in overflow_windows(encoding))


def concatenated(parts: Sequence[Encoding]) -> Encoding:
    if len(parts) == 1:
        return parts[0]
    check_size(sum(map(len, parts)), "The result would hold")
    columns: dict[str, Any] = {name: [] for name in _COLUMNS}
    ranges: dict[int, Span] = {}
    for part in parts:
        shift = len(columns["ids"])
        for sequence, (start, end) in part.sequence_ranges.items():
            ranges[sequence] = start + shift, end + shift
        for name, column in columns.items():
            column += getattr(part, name)
    overflows = any(part.make_overflow for part in parts)
    overflow = partial(_concatenated_overflow, parts) if overflows else None
    return Encoding(**columns, sequence_ranges=ranges, make_overflow=overflow)


def _concatenated_overflow(parts: Sequence[Encoding]) -> Iterator[Encoding]:
    """Yields every combination of the parts' overflow windows, in the library's order."""
    at = max(index for index, part in enumerate(parts) if part.make_overflow)
    before, last, after = concatenated(parts[:at]), parts[at], parts[at + 1 :]
    for earlier in overflow_windows(before):
        yield concatenated([earlier, last, *after])
        yield from (concatenated([earlier, each, *after]) for each in overflow_windows(last))
    yield from (concatenated([before, each, *after]) for each in overflow_windows(last))
