"""The grammar that the library's pattern syntaxes share, translated for `regex`.

Nothing is left for `regex` to interpret in its own way: every class, anchor and case-insensitive
letter is written out from the library's tables. What cannot be written out is refused by name.
"""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from itertools import groupby
from typing import ClassVar, NamedTuple

from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.limits import MAX_NESTING
from tokenloupe.engine.text.charset import CharSet, spell_range
from tokenloupe.engine.text.patterns.classes import class_source, same_but_for_case
from tokenloupe.engine.text.unicode import UnicodeTables
from tokenloupe.engine.text.visible import quoted

MAX_SIZE = 2_000_000  # of the translation, with its repeats written out as `regex` would
_UNSUPPORTED = {
    r"\\[XyY]": r"a grapheme cluster escape (\X, \y or \Y)",
    r"\\g[<']": r"a subexpression call (\g<…>)",
    r"\(\?~": "the absent operator (?~…)",
    r"\(\?\(": "a conditional (?(…)…)",
    r"\(\*": "a verb or callout (*…)",
}


class Node(NamedTuple):
    """A translated part of a pattern."""

    source: str
    can_be_empty: bool = False
    is_anchor: bool = False
    caseless_text: str | None = None  # for plain letters under (?i): neighbours fold together
    size: int = 0


def anchor(source: str) -> Node:
    return Node(source, can_be_empty=True, is_anchor=True)


