"""The data of `Pieces`: a text, the ranges of its pieces, and its alignment to the input."""

from __future__ import annotations

from array import array
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, compress, repeat
from operator import eq, ne
from typing import Any, Self, TypeVar

from tokenloupe.engine.text.alignment import Alignment, Identity, Span
from tokenloupe.engine.text.bulk_lists import put, true_indexes
from tokenloupe.engine.text.changes import ChangeLog
from tokenloupe.engine.text.rewriting import check_length

K = TypeVar("K", bound=Hashable)
T = TypeVar("T")

PLAIN = -1  # in `Pieces.added_ids`: the piece is ordinary text


@dataclass(frozen=True)
class PieceData:
    """A text split into pieces, each a range of `text`. What is between pieces was removed.

    Both texts of a pair are held together. Spans continue from the first into the second, skipping
    one position, so that an empty span at the end of one is not at the start of the other.
    """

    text: str
    alignment: Alignment
    starts: array[int]
    ends: array[int]
    added_ids: array[int]
    second_text_at: int  # the span at which the second text starts, or would
    logs: tuple[ChangeLog, ...] = ()  # every pass so far that changed something
    written: int = 0  # total size of all passes so far, for the work limit
    has_offsets: bool = True  # False where the library keeps none: in decoding, and in layout 2.0

    @classmethod
    def from_texts(cls, text: str, pair: str | None = None, *, has_offsets: bool = True) -> Self:
        second_text_at = len(text) + 1
        alignment: Alignment = Identity(len(text))
        if pair:
            pair_rows = Alignment.identity_rows(len(pair), second_text_at)
            alignment = Alignment(alignment.rows + pair_rows)
        texts = [each for each in (text, pair) if each]
        return cls._from_adjacent(texts, alignment, second_text_at, has_offsets)

    @classmethod
    def from_strings(cls, strings: Sequence[str], *, has_offsets: bool) -> Self:
        """Makes one piece of each non-empty string, with positions that restart at 0."""
        rows = array("i")
        for string in strings:
            rows += Alignment.identity_rows(len(string))
        return cls._from_adjacent(strings, Alignment(rows), len(rows), has_offsets)

    @classmethod
    def from_parts(cls, parts: Sequence[str]) -> Self:
        """Makes the pieces of one text that is already split."""
        length = sum(map(len, parts))
        return cls._from_adjacent(parts, Identity(length), length + 1, False)

    @classmethod
    def from_tokens(cls, tokens: Sequence[str], numbers: Sequence[int]) -> Self:
        """Makes one piece per token, for decoding. `numbers` are indexes in the list of IDs."""
        lengths = list(map(len, tokens))
        check_length(sum(lengths))
        alignment = Alignment(Alignment.token_rows(numbers, lengths))
        return cls._from_adjacent(tokens, alignment, max(numbers, default=0) + 2, has_offsets=False)

    @classmethod
    def _from_adjacent(
        cls, texts: Sequence[str], alignment: Alignment, second_text_at: int, has_offsets: bool
    ) -> Self:
        cuts = array("i", accumulate(map(len, texts), initial=0))
        columns = cuts[:-1], cuts[1:], array("q", [PLAIN]) * len(texts)
        return cls("".join(texts), alignment, *columns, second_text_at, has_offsets=has_offsets)

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, index: int) -> str:
        return self.text[self.starts[index] : self.ends[index]]

    def __iter__(self) -> Iterator[str]:
        return map(self.text.__getitem__, map(slice, self.starts, self.ends))

    def plain_texts(self) -> list[str]:
        """Returns the pieces that are neither added tokens nor empty."""
        return list(filter(None, compress(self, map(PLAIN.__eq__, self.added_ids))))

    def bounds(self) -> zip[tuple[int, int, int]]:
        """Returns the start, end and added token ID of each piece."""
        return zip(self.starts, self.ends, self.added_ids, strict=True)

    def span(self, index: int) -> Span:
        start, end = self.starts[index], self.ends[index]
        if start < end:
            return self.alignment.span(start, end)
        next_start = self.starts[index + 1] if index + 1 < len(self) else len(self.text)
        gap = self.alignment.gap(start, closes_piece=start == next_start)
        return gap, gap

    def sequence(self, index: int) -> int:
        """Returns 0 for a piece of the first text, and 1 for a piece of the second."""
        position = self.alignment.gap(self.starts[index], closes_piece=False)
        return int(position >= self.second_text_at)

    def once_each(
        self, keys: Sequence[K], work: Callable[[K], T], for_added: Callable[[int], T]
    ) -> list[T]:
        """Returns a result per piece, calling `work` only once for each distinct key."""
        has_added = self.added_ids.count(PLAIN) < len(self)
        plain = compress(keys, map(eq, self.added_ids, repeat(PLAIN))) if has_added else keys
        known: dict[K, Any] = {key: work(key) for key in dict.fromkeys(plain)}
        results: list[Any] = list(map(known.get, keys))
        if has_added:
            added = true_indexes(map(ne, self.added_ids, repeat(PLAIN)))
            put(results, added, map(for_added, added))
        return results
