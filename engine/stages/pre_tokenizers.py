"""Pre-tokenizers split the text into pre-tokens. No token spans two pre-tokens."""

import re
from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Literal

from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.stages.component import Char, Component, Rewrite
from tokenloupe.engine.stages.normalizers import replace_each
from tokenloupe.engine.stages.split_behavior import DESCRIPTIONS, Behavior, cut
from tokenloupe.engine.text import byte_alphabet, doubled_start_defect
from tokenloupe.engine.text.alignment import Span
from tokenloupe.engine.text.changes import TextEdit
from tokenloupe.engine.text.charset import ASTRAL, WHITESPACE, CharSet
from tokenloupe.engine.text.patterns import Oniguruma, Pattern, published
from tokenloupe.engine.text.pieces import AnyPieces
from tokenloupe.engine.text.splitting import missing_prefix
from tokenloupe.engine.text.unicode import UnicodeTables
from tokenloupe.engine.text.visible_text import quoted

GPT2_PATTERN = published.GPT2
NOT_WHITESPACE = ~WHITESPACE

PrependScheme = Literal["always", "first", "never"]


class PreTokenizer(Component):
    """Splits each piece from the previous step separately."""

    @abstractmethod
    def pre_tokenize(self, pieces: AnyPieces) -> AnyPieces: ...


def split_on_each(pieces: AnyPieces, characters: CharSet, behavior: Behavior) -> AnyPieces:
    return pieces.split(lambda text: cut(len(text), characters.each_in(text), behavior))


@cache
def _or_runs_of_others(characters: CharSet, repeat: str) -> re.Pattern[str]:
    """Matches these characters, or a run of any others. Whitespace is never matched."""
    members, others = characters - WHITESPACE, NOT_WHITESPACE - characters
    general = f"(?={NOT_WHITESPACE.bracketed})(?:{others.bracketed}+|{members.bracketed}{repeat})"
    # `re` tries each range above U+FFFF in turn, so those are left out where that changes nothing.
    usual = f"{(others - ASTRAL).bracketed}+|{(members - ASTRAL).bracketed}{repeat}"
    return re.compile(f"(?>{usual})(?!{ASTRAL.bracketed})|{general}")


@dataclass(frozen=True)
class WhitespaceSplit(PreTokenizer):
    def describe(self) -> str:
        return "Splits on whitespace, and removes it."

    def pre_tokenize(self, pieces: AnyPieces) -> AnyPieces:
        return pieces.keep_matches(NOT_WHITESPACE.runs)


@dataclass(frozen=True)
class Whitespace(PreTokenizer):
    unicode: UnicodeTables

    def describe(self) -> str:
        return "Splits into runs of word characters and runs of symbols, and removes whitespace."

    def pre_tokenize(self, pieces: AnyPieces) -> AnyPieces:
        return pieces.keep_matches(_or_runs_of_others(self.unicode.set("word"), "+"))


@dataclass(frozen=True)
class Punctuation(PreTokenizer):
    unicode: UnicodeTables
    behavior: Behavior = "Isolated"

    main_field = "behavior"

    def describe(self) -> str:
        return f"Splits on each punctuation mark, {DESCRIPTIONS[self.behavior]}."

    def pre_tokenize(self, pieces: AnyPieces) -> AnyPieces:
        return split_on_each(pieces, self.unicode.set("punctuation"), self.behavior)


@dataclass(frozen=True)
class BertPreTokenizer(PreTokenizer):
    unicode: UnicodeTables

    def describe(self) -> str:
        return "Splits on whitespace, which it removes, and isolates each punctuation mark."

    def pre_tokenize(self, pieces: AnyPieces) -> AnyPieces:
        return pieces.keep_matches(_or_runs_of_others(self.unicode.set("punctuation"), ""))


@dataclass(frozen=True)
class Digits(PreTokenizer):
    unicode: UnicodeTables
    individual_digits: bool

    def describe(self) -> str:
        return f"Isolates each {'digit' if self.individual_digits else 'run of digits'}."

    def pre_tokenize(self, pieces: AnyPieces) -> AnyPieces:
        behavior: Behavior = "Isolated" if self.individual_digits else "Contiguous"
        return split_on_each(pieces, self.unicode.set("digits"), behavior)


@dataclass(frozen=True)
class CharDelimiterSplit(PreTokenizer):
    delimiter: Char

    main_field = "delimiter"

    def describe(self) -> str:
        return f"Splits on each {quoted(self.delimiter)}, and removes it."

    def pre_tokenize(self, pieces: AnyPieces) -> AnyPieces:
        return split_on_each(pieces, CharSet.of(self.delimiter), "Removed")


