"""The results of a comparison on a corpus: counts and rates, by row and by group."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tokenloupe.engine.comparison.records import Verdict

RATES = (
    "tokens_per_character",
    "tokens_per_word",
    "unknown_rate",
    "dropped_rate",
    "round_trip_rate",
)


class CorpusCounts(NamedTuple):
    """One side's counts, for a row or summed. A row that fails counts only under `failed`."""

    rows: int = 0
    characters: int = 0
    words: int = 0  # separated by whitespace
    tokens: int = 0  # the text's own: before truncation, and without special tokens or padding
    unknown: int = 0  # tokens
    dropped: int = 0  # characters
    round_trips: int = 0  # rows whose own tokens decode to exactly the text
    special: int = 0  # tokens that the post-processor adds
    padding: int = 0  # tokens
    truncated: int = 0  # tokens
    failed: int = 0  # rows

    @classmethod
    def total(cls, parts: Iterable[CorpusCounts]) -> CorpusCounts:
        return cls(*map(sum, zip(*parts, strict=True)))

    @property
    def tokens_per_character(self) -> float | None:
        return _share(self.tokens, self.characters)

    @property
    def tokens_per_word(self) -> float | None:
        return _share(self.tokens, self.words)

    @property
    def unknown_rate(self) -> float | None:
        return _share(self.unknown, self.tokens)

    @property
    def dropped_rate(self) -> float | None:
        return _share(self.dropped, self.characters)

    @property
    def round_trip_rate(self) -> float | None:
        return _share(self.round_trips, self.rows)

    def to_dict(self) -> dict[str, Any]:
        return self._asdict() | {name: getattr(self, name) for name in RATES}


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None


class CorpusRow(NamedTuple):
    number: int  # as in `Corpus.numbers`
    text: str
    script: str
    verdict: Verdict
    a: CorpusCounts
    b: CorpusCounts


class CorpusGroup(NamedTuple):
    name: str
    rows: int
    a: CorpusCounts
    b: CorpusCounts

    def to_dict(self) -> dict[str, Any]:
        return {"name": self.name, "rows": self.rows, "a": self.a.to_dict(), "b": self.b.to_dict()}


@dataclass(frozen=True)
class CorpusComparison:
    summary: str
    differing: int  # rows that are not identical, except where both fail with the same error
    verdicts: tuple[tuple[Verdict, int], ...]  # how many rows have each, the most severe first
    a: CorpusCounts
    b: CorpusCounts
    by_script: tuple[CorpusGroup, ...] = field(repr=False)  # the largest first
    by_length: tuple[CorpusGroup, ...] = field(repr=False)  # in characters, the shortest first
    most_different: tuple[CorpusRow, ...] = field(repr=False)
    rows: tuple[CorpusRow, ...] = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        return {
            "summary": self.summary,
            "rows": len(self.rows),
            "differing": self.differing,
            "verdicts": dict(self.verdicts),
            "a": self.a.to_dict(),
            "b": self.b.to_dict(),
            "by_script": [group.to_dict() for group in self.by_script],
            "by_length": [group.to_dict() for group in self.by_length],
            "most_different": [
                row._asdict() | {"a": row.a.to_dict(), "b": row.b.to_dict()}
                for row in self.most_different
            ],
        }
