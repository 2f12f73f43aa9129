"""Added tokens are matched literally in the text, and never reach the model."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property

from tokenloupe.engine.stages.component import Component, TokenId
from tokenloupe.engine.stages.models.vocabulary import Vocabulary
from tokenloupe.engine.text.charset import WHITESPACE_CHARACTERS, CharSet
from tokenloupe.engine.text.dialect import LAYOUT_1, Dialect
from tokenloupe.engine.text.pieces import PLAIN, AnyPieces

OPENING_LENGTH = 3
MAX_OPENINGS = 200  # a regular expression tries them one by one


@dataclass(frozen=True)
class AddedToken:
    id: TokenId  # required in the file, and then ignored: see `AddedVocabulary`
    content: str
    single_word: bool
    lstrip: bool
    rstrip: bool
    normalized: bool
    special: bool


FLAGS = tuple(each.name for each in fields(AddedToken) if each.type == "bool")


def special_entry(token_id: int, content: str) -> dict[str, object]:
    """Returns the `added_tokens` entry for a special token."""
    return {"id": token_id, "content": content, **dict.fromkeys(FLAGS, False), "special": True}


class AddedVocabulary:
    """Gives the added tokens their IDs: the model's where it has one, else the next free number."""

    def __init__(
        self,
        tokens: Sequence[AddedToken],
        vocabulary: Vocabulary,
        normalize: Callable[[Sequence[str]], Sequence[str]],
        dialect: Dialect,
    ) -> None:
        self._dialect = dialect
        self.ids: dict[str, int] = {}
        self.tokens: dict[int, AddedToken] = {}
        next_id = vocabulary.entry_count
        for token in tokens:
            if not token.content:
                continue
            token_id = self.ids.get(token.content, vocabulary.ids.get(token.content))
            if token_id is None:
                token_id, next_id = next_id, next_id + 1
            self.ids[token.content] = token_id
            self.tokens[token_id] = token
        self._special = frozenset(token.content for token in tokens if token.special) - {""}

        # A normalized token is searched for, and decoded, in its own normalized form.
        entries = tokens if dialect is LAYOUT_1 else self.tokens.values()
        contents = list(dict.fromkeys(t.content for t in entries if t.content and t.normalized))
        forms = dict(zip(contents, normalize(contents), strict=True))
        self.spellings = {n: forms.get(t.content, t.content) for n, t in self.tokens.items()}

    def is_special(self, token_id: int, spelling: str) -> bool:
        """Returns whether decoding skips a token. 0.23 tests its normalized spelling."""
        if self._dialect is LAYOUT_1:
            return spelling in self._special
        return token_id in self.tokens and self.tokens[token_id].special

    def finder(self, *, normalized: bool) -> AddedTokens:
        wanted = {i: token for i, token in self.tokens.items() if token.normalized == normalized}
        spellings = self.spellings if normalized else {i: t.content for i, t in wanted.items()}
        return AddedTokens(wanted, spellings, normalized, self._dialect)


@dataclass(slots=True)
class _TrieNode:
    token_id: int | None = None
    children: dict[str, _TrieNode] = field(default_factory=dict)


@dataclass(frozen=True)
class AddedTokens(Component):
    """One search: through the raw text, or through the normalized text."""

    tokens: Mapping[int, AddedToken]
    spellings: Mapping[int, str]
    normalized: bool
    dialect: Dialect
    split_special_tokens: bool = False  # as transformers can set it: they are left in the text

    def describe(self) -> str:
        count = len(self.tokens)
        tokens = "the one added token" if count == 1 else f"any of {count:,} added tokens"
        when = "in the normalized text" if self.normalized else "in the raw text"
        exception = " Special ones are left in the text." if self.split_special_tokens else ""
        return f"Matches {tokens} {when}, so that no later step splits it.{exception}"

    def __getstate__(self) -> dict[str, object]:
        """Leaves out the cached trie, which a long token nests too deeply to pickle."""
        return {name: value for name, value in vars(self).items() if name != "_trie"}

    def cut_out(self, pieces: AnyPieces) -> AnyPieces:
        return pieces.split_out(self._parts, self._openings)

    def _parts(self, text: str) -> Iterator[tuple[int, int, int]]:
        position = 0  # the end of the latest part
        searched = 0  # no match starts before here
        stripped = 0  # whitespace up to here has been scanned already
        for start in map(re.Match.start, self._openings.finditer(text)):
            if start < searched or not (match := self._longest_at(text, start)):
                continue
            end, token_id = match
            if end == searched > 0:
                continue  # an empty match, where another has just ended
            token, searched = self.tokens[token_id], end
            if token.special and self.split_special_tokens:
                continue
            if token.single_word and self._touches_word(text, start, end):
                searched = end if self.dialect is LAYOUT_1 else start  # 0.23 skips the whole match
                continue
            if token.lstrip:
                while start > position and text[start - 1] in WHITESPACE_CHARACTERS:
                    start -= 1
                start = max(start, position)
            if token.rstrip:
                end = max(end, stripped)
                while end < len(text) and text[end] in WHITESPACE_CHARACTERS:
                    end += 1
                stripped = end
                if self.dialect is not LAYOUT_1:  # 0.23 can match that whitespace a second time
                    searched = end
            yield position, start, PLAIN
            yield start, end, token_id
            position = end
        yield position, len(text), PLAIN

    def _longest_at(self, text: str, start: int) -> tuple[int, int] | None:
        """Returns the end and the ID of the longest token that starts here."""
        node, end = self._trie, start
        found = None if node.token_id is None else (end, node.token_id)
        while end < len(text) and text[end] in node.children:
            node, end = node.children[text[end]], end + 1
            if node.token_id is not None:
                found = end, node.token_id
        return found

    def _touches_word(self, text: str, start: int, end: int) -> bool:
        neighbours = text[max(start - 1, 0) : start] + text[end : end + 1]
        return any(character in self.dialect.unicode.set("single_word") for character in neighbours)

    @cached_property
    def _trie(self) -> _TrieNode:
        root = _TrieNode()
        # Of two that are spelled alike, 1.0 takes the lower ID, and for 0.23 we take the first.
        by_priority = list(self.tokens) if self.dialect is LAYOUT_1 else sorted(self.tokens)
        for token_id in reversed(by_priority):
            node = root
            for character in self.spellings[token_id]:
                if character not in node.children:
                    node.children[character] = _TrieNode()
                node = node.children[character]
            node.token_id = token_id
        if self.dialect is not LAYOUT_1:  # in 0.23, one that normalizes to nothing always matches
            root.token_id = None
        return root

    @cached_property
    def _openings(self) -> re.Pattern[str]:
        """Matches the first character of whatever starts as one of the tokens does."""
        if self._trie.token_id is not None:
            return re.compile("")
        firsts = CharSet.of(self._trie.children).bracketed
        openings = {self.spellings[token_id][:OPENING_LENGTH] for token_id in self.tokens} - {""}
        if len(openings) > MAX_OPENINGS:
            return re.compile(firsts)
        return re.compile(
            "|".join(f"{re.escape(o[0])}(?={re.escape(o[1:])})" for o in openings) or firsts
        )
