"""`UntrackedPieces`: what the components need of `Pieces`, with no alignment and no logs."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, count, filterfalse, repeat
from operator import ne
from typing import Self

from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.limits import MAX_REWRITTEN_CHARACTERS
from tokenloupe.engine.text.alignment import Span
from tokenloupe.engine.text.bulk_lists import column_at, true_indexes
from tokenloupe.engine.text.changes import Editor, TextEdit, prefix
from tokenloupe.engine.text.charset import WHITESPACE_CHARACTERS, CharSet
from tokenloupe.engine.text.patterns import Pattern
from tokenloupe.engine.text.piece_data import PLAIN, K
from tokenloupe.engine.text.splitting import around, match_spans, missing_prefix, padding
from tokenloupe.engine.text.untracked.history import Rewrite, Split

MAX_GROWTH = 8  # beyond it, the texts are left to `Pieces`, which enforces the limits
MAX_REPLACED = 8  # up to this many characters, one `replace` each is faster than `translate`


class UntrackedPieces:
    """Many texts in pieces, changed in place. After a split, equal pieces are handled once.

    A piece that meets a defect of the library, or anything else that only `Pieces` can follow, is
    marked `irregular`. The text that it belongs to must then be run again with `Pieces`.
    """

    def __init__(self, texts: Sequence[str]) -> None:
        self.texts = list(texts)  # of the pieces, without the added tokens; some may be empty
        self.history: list[Rewrite | Split] = []
        self.irregular: dict[int, set[int]] = defaultdict(set)  # by the length of `history` then
        self.shortened: set[int] = set()  # the pieces that lost text since the latest split
        self._are_first: list[bool | None] = [True] * len(texts)  # None where it is not known
        self._characters = _characters_of(texts)  # all that the pieces can contain
        self._room = MAX_GROWTH * sum(map(len, texts)) + 10_000
        self._written = 0

    def split(self, cut: Callable[[str], Iterable[Span]]) -> Self:
        groups = []
        for index, text in enumerate(self.texts):
            spans = [(start, end) for start, end in cut(text) if start < end] if text else []
            groups.append([text[start:end] for start, end in spans])
            if sum(map(len, groups[-1])) != len(text) and _left_out(text, spans):
                self._mark_irregular([index])
        return self._split_into(groups, cut)

    def keep_matches(self, pattern: re.Pattern[str]) -> Self:
        groups: Iterable[list[str]] = map(pattern.findall, self.texts)
        if any(isinstance(step, Split) and not step.added_ids for step in self.history):
            groups = list(groups)  # words, which a second split often leaves whole
            if list(chain.from_iterable(groups)) == self.texts:
                return self
        return self._split_into(groups, match_spans(pattern))

    def isolate(self, pattern: Pattern) -> Self:
        def cut(text: str) -> Iterable[Span]:
            return around(pattern.find(text), len(text))

        def parts(text: str) -> list[str]:
            return pattern.covering(text) or [text[a:b] for a, b in cut(text) if a < b]

        return self._split_into(map(parts, self.texts), cut)

    def _split_into(
        self, groups: Iterable[Sequence[str]], cut: Callable[[str], Iterable[Span]]
    ) -> Self:
        numbers: dict[str, int] = defaultdict(count().__next__)
        number_of = numbers.__getitem__
        parts = [list(map(number_of, group)) for group in groups]
        after = list(numbers)
        is_cut = any(len(each) > 1 for each in parts)
        if is_cut or [after[each[0]] if each else "" for each in parts] != self.texts:
            self._record_split(Split(self.texts, parts, after, (), cut), [None] * len(after))
        return self

    def split_out(
        self, cut: Callable[[str], Iterable[tuple[int, int, int]]], hint: re.Pattern[str]
    ) -> Self:
        found = {
            index: [part for part in cut(self.texts[index]) if part[0] < part[1]]
            for index in true_indexes(map(hint.search, self.texts))
            if self.texts[index]
        }
        if all(parts == [(0, len(self.texts[at]), PLAIN)] for at, parts in found.items()):
            return self
        plain: list[str] = []
        are_first: list[bool | None] = []
        added: dict[tuple[str, int], int] = {}
        groups = []
        # Text that a normalizer wrote can share offset 0 with what follows it.
        later_is_first = None if any(isinstance(s, Rewrite) for s in self.history) else False
        for index, text in enumerate(self.texts):
            group, position = [], 0
            for start, end, added_id in found.get(index, [(0, len(text), PLAIN)]):
                if start != position:  # added tokens can overlap in 0.23
                    self._mark_irregular([index])
                position = end
                if added_id != PLAIN:
                    group.append(added.setdefault((text[start:end], added_id), ~len(added)))
                    continue
                group.append(len(plain))
                plain.append(text[start:end])
                are_first.append(self._are_first[index] and (not start or later_is_first))
            groups.append(group)
        last = list(reversed(added))  # since their indexes count from the end

        def spans(text: str) -> Iterable[Span]:
            return (part[:2] for part in cut(text))

        split = Split(self.texts, groups, plain + column_at(last, 0), column_at(last, 1), spans)
        self._record_split(split, are_first)
        return self

    def _record_split(self, split: Split, are_first: list[bool | None]) -> None:
        self.history.append(split)
        self.texts, self._are_first = list(split.after[: len(are_first)]), are_first
        self.shortened = set()

    def rewrite(self, edit: Editor, one_for_one: Callable[[str], str | None] | None = None) -> Self:
        if not one_for_one:
            return self._apply([list(edit(text)) if text else [] for text in self.texts])
        before, self.texts, edits = self.texts, [], []
        for text in before:
            new = one_for_one(text)
            self.texts.append(new or text)
            edits.append(list(edit(text)) if text and not new else [])
        self._characters |= _characters_of(self.texts)
        return self._apply(edits)

    def ensure_prefix(self, mark: str) -> Self:
        before = self.texts
        self.texts = [text if text[:1] in mark else mark + text for text in before]
        self._characters.add(mark)
        self.history.append(Rewrite(before, None, lambda at: missing_prefix(mark, before[at])))
        return self

    def rewrite_by(self, facts: Iterable[K], edit: Callable[[K, str], Iterable[TextEdit]]) -> Self:
        pairs = zip(facts, self.texts, strict=False)
        return self._apply([list(edit(fact, text)) if text else [] for fact, text in pairs])

    def _apply(self, edits: Sequence[Sequence[TextEdit]]) -> Self:
        before, self.texts = self.texts, list(self.texts)
        size, moves = sum(map(len, before)), False
        for index in true_indexes(edits):
            text, done = before[index], 0
            parts: list[str] = []
            for edit in edits[index]:
                start, end, new, offsets_from, _, lag = edit
                parts += text[done:start], new
                done = end
                if (len(new) == 1 == end - start and offsets_from is None) or (
                    start == end and not new
                ):
                    continue
                moves = True
                size += len(new) - end + start
                if not new:
                    self.shortened.add(index)
                if start < 2 and edit != prefix(new):
                    self._are_first[index] = None
                first_offset = start + min(offsets_from) if offsets_from else end - 1
                if lag or first_offset < 0:  # the doubled-start defect may follow
                    self._mark_irregular([index])
            self._check_size(size, 0)
            self._characters.update(*parts[1::2])
            self.texts[index] = "".join(parts) + text[done:]
        self._check_size(size, size)
        if moves:
            self.history.append(Rewrite(before, None, edits.__getitem__))
        return self

    def rewrite_each(self, characters: CharSet, new: Callable[[str], str]) -> Self:
        return self._translate(characters, new, None)

    def pad_each(self, characters: CharSet) -> Self:
        before = self.texts
        return self._translate(
            characters, " {} ".format, lambda at: padding(characters, before[at])
        )

    def _translate(
        self,
        characters: CharSet,
        new: Callable[[str], str],
        edits: Callable[[int], Iterable[TextEdit]] | None,
    ) -> Self:
        before, present = self.texts, "".join(self._characters)
        table = {old: text for old in characters.among(present) if (text := new(old)) != old}
        sizes = {old: len(text) for old, text in table.items() if len(text) != 1}
        size = sum(map(len, before))
        if size * max(sizes.values(), default=1) > self._room:
            counts = Counter("".join(before))
            size += sum(counts[old] * (each - 1) for old, each in sizes.items())
        self._check_size(size, size)
        written = set("".join(table.values()))
        if len(table) <= MAX_REPLACED and written.isdisjoint(table):
            for old, text in table.items():
                self.texts = list(map(str.replace, self.texts, repeat(old), repeat(text)))
        else:
            # `translate` is slow on a character that its table lacks.
            codes = str.maketrans(dict(zip(present, present, strict=True)) | table)
            self.texts = list(map(str.translate, before, repeat(codes)))
        self._characters = self._characters.difference(table) | written
        if sizes:
            self.history.append(Rewrite(before, sizes, edits))
            removed = {old for old in sizes if not sizes[old]}
            for index in true_indexes(map(ne, before, self.texts)):
                if removed and not removed.isdisjoint(before[index]):
                    self.shortened.add(index)
                if self._are_first[index] and not sizes.keys().isdisjoint(before[index][:2]):
                    self._are_first[index] = None
        return self

    def may_contain(self, string: str) -> bool:
        return self._characters.issuperset(string)

    def have_offset_zero(self) -> list[bool]:
        self._mark_irregular(at for at, first in enumerate(self._are_first) if first is None)
        return list(map(bool, self._are_first))

    def open_their_text(self) -> list[bool]:
        if not all(self.texts):  # an emptied piece may have made the next one the first
            self._mark_irregular(at for at, text in enumerate(self.texts) if not text)
        return self.have_offset_zero()

    def hollowed(self, is_hollow: Callable[[str], bool]) -> Self:
        self._mark_irregular(true_indexes(map(is_hollow, self.texts)))
        return self

    def without_empty(self) -> Self:
        return self  # every pass skips the empty ones

    def _mark_irregular(self, indexes: Iterable[int]) -> None:
        self.irregular[len(self.history)].update(indexes)

    def _check_size(self, size: int, written: int) -> None:
        self._written += written
        if size > self._room or self._written > MAX_REWRITTEN_CHARACTERS // 4:
            raise TokenizerError("The texts grow too much to run without limits.")


def _characters_of(texts: Sequence[str]) -> set[str]:
    """Returns the distinct characters. For ASCII, a search for each is ten times as fast."""
    ascii_text = "".join(filter(str.isascii, texts))
    others = set("".join(filterfalse(str.isascii, texts)))
    return others.union(filter(ascii_text.__contains__, map(chr, range(128))))


def _left_out(text: str, spans: Sequence[Span]) -> str:
    """Returns what lies outside the spans, other than whitespace."""
    ends, starts = [0, *(end for _, end in spans)], [*(start for start, _ in spans), len(text)]
    gaps = "".join(text[end:start] for end, start in zip(ends, starts, strict=True))
    return gaps.strip(WHITESPACE_CHARACTERS)
