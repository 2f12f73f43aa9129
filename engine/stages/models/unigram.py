"""Unigram: of all segmentations of a pre-token into entries, take the highest-scoring one.

A score is a log probability, so a segmentation's score is the sum over its entries. With `a` at
-1, `b` at -1 and `ab` at -1.5, `ab` stays whole, because -1.5 beats -2.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from heapq import nlargest
from itertools import groupby, repeat
from typing import NamedTuple

from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.stages.models import unigram_fast_paths
from tokenloupe.engine.stages.models.model import IdFinder, Model
from tokenloupe.engine.stages.models.unigram_fast_paths import OPENING
from tokenloupe.engine.stages.models.vocabulary import ScoredVocabulary
from tokenloupe.engine.text.alignment import Span
from tokenloupe.engine.text.bulk_lists import column_at, plus
from tokenloupe.engine.text.visible_text import quoted
from tokenloupe.engine.trace.model_work import Edge, Path, UnigramWork
from tokenloupe.engine.trace.tokens import Token, Tokenization

UNKNOWN_PENALTY = 10.0
MAX_ALTERNATIVES = 4

_Step = tuple[int, int, int | None]  # start, end and ID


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

    @property
    def unk_token(self) -> str | None:
        return None if self.unk_id is None else self.vocab.tokens.get(self.unk_id)

    @property
    def has_byte_fallback(self) -> bool:
        return self.byte_fallback

    @property
    def scores(self) -> Sequence[float]:
        return self.vocab.scores

    def describe(self) -> str:
        return "Picks the highest-scoring segmentation of each pre-token into vocabulary entries."

    def why_unknown(self) -> str:
        fallback = ", and a byte token for it is missing" if self.byte_fallback else ""
        return f"not in the vocabulary as a single character{fallback}"

    def tokenize(self, text: str) -> Tokenization:
        return self._path_tokens(text, self._best_path(text))

    def id_finder(self) -> IdFinder:
        if self.unk_id is None:  # the search may raise
            return super().id_finder()
        if self._crossing_pairs is None:
            return self._known_ids
        return unigram_fast_paths.search_by_parts(self._known_ids, self._crossing_pairs)

    def _known_ids(self, text: str, margin: float = 0) -> Sequence[int] | None:
        ids = column_at(self._best_steps(text, margin), 2)
        return None if None in ids or self.unk_id in ids else ids

    @cached_property
    def _crossing_pairs(self) -> frozenset[str] | None:
        return unigram_fast_paths.crossing_pairs(self.vocab)

    @cached_property
    def _sizes(self) -> unigram_fast_paths.Sizes:
        return unigram_fast_paths.Sizes(self.vocab)

    def _edge(self, start: int, end: int, token_id: int | None) -> Edge:
        score = self._unknown_score if token_id is None else self.vocab.scores[token_id]
        return Edge(start, end, token_id, score)

    @property
    def _unknown_score(self) -> float:
        return self.vocab.lowest_score - UNKNOWN_PENALTY

    def _best_path(self, text: str) -> list[Edge]:
        return [self._edge(*step) for step in self._best_steps(text)]

    def _best_steps(self, text: str, margin: float = 0) -> list[_Step]:
        """Viterbi's algorithm: the best path to a position extends that to an earlier one.

        It gives up, and returns nothing, if two paths come within `margin` of each other.
        """
        length = len(text)
        totals = [0.0] * (length + 1)
        last_steps: list[_Step | None] = [None] * (length + 1)
        find, scores = self.vocab.ids.get, self.vocab.scores
        by_opening, other_sizes = self._sizes.to_search(text)
        for start in range(length):
            so_far = totals[start]
            for size in by_opening.get(text[start : start + OPENING], other_sizes):
                if (end := start + size) > length:
                    break
                if (token_id := find(text[start:end])) is not None:
                    total = so_far + scores[token_id]
                elif size == 1:  # a character that is no entry is an unknown step
                    total = so_far + self._unknown_score
                else:
                    continue
                # On a tie the edge found first stays, which is the longer one.
                if last_steps[end] is None or (gain := total - totals[end]) > margin:
                    if token_id is None and self.unk_id is None:
                        raise self._no_unknown_id(text[start])
                    totals[end], last_steps[end] = total, (start, end, token_id)
                elif gain > -margin:
                    return []
        path, end = [], length
        while step := last_steps[end]:
            path.append(step)
            end = step[0]
        return path[::-1]

    def _path_tokens(self, text: str, path: Sequence[Edge]) -> Tokenization:
        known = [
            Token(n, text[a:b], a, b) for a, b, n, _ in path if n is not None and n != self.unk_id
        ]
        if len(known) == len(path):
            return Tokenization(known)
        tokens: list[Token] = []
        reported: list[Span] = []
        unknown: list[int] = []
        for start, end in self._with_unknowns_fused(path):
            spelled = self._tokens(text, start, end)
            tokens += spelled
            reported += [(start, end)] * len(spelled)  # every fallback byte reports the whole run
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
        spelled = self._path_tokens(text, whole_path).tokens
        tokens = tuple(token for token in spelled if start <= token.start < end)
        edges = tuple(
            self._edge(start + a, start + b, token_id)
            for a, b in _candidate_spans(end - start, self.vocab.lengths)
            if (token_id := self.vocab.ids.get(text[start + a : start + b])) is not None
            or b == a + 1
        )
        others = tuple(path for path in _top_paths(edges, start, end) if path.edges != best)
        return UnigramWork(text, start, end, tokens, edges, _path(best), others[:MAX_ALTERNATIVES])


def _candidate_spans(length: int, sizes: Sequence[int]) -> Iterator[Span]:
    sizes = sorted({1, *sizes})
    for start in range(length):
        yield from zip(repeat(start), plus(sizes[: bisect_right(sizes, length - start)], start))


class _PartialPath(NamedTuple):
    total: float
    last: Edge | None = None
    before: _PartialPath | None = None


def _top_paths(edges: Sequence[Edge], start: int, end: int) -> Iterator[Path]:
    """Yields the top paths, by Viterbi with several candidates kept at each position."""

    def top(candidates: list[_PartialPath]) -> list[_PartialPath]:
        return nlargest(MAX_ALTERNATIVES + 1, candidates, key=lambda way: way.total)

    ways = {start: [_PartialPath(0.0)]}
    for position, leaving in groupby(edges, key=lambda edge: edge.start):
        arriving = top(ways.pop(position, []))
        for edge in leaving:
            longer = [_PartialPath(way.total + edge.score, edge, way) for way in arriving]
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