@dataclass(frozen=True)
class Split(PreTokenizer):
    pattern: Pattern
    behavior: Behavior
    invert: bool

    main_field = "behavior"
    split_field = "pattern"

    def describe(self) -> str:
        if not self.pattern.source:
            return "Splits between every two characters, since its pattern is empty."
        where = f"everything except {self.pattern}" if self.invert else self.pattern
        return f"Splits on {where}, {DESCRIPTIONS[self.behavior]}."

    def pre_tokenize(self, pieces: AnyPieces) -> AnyPieces:
        if not (self.pattern.is_regex or self.invert or pieces.may_contain(self.pattern.source)):
            return pieces
        if self.behavior == "Isolated":
            return pieces.isolate(self.pattern)
        return pieces.split(
            lambda text: cut(len(text), self.pattern.find(text), self.behavior, invert=self.invert)
        )


@dataclass(frozen=True)
class FixedLength(PreTokenizer):
    length: int = 5

    split_field = "length"

    def describe(self) -> str:
        return f"Splits after every {self.length} characters."

    def pre_tokenize(self, pieces: AnyPieces) -> AnyPieces:
        return pieces.split(self._ranges)

    def _ranges(self, text: str) -> Iterator[Span]:
        if self.length == 0:
            raise TokenizerError("Pieces cannot have the length 0. Use 1 or more.", "/length")
        for start in range(0, len(text), self.length):
            yield start, min(start + self.length, len(text))


@dataclass(frozen=True)
class UnicodeScripts(PreTokenizer):
    unicode: UnicodeTables

    def describe(self) -> str:
        return "Splits where the script changes, as from Latin to Chinese."

    def pre_tokenize(self, pieces: AnyPieces) -> AnyPieces:
        return pieces.split(self._ranges)

    def _ranges(self, text: str) -> Iterator[Span]:
        # A space has no script, so it stays with the piece before it. At the start it is lost.
        start, script = 0, None
        for run in self.unicode.script_runs.finditer(text):
            if run.lastindex != script:
                if script is not None:
                    yield start, run.start()
                start, script = run.start(), run.lastindex
        if script is not None:
            yield start, len(text)


@dataclass(frozen=True)
class ByteLevel(PreTokenizer):
    add_prefix_space: bool
    trim_offsets: bool  # required in the file, though only the post-processor acts on it
    use_regex: bool = True

    spells_bytes = True
    can_prepend = True

    def describe(self) -> str:
        options = {
            "adds a prefix space, then ": self.add_prefix_space,
            "splits with GPT-2's regex, then ": self.use_regex,
        }
        first = "".join(action for action, is_on in options.items() if is_on)
        sentence = f"{first}maps each UTF-8 byte to one character: a space becomes Ġ."
        return sentence[0].upper() + sentence[1:]

    def pre_tokenize(self, pieces: AnyPieces) -> AnyPieces:
        if self.add_prefix_space:
            pieces = pieces.ensure_prefix(" ")
        if self.use_regex:
            pieces = pieces.isolate(_gpt2_pattern())
        return doubled_start_defect.rewrite_each(
            pieces, byte_alphabet.RESPELLED, byte_alphabet.to_byte_alphabet
        )

    def fields_causing(self, change: Rewrite) -> list[str]:
        return [] if change.old else ["add_prefix_space"]


@cache
def _gpt2_pattern() -> Pattern:
    return Pattern(GPT2_PATTERN, Oniguruma)


@dataclass(frozen=True)
class Metaspace(PreTokenizer):
    replacement: Char
    prepend_scheme: PrependScheme = "always"
    split: bool = True

    can_prepend = True

    @property
    def space_marker(self) -> str:
        return self.replacement

    def describe(self) -> str:
        prepends = {
            "always": ", puts one before each piece",
            "first": ", puts one at the very start",
            "never": "",
        }[self.prepend_scheme]
        splits = ", and splits before each" if self.split else ""
        return f"Replaces spaces with {quoted(self.replacement)}{prepends}{splits}."

    def pre_tokenize(self, pieces: AnyPieces) -> AnyPieces:
        pieces = replace_each(pieces, CharSet.single(" "), self.replacement)

        def prepend(is_wanted: bool, text: str) -> list[TextEdit]:
            return missing_prefix(self.replacement, text) if is_wanted else []

        if self.prepend_scheme == "first":
            # The library tests the offset, so nothing is prepended if character 0 was removed.
            pieces = pieces.rewrite_by(pieces.have_offset_zero(), prepend)
        elif self.prepend_scheme == "always":
            pieces = pieces.ensure_prefix(self.replacement)
        if self.split:
            mark = re.escape(self.replacement)
            pieces = pieces.keep_matches(re.compile(f"(?s).[^{mark}]*"))
        return pieces

    def fields_causing(self, change: Rewrite) -> list[str]:
        return ["replacement" if change.old else "prepend_scheme"]
