"""Records of how a model tokenized one pre-token, in enough detail to replay it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields
from itertools import groupby, pairwise
from operator import attrgetter
from typing import Any, ClassVar, Literal, NamedTuple

from tokenloupe.engine.trace.tokens import Token


@dataclass(frozen=True)
class ModelWork:
    """How `text[start:end]` was tokenized. That is the whole pre-token, or an excerpt of it."""

    model: ClassVar[str]

    text: str
    start: int
    end: int
    tokens: tuple[Token, ...]

    def to_dict(self) -> dict[str, Any]:
        public = (each.name for each in fields(self) if not each.name.startswith("_"))
        return {"model": self.model} | {name: _plain(getattr(self, name)) for name in public}


@dataclass(frozen=True)
class AddedTokenWork(ModelWork):
    """An added token, which was matched before the model ran."""

    model = "added"


@dataclass(frozen=True)
class WordLevelWork(ModelWork):
    model = "WordLevel"


class Merge(NamedTuple):
    rank: int  # its index in the file's list of merges: the lower, the sooner
    position: int  # the index in `symbols` at which its left side starts
    left: Token
    right: Token
    result: Token


class Round(NamedTuple):
    """The symbols at one moment, and the merge that comes next."""

    symbols: tuple[Token, ...]
    ranks: tuple[int | None, ...]  # of each pair of neighbours; None if they have no merge
    winner: int | None  # the index of the pair that merges next; None in the last round


@dataclass(frozen=True)
class BpeWork(ModelWork):
    model = "BPE"

    symbols: tuple[Token, ...]
    dropped: tuple[int, ...]
    merges: tuple[Merge, ...]
    stop: Literal["whole", "single", "no_merge", "dropout", "empty"]
    _ranks: Mapping[tuple[int, int], int]

    def __repr__(self) -> str:
        return f"BpeWork({self.to_dict()})"  # without the model's whole table of ranks

    def rounds(self) -> Iterator[Round]:
        """Replays the merges, showing which pairs competed in each."""
        symbols, positions = list(self.symbols), list(range(len(self.symbols)))
        for merge in (*self.merges, None):
            ranks = tuple(self._ranks.get((a.id, b.id)) for a, b in pairwise(symbols))
            if merge is None:
                yield Round(tuple(symbols), ranks, None)
                return
            index = positions.index(merge.position)
            yield Round(tuple(symbols), ranks, index)
            symbols[index : index + 2] = [merge.result]
            del positions[index + 1]


class Attempt(NamedTuple):
    """One lookup: `text` is the characters from `start` to `end`, with any prefix."""

    text: str
    start: int
    end: int
    id: int | None


@dataclass(frozen=True)
class WordPieceWork(ModelWork):
    model = "WordPiece"

    attempts: tuple[Attempt, ...]
    dead_end: int | None  # the character at which nothing matched
    too_long: bool
    max_input_chars_per_word: int | None
    longest_entry: int  # nothing longer is tried, since it could not match


class Edge(NamedTuple):
    """A lattice edge: a vocabulary entry, or an unknown character if `id` is None."""

    start: int
    end: int
    id: int | None
    score: float


class Path(NamedTuple):
    edges: tuple[Edge, ...]
    score: float


class Position(NamedTuple):
    """Viterbi's search at the end of one character."""

    totals: dict[Edge, float]  # each edge that ends here, added to the best path to its start
    winner: Edge


@dataclass(frozen=True)
class UnigramWork(ModelWork):
    model = "Unigram"

    edges: tuple[Edge, ...]
    best: Path
    runners_up: tuple[Path, ...]

    def positions(self) -> Iterator[Position]:
        """Replays Viterbi's search, from the first character to the last."""
        best_totals = {self.start: 0.0}
        on_best_path = {edge.end: edge for edge in self.best.edges}
        by_end = attrgetter("end")
        for end, edges in groupby(sorted(self.edges, key=by_end), by_end):
            totals = {edge: best_totals[edge.start] + edge.score for edge in edges}
            # In an excerpt, rounding in the text before it can have decided a tie.
            winner = on_best_path.get(end) or max(totals, key=totals.__getitem__)
            best_totals[end] = totals[winner]
            yield Position(totals, winner)


def _plain(value: Any) -> Any:
    if hasattr(value, "_asdict"):
        return {name: _plain(item) for name, item in value._asdict().items()}
    return [_plain(item) for item in value] if isinstance(value, tuple) else value
