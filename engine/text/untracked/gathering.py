"""Carries what was found in the last pieces back through a history, to the texts it began with."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import reduce
from itertools import accumulate, chain
from operator import iadd
from typing import TypeVar

from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.limits import MAX_MODEL_TOKENS
from tokenloupe.engine.text.bulk_lists import pick, plus, repeated
from tokenloupe.engine.text.untracked.history import INSERTED, MERGED, Rewrite, Split

T = TypeVar("T")
History = Sequence[Rewrite | Split]


def gather(
    history: History, values: Sequence[Sequence[T]], for_added: Callable[[int, str], Sequence[T]]
) -> Sequence[Sequence[T]]:
    """Returns each text's values: those of its pieces and added tokens, in order."""
    for split in _splits(history):
        added = map(for_added, split.added_ids, split.after[len(values) :])
        values = [*values, *added]
        _check_size(split, values)
        value_of = values.__getitem__
        values = [
            value_of(parts[0]) if len(parts) == 1 else reduce(iadd, map(value_of, parts), [])
            for parts in split.parts
        ]
    return values


def gather_few(history: History, values: Mapping[int, Sequence[T]]) -> Mapping[int, Sequence[T]]:
    """Gathers like `gather`, for values that few pieces have. Other texts are left out."""
    for split in _splits(history):
        values = {
            index: [
                value for part in split.parts[index] if part in values for value in values[part]
            ]
            for index in _owners(split, values)
        }
    return values


def gather_positions(
    history: History, positions: Mapping[int, Collection[int]]
) -> Mapping[int, Collection[int]]:
    """Returns, by text, the characters that these characters of the pieces were made from.

    Inserted text has no source. `MERGED` stands for any that are not known one by one.
    """
    for step in reversed(history):
        if isinstance(step, Rewrite):
            positions = {at: _moved(each, step.sources(at)) for at, each in positions.items()}
            continue
        positions = {
            index: [
                MERGED if at == MERGED else start + at
                for part, start in zip(step.parts[index], step.starts(index), strict=False)
                if part in positions
                for at in positions[part]
            ]
            for index in _owners(step, positions)
        }
    return positions


def gather_offsets(
    history: History, tokens: Sequence[range], starts: Sequence[int], ends: Sequence[int]
) -> tuple[Sequence[int], Sequence[int]]:
    """Returns the library's offsets of all tokens in the order of the input, as starts and ends.

    `tokens` has each piece's indexes into `starts` and `ends`, which count through all pieces.
    """
    lasts: Sequence[int] = plus(ends, -1)
    for step in reversed(history):
        if isinstance(step, Rewrite):
            offsets = step.offsets()
            starts, lasts = pick(offsets, starts), pick(offsets, lasts)
            continue
        edges = list(accumulate(map(len, step.after), initial=0))[len(tokens) :]
        added = range(len(starts), len(starts) + len(step.added_ids))
        tokens = [*tokens, *map(range, added, plus(added, 1))]
        parts = pick(tokens, list(chain.from_iterable(step.parts)))
        numbers, counts = list(chain.from_iterable(parts)), list(map(len, parts))
        shifts = list(repeated(step.shifts(), counts))
        starts = plus(pick([*starts, *edges[:-1]], numbers), shifts)
        lasts = plus(pick([*lasts, *plus(edges[1:], -1)], numbers), shifts)
        firsts = pick([0, *accumulate(counts)], [0, *accumulate(map(len, step.parts))])
        tokens = list(map(range, firsts, firsts[1:]))
    return starts, plus(lasts, 1)


def _splits(history: History) -> list[Split]:
    return [step for step in reversed(history) if isinstance(step, Split)]


def _owners(split: Split, pieces: Iterable[int]) -> list[int]:
    wanted = set(pieces)
    return (
        [at for at, parts in enumerate(split.parts) if not wanted.isdisjoint(parts)]
        if wanted
        else []
    )


def _moved(positions: Iterable[int], sources: Sequence[int]) -> set[int]:
    return {MERGED if at == MERGED else sources[at] for at in positions} - {INSERTED}


def _check_size(split: Split, values: Sequence[Sequence[T]]) -> None:
    if sum(map(len, split.parts)) * max(map(len, values), default=0) > MAX_MODEL_TOKENS:
        sizes = list(map(len, values))
        if sum(map(sizes.__getitem__, chain.from_iterable(split.parts))) > MAX_MODEL_TOKENS:
            raise TokenizerError("There are too many tokens to gather without limits.")
