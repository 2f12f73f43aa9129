"""Escapes and character classes in the `fancy_regex` syntax."""

import re
from abc import ABC
from collections.abc import Callable

from tokenloupe.engine.text.charset import CharSet
from tokenloupe.engine.text.patterns.classes import CONTROLS
from tokenloupe.engine.text.patterns.folding import with_case_variants
from tokenloupe.engine.text.patterns.translator import Translator
from tokenloupe.engine.text.unicode import shared_tables

_HEX = "[0-9A-Fa-f]"
_CODE_POINT = rf"[xuU]\{{{_HEX}{{1,8}}\}}|x{_HEX}{{2}}|u{_HEX}{{4}}|U{_HEX}{{8}}"
# The library substitutes pattern text for these, which is wrong in some contexts.
_PASTED_NAME = "(?i:alnum|blank|cntrl|graph|print)"
_PROPERTY_KINDS = {"gc": "gc", "generalcategory": "gc", "sc": "sc", "script": "sc"}
_OPERATORS: dict[str, Callable[[CharSet, CharSet], CharSet]] = {
    "&&": CharSet.__and__,
    "--": CharSet.__sub__,
    "~~": lambda left, right: (left | right) - (left & right),
}


class FancyClasses(Translator, ABC):
    tables = shared_tables("patterns-0.23", "patterns-1.0")
    max_nesting = 32  # the library's own limits count groups, repeats and operators together
    # The library rewrites these as bracketed classes, so a hyphen after one starts no range.
    rewritten_escapes = r"\\[hH]"

    def word(self, *, in_brackets: bool) -> CharSet:
        return self.tables.set("special/word")

    def literal(self, *, in_brackets: bool = False) -> str:
        if not self.take(r"\\"):
            return self.take_character('a class is never closed with "]"')
        if match := self.take(_CODE_POINT):
            return self.code_point(int(match[0][1:].strip("{}"), 16))
        if self.sees("[xuU]"):
            raise self.unsupported(rf"an unfinished \{self.source[self.position]} escape")
        letter = self.take_character("it ends with a lone backslash")
        if letter in CONTROLS:
            return CONTROLS[letter]
        if letter.isascii() and letter.isalnum() and not (in_brackets and letter in "bkzABGKR"):
            raise self.invalid(rf"\{letter} means nothing here in layout 2.0")
        return "\b" if letter == "b" else letter

    def class_escape(self, *, in_brackets: bool) -> CharSet | None:
        if match := self.take(r"\\([pP])(?:\{(\^?)([^}]*)\}|([A-Za-z]))"):
            members = self._folded(self._property(match[3] or match[4] or "", match[0]))
            negated = (match[1] == "P") != bool(match[2])
            is_pasted = re.fullmatch(_PASTED_NAME, match[3] or "")
            if is_pasted and ("i" in self.flags or (negated and in_brackets)):
                raise self.unsupported(f"{match[0]} under (?i), or negated inside a class")
            return ~members if negated else members
        if self.sees(r"\\[pP]"):
            raise self.invalid(r"a property needs a name in braces, as in \p{L}")
        if match := self.take(r"\\([dDwWsShH])"):
            word = self.word(in_brackets=in_brackets)
            return self.shorthand(match[1], self.tables.set("gc/nd"), word)
        return None

    def _property(self, name: str, spelling: str) -> CharSet:
        *kind, value = (
            re.sub("[ _-]", "", part.removeprefix("is"))
            for part in re.split("[=:]", name.lower(), maxsplit=1)
        )
        if kind:
            candidates = [f"{_PROPERTY_KINDS.get(kind[0])}/{value}"]
        else:
            candidates = [f"special/{name.lower()}", f"gc/{value}", f"sc/{value}", f"is/{value}"]
        is_ambiguous = value == "c" and "is" in name.lower()
        for candidate in candidates:
            if name.isascii() and not is_ambiguous and self.tables.has(candidate):
                return self.tables.set(candidate)
        raise self.unsupported(f"an unknown or rare property, {spelling}")

    def bracketed(self, depth: int = 1) -> CharSet:
        """Reads a class from after its `[`."""
        negated = self.take(r"\^")
        leading = self.take(r"-+|\]")
        members = self._union(depth, leading[0] if leading else "")
        while operator := self.take("&&|--|~~"):
            depth += 1
            self.charge(4 * len(members.ranges))
            members = _OPERATORS[operator[0]](members, self._union(depth))
        self.take(r"\]")
        return ~members if negated else members

    def _union(self, depth: int, leading: str = "") -> CharSet:
        if depth > self.max_nesting:
            raise self.unsupported(f"classes and operators more than {self.max_nesting} deep")
        ranges = list(CharSet.of(leading).ranges)
        while not self.sees(r"\]|&&|--|~~"):
            item = self._item(depth).ranges
            self.charge(4 * len(item))
            ranges += item
        return self._folded(CharSet(ranges))

    def _item(self, depth: int) -> CharSet:
        starts_range = r"-(?![\]-])"
        match = self.sees(r"\[:(\^?)([a-z]{1,6}):\]")
        if match and self.tables.has(f"posix/{match[2]}"):
            self.position = match.end()
            posix = self._folded(self.tables.set(f"posix/{match[2]}"))
            return ~posix if match[1] else posix
        if self.take(r"\["):
            return self.bracketed(depth + 1)
        is_rewritten = self.sees(self.rewritten_escapes)
        if (members := self.class_escape(in_brackets=True)) is not None:
            if self.sees(starts_range) and not is_rewritten:
                raise self.unsupported('a range that starts with a class ("\\-" is a hyphen)')
            return members
        first = last = self.literal(in_brackets=True)
        if self.take(starts_range):
            if self.sees(r"\[|\\[dDwWsShHpP]"):
                raise self.unsupported('a range that ends with a class ("\\-" is a hyphen)')
            last = self.literal(in_brackets=True)
            if last < first:
                raise self.invalid("a range runs backwards")
        return CharSet([(ord(first), ord(last))])

    def _folded(self, members: CharSet) -> CharSet:
        return with_case_variants(members, self.tables) if "i" in self.flags else members
