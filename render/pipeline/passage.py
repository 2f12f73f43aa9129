"""The whole text as one passage of tokens, in columns that stay small for a long text.

An item is a token, or a stretch of the input that no token covers. It has a span, and an index
into `pieces`, which lists each distinct one once.
"""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from tokenloupe.engine import DecodeTrace, Encoding, Trace
from tokenloupe.engine.text import Span, readable_text
from tokenloupe.render.cells import label

MAX_TOKENS = 2_000_000  # a template or padding can add millions to the text's own
MAX_RUN_OF_PADS = 3

_WHITESPACE_OR_WORDS = re.compile(r"[ \t\n]+|[^ \t\n]+")

Passage = dict[str, Any]


class _Items:
    def __init__(self, byte_level: bool) -> None:
        self._byte_level = byte_level
        self._numbers: dict[tuple[str, int | None, str, int], int] = {}
        self._columns: tuple[list[int], list[int], list[int]] = [], [], []

    def add(
        self, text: str, span: Span, mark: str, token_id: int | None = None, repeats: int = 1
    ) -> None:
        numbers, starts, ends = self._columns
        numbers.append(
            self._numbers.setdefault((text, token_id, mark, repeats), len(self._numbers))
        )
        starts.append(span[0])
        ends.append(span[1])

    def passage(self, text: str, left_out: int) -> Passage:
        numbers, starts, ends = self._columns
        pieces = [self._piece(*key) for key in self._numbers]
        columns = {"items": numbers, "starts": starts, "ends": ends}
        return {"text": text, "pieces": pieces, "left_out": max(left_out, 0), **columns}

    def _piece(self, text: str, token_id: int | None, mark: str, repeats: int) -> dict[str, Any]:
        if token_id is None:
            return {"text": text if mark == "space" else label(text), "mark": mark}
        readable = readable_text(text) if self._byte_level and mark in ("", "unknown") else text
        piece = {"text": label(readable), "token": text, "id": token_id, "mark": mark}
        stored = {} if readable == text else {"stored": label(text)}
        return piece | stored | ({"repeats": repeats} if repeats > 1 else {})


def passage_of_text(trace: Trace, encoding: Encoding) -> Passage:
    items, text = _Items(trace.byte_level), trace.joined_text
    spans = _joined_spans(trace, encoding)[:MAX_TOKENS]
    limits = [len(trace.text), len(text)]
    last_of_text = {span[0] > limits[0]: at for at, span in enumerate(spans) if span}
    covered = index = 0
    while index < len(spans):
        span, kind = spans[index], encoding.kinds[index]
        token, token_id = encoding.tokens[index], encoding.ids[index]
        if span is None:
            repeats = _run_of_pads(encoding, index)
            place = len(text) + 2 + token_id  # as in the stages, so that its copies are linked
            items.add(token, (place, place + 1), kind, token_id, repeats)
            index += repeats
            continue
        start, end = span
        source = text[start:end]
        # A byte token or a marker can stand for a line break without showing one.
        hides_break = "\n" in source and "\n" not in readable_text(token)
        if hides_break and source.strip():
            start = end - len(source.lstrip())
        if start > covered:
            _add_gap(items, trace, covered, start)
        following = spans[index + 1] if index + 1 < len(spans) else None
        is_in_bytes = trace.byte_level or kind == "byte"
        splits = is_in_bytes and following and covered <= following[0] < end
        if splits and end - start == 1:
            items.add(source, span, "whole")
        items.add(token, span, "" if kind == "vocabulary" else kind, token_id)
        if splits and end - start > 1:
            items.add(source[-1], (end - 1, end), "whole")
        if hides_break and end > covered and (breaks := text[start:end].count("\n")):
            items.add("\n" * breaks, span, "space")
        covered = max(covered, end)
        if index == last_of_text[is_second := start > limits[0]]:
            _add_gap(items, trace, covered, limits[is_second])
            covered = max(covered, limits[is_second] + 1)
        index += 1
    if len(spans) == len(encoding):
        _add_gap(items, trace, covered, len(text))
    return items.passage(text, len(encoding) - MAX_TOKENS)


def passage_of_ids(decoding: DecodeTrace) -> Passage:
    items, used = _Items(decoding.byte_level), set(decoding.used)
    for at, (token_id, token) in enumerate(zip(decoding.ids, decoding.tokens, strict=True)):
        mark = "dropped" if token is None else "" if at in used else "skipped"
        items.add("?" if token is None else token, (at, at + 1), mark, token_id)
    return items.passage("", 0)


def _joined_spans(trace: Trace, encoding: Encoding) -> list[Span | None]:
    """Returns each token's span in both texts joined, or None for an inserted token."""
    first_count = len(trace.model_step.after[0]) if trace.model_step else 0
    shift = len(trace.text) + 1
    return [
        None
        if origin is None
        else span
        if origin < first_count
        else (span[0] + shift, span[1] + shift)
        for origin, span in zip(encoding.origins, encoding.spans, strict=True)
    ]


def _run_of_pads(encoding: Encoding, index: int) -> int:
    """Returns how many tokens one item stands for: a long run of padding is drawn once."""
    if encoding.kinds[index] != "padding":
        return 1
    _, run = next(groupby(encoding.kinds[index:]))
    length = sum(1 for _ in run)
    return length if length > MAX_RUN_OF_PADS else 1


def _add_gap(items: _Items, trace: Trace, start: int, end: int) -> None:
    """Adds input that is in no token: whitespace as it is, and the rest marked with its fate."""
    for match in _WHITESPACE_OR_WORDS.finditer(trace.joined_text, start, end):
        at, is_second = match.start(), match.start() > len(trace.text)
        if match[0][0] in " \t\n":
            items.add(match[0], match.span(), "space")
        elif at != len(trace.text):
            fate, _ = trace.fate(at - len(trace.text) - 1 if is_second else at, int(is_second))
            items.add(match[0], match.span(), "truncated" if fate == "truncated" else "dropped")


def passage_of_tokens(
    text: str, tokens: Sequence[str], ids: Sequence[int], spans: Sequence[Span], byte_level: bool
) -> Passage:
    """Returns a passage with exactly one item for each token."""
    items = _Items(byte_level)
    for token, token_id, span in zip(tokens, ids, spans, strict=True):
        items.add(token, span, "", token_id)
    return items.passage(text, 0)
