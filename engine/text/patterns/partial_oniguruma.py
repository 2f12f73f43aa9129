"""What `tokenizers` 1.0.0 makes of the syntax "oniguruma": `fancy_regex`, with a few changes."""

from __future__ import annotations

from tokenloupe.engine.text.charset import CharSet
from tokenloupe.engine.text.patterns.fancy_regex import FancyRegex
from tokenloupe.engine.text.patterns.oniguruma import LINE_START
from tokenloupe.engine.text.patterns.translator import Node


class PartialOniguruma(FancyRegex):
    line_start = LINE_START
    word_edge_spelling = r"\\[bB]"
    rewritten_escapes = rf"{FancyRegex.rewritten_escapes}|\\[wW]"

    def __init__(self, source: str) -> None:
        super().__init__(source)
        self.flags = frozenset("m")

    def word(self, *, in_brackets: bool) -> CharSet:
        return self.tables.set("bracketed_word" if in_brackets else "bare_word")

    def repeated(self, node: Node) -> Node:
        while again := self.repeated_once(node):
            node = again
        return node

    def takes_possessive(self, quantifier: str, least: int, most: int | None) -> bool:
        if len(quantifier) == 1:
            return bool(self.take(r"\+"))
        return most is not None and most < least  # and a "+" is a repeat of its own
