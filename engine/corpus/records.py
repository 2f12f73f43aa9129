"""The results of an audit."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any, Literal, NamedTuple

PERCENTILES = (50, 90, 95, 99)
MAX_BINS = 40
JSON_EXCERPT = 200  # characters

_SURROGATE = re.compile("[\ud800-\udfff]")  # here, mostly a byte of a partial character


class Example(NamedTuple):
    row: int  # the file's own number
    text: str  # the row, or a part of it
    position: int = 0  # in `text`, of the character or word that it illustrates
    is_part: bool = False

    def around(self, size: int) -> Example:
        """Returns at most `size` characters of it, with `position` near their start."""
        if len(self.text) <= size:
            return self
        start = max(0, min(self.position - size // 4, len(self.text) - size))
        return Example(self.row, self.text[start : start + size], self.position - start, True)


class Limit(NamedTuple):
    tokens: int  # special tokens included
    source: Literal["max_length", "model_max_length", "truncation"]
    cuts_start: bool = False


class Loss(NamedTuple):
    character: str
    fate: Literal["unknown", "dropped"]
    occurrences: int
    is_lost_alone: bool  # or else only in context, as in a word that WordPiece cannot spell
    example: Example


class LongRow(NamedTuple):
    length: int  # special tokens included
    example: Example


class ChangedRow(NamedTuple):
    example: Example  # its position is that of the first difference
    decoded: str | None  # from that position on; None if the decoder fails


class FailedRow(NamedTuple):
    error: str
    example: Example


class TokenCount(NamedTuple):
    id: int
    token: str
    text: str  # the token, with the bytes of a byte-level one decoded
    occurrences: int


class WordCost(NamedTuple):
    word: str
    tokens: int  # of one occurrence
    occurrences: int
    example: Example


class Answers(NamedTuple):
    """Sums over the assistant masks of conversations."""

    tokens: int = 0  # that carry loss
    tokens_cut: int = 0  # of those
    rows_cut_off: int = 0  # that have an answer, of which no token is within the limit
    rows_without: int = 0  # that have none
    examples: tuple[Example, ...] = ()  # of the rows that are cut off


class Counts(NamedTuple):
    """One tokenizer's sums over some rows. A failed row adds to `rows` and `failed_rows` alone."""

    rows: int = 0
    characters: int = 0
    tokens: int = 0  # the rows' own: without special tokens, truncation or padding
    unknown_characters: int = 0
    dropped_characters: int = 0
    lossy_rows: int = 0  # that have either
    failed_rows: int = 0

    def plus(self, other: Counts) -> Counts:
        return Counts(*map(sum, zip(self, other, strict=True)))

    @property
    def tokens_per_character(self) -> float | None:
        return self.tokens / self.characters if self.characters else None

    @property
    def lost_characters(self) -> int:
        return self.unknown_characters + self.dropped_characters

    @property
    def loses_text(self) -> bool:
        return bool(self.lossy_rows or self.failed_rows)

    def to_dict(self) -> dict[str, Any]:
        derived = {"tokens_per_character": self.tokens_per_character, "loses_text": self.loses_text}
        return self._asdict() | derived


class Bin(NamedTuple):
    shortest: int
    longest: int
    rows: int


