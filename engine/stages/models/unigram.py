"""Unigram: of all the ways to spell a pre-token with entries, take the one that scores best.

A score is a log probability, so a spelling's score is the sum of its entries' scores. With `a` at
-1, `b` at -1 and `ab` at -1.5, `ab` stays whole, because -1.5 beats -2.
"""

from __future__ import annotations

from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from heapq import nlargest
from itertools import groupby
from typing import NamedTuple

from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.stages.models.model import Model
from tokenloupe.engine.stages.models.vocabulary import ScoredVocabulary
from tokenloupe.engine.text.alignment import Span
from tokenloupe.engine.text.visible import quoted
from tokenloupe.engine.trace.tokens import Token, Tokenization
from tokenloupe.engine.trace.work import Edge, Path, UnigramWork

UNKNOWN_PENALTY = 10.0
RUNNERS_UP = 4


@dataclass(frozen=True)
class Unigram(Model):
    vocab: ScoredVocabulary
    unk_id: int | None = None
    byte_fallback: bool = False

    def __post_init__(self) -> None:
        if self.unk_id is not None and self.unk_id >= self.vocab.entry_count:
            raise TokenizerError(
                f"Found {self.unk_id}, but the vocabulary has only {self.vocab.entry_count:,} "
                "entries. Use the position of the unknown token in it, counting from 0.",
                "/unk_id",
            )

    def describe(self) -> str:
        return "Of all the ways to spell a pre-token with entries, takes the one that scores best."

    def why_unknown(self) -> str:
        fallback = ", and a byte token for it is missing" if self.byte_fallback else ""
        return f"not in the vocabulary as a single character{fallback}"

    def tokenize(self, text: str) -> Tokenization:
        return self._spell(text, self._best_path(text))

    def _edges_from(self, text: str, start: int) -> Iterator[Edge]:
        """The entries that fit at `start`, and an unknown step if no single character does."""
        for length in self.vocab.lengths:
            if start + length > len(text):
                break
            token_id = self.vocab.ids.get(text[start : start + length])
            if token_id is not None:
                yield Edge(start, start + length, token_id, self.vocab.scores[token_id])
        if text[start] not in self.vocab.ids:
            yield Edge(start, start + 1, None, self.vocab.lowest_score - UNKNOWN_PENALTY)

    def _best_path(self, text: str) -> list[Edge]:
        """Viterbi's algorithm: the best way to a place extends the best way to an earlier one."""
        totals = array("d", [0.0]) * (len(text) + 1)
        came_from = array("i", [-1]) * (len(text) + 1)
        for start in range(len(text)):
            for _, end, token_id, score in self._edges_from(text, start):
                total = totals[start] + score
                # On a tie the edge found first stays, which is the longer one.
                if came_from[end] < 0 or total > totals[end]:
                    if token_id is None and self.unk_id is None:
                        raise self._no_unknown_id(text[start])
                    totals[end], came_from[end] = total, start
        path, end = [], len(text)
        while end:
            start = came_from[end]
            path.append(next(edge for edge in self._edges_from(text, start) if edge.end == end))
            end = start
        return path[::-1]

    def _spell(self, text: str, path: Sequence[Edge]) -> Tokenization:
        tokens: list[Token] = []
        reported: list[Span] = []
        unknown: list[int] = []
        for start, end in self._with_unknowns_fused(path):
            spelled = self._tokens(text, start, end)
            tokens += spelled
            reported += [(start, end)] * len(spelled)  # every fallback byte claims the whole run
            if spelled[0].kind == "unknown":
                unknown += range(start, end)
        return Tokenization(tokens, unknown, reported=reported)

    def _with_unknowns_fused(self, path: Sequence[Edge]) -> Iterator[Span]:
        for is_unknown, run in groupby(path, key=lambda edge: edge.id in (None, self.unk_id)):
            spans = [(edge.start, edge.end) for edge in run]
            yield from [(spans[0][0], spans[-1][1])] if is_unknown else spans

    def _tokens(self, text: str, start: int, end: int) -> list[Token]:
        surface = text[start:end]
        if surface in self.vocab.ids:
            return [Token(self.vocab.ids[surface], surface, start, end)]
        if self.byte_fallback and self.vocab.byte_ids(surface):
            return [
                Token(byte_id, self.vocab.tokens[byte_id], at, at + 1, "byte")
                for at in range(start, end)
                for byte_id in self.vocab.byte_ids(text[at]) or ()
            ]
        if self.unk_id is None:
            raise self._no_unknown_id(surface)
        return [Token(self.unk_id, surface, start, end, "unknown")]

    def _no_unknown_id(self, text: str) -> TokenizerError:
        return TokenizerError(
            f"{quoted(text)} is not in the vocabulary by itself, and unk_id is null. "
            "Set unk_id to the position of the unknown token.",
            "/unk_id",
        )

    def explain(self, text: str, start: int, end: int) -> UnigramWork:
        # The whole text is searched again, since rounding makes ties depend on what came before.
        whole_path = self._best_path(text)
        best = tuple(edge for edge in whole_path if edge.end > start and edge.start < end)
        start, end = best[0].start, best[-1].end
        spelled = self._spell(text, whole_path).tokens
        tokens = tuple(token for token in spelled if start <= token.start < end)
        edges = tuple(
            edge
            for at in range(start, end)
            for edge in self._edges_from(text, at)
            if edge.end <= end
        )
        others = [path for path in _top_paths(edges, start, end) if path.edges != best]
        return UnigramWork(text, start, end, tokens, edges, _path(best), tuple(others[:RUNNERS_UP]))


class _Way(NamedTuple):
    total: float
    last: Edge | None = None
    before: _Way | None = None


def _top_paths(edges: Sequence[Edge], start: int, end: int) -> Iterator[Path]:
    """Viterbi again, but keeping the few best ways to each position."""

    def top(candidates: list[_Way]) -> list[_Way]:
        return nlargest(RUNNERS_UP + 1, candidates, key=lambda way: way.total)

    ways = {start: [_Way(0.0)]}
    for position, leaving in groupby(edges, key=lambda edge: edge.start):
        arriving = top(ways.pop(position, []))
        for edge in leaving:
            longer = [_Way(way.total + edge.score, edge, way) for way in arriving]
            ways.setdefault(edge.end, []).extend(longer)
    for way in top(ways[end]):
        backwards = []
        while way.last and way.before:
            backwards.append(way.last)
            way = way.before
        yield _path(backwards[::-1])


def _path(edges: Sequence[Edge]) -> Path:
    total = 0.0
    for edge in edges:  # left to right, as in the search: `sum` rounds differently
        total += edge.score
    return Path(tuple(edges), total)
