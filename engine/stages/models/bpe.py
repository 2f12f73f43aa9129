"""Byte-pair encoding: start from single characters, and keep merging the best-ranked pair.

With the merges `e l`, `h el`, `l o` and `hel lo`, in that order:

    h e l l o  ->  h el l o  ->  hel l o  ->  hel lo  ->  hello
"""

from __future__ import annotations

import random
import re
from array import array
from bisect import bisect_right
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from heapq import heapify, heappop, heappush
from itertools import accumulate, pairwise
from typing import Literal

from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.stages.models import bpe_fast_paths
from tokenloupe.engine.stages.models.model import IdFinder, Model
from tokenloupe.engine.stages.models.vocabulary import MergeTable
from tokenloupe.engine.text.alignment import Span
from tokenloupe.engine.text.byte_alphabet import byte_token
from tokenloupe.engine.trace.model_work import BpeWork, Merge
from tokenloupe.engine.trace.tokens import Kind, StrayBytes, Token, Tokenization

MERGED_AWAY = -1
MAX_SCANNED_SYMBOLS = 64  # above this, the priority queue is faster


@dataclass
class _Symbols:
    """The symbols that merging starts from, in columns: a pre-token may be a whole book."""

    ids: list[int] = field(default_factory=list)
    starts: array[int] = field(default_factory=lambda: array("i"))
    ends: array[int] = field(default_factory=lambda: array("i"))
    kinds: list[Kind] = field(default_factory=list)
    sizes: array[int] = field(default_factory=lambda: array("i"))  # in bytes, as the library counts
    unknown: list[int] = field(default_factory=list)
    dropped: list[int] = field(default_factory=list)

    def add(self, token_id: int, start: int, end: int, kind: Kind, size: int) -> None:
        self.ids.append(token_id)
        self.starts.append(start)
        self.ends.append(end)
        self.kinds.append(kind)
        self.sizes.append(size)


