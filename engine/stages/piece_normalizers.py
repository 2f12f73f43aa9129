"""Piece normalizers mark where words start, in each piece of text between added tokens.

Only layout 2.0 has them. In layout 1.0, the ByteLevel and Metaspace pre-tokenizers do this job.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import repeat
from typing import Literal

from tokenloupe.engine.stages.component import Char, Rewrite
from tokenloupe.engine.stages.normalizers import Normalizer
from tokenloupe.engine.stages.pre_tokenizers import (
    NOT_WHITESPACE,
    PrependScheme,
)
from tokenloupe.engine.text.bulk_lists import indexes_of
from tokenloupe.engine.text.changes import TextEdit, prefix
from tokenloupe.engine.text.pieces import AnyPieces
from tokenloupe.engine.text.visible_text import quoted


@dataclass(frozen=True)
class PrefixSpace(Normalizer):
    can_prepend = True

    def describe(self) -> str:
        return "Puts a space before the text, and after each added token, unless there is one."

    def normalize(self, pieces: AnyPieces) -> AnyPieces:
        return pieces.ensure_prefix(" ")

    def fields_causing(self, change: Rewrite) -> list[str]:
        return [] if change.old else ["add_prefix_space"]  # of the ByteLevel that it replaces


@dataclass(frozen=True)
class Metaspace(Normalizer):
    replacement: Char
    prepend: PrependScheme
    whitespace_match: Literal["only_space", "any_unicode"]

    can_prepend = True

    @property
    def space_marker(self) -> str:
        return self.replacement

    def describe(self) -> str:
        what = "spaces" if self.whitespace_match == "only_space" else "whitespace between words"
        prepends = {
            "always": ", and puts one at the start and after each added token",
            "first": ", and puts one at the very start",
            "never": "",
        }[self.prepend]
        return f"Replaces {what} with {quoted(self.replacement)}{prepends}."

    def normalize(self, pieces: AnyPieces) -> AnyPieces:
        return pieces.rewrite_by(self._are_first(pieces), self._edits).without_empty()

    def _are_first(self, pieces: AnyPieces) -> Iterable[bool]:
        return pieces.open_their_text() if self.prepend == "first" else repeat(False)

    def _edits(self, is_first: bool, text: str) -> Iterator[TextEdit]:
        prepend = self.prepend == "always" or is_first
        mark = self._mark_spaces if self.whitespace_match == "only_space" else self._mark_words
        return mark(text, prepend)

    def _mark_spaces(self, text: str, prepend: bool) -> Iterator[TextEdit]:
        if prepend and text[0] not in (" ", self.replacement):
            yield prefix(self.replacement)
        for at in indexes_of(" ", text):
            yield TextEdit(at, at + 1, self.replacement)

    def _mark_words(self, text: str, prepend: bool) -> Iterator[TextEdit]:
        """The last whitespace before a word becomes its marker, and the rest is removed."""
        position = 0
        for start, end in NOT_WHITESPACE.runs_in(text):
            is_marked = (prepend or position > 0) and text[start] != self.replacement
            if is_marked and start == 0:
                yield prefix(self.replacement)
            elif is_marked:
                yield TextEdit(position, start - 1, "")
                yield TextEdit(start - 1, start, self.replacement)
            else:
                yield TextEdit(position, start, "")
            position = end
        yield TextEdit(position, len(text), "")

    def fields_causing(self, change: Rewrite) -> list[str]:
        if not change.old:
            return ["prepend_scheme", "prepend"]  # the first, if it was converted from layout 1.0
        return ["replacement" if change.new else "whitespace_match"]