class Translator(ABC):
    """A recursive-descent parser. A subclass supplies what its syntax does differently."""

    tables: ClassVar[UnicodeTables]
    skips_after_empty_match: ClassVar[bool] = False  # even one that `\K` made empty

    def __init__(self, source: str) -> None:
        self.source = source
        self.position = 0
        self.flags: frozenset[str] = frozenset()
        self.open_groups: list[str] = []  # how each enclosing group began
        self.group_names: list[str | None] = []  # one per capturing group so far
        self.closed_groups: dict[int, Node] = {}

    def translate(self) -> Node:
        node = self.alternatives()
        if self.position < len(self.source):
            raise self.invalid('")" closes no group')
        return node

    @abstractmethod
    def atom(self) -> Node:
        """Reads one character, class, anchor or group."""

    @abstractmethod
    def repeated(self, node: Node) -> Node:
        """Reads any quantifiers that follow `node`."""

    @abstractmethod
    def caseless(self, text: str) -> str:
        """The source that matches `text` in any case."""

    def alternatives(self) -> Node:
        branches = [self.branch()]
        while self.take(r"\|"):
            branches.append(self.branch())
        if len(branches) == 1:
            return branches[0]
        source = "|".join(branch.source for branch in branches)
        return self.combined(f"(?:{source})", any(b.can_be_empty for b in branches), branches)

    def branch(self) -> Node:
        nodes: list[Node] = []
        while self.skip_comments() and not self.sees(r"[|)]"):
            nodes.append(self.repeated(self.atom()))
        merged: list[Node] = []
        for is_caseless, run in groupby(nodes, key=lambda node: node.caseless_text is not None):
            if is_caseless:
                merged.append(self.caseless_node("".join(n.caseless_text or "" for n in run)))
            else:
                merged += run
        if len(merged) == 1:
            return merged[0]
        source = "".join(node.source for node in merged)
        return self.combined(source, all(node.can_be_empty for node in merged), merged)

    def combined(self, source: str, can_be_empty: bool, parts: list[Node], times: int = 1) -> Node:
        size = times * sum(max(part.size, len(part.source), 20) for part in parts)
        if size > MAX_SIZE:
            raise self.unsupported("a pattern or a repeat count this large")
        return Node(source, can_be_empty, size=size)

    def group(self, opening: str, flags: frozenset[str] | None = None) -> Node:
        """Reads a group's inside and its `)`. `opening` is how `regex` begins such a group."""
        if opening == "(?>" and self.looks_behind():
            raise self.unsupported("an atomic group in a lookbehind")
        number = len(self.group_names)
        node = self.nested(opening, self.flags if flags is None else flags)
        if not self.take(r"\)"):
            raise self.invalid('a group is never closed with ")"')
        if opening == "(?:":
            return node
        if opening == "(":
            self.closed_groups[number] = node
        looks_around = opening not in ("(", "(?>")
        whole = self.combined(f"{opening}{node.source})", node.can_be_empty or looks_around, [node])
        return whole._replace(is_anchor=looks_around)

    def nested(self, opening: str, flags: frozenset[str]) -> Node:
        if len(self.open_groups) >= MAX_NESTING:
            raise self.unsupported(f"groups nested more than {MAX_NESTING} deep")
        outer_flags, self.flags = self.flags, flags
        self.open_groups.append(opening)
        node = self.alternatives()
        self.open_groups.pop()
        if self.restores_flags(opening):
            self.flags = outer_flags
        return node

    def restores_flags(self, opening: str) -> bool:
        return True

    def refuse_rare_constructs(self) -> None:
        for spelling, construct in _UNSUPPORTED.items():
            if self.sees(spelling):
                raise self.unsupported(construct)

    def looks_behind(self) -> bool:
        return any(opening.startswith("(?<") for opening in self.open_groups)

    def counts(self, quantifier: re.Match[str]) -> tuple[int, int | None]:
        """The least and the most. An interval's groups are its `n`, `,m` and `m`."""
        if len(quantifier[0]) == 1:
            return int(quantifier[0] == "+"), 1 if quantifier[0] == "?" else None
        least = int(quantifier[1] or 0)
        if quantifier[2] is None:
            return least, least
        return least, int(quantifier[3]) if quantifier[3] else None

    def repeat(self, node: Node, least: int, most: int | None, manner: str = "") -> Node:
        """`manner` is `?` for a lazy repeat and `+` for a possessive one."""
        if node.can_be_empty and most != 1:
            raise self.unsupported("a repeat of something that can match nothing, as in (a?)*")
        if manner == "+" and self.looks_behind():
            raise self.unsupported("a possessive repeat in a lookbehind")
        source = f"(?:{node.source}){{{least},{'' if most is None else most}}}{manner}"
        return self.combined(source, node.can_be_empty or least == 0, [node], max(least, 1))

    def group_called(self, name: str | None) -> int:
        if not name or self.group_names.count(name) != 1:
            raise self.unsupported(r"a \k<…> that does not name exactly one earlier group")
        return self.group_names.index(name) + 1

    def backreference(self, number: int) -> Node:
        if number not in self.closed_groups:
            raise self.unsupported("a backreference to a group that has not ended before it")
        if "i" in self.flags:
            raise self.unsupported("a backreference under (?i)")
        return Node(rf"\g<{number}>", self.closed_groups[number].can_be_empty)

    def character(self, character: str) -> Node:
        if "i" in self.flags:
            return self.caseless_node(character)
        return Node(literal_source(character))

    def caseless_node(self, text: str) -> Node:
        return Node(self.caseless(text), caseless_text=text)

    def any_case(self, text: str) -> str:
        """Letter by letter, with no folding of one letter into several."""
        cases = (same_but_for_case(CharSet.of(letter), self.tables) for letter in text)
        return "".join(map(class_source, cases))

    def word_edge(self, word: CharSet, edges: str) -> Node:
        """`edges` lists what may stand before and after: `"wn nw"` is a word boundary."""
        members = class_source(word)
        before = {"w": f"(?<={members})", "n": f"(?<!{members})"}
        after = {"w": f"(?={members})", "n": f"(?!{members})"}
        return anchor("(?:" + "|".join(before[e[0]] + after[e[1]] for e in edges.split()) + ")")

    def skip_comments(self) -> bool:
        """Returns whether anything is left."""
        comment = r"\(\?#(?:\\.|[^)\\])*\)"
        while self.take(comment + (r"|[ \t\n\r\f]|#[^\n]*" if "x" in self.flags else "")):
            pass
        return self.position < len(self.source)

    def sees(self, expected: str) -> re.Match[str] | None:
        return re.compile(expected, re.DOTALL | re.ASCII).match(self.source, self.position)

    def take(self, expected: str) -> re.Match[str] | None:
        if match := self.sees(expected):
            self.position = match.end()
        return match

    def take_character(self, missing: str) -> str:
        if match := self.take("."):
            return match[0]
        raise self.invalid(missing)

    def code_point(self, code: int) -> str:
        if code > 0x10FFFF or 0xD800 <= code <= 0xDFFF:
            raise self.unsupported(f"the code point {code:X}, which is not a character")
        return chr(code)

    def invalid(self, fault: str) -> TokenizerError:
        return TokenizerError(f"The pattern {self._place()} is not valid: {fault}.")

    def unsupported(self, construct: str) -> TokenizerError:
        return TokenizerError(
            f"The pattern {self._place()} uses {construct}. Tokenloupe cannot match that exactly "
            "as the library does, and will not guess. Write the pattern without it."
        )

    def _place(self) -> str:
        return f"{quoted(self.source, 60)}, at character {self.position},"


def literal_source(text: str) -> str:
    return "".join(spell_range(code, code) for code in map(ord, text))
