"""Builds the panel that shows how the model tokenized the selected pre-token."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple

from tokenloupe.engine import TokenizerError, Trace
from tokenloupe.engine.text import PLAIN, Alignment, Identity, Pieces
from tokenloupe.engine.trace import (
    AddedTokenWork,
    BpeWork,
    Edge,
    ModelWork,
    Path,
    Token,
    UnigramWork,
    WordPieceWork,
)
from tokenloupe.engine.wording import count
from tokenloupe.render.cells import Cell, token_cell
from tokenloupe.render.pipeline.token_rows import KIND_NOTES
from tokenloupe.render.pipeline.window import Window

MAX_DRAWN = 300  # characters or symbols
MAX_AUTO_OPEN_LENGTH = 5000

STOP_MESSAGES = {
    "whole": "No merges: ignore_merges is on, and the whole pre-token is in the vocabulary.",
    "single": "Merging stops: only one symbol is left.",
    "no_merge": "Merging stops: no adjacent pair is in the merge list.",
    "dropout": "Merging stops: dropout skipped the rest. The library skips at random on each run.",
    "empty": "Every character was dropped, so there is nothing to merge.",
}


class Pin(NamedTuple):
    """The selected pre-token. It is an input position, so it survives edits later in the text."""

    position: int
    piece: int | None = None  # breaks the tie if one character became several pre-tokens


def work_view(trace: Trace, window: Window, pin: Pin | None) -> dict[str, Any] | None:
    pieces = trace.pre_tokens
    if pin and window.holds(pin.position) and pin.position <= window.total and len(pieces):
        index, position = _pinned(pieces, pin), pin.position
    elif (first := _default_pre_token(pieces, window)) is not None:
        index, position = first, max(pieces.span(first)[0], window.start)
    else:
        return None
    base = pieces.starts[index]
    characters = range(base, pieces.ends[index])
    near = bisect_left(characters, position, key=lambda at: pieces.alignment.span(at, at + 1)[0])
    try:
        work = trace.explain(index, near=near)
    except TokenizerError:
        return None  # the row of the failed step says why
    return _WorkDrawer(pieces.alignment, trace.byte_level, work, base).view() | {"piece": index}


def lone_work_view(work: ModelWork, byte_level: bool) -> dict[str, Any]:
    """Builds the panel for a string that is not part of a trace."""
    return _WorkDrawer(Identity(len(work.text)), byte_level, work, 0).view()


def _pinned(pieces: Pieces, pin: Pin) -> int:
    if pin.piece is not None and 0 <= pin.piece < len(pieces):
        start, end = pieces.span(pin.piece)
        if start <= pin.position < max(end, start + 1):
            return pin.piece
    index = bisect_right(range(len(pieces)), pin.position, key=lambda at: pieces.span(at)[1])
    return min(index, len(pieces) - 1)


def _default_pre_token(pieces: Pieces, window: Window) -> int | None:
    lengths = {
        index: pieces.ends[index] - pieces.starts[index]
        for index in window.pieces(pieces)[:50]
        if pieces.added_ids[index] == PLAIN
    }
    cheap = [index for index, length in lengths.items() if length <= MAX_AUTO_OPEN_LENGTH]
    return next((index for index in cheap if lengths[index] > 3), cheap[0] if cheap else None)


class _WorkDrawer:
    def __init__(self, alignment: Alignment, byte_level: bool, work: ModelWork, base: int) -> None:
        self._alignment, self._work, self._base = alignment, work, base
        self._in_bytes = byte_level and not isinstance(work, AddedTokenWork)

    def view(self) -> dict[str, Any]:
        work = self._work
        view = {
            "model": work.model,
            "subject": self._text(work.start, work.end),
            "is_excerpt": (work.start, work.end) != (0, len(work.text)),
            "tokens": [self._token(token) for token in work.tokens[:MAX_DRAWN]],
        }
        if isinstance(work, BpeWork) and len(work.symbols) <= MAX_DRAWN:
            return view | self._bpe(work)
        if isinstance(work, UnigramWork) and work.end - work.start <= MAX_DRAWN:
            return view | self._unigram(work)
        if isinstance(work, WordPieceWork):
            return view | self._wordpiece(work)
        return view | {"model": "lookup", "verdict": self._lookup_message(work)}

    def _cell(self, text: str, start: int, end: int, mark: str = "", note: str = "") -> Cell:
        span = self._alignment.span(self._base + start, self._base + end)
        return token_cell(text, span, self._in_bytes, mark=mark, note=note)

    def _text(self, start: int, end: int, mark: str = "") -> Cell:
        return self._cell(self._work.text[start:end], start, end, mark)

    def _token(self, token: Token) -> Cell:
        mark = "" if token.kind == "vocabulary" else token.kind
        note = f"ID {token.id}{KIND_NOTES[token.kind]}"
        return self._cell(token.text, token.start, token.end, mark, note) | {"below": str(token.id)}

    def _lookup_message(self, work: ModelWork) -> str:
        if isinstance(work, AddedTokenWork):
            return "This is an added token. It was matched earlier, so the model never sees it."
        if isinstance(work, BpeWork | UnigramWork):
            return "This token is too long to draw. Python's trace.explain() has every step."
        if work.tokens[0].kind == "unknown":
            return "It is not in the vocabulary, so all of it becomes the unknown token."
        return f"It is in the vocabulary, with the ID {work.tokens[0].id}."

    def _bpe(self, work: BpeWork) -> dict[str, Any]:
        """Builds the merge tree. Nodes are the symbols, then the merges; rounds index them."""
        nodes: list[dict[str, Any]] = [
            {"cell": self._token(symbol), "first": at, "stop": at + 1, "level": 0}
            for at, symbol in enumerate(work.symbols)
        ]
        current, rounds = list(range(len(nodes))), []
        for each, merge in zip(work.rounds(), (*work.merges, None), strict=True):
            rounds.append({"nodes": list(current), "ranks": each.ranks, "winner": each.winner})
            if merge and each.winner is not None:
                left, right = (nodes[number] for number in current[each.winner : each.winner + 2])
                level = left["until"] = right["until"] = 1 + max(left["level"], right["level"])
                current[each.winner : each.winner + 2] = [len(nodes)]
                place = {"first": left["first"], "stop": right["stop"], "level": level}
                nodes.append({"cell": self._token(merge.result), "rank": merge.rank} | place)
        return {
            "nodes": nodes,
            "rounds": rounds,
            "dropped": [self._text(at, at + 1, "dropped") for at in work.dropped[:MAX_DRAWN]],
            "verdict": STOP_MESSAGES[work.stop],
        }

    def _wordpiece(self, work: WordPieceWork) -> dict[str, Any]:
        searches = [
            [
                self._cell(a.text, a.start, a.end, "missed", "Not in the vocabulary")
                if a.id is None
                else self._cell(a.text, a.start, a.end, "hit", f"In the vocabulary, ID {a.id}")
                for a in attempts
            ]
            for _, attempts in groupby(work.attempts[-4 * MAX_DRAWN :], lambda a: a.start)
        ]
        if work.too_long:
            verdict = (
                f"It has {count(len(work.text), 'character')}, and max_input_chars_per_word is "
                f"{work.max_input_chars_per_word}, so it becomes unknown without a search."
            )
        elif work.dead_end is not None:
            verdict = (
                "No entry matches here. WordPiece does not backtrack, so the whole "
                "pre-token becomes unknown, including the pieces already matched."
            )
        else:
            verdict = "Each search takes the rest of the word and shortens it until it matches."
            if len(work.text) > work.longest_entry:
                verdict += f" The longest entry has {count(work.longest_entry, 'character')}."
        return {"searches": searches, "dead_end": work.dead_end is not None, "verdict": verdict}

    def _unigram(self, work: UnigramWork) -> dict[str, Any]:
        numbers = {edge: number for number, edge in enumerate(work.edges)}
        levels = _levels(work.edges, work.best.edges)

        def edge_view(edge: Edge) -> dict[str, Any]:
            each = self._text(edge.start, edge.end, "unknown" if edge.id is None else "")
            what = "Unknown: the lowest score minus 10" if edge.id is None else f"ID {edge.id}"
            each |= {"below": _signed(edge.score), "note": f"{what}, score {edge.score}"}
            place = {"first": edge.start - work.start, "stop": edge.end - work.start}
            return {"cell": each, "level": levels[edge], "score": edge.score} | place

        def path_view(path: Path) -> dict[str, Any]:
            return {"edges": [numbers[edge] for edge in path.edges], "score": path.score}

        verdict = "A path's score is the sum of its entries' scores, and the highest wins."
        if work.runners_up and abs(work.best.score - work.runners_up[0].score) < 1e-9:
            verdict += " Two paths tie: rounding decides, then the longer last token."
        if any(edge.id is None for edge in work.best.edges):
            is_bytes = any(token.kind == "byte" for token in work.tokens)
            verdict += " Unknowns fall back to bytes." if is_bytes else " Adjacent unknowns fuse."
        return {
            "characters": [self._text(at, at + 1) for at in range(work.start, work.end)],
            "edges": [edge_view(edge) for edge in work.edges],
            "positions": [
                {
                    "candidates": [(numbers[edge], total) for edge, total in totals.items()],
                    "winner": numbers[winner],
                    "total": totals[winner],
                }
                for totals, winner in work.positions()
            ],
            "paths": [path_view(path) for path in (work.best, *work.runners_up)],
            "verdict": verdict,
        }


def _signed(score: float) -> str:
    return f"{score:.2f}".replace("-", "\N{MINUS SIGN}")


def _levels(edges: Sequence[Edge], best: Sequence[Edge]) -> dict[Edge, int]:
    """Packs the lattice into rows: the best path first, then the longest edges."""
    levels = dict.fromkeys(best, 0)
    taken: list[set[int]] = []
    for edge in sorted(edges, key=lambda edge: (edge.start - edge.end, edge.start)):
        if edge not in levels:
            columns = set(range(edge.start, edge.end))
            level = next((n for n, row in enumerate(taken) if not row & columns), len(taken))
            if level == len(taken):
                taken.append(set())
            taken[level] |= columns
            levels[edge] = level + 1
    return levels