@dataclass(frozen=True)
class Lengths:
    """How many rows have each length, in tokens and with the special tokens."""

    rows: Mapping[int, int] = field(repr=False)  # the shortest first

    def percentile(self, percent: int) -> int:
        """Returns the least length that this share of the rows do not exceed, or 0 for no rows."""
        needed = percent * sum(self.rows.values())
        sums = zip(self.rows, accumulate(self.rows.values()), strict=True)
        return next((length for length, rows in sums if 100 * rows >= needed), 0)

    def over(self, limit: int) -> tuple[int, int]:
        """Returns how many rows are longer than this, and by how many tokens in all."""
        longer = [(length, rows) for length, rows in self.rows.items() if length > limit]
        return sum(rows for _, rows in longer), sum((n - limit) * rows for n, rows in longer)

    def histogram(self, max_bins: int = MAX_BINS) -> list[Bin]:
        """Returns bins of one width up to the 99th percentile, and one bin for what is longer."""
        top, longest = self.percentile(99), self.percentile(100)
        widths = (step * 10**power for power in range(10) for step in (1, 2, 5))
        width = next(each for each in widths if each * max_bins >= top)
        last = max(1, -(-top // width))
        rows = [0] * (last + 1)
        for length, number in self.rows.items():
            rows[min(max(length - 1, 0) // width, last)] += number
        bins = [Bin(at * width + bool(at), (at + 1) * width, n) for at, n in enumerate(rows)]
        return [*bins[:-1], bins[-1]._replace(longest=longest)] if rows[-1] else bins[:-1]

    def to_dict(self) -> dict[str, Any]:
        return {
            "min": self.percentile(0),
            **{f"p{each}": self.percentile(each) for each in PERCENTILES},
            "max": self.percentile(100),
            "histogram": [each._asdict() for each in self.histogram()],
        }


@dataclass(frozen=True, eq=False, repr=False)
class TokenizerAudit:
    name: str
    total: Counts
    groups: Mapping[str, Counts]
    group_examples: Mapping[str, Example]  # the first row that loses text, or else the first
    unknown_tokens: int
    special_tokens_per_row: int
    lengths: Lengths
    limit: Limit | None
    longest_rows: tuple[LongRow, ...]
    losses: tuple[Loss, ...]  # those that are lost alone first, and then the commonest
    changed_rows: int  # whose own tokens decode to another text
    changed: tuple[ChangedRow, ...]  # the first few
    failures: tuple[FailedRow, ...]  # likewise
    token_counts: Mapping[int, int]  # by ID
    commonest_tokens: tuple[TokenCount, ...]
    entries: int  # added tokens included
    unused_entries: int
    unused: tuple[TokenCount, ...]  # the first few, by ID
    costly_words: tuple[WordCost, ...]
    answers: Answers | None  # for conversations

    @property
    def rows_over_limit(self) -> int:
        return self.lengths.over(self.limit.tokens)[0] if self.limit else 0

    @property
    def tokens_cut(self) -> int:
        return self.lengths.over(self.limit.tokens)[1] if self.limit else 0

    @property
    def loss_share(self) -> float | None:
        """The share of the tokens that carry loss, before any are cut."""
        return (
            self.answers.tokens / self.total.tokens if self.answers and self.total.tokens else None
        )

    def to_dict(self) -> dict[str, Any]:
        answers = self.answers and _plain(self.answers) | {"loss_share": self.loss_share}
        lists = "longest_rows losses changed failures commonest_tokens unused costly_words"
        return {
            "name": self.name,
            **self.total.to_dict(),
            "unknown_tokens": self.unknown_tokens,
            "special_tokens_per_row": self.special_tokens_per_row,
            "lengths": self.lengths.to_dict(),
            "limit": _plain(self.limit),
            "rows_over_limit": self.rows_over_limit,
            "tokens_cut": self.tokens_cut,
            "changed_rows": self.changed_rows,
            "entries": self.entries,
            "unused_entries": self.unused_entries,
            "answers": answers,
            **{name: _plain(getattr(self, name)) for name in lists.split()},
        }


def _plain(value: Any) -> Any:
    if isinstance(value, str):
        return _SURROGATE.sub("\ufffd", value)
    if isinstance(value, Example):
        value = value.around(JSON_EXCERPT)
    if hasattr(value, "_asdict"):
        return {name: _plain(each) for name, each in value._asdict().items()}
    return list(map(_plain, value)) if isinstance(value, tuple) else value


class Cell(NamedTuple):
    """One tokenizer on one group of rows."""

    counts: Counts
    relative_cost: float | None  # its tokens per character, divided by those on the baseline group
    is_best: bool  # it has the fewest tokens among several, of those that lose no text
    example: Example | None = None

    def to_dict(self) -> dict[str, Any]:
        example = _plain(self.example)
        others = {"relative_cost": self.relative_cost, "is_best": self.is_best, "example": example}
        return self.counts.to_dict() | others


@dataclass(frozen=True, eq=False)
class Audit:
    tokenizers: tuple[TokenizerAudit, ...]
    rows: int  # that were counted
    rows_in_file: int  # that have text; more than `rows` if those are a sample
    column: str | None
    group_by: str | None  # a column, or None for the script
    notes: tuple[str, ...]  # what was assumed or left out

    @property
    def group_names(self) -> list[str]:
        """The groups, in descending order of characters."""
        audits = self.tokenizers

        def order(name: str) -> tuple[int, str]:
            return -max(each.groups[name].characters for each in audits), name

        return sorted(audits[0].groups, key=order)

    def cells(self, group: str | None, baseline: str) -> list[Cell]:
        """Returns each tokenizer's cell for a group, or with None, for all rows."""
        counts = [each.total if group is None else each.groups[group] for each in self.tokenizers]
        fewest = min((each.tokens for each in counts if not each.loses_text), default=None)
        cells = []
        for audit, own in zip(self.tokenizers, counts, strict=True):
            rate, base = own.tokens_per_character, audit.groups[baseline].tokens_per_character
            is_best = len(counts) > 1 and not own.loses_text and own.tokens == fewest
            example = None if group is None else audit.group_examples[group]
            cells.append(Cell(own, rate / base if rate and base else None, is_best, example))
        return cells

    def to_dict(self, baseline: str) -> dict[str, Any]:
        totals = zip(self.tokenizers, self.cells(None, baseline), strict=True)
        return {
            "rows": self.rows,
            "rows_in_file": self.rows_in_file,
            "column": self.column,
            "group_by": self.group_by,
            "relative_to": baseline,
            "notes": list(self.notes),
            "tokenizers": [audit.to_dict() | {"is_best": cell.is_best} for audit, cell in totals],
            "groups": [
                {"name": name, "tokenizers": [c.to_dict() for c in self.cells(name, baseline)]}
                for name in self.group_names
            ],
        }
