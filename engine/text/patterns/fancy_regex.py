"""Translates layout 2.0's `fancy_regex` syntax: Rust's, plus lookaround and backreferences."""

from tokenloupe.engine.text.charset import CharSet
from tokenloupe.engine.text.patterns import library_rewrites
from tokenloupe.engine.text.patterns.classes import ANYTHING, LINE_BREAK, NOT_NEWLINE, class_source
from tokenloupe.engine.text.patterns.fancy_classes import FancyClasses
from tokenloupe.engine.text.patterns.nodes import Counts, Node, anchor

QUANTIFIER = r"[?*+]|\{(?=[\d,])(\d{0,18})(,(\d{0,18}))?\}"
_WORD_EDGES = {
    r"\b": "wn nw",
    r"\B": "ww nn",
    r"\<": "nw",
    r"\>": "wn",
    r"\b{start}": "nw",
    r"\b{end}": "wn",
    r"\b{start-half}": "nw nn",
    r"\b{end-half}": "wn nn",
}
_MISREAD = "which the library rewrites to mean something else"
_ANCHORS = {r"\A": r"\A", r"\z": r"\Z", r"\Z": r"(?=\n*\Z)", r"\G": r"\G", r"\K": r"\K"}


class FancyRegex(FancyClasses):
    skips_after_empty_match = True
    word_edge_spelling = r"\\b\{(?:start|end)(?:-half)?\}|\\[bB<>]"

    def __init__(self, source: str) -> None:
        super().__init__(source)
        self._choices = 0  # how many repeats and alternations have been read
        self._backtrackers = 0  # and how many parts that the library needs its backtracker for
        self._groups_in_lookaround: set[int] = set()
        self._anchors: set[str] = set()

    def translate(self) -> Node:
        node = super().translate()
        node = node._replace(can_be_empty=node.can_be_empty or r"\K" in self._anchors)
        if node.can_be_empty and r"\G" in self._anchors:
            raise self.unsupported(r"\G in a pattern that can match nothing")
        return node

    def branch(self) -> Node:
        choices, backtrackers = self._choices, self._backtrackers
        node = super().branch()
        is_behind = self.open_groups and self.open_groups[-1].startswith("(?<")
        if is_behind and self._choices > choices and self._backtrackers > backtrackers:
            raise self.unsupported(
                "a lookbehind of varying length that holds a group, a word edge or a lookaround"
            )
        if is_behind and self._choices > choices:
            self.check_size(5 * node.size)  # the library's size limit is lower here
        if library_rewrites.joins_twin_repeats(node):
            raise self.unsupported(
                f"equal repeats around an optional part, as in a+b?a+, {_MISREAD}"
            )
        self._choices += bool(self.sees(r"\|"))
        return node

    def atom(self) -> Node:
        self.refuse_rare_constructs()
        if self.sees("[?*+]"):
            if "x" in self.flags:
                raise self.unsupported("a quantifier with nothing to repeat, under (?x)")
            raise self.invalid("a quantifier has nothing to repeat")
        if node := self._anchor():
            return node
        if match := self.take(r"\.|\\[NO]"):
            takes_newline = match[0] == r"\O" or (match[0] == "." and "s" in self.flags)
            return _class(ANYTHING if takes_newline else NOT_NEWLINE)
        if self.take(r"\\R"):
            self._choices += 1
            self._backtrackers += 1
            return Node(LINE_BREAK)
        if node := self._backreference():
            return node
        if self.take(r"\("):
            return self._group()
        if self.take(r"\["):
            return _class(self.bracketed())
        if (members := self.class_escape(in_brackets=False)) is not None:
            return _class(members)
        return self.character(self.literal())

    def _anchor(self) -> Node | None:
        if match := self.take(r"[$^]"):
            if "m" not in self.flags:
                return anchor(r"\A" if match[0] == "^" else r"\Z")
            return anchor(self.line_start() if match[0] == "^" else r"(?![^\n])")
        if match := self.take(r"\\[AzZGK]"):
            if match[0] == r"\K" and self.open_groups:
                raise self.unsupported(r"\K inside a group")
            self._anchors.add(match[0])
            self._backtrackers += int(match[0] not in (r"\A", r"\z"))
            return anchor(_ANCHORS[match[0]])
        if match := self.take(self.word_edge_spelling):
            self._backtrackers += 1
            if match[0] in (r"\b", r"\B") and self.skip_comments() and self.sees(r"\{"):
                raise self.unsupported(rf"an unknown or rare {match[0]}{{…}}")
            return self.word_edge(self.word(in_brackets=False), _WORD_EDGES[match[0]])
        return None

    def line_start(self) -> str:
        return r"(?<![^\n])"

    def repeated(self, node: Node) -> Node:
        return self.repeated_once(node) or node

    def repeated_once(self, node: Node) -> Node | None:
        self.skip_comments()
        if self.sees(r"\{[\d,]*\(\?#") or ("x" in self.flags and self.sees(r"\{[\d,]*[\s#]")):
            raise self.unsupported("a comment, or a space under (?x), inside {…}")
        if not (match := self.take(QUANTIFIER)):
            return None
        if node.is_anchor or not node.source:
            raise self.unsupported("a repeat of an anchor, a lookaround or nothing")
        least, most = self.counts(match)
        self.skip_comments()
        is_lazy = bool(self.take(r"\?")) != ("U" in self.flags)
        is_atomic = self.takes_possessive(match[0], least, most)
        if most is not None and most < least:
            least, most = most, least
        self._choices += least != most
        self._check_repeat(node, Counts(least, most))
        if is_atomic and self.looks_behind():
            raise self.unsupported("a possessive repeat in a lookbehind")
        node = self.repeat(node, least, most, "?" if is_lazy else "")
        return self.combined(f"(?>{node.source})", node.can_be_empty, [node]) if is_atomic else node

    def _check_repeat(self, body: Node, counts: Counts) -> None:
        if library_rewrites.rolls_twin_repeats(body, counts):
            raise self.unsupported(f"equal repeats in a repeat, as in (a+(ba+)?)+, {_MISREAD}")
        if library_rewrites.repeats_lazy_repeat(body):
            raise self.unsupported(f"a repeat of a lazy repeat, as in (a+?)*, {_MISREAD}")
        if body.uncaptured is not body and body.uncaptured.counts:
            self.captures_are_exact = False

    def repeat(self, node: Node, least: int, most: int | None, mode: str = "") -> Node:
        """Builds a repeat, sized as the library expands it: once for each possible iteration."""
        whole = super().repeat(node, least, most, mode)
        return whole._replace(size=self.combined("", False, [node], most or least or 1).size)

    def takes_possessive(self, quantifier: str, least: int, most: int | None) -> bool:
        if most is not None and most < least:
            raise self.unsupported("a repeat whose counts run backwards, as in a{2,1}")
        return bool(self.take(r"\+"))

    def _group(self) -> Node:
        self.skip_comments()
        if match := self.take(r"\?(?:[=!>]|<[=!])"):
            self._backtrackers += 1
            return self.group("(" + match[0])
        if match := self.take(r"\?(?!\)|-[:)])([imsxuUR]*)(?:-([imsxUR]*))?([:)])"):
            if "R" in match[1]:
                raise self.unsupported("the flag (?R)")
            flags = (self.flags | set(match[1])) - set(match[2] or "")
            if match[3] == ":":
                return self.group("(?:", flags)
            self.flags = flags
            return Node("", can_be_empty=True)
        name = self.take(r"\?(?:P?<(\w+)>|'(\w+)')")
        if not name and self.sees(r"\?"):
            raise self.unsupported("an unknown or rare kind of group, group name or flag")
        self.group_names.append(name[1] or name[2] if name else None)
        self._backtrackers += 1
        if set(self.open_groups) - {"(", "(?:", "(?>"}:
            self._groups_in_lookaround.add(len(self.group_names))
        return self.group("(")

    def restores_flags(self, opening: str) -> bool:
        """Only `(?:` ends the scope of an inline flag: `((?i)a)b` matches `aB`."""
        return opening == "(?:"

    def _backreference(self) -> Node | None:
        if match := self.take(r"\\k(?:<(.*?)>|'(.*?)')|\(\?P=(.*?)\)"):
            return self._reference_to(self.group_called(match[1] or match[2] or match[3]))
        if match := self.take(r"\\(\d{1,9})"):
            return self._reference_to(int(match[1]))
        return None

    def _reference_to(self, number: int) -> Node:
        if number in self._groups_in_lookaround or self.looks_behind():
            raise self.unsupported("a backreference in a lookbehind, or to a group in a lookaround")
        return self.backreference(number)


def _class(members: CharSet) -> Node:
    """Returns a class node, with an upper estimate of its compiled size in the library."""
    is_ascii = all(last < 0x80 for _, last in members.ranges)
    return Node(class_source(members), size=15 * len(members.ranges) + (0 if is_ascii else 500))