@dataclass(frozen=True)
class BPE(Model):
    merges: MergeTable
    unk_token: str | None = None
    continuing_subword_prefix: str | None = None
    end_of_word_suffix: str | None = None
    dropout: float | None = None
    fuse_unk: bool | None = None
    byte_fallback: bool | None = None
    ignore_merges: bool | None = None

    def __post_init__(self) -> None:
        if self.dropout is not None and not 0 <= self.dropout <= 1:
            message = f"Found {self.dropout}, but dropout is a probability: use 0 to 1, or null."
            raise TokenizerError(message, "/dropout")

    @property
    def affixes(self) -> dict[str, str]:
        prefix, suffix = self.continuing_subword_prefix or "", self.end_of_word_suffix or ""
        return {"continuing_subword_prefix": prefix, "end_of_word_suffix": suffix}

    @property
    def has_byte_fallback(self) -> bool:
        return bool(self.byte_fallback)

    @property
    def merge_table(self) -> MergeTable:
        return self.merges

    def describe(self) -> str:
        if not self.merges.results and not self.ignore_merges:
            return "Has no merges, so each character of a pre-token stays a token of its own."
        return "Starts from single characters, and keeps merging the pair with the lowest rank."

    def why_unknown(self) -> str:
        fallback = ", and a byte token for it is missing" if self.byte_fallback else ""
        return f"not in the vocabulary{fallback}"

    def why_dropped(self) -> str:
        return f"{self.why_unknown()}, and unk_token is null"

    def tokenize(self, text: str) -> Tokenization:
        if whole := self._whole(text):
            return Tokenization([whole])
        if known := self._known_ids(text):
            return self._tokens_of(known)
        symbols = self._symbols(text, 0, len(text))
        ids = list(symbols.ids)
        deque(self._merge(ids, seed=text), maxlen=0)
        firsts = [position for position, token_id in enumerate(ids) if token_id != MERGED_AWAY]
        groups = list(pairwise([*firsts, len(ids)]))
        tokens = [self._token(symbols, ids[first], first, stop) for first, stop in groups]
        may_drift = symbols.dropped or "byte" in symbols.kinds
        reported = _reported_ranges(text, symbols.sizes, groups) if may_drift else None
        return Tokenization(tokens, symbols.unknown, symbols.dropped, reported)

    def id_finder(self) -> IdFinder:
        return self._known_ids

    def _known_ids(self, text: str) -> list[int] | None:
        if not self._is_plain:
            return None
        if (self.ignore_merges or len(text) == 1) and (whole := self._whole(text)):
            return [whole.id]
        try:
            return self.merged(list(map(self.vocab.ids.__getitem__, text)))
        except KeyError:
            return None

    def merged(self, ids: list[int]) -> list[int]:
        """Returns the IDs that these symbols merge into."""
        if self._is_plain and len(ids) <= MAX_SCANNED_SYMBOLS:
            return bpe_fast_paths.merge_by_scanning(ids, self.merges)
        deque(self._merge(ids, seed=""), maxlen=0)
        return [token_id for token_id in ids if token_id != MERGED_AWAY]

    @cached_property
    def _is_plain(self) -> bool:
        """Whether each token is just its characters, joined. That allows the fast paths."""
        return (
            not (self.dropout or self.subword_prefix or self.word_suffix)
            and self.vocab.has_unique_ids
        )

    def word_pattern(self, texts: Sequence[str]) -> re.Pattern[str] | None:
        if not self._is_plain or self.ignore_merges:
            return None
        isolates = self._falls_back_to_lone_bytes
        return bpe_fast_paths.word_pattern(texts, self.vocab, isolates_absent=isolates)

    @cached_property
    def _falls_back_to_lone_bytes(self) -> bool:
        """Whether any character that is not an entry becomes byte tokens that never merge."""
        entries = self.vocab.ids
        if not self.byte_fallback or not all(byte_token(byte) in entries for byte in range(256)):
            return False
        return "\0".join(entries).count("<0x") == 256

    def _tokens_of(self, ids: Sequence[int]) -> Tokenization:
        tokens, start = [], 0
        for token_id in ids:
            text = self.vocab.tokens[token_id]
            tokens.append(Token(token_id, text, start, start := start + len(text)))
        return Tokenization(tokens)

    def _whole(self, text: str) -> Token | None:
        if self.ignore_merges and not self.dropout and text in self.vocab.ids:
            return Token(self.vocab.ids[text], text, 0, len(text))
        return None

    def _symbols(self, text: str, start: int, end: int) -> _Symbols:
        """Looks each character up. One that is missing becomes bytes, unknown, or nothing."""
        symbols = _Symbols()
        pending: list[int] = []  # unknown characters, emitted after any fallback bytes

        def emit_unknown() -> None:
            if pending and self.unk_token is not None:
                token = self.unknown(self.unk_token, text, pending[0], pending[-1] + 1)
                size = sum(len(text[position].encode()) for position in pending)
                symbols.add(token.id, token.start, token.end, "unknown", size)
                symbols.unknown += pending
                pending.clear()

        prefix, suffix = self.subword_prefix, self.word_suffix
        for at, character in enumerate(text[start:end], start):
            entry = prefix + character if at > 0 else character
            if at == len(text) - 1:
                entry += suffix
            if entry in self.vocab.ids:
                emit_unknown()
                size = len(character.encode())
                symbols.add(self.vocab.ids[entry], at, at + 1, "vocabulary", size)
            elif self.byte_fallback and (byte_ids := self.vocab.byte_ids(entry)):
                for byte_id in byte_ids:
                    symbols.add(byte_id, at, at + 1, "byte", 1)
            elif self.unk_token is not None:
                if not self.fuse_unk:
                    emit_unknown()
                pending.append(at)
            else:
                symbols.dropped.append(at)
        emit_unknown()
        return symbols

    def _merge(self, ids: list[int], seed: str) -> Iterator[tuple[int, int, int, int]]:
        """Merges `ids` in place. Yields each merge's rank, and where its two sides start and end.

        A queue holds the pairs that could merge: lowest rank first, then leftmost. A symbol keeps
        the position of its first character, and links lead to its active neighbours.
        """
        ranks, results, count = self.merges.ranks, self.merges.results, len(ids)
        following, preceding = array("i", range(1, count + 1)), array("i", range(-1, count))
        queue = [(ranks[pair], left) for left, pair in enumerate(pairwise(ids)) if pair in ranks]
        heapify(queue)
        # Dropout is random in the library. Seeding by the text lets us explain what we encoded.
        chance = random.Random(seed).random if self.dropout else None
        skipped = []
        while queue:
            rank, left = heappop(queue)
            if chance and chance() < (self.dropout or 0):
                skipped.append((rank, left))
                continue
            while skipped:
                heappush(queue, skipped.pop())
            right = following[left]
            rank_now = ranks.get((ids[left], ids[right])) if right < count else None
            if rank_now is None or results[rank_now] != results[rank]:
                continue  # one of the two has merged with another neighbour since
            ids[left], ids[right] = results[rank], MERGED_AWAY
            following[left] = after = following[right]
            preceding[after] = left
            yield rank_now, left, right, after
            for first, second in ((preceding[left], left), (left, after)):
                if first >= 0 and second < count and (ids[first], ids[second]) in ranks:
                    heappush(queue, (ranks[ids[first], ids[second]], first))

    def _token(self, symbols: _Symbols, token_id: int, first: int, stop: int) -> Token:
        kind = symbols.kinds[first]
        if stop - first > 1:
            kind = "unknown" if "unknown" in symbols.kinds[first:stop] else "vocabulary"
        start, end = min(symbols.starts[first:stop]), max(symbols.ends[first:stop])
        return Token(token_id, self.vocab.tokens[token_id], start, end, kind)

    def explain(self, text: str, start: int, end: int) -> BpeWork:
        if whole := self._whole(text):
            return BpeWork(text, 0, len(text), (whole,), (whole,), (), (), "whole", {})
        # No merge crosses a token boundary, so this range can be merged by itself. Only
        # dropout's random draws depend on the rest.
        symbols = self._symbols(text, *((0, len(text)) if self.dropout else (start, end)))
        shown = [at for at, first in enumerate(symbols.starts) if start <= first < end]
        active = {at: self._token(symbols, symbols.ids[at], at, at + 1) for at in shown}
        initial, merges, ids = tuple(active.values()), [], list(symbols.ids)
        for rank, left, right, after in self._merge(ids, seed=text):
            if left in active:
                result = self._token(symbols, ids[left], left, after)
                merges.append(Merge(rank, left - shown[0], active[left], active.pop(right), result))
                active[left] = result
        tokens = tuple(active.values())
        dropped = tuple(at for at in symbols.dropped if start <= at < end)
        stop, ranks = self._why_stopped(tokens), self.merges.ranks
        return BpeWork(text, start, end, tokens, initial, dropped, tuple(merges), stop, ranks)

    def _why_stopped(
        self, tokens: Sequence[Token]
    ) -> Literal["empty", "single", "dropout", "no_merge"]:
        if len(tokens) < 2:
            return "single" if tokens else "empty"
        could_merge = any((a.id, b.id) in self.merges.ranks for a, b in pairwise(tokens))
        return "dropout" if could_merge else "no_merge"


def _reported_ranges(text: str, sizes: Sequence[int], groups: Sequence[Span]) -> list[Span]:
    """Returns the library's offsets. It sums symbol sizes, so they lag after a dropped symbol."""
    symbol_starts = array("q", accumulate(sizes, initial=0))
    character_ends = array("q", accumulate(len(character.encode()) for character in text))
    ranges: list[Span] = []
    for first, stop in groups:
        start, end = symbol_starts[first], symbol_starts[stop]
        if end > character_ends[-1]:
            ranges.append(StrayBytes(start, end))
        else:
            last = bisect_right(character_ends, end - 1)
            ranges.append((bisect_right(character_ends, start), last + 1))
    return ranges
