"""Translates Oniguruma's Ruby syntax, which layout 1.0 uses."""

import re

from tokenloupe.engine.limits import MAX_NESTING
from tokenloupe.engine.text.charset import CharSet
from tokenloupe.engine.text.patterns import classes
from tokenloupe.engine.text.patterns.classes import class_source
from tokenloupe.engine.text.patterns.folding import full_folds, with_case_variants
from tokenloupe.engine.text.patterns.nodes import Node, anchor
from tokenloupe.engine.text.patterns.translator import Translator
from tokenloupe.engine.text.unicode import shared_tables

MAX_REPEAT = 100_000
_INTERVAL = r"\{(?=,?\d)(\d{0,9})(,(\d{0,9}))?\}"
_ANCHORS = {
    "^": classes.LINE_START,
    "$": r"(?=\n|\Z)",
    r"\A": r"\A",
    r"\z": r"\Z",
    r"\Z": r"(?=\n?\Z)",
    r"\G": r"\G",
    r"\K": r"\K",
}


class Oniguruma(Translator):
    tables = shared_tables("patterns-0.23")

    def choice(self, branches: list[Node]) -> Node:
        """Builds an alternation. `(?:a|^)` counts as an anchor: the library will not repeat it."""
        return super().choice(branches)._replace(is_anchor=any(b.is_anchor for b in branches))

    def branch(self) -> Node:
        node = super().branch()
        is_optional = all(part.can_be_empty and not part.is_anchor for part in node.parts)
        if len(node.parts) > 1 and is_optional and self.looks_behind():
            raise self.unsupported("a lookbehind of several parts that are all optional")
        if node.can_be_empty and self.open_groups.count("(?<!") > 1:
            raise self.unsupported("nested negative lookbehinds with a part that can match nothing")
        return node

    def atom(self) -> Node:
        self.refuse_rare_constructs()
        if self.sees(rf"[?*+]|{_INTERVAL}"):
            raise self.invalid("a quantifier has nothing to repeat")
        if match := self.take(r"[$^]|\\[AzZGK]"):
            if match[0] == r"\K" and self.open_groups:
                raise self.unsupported(r"\K inside a group")
            if match[0] in (r"\z", r"\Z") and self.looks_behind():
                raise self.invalid(f"a lookbehind cannot hold {match[0]}")
            return anchor(_ANCHORS[match[0]])
        if match := self.take(r"\\[bB]"):
            edges = "wn nw" if match[0] == r"\b" else "ww nn"
            return self.word_edge(self.tables.set("bare_word"), edges)
        if match := self.take(r"\.|\\[NO]"):
            takes_newline = match[0] == r"\O" or (match[0] == "." and "m" in self.flags)
            return Node(class_source(classes.ANYTHING if takes_newline else classes.NOT_NEWLINE))
        if self.take(r"\\R"):
            if self.looks_behind():
                raise self.unsupported(r"\R in a lookbehind")
            return Node(classes.LINE_BREAK)
        if self.take(r"\("):
            return self._group()
        if self.take(r"\["):
            return self._bracket_node()
        if (members := self._class_escape(in_brackets=False)) is not None:
            return Node(class_source(members))
        return self._backreference() or self.character(self._literal())

    def repeated(self, node: Node) -> Node:
        while self.skip_comments() and (match := self.take(rf"[?*+]|{_INTERVAL}")):
            if node.is_anchor:
                raise self.invalid("an anchor cannot be repeated")
            if len(match[0]) == 1:
                mode = self.take(r"[?+]")
                node = self.repeat(node, *self.counts(match), mode[0] if mode else "")
            else:
                node = self._interval(node, match)
        return node

    def _interval(self, node: Node, match: re.Match[str]) -> Node:
        # A "+" after an interval, or a "?" after {n}, is a repeat of its own and is left unread.
        least, most = self.counts(match)
        if max(least, most or 0) > MAX_REPEAT:
            raise self.invalid(f"a repeat count is over {MAX_REPEAT:,}")
        if most is not None and most < least:
            return self.repeat(node, most, least, "+")
        return self.repeat(node, least, most, "?" if match[2] and self.take(r"\?") else "")

    def _group(self) -> Node:
        if match := self.take(r"\?(?:[:=!>]|<[=!])"):
            if match[0] in ("?=", "?!") and self.looks_behind():
                raise self.invalid("a lookbehind cannot hold a lookahead")
            if match[0] == "?<!" and "(?<=" in self.open_groups:
                raise self.invalid("a positive lookbehind cannot hold a negative one")
            return self.group("(" + match[0])
        if match := self.take(r"\?(?=[imx-])([imx]*)(?:-([imx]*))?([:)])"):
            flags = (self.flags | set(match[1])) - set(match[2] or "")
            if match[3] == ":":
                return self.group("(?:", flags)._replace(caseless_text=None, is_anchor=False)
            # An inline flag applies to the end of its group, including later alternatives.
            return self.nested("(?:", flags)._replace(caseless_text=None, is_anchor=False)
        name = self.take(r"\?(?:<([^\W\d]\w*)>|'([^\W\d]\w*)')")
        if not name and self.sees(r"\?"):
            raise self.invalid("this kind of group, or this flag, is not in the library's syntax")
        if "(?<!" in self.open_groups:
            raise self.invalid("a negative lookbehind cannot hold a capturing group")
        self.group_names.append(name[1] or name[2] if name else None)
        return self.group("(")

    def _backreference(self) -> Node | None:
        if match := self.take(r"\\k(?:<(.*?)>|'(.*?)')"):
            return self.backreference(self.group_called(match[1] or match[2]))
        match = self.sees(r"\\([1-9]\d{0,8})")
        if not match or int(match[1]) > max(9, len(self.group_names)):
            return None
        if any(self.group_names):
            raise self.invalid(r"with named groups, a backreference needs a name: \k<name>")
        self.position = match.end()
        return self.backreference(int(match[1]))

    def _literal(self) -> str:
        if not self.take(r"\\"):
            return self.take_character('a class is never closed with "]"')
        if match := self.take(r"x\{([0-9A-Fa-f]{1,8})\}|u([0-9A-Fa-f]{4})|o\{([0-7]{1,11})\}"):
            return self.code_point(int(match[3], 8) if match[3] else int(match[1] or match[2], 16))
        if match := self.take(r"c([A-Za-z])"):
            return chr(ord(match[1]) % 32)
        if self.sees(r"x(?![0-9A-Fa-f])|[uocCM]"):
            raise self.unsupported(rf"an unfinished or rare \{self.source[self.position]} escape")
        if self.sees("[x0-7]"):
            return self._character_from_bytes()
        letter = self.take_character("it ends with a lone backslash")
        return classes.CONTROLS.get(letter, letter)

    def _character_from_bytes(self) -> str:
        """Reads escapes that give UTF-8 bytes, not code points: `\\xc3\\xa9` is `é`."""
        data, byte = bytearray(), r"(?:x([0-9A-Fa-f]{1,2})|([0-7]{1,3}))"
        while match := self.take(rf"\\{byte}" if data else byte):
            data.append(min(int(match[1], 16) if match[1] else int(match[2], 8), 0xFF))
            if text := data.decode(errors="ignore"):
                if text.encode() == data:
                    return text
                break
        raise self.unsupported(r"byte escapes that are not UTF-8 (\x{e9} is the character é)")

    def _class_escape(self, *, in_brackets: bool) -> CharSet | None:
        if match := self.take(r"\\([pP])\{(\^?)([^}]*)\}"):
            name = re.sub("[ _-]", "", match[3]).lower()
            members = self._named_class(name, f"\\p{{{match[3]}}}", in_brackets)
            return ~members if (match[1] == "P") != bool(match[2]) else members
        if self.sees(r"\\[pP]\{"):
            raise self.invalid('a property is never closed with "}"')
        if match := self.take(r"\\([dDwWsShH])"):
            word = self._named_class("word", match[0], in_brackets)
            return self.shorthand(match[1], self.tables.set("property/nd"), word)
        return None

    def _named_class(self, name: str, spelling: str, in_brackets: bool) -> CharSet:
        if name == "word" and not in_brackets:
            return self.tables.set("bare_word")  # which also holds ² ³ ¹ ¼ ½ ¾
        if not self.tables.has(f"property/{name}"):
            raise self.unsupported(f"an unknown or rare property, {spelling}")
        return self.tables.set(f"property/{name}")

    def _bracket_node(self) -> Node:
        negated = bool(self.take(r"\^"))
        members = self._bracket_members(depth=1)
        if "i" not in self.flags:
            return Node(class_source(~members if negated else members))
        members = with_case_variants(members, self.tables)
        if negated:
            return Node(class_source(~members))
        longer = [to for letter, to in self.tables.map("long_folds").items() if letter in members]
        if longer and self.looks_behind():
            raise self.unsupported("a lookbehind in which (?i) folds one letter into several")
        choices = [class_source(members), *map(self.any_case, dict.fromkeys(longer))]
        return Node(f"(?:{'|'.join(choices)})")

    def _bracket_members(self, depth: int) -> CharSet:
        if depth > MAX_NESTING:
            raise self.unsupported(f"classes nested more than {MAX_NESTING} deep")
        shared, ranges = (
            classes.ANYTHING,
            list(self._bracket_item(depth) if self.sees(r"\]") else ()),
        )
        while not self.take(r"\]"):
            if self.take("&&"):
                self.charge(4 * len(shared.ranges))
                shared, ranges = shared & CharSet(ranges), []
            else:
                item = self._bracket_item(depth)
                self.charge(4 * len(item))
                ranges += item
        return shared & CharSet(ranges)

    def _bracket_item(self, depth: int) -> tuple[tuple[int, int], ...]:
        starts_range = r"-(?!\]|&&)"
        if match := self.take(r"\[:(\^?)(\w*):\]"):
            if not self.tables.has(f"posix/{match[2]}"):
                raise self.invalid(f"{match[0]} is not a POSIX class")
            members: CharSet | None = self.tables.set(f"posix/{match[2]}")
            members = ~members if members is not None and match[1] else members
        elif match := self.take(r"\[(\^?)"):
            members = self._bracket_members(depth + 1)
            members = ~members if match[1] else members
            if self.sees(starts_range):
                raise self.unsupported('a hyphen after a nested class ("\\-" is a hyphen)')
        else:
            members = self._class_escape(in_brackets=True)
        if members is not None:
            if self.sees(starts_range):
                raise self.invalid('a range cannot start with a class; "\\-" is a hyphen')
            return members.ranges
        first = last = self._bracket_literal()
        if self.take(starts_range):
            if self.sees(r"\[|\\[dDwWsShH]|\\[pP]\{"):
                raise self.unsupported('a range that ends with a class ("\\-" is a hyphen)')
            last = self._bracket_literal()
            if last < first:
                raise self.invalid("a range runs backwards")
        return ((ord(first), ord(last)),)

    def _bracket_literal(self) -> str:
        return "\b" if self.take(r"\\b") else self._literal()

    def caseless(self, text: str) -> str:
        """Applies full case folding: `ß` matches `SS`, and `ss` matches `ß`."""
        parts = []
        for folded, letters in full_folds(text, self.tables):
            if letters and self.looks_behind():
                raise self.unsupported("a lookbehind in which (?i) folds one letter into several")
            source = self.any_case(folded)
            parts.append(f"(?:{source}|{class_source(CharSet.of(letters))})" if letters else source)
        return "".join(parts)
