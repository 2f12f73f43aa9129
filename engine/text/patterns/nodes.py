"""The syntax tree of a translated pattern."""

from __future__ import annotations

from typing import NamedTuple


class Counts(NamedTuple):
    least: int
    most: int | None
    mode: str = ""  # "?" for a lazy repeat, "+" for a possessive one


class Node(NamedTuple):
    source: str
    can_be_empty: bool = False
    is_anchor: bool = False
    caseless_text: str | None = None  # for plain letters under (?i): neighbours fold together
    size: int = 0
    parts: tuple[Node, ...] = ()
    counts: Counts | None = None  # for a repeat of its one part

    @property
    def is_plain(self) -> bool:
        """Whether it is only characters and classes, so that it can match in one way at most."""
        return not (self.parts or self.can_be_empty or "(" in self.source or "<" in self.source)

    @property
    def uncaptured(self) -> Node:
        """The node without its enclosing capturing groups."""
        is_group = len(self.parts) == 1 and self.source == f"({self.parts[0].source})"
        return self.parts[0].uncaptured if is_group else self


def anchor(source: str) -> Node:
    return Node(source, can_be_empty=True, is_anchor=True)
