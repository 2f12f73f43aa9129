"""The passes that `UntrackedPieces` went through. Positions are worked out only when asked for."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import accumulate, chain, count, repeat
from operator import sub
from typing import NamedTuple

from tokenloupe.engine.text.alignment import Span
from tokenloupe.engine.text.bulk_lists import repeated
from tokenloupe.engine.text.changes import TextEdit
from tokenloupe.engine.text.charset import CharSet

INSERTED, MERGED = -1, -2  # in place of a source: the character has none, or several
SAMPLE_STEP = 31


class Rewrite(NamedTuple):
    """A pass that changed the length or the offsets of some pieces. It has a table or edits."""

    before: Sequence[str]
    sizes: Mapping[str, int] | None  # of what each character became, where that is not 1
    edits: Callable[[int], Iterable[TextEdit]] | None  # of the piece with this index

    def offsets(self) -> list[int]:
        """Returns, for each new character, the old one whose offset it takes.

        Positions count through all pieces. With `ab` and `c`, doubling `b` gives 0, 1, 1, 2.
        """
        if self.sizes is not None:
            return _repeated_positions("".join(self.before), self.sizes)
        assert self.edits
        result: list[int] = []
        base = done = 0
        for index, text in enumerate(self.before):
            last = base + len(text) - 1
            for start, end, new, offsets_from, _, _ in self.edits(index):
                result += range(done, base + start)
                if offsets_from is None:
                    result += [base + end - 1] * len(new)
                else:
                    result += [min(base + start + at, last) for at in offsets_from]
                done = base + end
            base = last + 1
        return [*result, *range(done, base)]

    def sources(self, index: int) -> Sequence[int]:
        """Returns, for each new character of one piece, the old one that it was made from."""
        text = self.before[index]
        if self.sizes and self.sizes.keys().isdisjoint(text):
            return range(len(text))
        if not self.edits:
            return _repeated_positions(text, self.sizes or {})
        result: list[int] = []
        done = 0
        for start, end, new, *_ in self.edits(index):
            source = {0: INSERTED, 1: start}.get(end - start, MERGED)
            result += [*range(done, start), *[source] * len(new)]
            done = end
        return [*result, *range(done, len(text))]


class Split(NamedTuple):
    """A pass that split pieces. Equal parts may have become one piece."""

    before: Sequence[str]
    parts: Sequence[Sequence[int]]  # per old piece: indexes into `after`
    after: Sequence[str]  # the new pieces, then any added tokens, whose indexes are negative
    added_ids: Sequence[int]  # of the last entries of `after`
    cut: Callable[[str], Iterable[Span]]

    def starts(self, index: int) -> Sequence[int]:
        """Returns where each part of one old piece starts."""
        text = self.before[index]
        starts = list(
            accumulate(map(len, map(self.after.__getitem__, self.parts[index])), initial=0)
        )
        if starts.pop() == len(text):
            return starts
        return [start for start, end in self.cut(text) if start < end]

    def shifts(self) -> list[int]:
        """Returns, for each part in order, how far it lies in `before` from its place in `after`.

        Positions count through all pieces.
        """
        places = list(accumulate(map(len, self.after), initial=0))[:-1]
        parts = list(chain.from_iterable(self.parts))
        starts = list(accumulate(map(len, map(self.after.__getitem__, parts)), initial=0))
        if starts.pop() != sum(map(len, self.before)):
            bases = zip(
                range(len(self.before)), accumulate(map(len, self.before), initial=0), strict=False
            )
            starts = [base + at for index, base in bases for at in self.starts(index)]
        return list(map(sub, starts, map(places.__getitem__, parts)))


def _repeated_positions(text: str, sizes: Mapping[str, int]) -> list[int]:
    sample = text[::SAMPLE_STEP]
    if len(sample) < SAMPLE_STEP or 5 * sum(map(sizes.__contains__, sample)) > len(sample):
        return list(repeated(count(), map(sizes.get, text, repeat(1))))
    positions: list[int] = []  # few characters change, so the runs between them are copied whole
    done = 0
    for start, end in CharSet.of(sizes).each_in(text):
        positions += range(done, start)
        positions += [start] * sizes[text[start]]
        done = end
    positions += range(done, len(text))
    return positions
