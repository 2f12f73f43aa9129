"""WordPiece: take the longest matching entry, and continue from its end.

With the entries `un`, `##aff` and `##able`, `unaffable` becomes `un ##aff ##able`. It never
backtracks: one dead end makes the whole word unknown, even if a shorter first match would succeed.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from tokenloupe.engine.stages.component import Rewrite
from tokenloupe.engine.stages.models.model import IdFinder, Model
from tokenloupe.engine.trace.model_work import Attempt, WordPieceWork
from tokenloupe.engine.trace.tokens import Token, Tokenization

OPENING = 2  # so many characters after the prefix decide how long a match can be
MAX_QUICK_LENGTH = 200  # `_known_ids` copies the rest of the word for each token


@dataclass(frozen=True)
class WordPiece(Model):
    unk_token: str
    continuing_subword_prefix: str
    max_input_chars_per_word: int

    expects_words = True

    @property
    def affixes(self) -> dict[str, str]:
        return {"continuing_subword_prefix": self.continuing_subword_prefix}

    def describe(self) -> str:
        return "Repeatedly takes the longest matching vocabulary entry, from left to right."

    def why_unknown(self) -> str:
        limit = self.max_input_chars_per_word
        too_long = "" if limit is None else f", or it has over {limit:,} characters"
        return f"WordPiece makes a whole word unknown if a part is not in the vocabulary{too_long}"

    def tokenize(self, text: str) -> Tokenization:
        if text in self.vocab.ids and not self._too_long(text):  # fast path: the whole word
            return Tokenization([Token(self.vocab.ids[text], text, 0, len(text))])
        return self._result(text, self._attempts(text))

    def id_finder(self) -> IdFinder:
        return self._known_ids

    def _known_ids(self, text: str) -> Sequence[int] | None:
        if self._too_long(text) or len(self.subword_prefix) + len(text) > MAX_QUICK_LENGTH:
            return None
        ids, prefix, find, sizes = [], "", self.vocab.ids.get, self._sizes.get
        opening = len(self.continuing_subword_prefix) + OPENING
        while text:
            rest = prefix + text
            longest = sizes(rest[:opening], [opening])[-1]
            for size in range(min(len(rest), longest), len(prefix), -1):
                if (token_id := find(rest[:size])) is not None:
                    break
            else:
                return None
            ids.append(token_id)
            prefix, text = self.continuing_subword_prefix, rest[size:]
        return ids

    @cached_property
    def _sizes(self) -> Mapping[str, Sequence[int]]:
        return self.vocab.lengths_by_opening(len(self.continuing_subword_prefix) + OPENING)

    def explain(self, text: str, start: int, end: int) -> WordPieceWork:
        # What follows a token boundary depends on nothing before it, so the search can start there.
        attempts = tuple(self._attempts(text, start, end))
        dead_end = attempts[-1].start if attempts and attempts[-1].id is None else None
        return WordPieceWork(
            text,
            start,
            end,
            tokens=tuple(self._result(text, attempts, end).tokens),
            attempts=attempts,
            dead_end=dead_end,
            too_long=self._too_long(text),
            max_input_chars_per_word=self.max_input_chars_per_word,
            longest_entry=self._longest,
        )

    def _attempts(self, text: str, start: int = 0, stop: int = 0) -> Iterator[Attempt]:
        if self._too_long(text):
            return
        while start < (stop or len(text)):
            prefix = self.continuing_subword_prefix if start else ""
            for end in range(min(len(text), start + self._longest), start, -1):
                candidate = prefix + text[start:end]
                yield Attempt(candidate, start, end, self.vocab.ids.get(candidate))
                if candidate in self.vocab.ids:
                    start = end
                    break
            else:
                return  # a dead end: not even one character fits

    def _result(self, text: str, attempts: Iterable[Attempt], end: int = 0) -> Tokenization:
        tokens = [Token(a.id, a.text, a.start, a.end) for a in attempts if a.id is not None]
        if tokens and tokens[-1].end == (end or len(text)):
            return Tokenization(tokens)
        token = self.unknown(self.unk_token, text, 0, len(text))
        return Tokenization([token], unknown=range(len(text)))

    def _too_long(self, text: str) -> bool:
        limit = self.max_input_chars_per_word  # None in layout 2.0 means no limit
        return limit is not None and len(text) > limit

    @property
    def _longest(self) -> int:
        return self.vocab.lengths[-1] if self.vocab.lengths else 1

    def fields_causing(self, change: Rewrite) -> list[str]:
        is_too_long = change.is_unknown and self._too_long(change.old)
        return ["max_input_chars_per_word"] if is_too_long else super().fields_causing(change)
