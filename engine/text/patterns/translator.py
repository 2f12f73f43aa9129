"""Translates the grammar that the library's pattern syntaxes share into `regex` syntax.

Every class, anchor and case-insensitive letter is expanded from the library's tables, so `regex`
never applies its own rules. A construct that cannot be expanded is refused by name.
"""

import re
from abc import ABC, abstractmethod
from itertools import groupby
from typing import ClassVar

from tokenloupe.engine.limits import MAX_NESTING
from tokenloupe.engine.text.charset import WHITESPACE, CharSet, spell_range
from tokenloupe.engine.text.patterns.classes import HEX_DIGITS, class_source
from tokenloupe.engine.text.patterns.folding import with_case_variants
from tokenloupe.engine.text.patterns.nodes import Counts, Node, anchor
from tokenloupe.engine.text.patterns.scanner import Scanner
from tokenloupe.engine.text.unicode import UnicodeTables

_UNSUPPORTED = {
    r"\\[XyY]": r"a grapheme cluster escape (\X, \y or \Y)",
    r"\\g[<']": r"a subexpression call (\g<…>)",
    r"\(\?~": "the absent operator (?~…)",
    r"\(\?\(": "a conditional (?(…)…)",
    r"\(\*": "a verb or callout (*…)",
}


class Translator(Scanner, ABC):
    """A recursive-descent parser. A subclass supplies what its syntax does differently."""

    tables: ClassVar[UnicodeTables]
    max_nesting: ClassVar[int] = MAX_NESTING
    skips_after_empty_match: ClassVar[bool] = False  # even one that `\K` made empty

    def __init__(self, source: str) -> None:
        super().__init__(source)
        self.flags: frozenset[str] = frozenset()
        self.open_groups: list[str] = []  # how each enclosing group began
        self.group_names: list[str | None] = []  # one per capturing group so far
        self.closed_groups: dict[int, Node] = {}
        self.captures_are_exact = True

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

    def caseless(self, text: str) -> str:
        """Returns the source that matches `text` in any case."""
        return self.any_case(text)

    def alternatives(self) -> Node:
        branches = [self.branch()]
        while self.take(r"\|"):
            self.charge(0)
            branches.append(self.branch())
        return branches[0] if len(branches) == 1 else self.choice(branches)

    def choice(self, branches: list[Node]) -> Node:
        source = "|".join(branch.source for branch in branches)
        return self.combined(f"(?:{source})", any(b.can_be_empty for b in branches), branches)

    def branch(self) -> Node:
        nodes: list[Node] = []
        while self.skip_comments() and not self.sees(r"[|)]"):
            atom = self.atom()
            self.charge(0 if atom.parts else len(atom.source))
            nodes.append(self.repeated(atom))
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
        self.check_size(size)
        return Node(source, can_be_empty, size=size, parts=tuple(parts))

    def group(self, opening: str, flags: frozenset[str] | None = None) -> Node:
        """Reads a group's content and its `)`. `opening` is its start in `regex` syntax."""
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
        if len(self.open_groups) >= self.max_nesting:
            raise self.unsupported(f"groups nested more than {self.max_nesting} deep")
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
        """Returns the minimum and maximum. The match groups of `{n,m}` are `n`, `,m` and `m`."""
        if len(quantifier[0]) == 1:
            return int(quantifier[0] == "+"), 1 if quantifier[0] == "?" else None
        least = int(quantifier[1] or 0)
        if quantifier[2] is None:
            return least, least
        return least, int(quantifier[3]) if quantifier[3] else None

    def repeat(self, node: Node, least: int, most: int | None, mode: str = "") -> Node:
        """Builds a repeat. `mode` is `?` for a lazy one and `+` for a possessive one."""
        if mode == "+" and self.looks_behind():
            raise self.unsupported("a possessive repeat in a lookbehind")
        if node.can_be_empty and most not in (0, 1):
            source = self._repeat_of_optional(node, most, mode)
        else:
            source = f"(?:{node.source}){{{least},{'' if most is None else most}}}{mode}"
        whole = self.combined(source, node.can_be_empty or least == 0, [node], max(least, 1))
        return whole._replace(counts=Counts(least, most, mode))

    def _repeat_of_optional(self, node: Node, most: int | None, mode: str) -> str:
        """Rewrites `(a?)+` as `a*`. Engines disagree on other repeats that can match nothing."""
        inner = node.uncaptured
        is_run = inner.counts and not inner.counts.mode and inner.parts[0].is_plain
        if not is_run or most is not None or mode == "?" or inner.counts == Counts(0, 0):
            raise self.unsupported("a repeat of something that can match nothing, as in (a|b?)*")
        self.captures_are_exact &= inner is node
        empty_groups = "()" * (node.source.count("(") - inner.source.count("("))
        return f"{empty_groups}(?:{inner.parts[0].source})*{mode}"

    def group_called(self, name: str | None) -> int:
        self.charge(len(self.group_names))
        if not name or self.group_names.count(name) != 1:
            raise self.unsupported(r"a \k<…> that does not name exactly one earlier group")
        return self.group_names.index(name) + 1

    def backreference(self, number: int) -> Node:
        if number not in self.closed_groups:
            raise self.unsupported("a backreference to a group that has not ended before it")
        if not self.captures_are_exact:
            raise self.unsupported("a backreference after a repeated repeat, as in (a*)+")
        if "i" in self.flags:
            raise self.unsupported("a backreference under (?i)")
        return Node(rf"\g<{number}>", self.closed_groups[number].can_be_empty)

    def character(self, character: str) -> Node:
        if "i" in self.flags:
            return self.caseless_node(character)
        return Node(spell_range(ord(character), ord(character)))

    def caseless_node(self, text: str) -> Node:
        return Node(self.caseless(text), caseless_text=text)

    def any_case(self, text: str) -> str:
        """Returns a case-insensitive source for `text`, without multi-letter folds."""
        cases = (with_case_variants(CharSet.of(letter), self.tables) for letter in text)
        return "".join(map(class_source, cases))

    def shorthand(self, letter: str, digits: CharSet, word: CharSet) -> CharSet:
        members = {"d": digits, "w": word, "s": WHITESPACE, "h": HEX_DIGITS}[letter.lower()]
        return ~members if letter.isupper() else members

    def word_edge(self, word: CharSet, edges: str) -> Node:
        """Builds an anchor from word/non-word pairs: `"wn nw"` is a word boundary."""
        members = class_source(word)
        before = {"w": f"(?<={members})", "n": f"(?<!{members})"}
        after = {"w": f"(?={members})", "n": f"(?!{members})"}
        return anchor("(?:" + "|".join(before[e[0]] + after[e[1]] for e in edges.split()) + ")")

    def skip_comments(self) -> bool:
        """Skips comments, and whitespace under `(?x)`. Returns whether anything is left."""
        comment = r"\(\?#(?:\\.|[^)\\])*\)"
        while self.take(comment + (r"|[ \t\n\r\f]|#[^\n]*" if "x" in self.flags else "")):
            pass
        return self.position < len(self.source)
