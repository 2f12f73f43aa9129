"""Translates the "oniguruma" syntax of `tokenizers` 1.0.0: `fancy_regex` with a few changes."""

import re

from tokenloupe.engine.text.charset import CharSet
from tokenloupe.engine.text.patterns.classes import LINE_START
from tokenloupe.engine.text.patterns.fancy_regex import FancyRegex
from tokenloupe.engine.text.patterns.nodes import Node

MAX_STACKED_REPEATS = 3


class PartialOniguruma(FancyRegex):
    word_edge_spelling = r"\\[bB]"
    rewritten_escapes = r"\\[hHwW]"

    def __init__(self, source: str) -> None:
        super().__init__(source)
        self.flags = frozenset("m")
        self._has_words = bool(re.search(r"\\[wWbB]", source))

    # The library swaps \w and \b in the pattern's text, counting brackets, which these cases break.
    def skip_comments(self) -> bool:
        start = self.position
        anything_left = super().skip_comments()
        if self._has_words and re.search(r"[\[\\]", self.source[start : self.position]):
            raise self.unsupported(r'\w or \b as well as a comment that holds "[" or "\"')
        return anything_left

    def bracketed(self, depth: int = 1) -> CharSet:
        if self._has_words and self.sees(r"\^?\]"):
            raise self.unsupported(r'\w or \b as well as a class that opens with "]" (write "\]")')
        return super().bracketed(depth)

    def line_start(self) -> str:
        """Translates `^`. After a final newline it matches in lookbehinds and some lookaheads."""
        if {"(?=", "(?!"} & set(self.open_groups):
            raise self.unsupported(r"^ in a lookahead (\A is the start of the text)")
        return super().line_start() if self.looks_behind() else LINE_START

    def word(self, *, in_brackets: bool) -> CharSet:
        return self.tables.set("bracketed_word" if in_brackets else "bare_word")

    def repeated(self, node: Node) -> Node:
        for _ in range(MAX_STACKED_REPEATS + 1):
            if not (again := self.repeated_once(node)):
                return node
            node = again
        raise self.unsupported(f"more than {MAX_STACKED_REPEATS} quantifiers in a row")

    def takes_possessive(self, quantifier: str, least: int, most: int | None) -> bool:
        if len(quantifier) == 1:
            return bool(self.take(r"\+"))
        return most is not None and most < least  # and a "+" is a repeat of its own
